// Package codeowners reads a CODEOWNERS file, and says in the policy's own
// patterns who owns what.
//
// A forge picks one line for a file, and a policy applies every entry that matches.
// So each set of owners becomes one [Area], whose patterns except whatever a later
// line gives to others. What cannot be said exactly is reported in a [Note].
package codeowners

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// A Dialect is one forge's way to read the file, under that forge's name.
type Dialect string

// The dialects.
const (
	GitHub Dialect = "github"
	GitLab Dialect = "gitlab"
	Gitea  Dialect = "gitea"
)

// The limits of a file.
const (
	MaxSize     = 1 << 20
	maxRules    = 5000
	maxPatterns = 50_000 // in all areas together
)

// An Area is the files for which one set of owners must approve.
type Area struct {
	Section   string   // empty outside any
	Owners    []string // as written: @ana, @org/team, @@role or an email address
	Approvals int
	Paths     scope.Patterns
	Line      int // of its first pattern
}

// A Note is about a line that was left out, or does not mean quite the same in a policy.
type Note struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// A File is what a CODEOWNERS file says.
type File struct {
	Dialect Dialect
	Areas   []Area
	Notes   []Note // by line
}

// Read reads a file in a dialect or, if that is empty, in the one that it looks like.
func Read(data []byte, dialect Dialect) (*File, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the file is larger than %d bytes", MaxSize)
	}
	source := strings.ReplaceAll(text.EncodingOf(data).Clean(data), "\r", "\n")
	lines := strings.Split(source, "\n")
	if dialect == "" {
		dialect = guess(lines)
	}
	r := newReader(dialect)
	for i, line := range lines {
		r.line = i + 1
		r.read(line)
		if r.rules > maxRules {
			return nil, fmt.Errorf("the file has more than %d patterns", maxRules)
		}
	}
	areas, err := r.areas()
	slices.SortStableFunc(r.notes, func(a, b Note) int { return a.Line - b.Line })
	return &File{Dialect: dialect, Areas: areas, Notes: slices.Compact(r.notes)}, err
}

// guess goes by what only one forge would write.
func guess(lines []string) Dialect {
	dialect := GitHub
	for _, line := range lines {
		words, _ := split(line)
		if len(words) == 0 {
			continue
		}
		pattern := words[0]
		_, isHeading := parseHeading(line)
		isRegexp := strings.Contains(pattern, `\\.`) || strings.Contains(pattern, "[^/]") || strings.Contains(pattern, "|") ||
			strings.HasSuffix(pattern, "/.*") && pattern[0] != '/'
		switch {
		case isRegexp:
			return Gitea
		case isHeading, pattern[0] == '!':
			dialect = GitLab
		}
	}
	return dialect
}
