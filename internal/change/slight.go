package change

import (
	"slices"
	"strings"
	"unicode"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A Slight is a kind of change that leaves a symbol's users little to think about.
// It is a guess from the source's words, good for deciding how loudly to speak and
// never for a verdict.
type Slight string

// The slight changes.
const (
	NewMember  Slight = "member"
	NewText    Slight = "text"
	NewVersion Slight = "version"
)

// Slight returns the kind of slight change that a touch is, or "" if it is more.
func (f *File) Slight(t Touch) Slight {
	o, err := f.outline()
	if err != nil || t.How != Body && t.How != Signature {
		return ""
	}
	old, oldMembers := o.before.ownWords(f.Path, t.Symbol)
	current, members := o.after.ownWords(f.Path, t.Symbol)
	kept := slices.DeleteFunc(slices.Clone(members), func(m Symbol) bool { return !slices.Contains(oldMembers, m) })
	if !slices.Equal(kept, oldMembers) {
		return ""
	}
	var slight Slight
	if len(members) > len(kept) {
		slight = NewMember
		old = slices.DeleteFunc(old, isFiller)
		current = slices.DeleteFunc(current, isFiller)
	}
	if lang.Of(f.Path) == "python" && hasDocstring(old) != hasDocstring(current) {
		slight = NewText
		old = withoutDocstring(old)
		current = withoutDocstring(current)
	}
	if len(old) != len(current) {
		return ""
	}
	for i := range old {
		if old[i] == current[i] {
			continue
		}
		if slight = slightLiteral(t.Symbol, old[i], current[i]); slight == "" {
			return ""
		}
	}
	return slight
}

// ownWords returns the words of a symbol's declarations, less those of its members,
// and the members in their order.
func (s *side) ownWords(path string, symbol Symbol) (words []string, members []Symbol) {
	language := lang.Of(path)
	for i, shape := range s.Shapes {
		if shape.Name != symbol.Name || shape.Kind != symbol.Kind {
			continue
		}
		at := shape.Start
		for _, m := range s.Shapes[i+1:] {
			if m.Start > shape.End {
				break
			}
			if m.Parent != i {
				continue
			}
			members = append(members, Symbol{Name: m.Name, Kind: m.Kind})
			words = append(words, lex(language, s.source[at:max(at, m.Start)])...)
			at = max(at, m.End)
		}
		words = append(words, lex(language, s.source[at:max(at, shape.End)])...)
	}
	return words, members
}

// isFiller reports whether a word only stands between members, or in for them.
func isFiller(word string) bool { return word == "," || word == ";" || word == "pass" }

// docstringAt returns where the first block of some Python opens with a string in triple quotes, or -1.
func docstringAt(words []string) int {
	depth := 0
	for i, word := range words[:max(len(words)-1, 0)] {
		switch word {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if word != ":" || depth > 0 {
			continue
		}
		if next := words[i+1]; strings.HasPrefix(next, `"""`) || strings.HasPrefix(next, "'''") {
			return i + 1
		}
		break
	}
	return -1
}

func hasDocstring(words []string) bool { return docstringAt(words) >= 0 }

func withoutDocstring(words []string) []string {
	if i := docstringAt(words); i >= 0 {
		return slices.Delete(words, i, i+1)
	}
	return words
}

// slightLiteral says whether one word in place of another is new text or a new version.
func slightLiteral(in Symbol, old, current string) Slight {
	isValue := in.Kind == lang.Constant || in.Kind == lang.Variable || in.Kind == lang.Field
	holdsVersion := isValue && strings.Contains(strings.ToLower(lang.LastName(in.Name)), "version")
	switch {
	case holdsVersion && isLiteral(old) && isLiteral(current):
		return NewVersion
	case !isString(old) || !isString(current) || !slices.Equal(placeholders(old), placeholders(current)):
		return ""
	case isVersion(old) && isVersion(current):
		return NewVersion
	case isProse(old) || isProse(current):
		return NewText
	}
	return ""
}

func isString(word string) bool  { return len(word) > 1 && strings.Contains(quotes, word[:1]) }
func isLiteral(word string) bool { return isString(word) || unicode.IsDigit(rune(word[0])) }

// isVersion reports whether a string is like "v1.2" or "1.2.3-rc1". An IP address has more parts.
func isVersion(literal string) bool {
	version := strings.TrimPrefix(strings.Trim(literal, quotes), "v")
	version, _, _ = strings.Cut(strings.ReplaceAll(version, "+", "-"), "-")
	parts := strings.Split(version, ".")
	notNumbered := func(part string) bool { return part == "" || !unicode.IsDigit(rune(part[0])) }
	return (len(parts) == 2 || len(parts) == 3) && !slices.ContainsFunc(parts, notNumbered)
}

// isProse reports whether a string is meant for people. A key, a path or a mode is one word.
func isProse(literal string) bool {
	words := 0
	for field := range strings.FieldsSeq(literal) {
		if strings.ContainsFunc(field, unicode.IsLetter) {
			words++
		}
	}
	unspaced := func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }
	return words > 1 || strings.ContainsFunc(literal, unspaced)
}

// placeholders returns what a string has in braces, which may be code.
func placeholders(literal string) (found []string) {
	depth := 0
	start := 0
	for i, r := range literal {
		switch {
		case r == '{' && depth == 0:
			start = i
			depth++
		case r == '{':
			depth++
		case r == '}' && depth > 1:
			depth--
		case r == '}' && depth == 1:
			depth--
			found = append(found, literal[start:i])
		}
	}
	return found
}

// Rewrites reports whether a touch changes a symbol's own text, by more than a new member.
// Two such changes to one symbol are likely to be at odds.
func (f *File) Rewrites(t Touch) bool {
	if t.How == Context || t.How == Unparsed {
		return false
	}
	// A key is not touched by the keys that it gains, and a lock file has too many to ask of each.
	return lang.HasKeys(f.Path) || f.Slight(t) != NewMember
}
