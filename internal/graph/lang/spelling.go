package lang

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Spelling returns the one spelling of all that a compiler may take for the same
// name: with escapes, in another Unicode form, or with invisible characters.
func Spelling(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf || r == '\\' || r == '@' || r == '#' }) {
		return name
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "@"), "r#")
	name = escape().ReplaceAllStringFunc(name, func(text string) string {
		code, _ := strconv.ParseInt(strings.Trim(text, `\uUx{}`), 16, 32) // past the limit it is no letter either way
		return string(rune(code))
	})
	return norm.NFKC.String(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name))
}

var escape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\\(?:u+[[:xdigit:]]{4}|U[[:xdigit:]]{8}|u\{[[:xdigit:]]+\}|x[[:xdigit:]]{2})`)
})

// Words returns the [Spelling] of everything in text that could be a name.
func Words(text string) []string {
	return strings.FieldsFunc(Spelling(text), func(r rune) bool { return !IsWordRune(r) })
}

// IsWordRune reports whether r can be part of a name.
func IsWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Mark, r)
}
