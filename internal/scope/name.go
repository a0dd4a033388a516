package scope

import (
	"encoding/json"
	"strings"
)

// A symbol's name is keys joined by dots. A key that holds a dot, a star or
// "::" is a JSON string, and outside such a string * matches any run of
// characters. Names are compared in a plain form, without quotes, in which these
// two bytes stand for the marks. Neither occurs in UTF-8.
const (
	separator = "\xff"
	anyRun    = "\xfe"
)

// plain returns a name in its plain form, with star in place of each bare *.
func plain(name, star string) string {
	var b strings.Builder
	for name != "" {
		key, size := quoted(name)
		switch {
		case size > 0:
			b.WriteString(key)
		case name[0] == '.':
			b.WriteString(separator)
		case name[0] == '*':
			b.WriteString(star)
		default:
			b.WriteByte(name[0])
		}
		name = name[max(size, 1):]
	}
	return b.String()
}

// quoted returns the JSON string that s starts with and its size in s, or size 0.
func quoted(s string) (key string, size int) {
	if !strings.HasPrefix(s, `"`) {
		return "", 0
	}
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			if json.Unmarshal([]byte(s[:i+1]), &key) != nil {
				return "", 0
			}
			return key, i + 1
		}
	}
	return "", 0
}

// cutKind splits Name::kind at the first "::" outside quotes.
func cutKind(s string) (name, kind string, found bool) {
	for i := 0; i < len(s); {
		if strings.HasPrefix(s[i:], "::") {
			return s[:i], s[i+2:], true
		}
		_, size := quoted(s[i:])
		i += max(size, 1)
	}
	return s, "", false
}

// matchName reports whether a name as an item writes it matches a symbol's.
func matchName(written, name string) bool {
	if !strings.ContainsAny(written, `*"`) {
		return written == name || strings.Contains(name, `"`) && plain(written, "") == plain(name, "*")
	}
	// Most names of a large file differ at once.
	if start := strings.IndexAny(written, `*"`); !strings.Contains(name, `"`) && !strings.HasPrefix(name, written[:start]) {
		return false
	}
	return matchPlain(plain(written, anyRun), plain(name, "*"))
}

// matchPlain reports whether pattern matches all that name does. Both are plain.
func matchPlain(pattern, name string) bool {
	first, pattern, wild := strings.Cut(pattern, anyRun)
	name, ok := strings.CutPrefix(name, first)
	if !ok || !wild {
		return ok && name == ""
	}
	for {
		part, rest, more := strings.Cut(pattern, anyRun)
		if !more {
			return strings.HasSuffix(name, part)
		}
		if _, name, ok = strings.Cut(name, part); !ok {
			return false
		}
		pattern = rest
	}
}

// meet reports whether some name matches both plain patterns.
func meet(a, b string) bool {
	if !strings.Contains(a, anyRun) || !strings.Contains(b, anyRun) {
		return matchPlain(a, b) || matchPlain(b, a)
	}
	// Each one's stars can take in the other's middle, so only the ends matter.
	head := func(s string) string { return s[:strings.Index(s, anyRun)] }
	tail := func(s string) string { return s[strings.LastIndex(s, anyRun)+1:] }
	return (strings.HasPrefix(head(a), head(b)) || strings.HasPrefix(head(b), head(a))) &&
		(strings.HasSuffix(tail(a), tail(b)) || strings.HasSuffix(tail(b), tail(a)))
}
