package scope_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		patterns string
		yes, no  string
	}{
		{"infra/", "infra infra/a.tf infra/x/y tools/infra/a", "infra2/a src/infra.go"},
		{"/infra/", "infra/a.tf", "tools/infra/a"},
		{"./infra", "infra/a.tf", "tools/infra/a"},
		{"*.sql", "a.sql db/a.sql a.sql/b", "a.sqlx"},
		{"src/**/*.sql", "src/a.sql src/x/y/a.sql", "lib/src/a.sql"},
		{"*.{ts,tsx}", "a.ts b/c.tsx", "a.js"},
		{"app/[id]/", "app/[id]/page.tsx", "app/other/page.tsx"},
		{"app/[id]/*.ts", "app/[id]/a.ts app/i/a.ts App/[ID]/a.ts", "app/[slug]/a.ts app/[id]/a.js"},
		{"{app,src}/**/[[...slug]]/[a-c]*", "src/x/[[...slug]]/b.ts", "src/x/[[...slug]]/d.ts"},
		{"*/[id].tsx", "pages/[id].tsx", "pages/[ids].tsx"},
		{"{{name}}/*.py", "{{name}}/a.py", "{{other}}/a.py"},
		{"app/ !app/[id]/*.md", "app/[id]/a.md", "app/i/a.md"},
		{"infra/ !infra/README.md", "infra/a.tf", "infra/README.md"},
		{"infra/ !*.md infra/SECRET.md", "infra/SECRET.md", "infra/x/a.md"},
		{"/", "a b/c", ""},
	} {
		patterns := scope.Patterns(strings.Fields(c.patterns))
		for _, path := range strings.Fields(c.yes + " " + c.no) {
			if got, want := patterns.Match(path), slices.Contains(strings.Fields(c.yes), path); got != want {
				t.Errorf("%s on %s: got %v", c.patterns, path, got)
			}
		}
	}
}

func TestPatternsThatCouldOnlyMisleadAreRefused(t *testing.T) {
	for _, p := range []string{"", "!", "../infra", "a//b", `infra\prod`, "[a", "a.go::F", "“infra/”", "‘*.sql’"} {
		if scope.CheckPattern(p) == nil {
			t.Errorf("%q was accepted", p)
		}
	}
}

func TestPatternsAnchorAsGitDoes(t *testing.T) {
	box := sandbox.New(t)
	random := rand.New(rand.NewPCG(1, 2))
	dir := box.Init("repo")
	draw := func(parts ...string) string {
		names := make([]string, 1+random.IntN(3))
		for i := range names {
			names[i] = parts[random.IntN(len(parts))]
		}
		return strings.Join(names, "/")
	}
	var paths []string
	for range 60 {
		paths = append(paths, draw("a", "b", "ab", "a.x"))
	}
	for range 60 {
		pattern := []string{"", "/", "**/"}[random.IntN(3)] + draw("a", "b", "*", "a*", "?", "*.x", "[ab]", "**/a")
		box.Write(dir, ".gitignore", pattern+"\n")
		ignored := strings.Fields(box.Try(dir, strings.Join(paths, "\n"), "git", "check-ignore", "--stdin").Stdout)
		for _, path := range paths {
			if got := (scope.Patterns{pattern}).Match(path); got != slices.Contains(ignored, path) {
				t.Fatalf("%s on %s: got %v, and git disagrees", pattern, path, got)
			}
		}
	}
}

func item(t *testing.T, s string) scope.Item {
	t.Helper()
	it, err := scope.Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return it
}

