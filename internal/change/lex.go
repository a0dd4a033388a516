package change

import (
	"strings"
	"unicode"
)

const quotes = "\"'`"

// lex splits source into strings, names, numbers and single marks, and drops comments
// and layout. It knows only what the languages share, so an odd literal may come out in pieces.
func lex(language, source string) (words []string) {
	for {
		source = strings.TrimLeftFunc(source, unicode.IsSpace)
		if source == "" {
			return words
		}
		n := commentLength(language, source)
		if n == 0 {
			n = wordLength(language, source)
			words = append(words, source[:n])
		}
		source = source[n:]
	}
}

func commentLength(language, source string) int {
	switch python := language == "python"; {
	case python && source[0] == '#', !python && strings.HasPrefix(source, "//"):
		// A compiler directive is no comment.
		if !strings.HasPrefix(source, "//go:") {
			return through(source, 1, "\n")
		}
	case !python && strings.HasPrefix(source, "/*"):
		return through(source, 2, "*/")
	}
	return 0
}

// through returns the length of source up to and with the first end past an offset, or all of it.
func through(source string, offset int, end string) int {
	if i := strings.Index(source[offset:], end); i >= 0 {
		return offset + i + len(end)
	}
	return len(source)
}

func wordLength(language, source string) int {
	switch {
	case strings.HasPrefix(source, `"""`), strings.HasPrefix(source, "'''"):
		return through(source, 3, source[:3])
	case source[0] == '`' && language == "go":
		return through(source, 1, "`")
	case source[0] == '\'' && language == "rust" && !strings.HasPrefix(source, `'"'`):
		return 1 // a lifetime is never closed
	case strings.Contains(quotes, source[:1]):
		return quotedLength(source, source[0] == '`' || language == "rust")
	}
	end := strings.IndexFunc(source, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if end < 0 {
		return len(source)
	}
	return max(end, 1)
}

// quotedLength returns the length of the string that opens source, or 1 if it is not closed.
func quotedLength(source string, multiline bool) int {
	for i := 1; i < len(source) && (multiline || source[i] != '\n'); i++ {
		switch source[i] {
		case '\\':
			i++
		case source[0]:
			return i + 1
		}
	}
	return 1
}
