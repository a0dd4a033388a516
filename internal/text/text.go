// Package text keeps what other people wrote as text wherever byleave shows it.
// A title, a reason or a file name must not move the cursor, reorder a line,
// open a link or run a command.
package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Markdown returns s as one line that Markdown shows literally, in a paragraph
// or a table cell.
func Markdown(s string) string {
	var b strings.Builder
	s = Line(s)
	for i, r := range s {
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == '&':
			b.WriteString("&amp;")
		case strings.ContainsRune("\\`*_[]|~#!$@", r),
			r == ':' && strings.HasPrefix(s[i:], "://"),
			r == '.' && strings.HasSuffix(s[:i], "www"):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Shell returns s as one word for a POSIX shell.
func Shell(s string) string {
	special := func(r rune) bool {
		return Invisible(r) || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+,%", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(Line(s), "'", `'\''`) + "'"
}

// Cut shortens s to at most limit bytes and an ellipsis.
func Cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

// Short abbreviates the id of a task, a grant or a commit.
func Short(id string) string { return Line(id[:min(len(id), 8)]) }

// Count returns "1 file" or "3 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// List joins words as prose does: "a", "a or b", "a, b or c".
func List(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
