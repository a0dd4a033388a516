package main

import (
	"slices"
	"testing"
)

func TestGrepWeighsRareWords(t *testing.T) {
	s, c := shopHistory(t)
	if _, err := s.git("checkout", "-qf", c.id); err != nil {
		t.Fatal(err)
	}
	for subject, want := range map[string][]string{
		"Mend the PRICE":    {"cart.go", "price.go"}, // by matching lines
		"Tax on the price":  {"price.go", "cart.go"},
		"Nothing like this": nil,
	} {
		if got, err := grepFiles(s, subject); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %q, %v; want %q", subject, got, err, want)
		}
	}
}