func TestParse(t *testing.T) {
	for in, want := range map[string]scope.Item{
		"./infra//":                 {Path: "infra/"},
		"./":                        {Path: "."},
		"a.go::T.M":                 {Path: "a.go", Symbol: "T.M"},
		"a.go::F::function":         {Path: "a.go", Symbol: "F", Kind: "function"},
		"**/*_test.go::Test*":       {Path: "**/*_test.go", Symbol: "Test*"},
		`a.json::x."a::\"b"::field`: {Path: "a.json", Symbol: `x."a::\"b"`, Kind: "field"},
		"shot\u202fAM\ufe0f.png":    {Path: "shot\u202fAM\ufe0f.png"},
		"rule:no-any@@types/**":     {Path: "@types/**", Rule: "no-any"},
	} {
		if got := item(t, in); got != want {
			t.Errorf("%s = %+v", in, got)
		}
	}
	for _, in := range []string{
		"", " ", "../a", "/etc", "!a", "a.go::", "::F", "a.go::F::banana", "[*.go::F", `a.json::"a"::b`,
		"rule:x", "rule:@a", "a\nb", "[a", strings.Repeat("a", 2000),
	} {
		if it, err := scope.Parse(in); err == nil {
			t.Errorf("%q was read as %+v", in, it)
		}
	}
}

func TestContains(t *testing.T) {
	for _, c := range []struct {
		outer, inner string
		want         bool
	}{
		{"infra/", "infra/a.tf", true},
		{"infra/", "infra/**/*.tf", true},
		{"infra/", "infra2", false},
		{"infra/a.tf", "infra/", false},
		{"infra/*.tf", "infra/a.tf", true},
		{"infra/?", "infra/*", false},
		{"db.tf", "infra/db.tf", false},
		{".", "a.go::F", true},
		{"a.go::F", "a.go", false},
		{"a.go::F", "a.go::F::function", true},
		{"a.go::F::type", "a.go::F", false},
		{"a.go::Test*", "a.go::TestA*", true},
		{"a.go::TestA*", "a.go::Test*", false},
		{`a.json::"*"`, "a.json::*", false},
		{"a.go::*", "a.go", false},
		{"*.go::F", "a.go::F", true},
		{"?.go::F", "*.go::F", false},
		{"?.go", "*.go::F", false},
		{"infra/", "infra/*.tf::var.*", true},
		{"app/[id]/*.ts", "app/[id]/a.ts", true},
		{"infra/", "Infra/a.tf", false},
		{".", "rule:x@src/a.ts", false},
		{"rule:x@src/", "rule:x@src/a.ts", true},
		{"rule:x@src/", "src/a.ts", false},
	} {
		if got := item(t, c.outer).Contains(item(t, c.inner)); got != c.want {
			t.Errorf("%s contains %s: got %v", c.outer, c.inner, got)
		}
	}
}

func TestForPathCoversAnyName(t *testing.T) {
	for _, path := range []string{"a.tf", "app/[id]/p.tsx", "a[b", "a\nb", "x::y", "!a", "rule:a@b", "{{name}}/a", "a\u3164b", "a\u00a0b"} {
		if it := item(t, text.Line(scope.ForPath(path).String())); !it.IsPath() || !it.Reaches(path) {
			t.Errorf("%q is not covered by %s", path, it)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("src/**/*.sql", "src/a/b.sql")
	f.Add("rule:x@a", "a/b")
	f.Add("a.go::T.M::method", "a.go")
	f.Add(`**/[id]/*.json::a."b.\u002a"*`, "x/[id]/A~1.JSO")
	f.Fuzz(func(t *testing.T, written, path string) {
		it, err := scope.Parse(written)
		if err != nil {
			return
		}
		if again, err := scope.Parse(it.String()); err != nil || again != it {
			t.Fatalf("%q is %+v, which reads back as %+v, %v", written, it, again, err)
		}
		if it.Symbol != "" && (it.Reaches(path) && !it.Protects(path) || !it.Contains(it) || !it.Nests(it)) {
			t.Fatalf("%s is at odds with itself on %q", it, path)
		}
		if clean, err := scope.Parse(path); err == nil && clean.Path == path && !strings.HasSuffix(path, "/") &&
			it.Reaches(path) && !slices.Contains(scope.Anchors(path), it.Anchor()) {
			t.Fatalf("%s reaches %s, and would not be found under %s", it, path, it.Anchor())
		}
	})
}
