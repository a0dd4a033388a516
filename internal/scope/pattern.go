// Package scope names parts of a repository, in two notations.
//
// [Patterns] belong to the policy and anchor as in .gitignore. An [Item] belongs
// to a declaration or a grant and is always anchored at the root, so that what
// an approver reads is all that she signs.
package scope

import (
	"fmt"
	"slices"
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

// Match reports whether the patterns select path, or a path that is the same
// file on macOS or Windows. An exception must match as it is written.
func (ps Patterns) Match(path string) bool { return ps.match(path, false) }

// MatchLink is [Patterns.Match] for a submodule or a symlink, which also stands
// for whatever a pattern names beneath it.
func (ps Patterns) MatchLink(path string) bool { return ps.match(path, true) }

func (ps Patterns) match(path string, link bool) bool {
	// A name such as db.tf:x.md must not get by on an exception for *.md.
	windows := OnWindows(path)
	return ps.decide(path, link) || windows != path && ps.decide(windows, link)
}

func (ps Patterns) decide(path string, link bool) bool {
	for _, p := range slices.Backward(ps) {
		glob, anchored, except := splitPattern(p)
		match := matcher(anywhere)
		if anchored {
			match = under
		}
		switch {
		case except && match(glob, path):
			return false
		case except:
		case match.orAlias(glob, path), link && leadsThrough(glob, path):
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
