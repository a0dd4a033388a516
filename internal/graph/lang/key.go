package lang

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// QuoteKey returns a key as it is written in a symbol's name: as a JSON string if
// it could be taken for something else, or could not be seen.
func QuoteKey(key string) string {
	// A colon at the end would run into the "::" before a kind.
	if key != "" && key == strings.TrimSpace(key) && !strings.ContainsFunc(key, needsQuotes) && !strings.Contains(key+":", "::") {
		return key
	}
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range key {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case unicode.IsPrint(r):
			b.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		}
	}
	b.WriteByte('"')
	return b.String()
}

func needsQuotes(r rune) bool {
	return r == '.' || r == '*' || r == '"' || r == '\\' || !unicode.IsPrint(r)
}
