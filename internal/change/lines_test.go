package change

import (
	"slices"
	"testing"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// A file can have more distinct lines than there are characters, by which the
// differ knows them.
func TestLinesThatShareACharacterStillDiffer(t *testing.T) {
	const twin = 0x110000 - 0xE000
	if runes := asRunes([]int{0, twin}); runes[0] != runes[1] {
		t.Fatalf("the lines are coded as %x", runes)
	}
	got := align([]int{0, 1, twin - 1}, []int{twin, 1, twin - 1}, 0)
	want := []diffmatchpatch.Operation{diffmatchpatch.DiffDelete, diffmatchpatch.DiffInsert, diffmatchpatch.DiffEqual, diffmatchpatch.DiffEqual}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestDiffShowsWideTextAndSaysSo(t *testing.T) {
	const a, b = "\xff\xfea\x00\n\x00", "\xff\xfeb\x00\n\x00"
	for _, c := range []struct{ before, after, want string }{
		{a, b, "\\ Encoded as UTF-16LE\n@@ -1,1 +1,1 @@\n-\ufeffa\n+\ufeffb\n"},
		{"\ufeffa\n", a, "\\ Encoded as UTF-16LE, was UTF-8\n"},
		{a, "", "\\ Was encoded as UTF-16LE\n@@ -1,1 +0,0 @@\n-\ufeffa\n"},
		{a, a, ""},
	} {
		if got := Diff([]byte(c.before), []byte(c.after)); got != c.want {
			t.Errorf("%q to %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
