package codeowners

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

func read(t *testing.T, source string, dialect Dialect) *File {
	t.Helper()
	f, err := Read([]byte(source), dialect)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// ownersOf returns whose approval a path needs, with + between the areas.
func ownersOf(f *File, path string) string {
	var needs []string
	for _, a := range f.Areas {
		if a.Paths.Match(path) {
			needs = append(needs, strings.Join(a.Owners, " ")+strings.Repeat("!", a.Approvals-1))
		}
	}
	return strings.Join(needs, " + ")
}

const (
	onGitHub = `# who
*  @all
*.js @js # why
/docs/* docs@example.com
/docs/api/ @org/api @ana
apps/ @apps
/apps/free
src/db @db
my\ notes/ @ana
\#hash @ana
/app/[id]/ @ana
`
	onGitLab = `* @all
!*.lock
[Data base][2] @db @@maintainer
model/db/
model/db/setup.md @docs
model/db/free/ nobody
!/model/db/tmp/
/model/db/tmp/keep @docs
^[Style] @style
*.css
^[DATA BASE] @sql
*.sql
`
	onGitea = `.*\\.go @go
docs/(aws|google)/[^/]*\\.(md|txt) @org/docs bo
!(src|docs)/.* @rest
src/lib.* @lib
src/[^/]+ @top
src/v[0-9]/.*/[Mm]ake.*s @make
`
)

func TestOwners(t *testing.T) {
	for source, owners := range map[string]map[string]string{
		onGitHub: {
			"a.go": "@all", "x/a.js": "@js", "docs/a.js": "docs@example.com", "docs/x/a.js": "@js", "docs/x/a.md": "@all",
			"docs/api/a.js": "@ana @org/api", "x/apps/a": "@apps", "apps/free/a.js": "", "src/db/a": "@db", "x/src/db/a": "@all",
			"my notes/a": "@ana", "#hash": "@ana", "app/[id]/a": "@ana", "app/i/a": "@all",
		},
		onGitLab: {
			"a.lock": "", "x/model/db/a": "@all + @@maintainer @db!", "model/db/setup.md": "@all + @docs!", "model/db/free/a": "@all",
			"model/db/tmp/keep": "@all", "a.css": "@all", "model/db/a.sql": "@all + @sql!",
		},
		onGitea: {
			"a.go": "@go + @rest", "src/x/a.go": "@go", "docs/aws/a.md": "@bo @org/docs", "docs/aws/x/a.md": "", "src/library/a": "@lib",
			"src/lib.c": "@lib + @top", "src/v1/a/b/Makes": "@make", "src/v1/a/make/x/rules": "@make", "src/v1/Makes": "",
		},
	} {
		f := read(t, source, "")
		for path, want := range owners {
			if got := ownersOf(f, path); got != want {
				t.Errorf("%s: %s belongs to %q, want %q", f.Dialect, path, got, want)
			}
		}
	}
}

func TestPatternsStayShort(t *testing.T) {
	f := read(t, "* @all\n/a/ @ana\n/b/ @bo\n/a/x/ @bo\n*.md @ana\n/gone/ @cy\n/gone/ @bo\n", GitHub)
	want := "[** !/a/ !/b/ !/a/x/ !*.md !/gone/][/a/ !/a/x/ *.md !/gone/][/b/ /a/x/ !*.md /gone/]"
	got := ""
	for _, a := range f.Areas {
		got += fmt.Sprint(a.Paths)
	}
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryLineLeftOutIsNoted(t *testing.T) {
	for _, c := range []struct {
		dialect    Dialect
		line, want string
	}{
		{GitHub, "!a @ana", "no ! patterns"},
		{GitHub, "[Docs] @ana", "no sections"},
		{GitHub, "my notes @ana", `"notes" is no owner`},
		{GitHub, "a @ana, @bo", `"@ana," is no owner`},
		{GitHub, `src\db @ana`, "no pattern for a path"},
		{GitHub, "../a @ana", "no pattern for a path"},
		{GitHub, "caf\xe9 @ana", "not UTF-8"},
		{GitHub, strings.Repeat("/a", 30) + " @ana", "more than 24 parts"},
		{GitLab, "[Docs @ana", "no section heading"},
		{GitLab, "a # @ana", "in its comment"},
		{GitLab, "^[Docs] @ana\na", "[Docs] is optional"},
		{Gitea, "a", "no owner"},
		{Gitea, `v\\d+ @ana`, "no path pattern can say [0-9]+"},
		{Gitea, "(?!a).* @ana", "cannot read the regular expression"},
		{Gitea, strings.Repeat("(ab|cd)", 7) + " @ana", "more than 64 alternatives"},
	} {
		f := read(t, "\n"+c.line, c.dialect)
		line := 2 + strings.Count(c.line, "\n")
		if len(f.Areas) > 0 || len(f.Notes) != 1 || f.Notes[0].Line != line || !strings.Contains(f.Notes[0].Message, c.want) {
			t.Errorf("%q: got %+v, want %q", c.line, f, c.want)
		}
	}
	for source, want := range map[string]string{"/a*/x/ @ana\n/*b/* @bo\n": "roughly", "**/docs/* @ana": "only to the outer one"} {
		if f := read(t, source, GitHub); len(f.Notes) != 1 || !strings.Contains(f.Notes[0].Message, want) {
			t.Errorf("%q: got %+v", source, f)
		}
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	for _, source := range []string{onGitHub, onGitLab, onGitea} {
		want := read(t, source, "")
		for _, saved := range []string{
			"\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n"),
			strings.ReplaceAll(source, "\n", "\r"),
			strings.ReplaceAll(source, "\n", " \t\n  "),
			strings.ReplaceAll(source, " @", "\u00a0@"),
			"\xff\xfe" + strings.Join(strings.Split(source, ""), "\x00") + "\x00",
		} {
			if got := read(t, saved, ""); !reflect.DeepEqual(got, want) {
				t.Errorf("%q: got %+v, want %+v", saved, got, want)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	var overlapping strings.Builder
	for i := range 400 {
		fmt.Fprintf(&overlapping, "*.x%d @o%[1]d\n", i)
	}
	for want, source := range map[string]string{
		"larger than":     strings.Repeat("#", MaxSize+1),
		"more than 5000 ": strings.Repeat("a @ana\n", maxRules+1),
		"overlap so much": overlapping.String(),
	} {
		if _, err := Read([]byte(source), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The model says each of GitHub's patterns as a regular expression, and takes the last match.
func TestLastMatchWinsInRandomFiles(t *testing.T) {
	model := map[string]string{
		"*": `.*`, "/*": `[^/]*`, "*.md": `.*\.md`, "/a/": `a/.*`, "b/": `(.*/)?b/.*`, "/a/*": `a/[^/]*`, "a/b/*": `a/b/[^/]*`,
		"/a/b/": `a/b/.*`, "/*/b/*": `[^/]*/b/[^/]*`, "**/a/b/": `(.*/)?a/b/.*`, "/a/**/x.md": `a/(.*/)?x\.md`, "/a/*/": `a/[^/]*/.*`,
		"/b/**": `b/.*`, "/a/*.md": `a/[^/]*\.md`, "/a/**/*": `a/.*`,
	}
	var patterns []string
	matchers := map[string]*regexp.Regexp{}
	for pattern, re := range model {
		patterns = append(patterns, pattern)
		matchers[pattern] = regexp.MustCompile("^" + re + "$")
	}
	slices.Sort(patterns)
	var paths []string
	for _, dir := range []string{"", "a/", "b/", "c/", "a/a/", "a/b/", "b/a/", "b/b/", "c/b/", "a/b/c/", "a/c/b/", "a/b/b/", "c/b/a/b/"} {
		paths = append(paths, dir+"x.md", dir+"x.go")
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		source := ""
		want := map[string]string{}
		for range 1 + random.IntN(5) {
			pattern := patterns[random.IntN(len(patterns))]
			owner := []string{"@ana", "@bo", ""}[random.IntN(3)]
			source += pattern + " " + owner + "\n"
			for _, path := range paths {
				if matchers[pattern].MatchString(path) {
					want[path] = owner
				}
			}
		}
		f := read(t, source, GitHub)
		for _, path := range paths {
			if got := ownersOf(f, path); got != want[path] {
				t.Fatalf("%s belongs to %q, want %q, in\n%s%+v", path, got, want[path], source, f)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, source := range []string{onGitHub, onGitLab, onGitea} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, dialect := range []Dialect{GitHub, GitLab, Gitea} {
			file, err := Read([]byte(source), dialect)
			if err != nil {
				continue
			}
			for _, a := range file.Areas {
				if len(a.Paths.Samples()) == 0 || len(a.Owners) == 0 || a.Approvals < 1 {
					t.Fatalf("%s: no policy takes %+v", dialect, a)
				}
				for _, pattern := range a.Paths {
					if err := scope.CheckPattern(pattern); err != nil {
						t.Fatalf("%s: %v", dialect, err)
					}
				}
				for _, owner := range a.Owners {
					if err := policy.CheckName(Name(owner)); err != nil {
						t.Fatalf("%s: %v", dialect, err)
					}
				}
			}
		}
	})
}
