package scope

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const wildcards = `*?[{\`

func isGlob(s string) bool { return strings.ContainsAny(s, wildcards) }

// A matcher is one way to hold a glob against a path.
type matcher func(glob, path string) bool

// whole matches the path itself. A glob also matches its own spelling, as in
// app/[id]/page.tsx.
func whole(glob, path string) bool {
	return glob == path || isGlob(glob) && doublestar.MatchUnvalidated(glob, path)
}

// under matches the path or a directory above it.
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

// anywhere matches any one name in the path.
func anywhere(glob, path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		if whole(glob, name) {
			return true
		}
	}
	return false
}

// orLiteral also takes each pair of brackets that the path holds for plain text,
// since web frameworks have folders named [id].
func (match matcher) orLiteral(glob, path string) bool {
	if match(glob, path) {
		return true
	}
	if !strings.ContainsAny(glob, "[{") || !strings.ContainsAny(path, "[{") {
		return false
	}
	var escaped strings.Builder
	literalTo := 0
	for i := range len(glob) {
		if end := closing(glob, i); end > literalTo && strings.Contains(path, glob[i:end]) {
			literalTo = end
		}
		if i < literalTo && strings.ContainsRune("[]{},", rune(glob[i])) {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(glob[i])
	}
	return match(escaped.String(), path)
}

// orAlias also matches what is another spelling of a matching path, to a file
// system that ignores case or has short names.
func (match matcher) orAlias(glob, path string) bool {
	if match.orLiteral(glob, path) {
		return true
	}
	aliasGlob := trimLooseEnds(caseless(glob))
	alias := caseless(path)
	if (aliasGlob != glob || alias != path) && match.orLiteral(aliasGlob, alias) {
		return true
	}
	return strings.Contains(alias, "~") && slices.ContainsFunc(expand(aliasGlob), func(glob string) bool {
		return match.orLiteral(withShortNames(glob, alias), alias)
	})
}

// trimLooseEnds drops the dots and spaces that end a plain name in glob.
func trimLooseEnds(glob string) string {
	if !hasLooseEnd(glob) {
		return glob
	}
	names := strings.Split(glob, "/")
	for i, name := range names {
		if !isGlob(name) {
			names[i] = strings.TrimRight(name, ". ")
		}
	}
	return strings.Join(names, "/")
}

// withShortNames lets each name in glob also match its short names in path.
func withShortNames(glob, path string) string {
	names := strings.Split(glob, "/")
	for i, long := range names {
		for short := range strings.SplitSeq(path, "/") {
			if long != "**" && abbreviates(short, long) {
				names[i] = "{" + names[i] + "," + short + "}"
			}
		}
	}
	return strings.Join(names, "/")
}

// leadsThrough reports whether glob, from the root, names something inside the
// directory dir. A leading ** names no place.
func leadsThrough(glob, dir string) bool {
	return slices.ContainsFunc(append(expand(glob), glob), func(glob string) bool {
		for end := strings.LastIndexByte(glob, '/'); end > 0; end = strings.LastIndexByte(glob[:end], '/') {
			if glob[:end] != "**" && matcher(whole).orAlias(glob[:end], dir) {
				return true
			}
		}
		return false
	})
}

// expand returns a glob without braces for each choice that glob offers.
func expand(glob string) (globs []string) {
	start := strings.IndexByte(glob, '{')
	if start < 0 || closing(glob, start) == 0 {
		return []string{glob}
	}
	end := closing(glob, start)
	from := start + 1
	for i := from; i < end; i = max(i+1, closing(glob, i)) {
		if glob[i] == ',' || i == end-1 {
			globs = append(globs, expand(glob[:start]+glob[from:i]+glob[end:])...)
			from = i + 1
		}
	}
	return globs
}

// closing returns the end of the brackets or braces that open at glob[start], or
// 0 if none do.
func closing(glob string, start int) int {
	kind := strings.IndexByte("[{", glob[start])
	if kind < 0 {
		return 0
	}
	depth := 0
	for i := start; i < len(glob); i++ {
		switch glob[i] {
		case glob[start]:
			depth++
		case "]}"[kind]:
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return 0
}

// sample fills a glob's stars and question marks in.
func sample(glob string) string {
	return strings.Map(func(r rune) rune {
		if r == '*' || r == '?' {
			return '_'
		}
		return r
	}, strings.ReplaceAll(glob, "**/", ""))
}
