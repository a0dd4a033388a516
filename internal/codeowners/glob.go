package codeowners

import (
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// These bound the work of intersecting two globs.
const (
	maxDepth = 24
	maxStars = 10
)

// A glob is a policy pattern from the root, as the names between its slashes. It
// takes in all that lies beneath what it matches. A last name of "" only marks a folder.
type glob []string

// A target is the files that a line names.
type target struct {
	glob    glob
	shallow bool // only the files that glob matches, and nothing beneath a folder that it matches
}

// fromGlob reads a pattern in the style of .gitignore.
func fromGlob(pattern string, dialect Dialect) target {
	path := strings.TrimSuffix(pattern, "/")
	anchored := strings.HasPrefix(pattern, "/") || dialect != GitLab && strings.Contains(path, "/")
	var g glob
	if !anchored {
		g = glob{"**"}
	}
	for name := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		if name != "**" || len(g) == 0 || g[len(g)-1] != "**" {
			g = append(g, respell(name, dialect))
		}
	}
	last := len(g) - 1
	switch {
	case path == "":
		return target{glob: glob{"**"}}
	case last > 0 && g[last] == "*" && g[last-1] == "**":
		return target{glob: g[:last]}
	case path != pattern && g[last] == "*":
		return target{glob: append(g, "*")}
	case path != pattern:
		return target{glob: append(g, "")}
	}
	return target{glob: g, shallow: g[last] == "*"}
}

// respell returns a name with the escapes that a policy needs, and no others.
func respell(name string, dialect Dialect) string {
	plain := "{}"
	if dialect == GitHub {
		plain = "{}[]"
	}
	var b strings.Builder
	escaped := false
	for _, c := range name {
		switch {
		case escaped && (unicode.IsLetter(c) || unicode.IsDigit(c)):
			b.WriteString(`\` + string(c)) // a Windows path, which is refused later
		case escaped, strings.ContainsRune(plain, c):
			b.WriteString(literal(string(c)))
		case c != '\\':
			b.WriteRune(c)
		}
		escaped = c == '\\' && !escaped
	}
	return b.String()
}

const wildcards = `*?[]{}\`

// literal returns a glob that matches only s.
func literal(s string) string {
	var b strings.Builder
	for _, c := range s {
		if strings.ContainsRune(wildcards, c) {
			b.WriteByte('\\')
		}
		b.WriteRune(c)
	}
	return b.String()
}

// unescape takes out each backslash, and keeps the character after it.
func unescape(s string) string {
	var b strings.Builder
	escaped := false
	for _, c := range s {
		escaped = c == '\\' && !escaped
		if !escaped {
			b.WriteRune(c)
		}
	}
	return b.String()
}

// String returns the glob as a person would write it in a policy.
func (g glob) String() string {
	pattern := strings.Join(g, "/")
	names := g.names()
	switch {
	case g[0] != "**":
		pattern = "/" + pattern
	case len(names) == 2 && names[1] != "**" && !strings.ContainsAny(names[1][:min(1, len(names[1]))], "! "):
		pattern = strings.TrimPrefix(pattern, "**/")
	}
	if body, found := strings.CutSuffix(pattern, " "); found {
		return body + "{ }" // a policy trims its patterns
	}
	return pattern
}

func (g glob) names() glob {
	if len(g) > 1 && g[len(g)-1] == "" {
		return g[:len(g)-1]
	}
	return g
}

// beneath returns a glob for what lies inside the folders that g matches.
func (g glob) beneath() glob { return slices.Concat(g.names(), glob{"*"}) }

// mayOverlap reports whether a path could match both globs. In doubt it could.
func mayOverlap(a, b glob) bool {
	a = a.names()
	b = b.names()
	for i := range min(len(a), len(b)) {
		if a[i] == "**" || b[i] == "**" {
			return true
		}
		if name, _ := commonName(a[i], b[i]); name == "" {
			return false
		}
	}
	return true
}

// An intersection collects globs for the paths that match both of two globs.
type intersection struct {
	globs   []glob
	inexact bool // they match more than that, or some are missing
	steps   int
}

const maxSteps = 2000

func intersect(a, b glob) intersection {
	var in intersection
	in.walk(nil, a.names(), b.names())
	return in
}

// walk adds the globs that start with head, and go on as both a and b do.
func (in *intersection) walk(head, a, b glob) {
	in.steps++
	switch {
	case in.steps > maxSteps:
		in.inexact = true
	case len(a) == 0 || len(b) == 0:
		in.add(slices.Concat(head, a, b))
	case len(a) == 1 && a[0] == "**":
		in.walk(head, nil, b)
	case a[0] == "**" && b[0] == "**":
		in.walk(slices.Concat(head, a[:1]), a[1:], b)
		in.walk(slices.Concat(head, a[:1]), a, b[1:])
	case a[0] == "**":
		in.walk(head, a[1:], b)
		in.walk(slices.Concat(head, b[:1]), a, b[1:])
	case b[0] == "**":
		in.walk(head, b, a)
	default:
		if name, exact := commonName(a[0], b[0]); name != "" {
			in.inexact = in.inexact || !exact
			in.walk(slices.Concat(head, glob{name}), a[1:], b[1:])
		}
	}
}

func (in *intersection) add(g glob) {
	if !slices.ContainsFunc(in.globs, func(have glob) bool { return slices.Equal(have, g) }) {
		in.globs = append(in.globs, g)
	}
}

// commonName returns a pattern for the names that match both a and b, or "" if none do.
func commonName(a, b string) (name string, exact bool) {
	switch {
	case a == b || b == "*":
		return a, true
	case a == "*":
		return b, true
	case isLiteral(a) && doublestar.MatchUnvalidated(b, unescape(a)):
		return a, true
	case isLiteral(b) && doublestar.MatchUnvalidated(a, unescape(b)):
		return b, true
	case isLiteral(a) || isLiteral(b):
		return "", true
	}
	return a, false
}

func isLiteral(name string) bool {
	return !strings.ContainsAny(name, wildcards) || literal(unescape(name)) == name
}
