// Package scope names parts of a repository, in two notations.
//
// [Patterns] belong to the policy and anchor as in .gitignore. An [Item] belongs
// to a declaration or a grant and is always anchored at the root, so that what
// an approver reads is all that she signs.
package scope

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns is a list of policy patterns. The last one that matches a path
// decides, and one that starts with "!" excepts the path. A pattern that matches
// a directory matches all that is in it.
type Patterns []string

// CheckPattern reports why p is not a usable policy pattern.
func CheckPattern(p string) error {
	glob, _, _ := splitPattern(p)
	switch {
	case strings.TrimSpace(p) == "" || p == "!":
		return fmt.Errorf("empty pattern %q", p)
	case strings.IndexAny(glob, "“”‘’„") == 0:
		return fmt.Errorf("pattern %s is in curly quotes, which would be part of the name; use straight ones", p)
	case strings.Contains(glob, "::"):
		return fmt.Errorf("pattern %q names a symbol; list it under symbols", p)
	case strings.Contains("/"+glob+"/", "/../") || strings.Contains(glob, "//") || strings.Contains(glob, "/./"):
		return fmt.Errorf("pattern %q can match no path; write it from the repository's root", p)
	case !doublestar.ValidatePattern(glob):
		return fmt.Errorf(`pattern %q is malformed; close its brackets, and separate folders with "/"`, p)
	}
	for i := range len(glob) - 1 {
		if next := rune(glob[i+1]); glob[i] == '\\' && (unicode.IsLetter(next) || unicode.IsDigit(next)) {
			return fmt.Errorf(`pattern %q has a backslash; separate folders with "/"`, p)
		}
	}
	return nil
}

// Match reports whether the patterns select path. With fold, letter case is
// ignored where that selects more: an exception must still match exactly.
func (ps Patterns) Match(path string, fold bool) bool {
	for i := len(ps) - 1; i >= 0; i-- {
		glob, anchored, except := splitPattern(ps[i])
		if matchPattern(glob, anchored, path) {
			return !except
		}
		if fold && !except && matchPattern(strings.ToLower(glob), anchored, strings.ToLower(path)) {
			return true
		}
	}
	return false
}

// Samples returns a path for each pattern that it would select, whether or not
// such a file exists.
func (ps Patterns) Samples() []string {
	var paths []string
	for _, p := range ps {
		if glob, _, except := splitPattern(p); !except {
			paths = append(paths, sample(glob))
		}
	}
	return paths
}

func splitPattern(p string) (glob string, anchored, except bool) {
	p, except = strings.CutPrefix(strings.TrimSpace(p), "!")
	p = strings.TrimSuffix(p, "/")
	if p == "" || p == "." {
		return "**", true, except
	}
	return strings.TrimPrefix(strings.TrimPrefix(p, "./"), "/"), strings.Contains(p, "/"), except
}

func matchPattern(glob string, anchored bool, path string) bool {
	if anchored {
		return under(glob, path)
	}
	for name := range strings.SplitSeq(path, "/") {
		if name == glob || isGlob(glob) && doublestar.MatchUnvalidated(glob, name) {
			return true
		}
	}
	return false
}

// under reports whether glob, taken from the root, matches path or a directory
// above it. A glob also matches its own spelling, as in app/[id]/page.tsx.
func under(glob, path string) bool {
	if rest, ok := strings.CutPrefix(path, glob); ok && (rest == "" || rest[0] == '/') {
		return true
	}
	if !isGlob(glob) {
		return false
	}
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		if doublestar.MatchUnvalidated(glob, path[:end]) {
			return true
		}
	}
	return false
}

const wildcards = `*?[{\`

func isGlob(s string) bool { return strings.ContainsAny(s, wildcards) }

// sample fills a glob's stars and question marks in.
func sample(glob string) string {
	return strings.Map(func(r rune) rune {
		if r == '*' || r == '?' {
			return '_'
		}
		return r
	}, strings.ReplaceAll(glob, "**/", ""))
}
