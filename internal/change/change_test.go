package change

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

func edit(path, before, after string) *File {
	return &File{Path: path, Before: Of([]byte(before)), After: Of([]byte(after))}
}

func randomText(random *rand.Rand) string {
	pieces := []string{"a\n", "a\n", "b\n", "c\r\n", "c\n", "\n", "ab\n", "\xff\n", "é", "-- x\n"}
	var b strings.Builder
	for range random.IntN(25) {
		b.WriteString(pieces[random.IntN(len(pieces))])
	}
	return b.String()
}

// checkAdded holds the added lines against their model: the lines after, less the lines before.
func checkAdded(t *testing.T, before, after string) {
	t.Helper()
	lines := func(s string) []string { return slices.Collect(strings.Lines(terminated(text.Clean([]byte(s))))) }
	all := lines(after)
	want := slices.Clone(all)
	for _, line := range lines(before) {
		if i := slices.Index(want, line); i >= 0 {
			want = slices.Delete(want, i, i+1)
		}
	}
	added := newReading(text.Clean([]byte(before)), text.Clean([]byte(after))).added
	got := slices.Collect(strings.Lines(added.text))
	if len(got) != len(added.numbers) || !slices.IsSorted(added.numbers) {
		t.Fatalf("%q to %q: %+v", before, after, added)
	}
	for i, number := range added.numbers {
		if all[number-1] != got[i] {
			t.Fatalf("%q to %q: line %d is not %q", before, after, number, got[i])
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Fatalf("%q to %q adds %q, want %q", before, after, got, want)
	}
}

func TestAddedAgreesWithItsModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		head := randomText(random)
		tail := randomText(random)
		checkAdded(t, head+randomText(random)+tail, head+randomText(random)+tail)
	}
}

func TestGitAppliesDiff(t *testing.T) {
	box := sandbox.New(t)
	random := rand.New(rand.NewPCG(2, 2))
	dir := box.Init("repo")
	want := map[string]string{}
	var patch strings.Builder
	for i := range 200 {
		name := fmt.Sprint("f", i)
		middle := randomText(random)
		before := randomText(random) + middle + randomText(random)
		after := randomText(random) + middle + randomText(random)
		box.Write(dir, name, before)
		want[name] = after
		if before != after {
			fmt.Fprintf(&patch, "diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n%s", name, Diff([]byte(before), []byte(after)))
		}
	}
	if r := box.Try(dir, patch.String(), "git", "apply", "--whitespace=nowarn"); r.Exit != 0 {
		t.Fatal(r.Stderr)
	}
	for name, after := range want {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != after {
			t.Errorf("%s is %q, want %q (%v)", name, got, after, err)
		}
	}
}

// Each function of a file is altered in some way or not, and the file is shuffled.
func TestTouchedAndConfinedAgreeWithTheirModel(t *testing.T) {
	ways := []struct {
		form string
		how  How
	}{
		{"func %s() int { return 1 }\n", ""},
		{"// A remark.\nfunc %s() int {\n\treturn 1 // another\n}\n", ""},
		{"func %s() int { return 2 }\n", Body},
		{"func %s(n int) int { return 1 }\n", Signature},
		{"%.0s", Deletion},
	}
	random := rand.New(rand.NewPCG(3, 3))
	for range 500 {
		var before, after []string
		want := map[string]How{}
		allowed := map[string]bool{}
		confined := true
		for _, name := range []string{"A", "B", "C"} {
			way := random.IntN(len(ways)) * random.IntN(2)
			before = append(before, fmt.Sprintf(ways[0].form, name))
			after = append(after, fmt.Sprintf(ways[way].form, name))
			if ways[way].how != "" {
				want[name] = ways[way].how
			}
			allowed[name] = random.IntN(3) > 0
			confined = confined && (way == 0 || allowed[name])
		}
		source := func(funcs []string) string { return "package p\n\n" + strings.Join(funcs, "\n") }
		got, err := edit("p.go", source(before), source(after)).Confined(func(s Symbol) bool { return allowed[s.Name] })
		if err != nil || got != (confined && !slices.Equal(before, after)) {
			t.Fatalf("confined to %v: %v, %v, for\n%s", allowed, got, err, source(after))
		}

		random.Shuffle(len(after), func(i, j int) { after[i], after[j] = after[j], after[i] })
		after = append(after, "var D int\n")
		want["D"] = Addition
		touches, err := edit("p.go", source(before), strings.ReplaceAll(source(after), "\n", "\r\n")).Touched()
		if err != nil || len(touches) != len(want) || slices.ContainsFunc(touches, func(t Touch) bool { return want[t.Name] != t.How }) {
			t.Fatalf("touched %+v, %v; want %v, for\n%s", touches, err, want, source(after))
		}
	}
}

func TestStateIs(t *testing.T) {
	stored := refs.Entry{Mode: refs.Executable, ID: refs.BlobID([]byte("a\n"))}
	link := Lazy(refs.Symlink, func() ([]byte, error) { return []byte("a\n"), nil })
	for i, test := range []struct {
		state State
		entry refs.Entry
		want  bool
	}{
		{Of([]byte("a\n")), stored, true}, {Of([]byte("a\r\n")), stored, true}, {Of([]byte("a")), stored, false},
		{link, stored, false}, {State{}, stored, false}, {State{}, refs.Entry{}, true}, {Of(nil), refs.Entry{}, false},
	} {
		if test.state.Is(test.entry) != test.want {
			t.Errorf("row %d: want %v", i, test.want)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add("package p\n\nfunc A() {}\n\nvar a, b = f()\n", "\ufeffpackage p\r\n\r\nfunc A() { x(\r\n")
	f.Add("package p\ntype T struct{ x int }\n", "package p\ntype T struct{ x, y int }")
	f.Fuzz(func(t *testing.T, before, after string) {
		checkAdded(t, before, after)
		if same := Diff([]byte(before), []byte(after)) == ""; same != (before == after) {
			t.Errorf("the diff is empty: %v", same)
		}
		file := edit("p.go", before, after)
		touches, err := file.Touched()
		if err != nil {
			t.Fatal(err)
		}
		if confined, err := file.Confined(func(Symbol) bool { return false }); err != nil || confined && len(touches) > 0 {
			t.Errorf("%+v is confined to nothing: %v", touches, err)
		}
	})
}
