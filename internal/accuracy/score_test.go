package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

var sampleRepository = fstest.MapFS{
	"go.mod": {Data: []byte("module m\ngo 1.22\n")},
	"a.go":   {Data: []byte("package p\nfunc A() {}\nfunc B() { A() }\nfunc C() {}\nfunc Unscored() {}\n")},
	"b.go":   {Data: []byte("package p\nfunc F() { A(); B(); Unscored() }\nfunc G() { A() }\n")},
}

func TestCompareByFile(t *testing.T) {
	truth, err := readTruth(strings.NewReader(`
		{"file":"a.go"} {"file":"b.go"}
		{"decl":"a.go","name":"A"} {"decl":"a.go","name":"B"} {"decl":"a.go","name":"C"}
		{"decl":"a.go","name":"A","user":"b.go"} {"decl":"a.go","name":"C","user":"b.go"}
		{"unknown":"B","user":"b.go"}`))
	if err != nil {
		t.Fatal(err)
	}
	g, _, err := graph.Build(t.Context(), []string{"a.go", "b.go"}, sampleRepository.ReadFile)
	if err != nil {
		t.Fatal(err)
	}
	s := compare(g, truth)
	want := []string{"false confirmed a.go::B <- b.go (unknown to the oracle)", "missed a.go::C <- b.go"}
	if half := (ratio{1, 2}); s.precision[lang.Confirmed] != half || s.recall != half || !slices.Equal(s.details, want) {
		t.Errorf("score = %+v", s)
	}
}

func TestMeasureGo(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, sampleRepository); err != nil {
		t.Fatal(err)
	}
	repo, err := openRepository(dir)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := measure(&out, repo, "", false); err != nil || strings.Count(out.String(), "1.0000 (5 of 5)") != 2 {
		t.Errorf("%v\n%s", err, &out)
	}
}
