package query

import (
	"slices"
	"strings"
	"unicode"
)

const maxTerms = 40

// words splits prose or an identifier into lower-case stems: parseHTTPHeaders
// gives pars, http and header.
func words(s string) (stems []string) {
	for field := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes := []rune(field)
		start := 0
		for i := 1; i <= len(runes); i++ {
			if i == len(runes) || startsWord(runes, i) {
				stems = append(stems, stem(strings.ToLower(string(runes[start:i]))))
				start = i
			}
		}
	}
	return stems
}

func startsWord(runes []rune, i int) bool {
	return unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1]))
}

// stem cuts common English endings. A stem is a prefix of its word, so that it
// can be searched for in plain text.
func stem(word string) string {
	for _, endings := range [][]string{{"ies", "s"}, {"ication", "ation", "ing", "ied", "ed", "ate", "y", "e"}} {
		for _, ending := range endings {
			if rest, ok := strings.CutSuffix(word, ending); ok && len(rest) >= 3 && !strings.HasSuffix(word, "ss") {
				word = rest
				break
			}
		}
	}
	return word
}

// terms returns the words of a task that can tell code apart.
func terms(task string) (kept []string) {
	common := words("a an and are as at be but by can do does fix for from how if in into is it its make not of on or " +
		"should so that the then this to we what when where why with")
	for _, w := range words(task) {
		if len(w) > 1 && !slices.Contains(common, w) && !slices.Contains(kept, w) && len(kept) < maxTerms {
			kept = append(kept, w)
		}
	}
	return kept
}

// compounds returns the words of a task that are written as code, such as
// parseHeaders or retry_count, whole and in lower case.
func compounds(task string) (kept []string) {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	for field := range strings.FieldsFuncSeq(task, separates) {
		if whole := strings.ToLower(field); len(words(field)) > 1 && !slices.Contains(kept, whole) && len(kept) < maxTerms {
			kept = append(kept, whole)
		}
	}
	return kept
}
