package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s as one line for a terminal, with invalid bytes and [Invisible]
// characters spelled out as escapes. It leaves the few that are part of ordinary
// words and emoji, where they stand in one.
func Line(s string) string { return spell(s, inWord) }

// Lines is [Line] for text of several lines: it keeps line breaks and tabs, and
// puts indent before each line but the first.
func Lines(s, indent string) string {
	s = spell(strings.ReplaceAll(s, "\r\n", "\n"), func(before string, r rune, after string) bool {
		return r == '\n' || r == '\t' || inWord(before, r, after)
	})
	return strings.ReplaceAll(s, "\n", "\n"+indent)
}

// Code is [Line] for a line that somebody is about to sign. Of all invisible
// characters it leaves only the tab.
func Code(s string) string {
	return spell(s, func(_ string, r rune, _ string) bool { return r == '\t' })
}

// spell escapes invalid bytes, and the invisible characters that keep refuses.
func spell(s string, keep func(before string, r rune, after string) bool) string {
	if !strings.ContainsFunc(s, Invisible) && utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for i, r := range s {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD"):
			fmt.Fprintf(&b, `\x%02x`, s[i])
		case Invisible(r) && !keep(s[:i], r, s[i+utf8.RuneLen(r):]):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Invisible reports whether r shows as nothing, or as a blank that is not the
// space: controls, formatting, fillers, variation selectors, other spaces, and
// private or unassigned characters.
func Invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	// These count as letters or symbols, and fonts draw nothing for them.
	const blanks = "\u2800\u303f\ufffc\U00013441\U00013442\U00016fe4\U0001d159"
	return !unicode.IsPrint(r) || strings.ContainsRune(blanks, r) ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// inWord reports whether an invisible character does its ordinary job between
// these texts: it joins or parts letters beyond ASCII, or colours an emoji.
func inWord(before string, r rune, after string) bool {
	const nonJoiner, joiner, wideSpace, asEmoji = '\u200c', '\u200d', '\u3000', '\ufe0f'
	wide := func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError && !Invisible(r) }
	switch r {
	case asEmoji:
		last, _ := utf8.DecodeLastRuneInString(before)
		return wide(last) && unicode.IsSymbol(last)
	case nonJoiner, joiner, wideSpace:
		last, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(before, string(asEmoji)))
		next, _ := utf8.DecodeRuneInString(after)
		return wide(last) && wide(next)
	}
	return false
}

// HasControl reports whether s holds an invalid byte, or a character that could
// break or reorder a line. Signed records are refused by it, so it must not grow.
func HasControl(s string) bool {
	return !utf8.ValidString(s) || strings.ContainsFunc(s, func(r rune) bool {
		return r != '\u200c' && r != '\u200d' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
	})
}
