package scope_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/scope"
)

func TestSymbolsByWildcardAndQuotedKey(t *testing.T) {
	for _, c := range []struct{ written, yes, no string }{
		{"deps.*", `deps.a deps."a.b" deps.a.b`, `deps "deps.a" devdeps.a`},
		{"deps.lodash*", `deps.lodash deps."lodash.get"`, "deps.left"},
		{`deps."a.b"`, `deps."a.b"`, "deps.a.b"},
		{"deps.a.b", "deps.a.b", `deps."a.b"`},
		{`"deps"."\u0061"`, "deps.a", "deps.b"},
		{`paths."*"`, `paths."*"`, "paths.a"},
		{`a.""`, `a.""`, "a"},
		{"jobs.*.steps", "jobs.a.steps jobs.a.b.steps", "jobs.steps jobs.a.steps.x"},
		{"what?", "what?", "whats"},
		{`a"b`, `a"b`, "ab"},
	} {
		it := item(t, "a.json::"+c.written)
		for _, name := range strings.Fields(c.yes + " " + c.no) {
			if got := it.Names("a.json", name, "field"); got != slices.Contains(strings.Fields(c.yes), name) {
				t.Errorf("%s on %s: got %v", c.written, name, got)
			}
		}
	}
}

func TestASymbolsFileIsNamedFromTheRoot(t *testing.T) {
	for _, c := range []struct{ file, yes, no string }{
		{"**/*_test.go", "a_test.go x/y/a_test.go", "a.go a_test.go/b.go"},
		{"*.{ts,js}", "a.ts a.js", "x/a.ts"},
		{"app/[id]/*.ts", "app/[id]/a.ts", "app/id/a.ts"},
		{"app/[id]/a.ts", "app/[id]/a.ts", "app/i/a.ts"},
	} {
		for _, path := range strings.Fields(c.yes + " " + c.no) {
			if got := item(t, c.file+"::F").Names(path, "F", "function"); got != slices.Contains(strings.Fields(c.yes), path) {
				t.Errorf("%s on %s: got %v", c.file, path, got)
			}
		}
	}
}

// Regular expressions, tried on every short name, say what two patterns share.
func TestWildcardsAgreeWithTheirModel(t *testing.T) {
	names := []string{""}
	for i := 0; len(names[i]) < 8; i++ {
		names = append(names, names[i]+"a", names[i]+"b")
	}
	random := rand.New(rand.NewPCG(5, 6))
	draw := func() (scope.Item, *regexp.Regexp) {
		var written string
		for range 1 + random.IntN(4) {
			written += string("ab*"[random.IntN(3)])
		}
		return item(t, "a.go::"+written), regexp.MustCompile("^" + strings.ReplaceAll(written, "*", ".*") + "$")
	}
	for range 200 {
		a, modelA := draw()
		b, modelB := draw()
		shared := false
		for _, name := range names {
			inA := modelA.MatchString(name)
			inB := modelB.MatchString(name)
			shared = shared || inA && inB
			if a.Matches(name, "") != inA || a.Contains(b) && inB && !inA {
				t.Fatalf("%s and %s on %q", a, b, name)
			}
		}
		if a.Overlaps(b) != shared {
			t.Fatalf("%s overlaps %s: want %v", a, b, shared)
		}
	}
}

func TestNests(t *testing.T) {
	for pair, want := range map[string]bool{"deps deps.*": true, "deps.a.b deps": true, "T.M T": true, "Test* Other": false, "deps depsx": false} {
		a, b, _ := strings.Cut(pair, " ")
		if item(t, "a.go::"+a).Nests(item(t, "a.go::"+b)) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestForSymbolFallsBackToTheFile(t *testing.T) {
	for name, want := range map[string]string{`a."b::c"`: `a.json::a."b::c"`, "a\u3164": "a.json", strings.Repeat("a", 2000): "a.json"} {
		if got := scope.ForSymbol("a.json", name).String(); got != want {
			t.Errorf("%.20q: got %s, want %s", name, got, want)
		}
	}
}
