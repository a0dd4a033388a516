package codeowners

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// maxChoices is how many globs one regular expression may become.
const maxChoices = 64

// anything stands for .* until it is known what follows. No glob holds it otherwise.
const anything = "\x00"

// fromRegexp returns globs for one of Gitea's patterns, which must match a whole path.
func fromRegexp(pattern string) (targets []target, err error) {
	re, err := syntax.Parse(strings.TrimPrefix(pattern, "/"), syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf("byleave cannot read the regular expression: %w", err)
	}
	choices, err := choicesOf(re)
	if err != nil {
		return nil, err
	}
	for _, choice := range choices {
		if strings.Count(choice, anything) > 3 {
			return nil, errors.New("the regular expression has more than three of .*")
		}
		for _, spelt := range spellOut(choice) {
			shallow := strings.HasSuffix(choice, "*") && !strings.HasSuffix(choice, `\*`)
			targets = append(targets, target{glob: strings.Split(spelt, "/"), shallow: shallow})
		}
	}
	return targets, nil
}

// spellOut replaces each .* with a star that stays in one name, and with stars that cross folders.
func spellOut(choice string) (globs []string) {
	before, after, found := strings.Cut(choice, anything)
	atStart := before == "" || strings.HasSuffix(before, "/")
	var ways []string
	switch {
	case !found:
		return []string{choice}
	case choice == anything:
		return []string{"**"}
	case after == "" && atStart:
		return []string{before}
	case after == "":
		ways = []string{"*"}
	case strings.HasPrefix(after, "/"):
		ways = []string{"*/**"}
	case atStart:
		ways = []string{"**/*"}
	default:
		ways = []string{"*", "*/**/*"}
	}
	for _, way := range ways {
		globs = append(globs, spellOut(before+way+after)...)
	}
	return globs
}

// choicesOf returns globs that together match what re does.
func choicesOf(re *syntax.Regexp) (choices []string, err error) {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginText, syntax.OpEndText:
		return []string{""}, nil
	case syntax.OpAnyCharNotNL:
		return []string{"."}, nil // as in main.go, where nobody means any character
	case syntax.OpCapture:
		return choicesOf(re.Sub[0])
	case syntax.OpQuest:
		choices, err = choicesOf(re.Sub[0])
		return append(choices, ""), err
	case syntax.OpAlternate, syntax.OpConcat:
		return combine(re)
	case syntax.OpLiteral:
		if choice, ok := literalOf(re); ok {
			return []string{choice}, nil
		}
	case syntax.OpCharClass:
		if choice, ok := classOf(re.Rune); ok {
			return []string{choice}, nil
		}
	case syntax.OpStar, syntax.OpPlus:
		first := ""
		if re.Op == syntax.OpPlus {
			first = "?"
		}
		if re.Sub[0].Op == syntax.OpAnyCharNotNL {
			return []string{first + anything}, nil
		}
		if class, _ := classOf(re.Sub[0].Rune); class == "?" {
			return []string{first + "*"}, nil
		}
	}
	return nil, fmt.Errorf("no path pattern can say %s", re)
}

func combine(re *syntax.Regexp) (choices []string, err error) {
	if re.Op == syntax.OpConcat {
		choices = []string{""}
	}
	for _, sub := range re.Sub {
		next, err := choicesOf(sub)
		if err != nil {
			return nil, err
		}
		if re.Op == syntax.OpConcat {
			choices = product(choices, next)
		} else {
			choices = append(choices, next...)
		}
		if len(choices) > maxChoices {
			return nil, fmt.Errorf("the regular expression has more than %d alternatives", maxChoices)
		}
	}
	return choices, nil
}

func product(heads, tails []string) (all []string) {
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+tail)
		}
	}
	return all
}

// literalOf spells a literal. Go's parser also makes one of a class such as [Mm].
func literalOf(re *syntax.Regexp) (choice string, ok bool) {
	var b strings.Builder
	for _, c := range re.Rune {
		if re.Flags&syntax.FoldCase != 0 && unicode.ToLower(c) != unicode.ToUpper(c) {
			fmt.Fprintf(&b, "[%c%c]", unicode.ToUpper(c), unicode.ToLower(c))
		} else {
			b.WriteString(literal(string(c)))
		}
	}
	return b.String(), !slices.Contains(re.Rune, 0)
}

// classOf spells a class, which is given as the two ends of each of its ranges.
func classOf(ends []rune) (choice string, ok bool) {
	if slices.Equal(ends, []rune{0, '/' - 1, '/' + 1, unicode.MaxRune}) {
		return "?", true
	}
	class := "["
	if len(ends) > 2 && ends[0] == 0 && ends[len(ends)-1] == unicode.MaxRune {
		// The gaps between the ranges are what it excepts.
		class = "[^"
		ends = slices.Clone(ends[1 : len(ends)-1])
		for i := 0; i < len(ends); i += 2 {
			ends[i]++
			ends[i+1]--
		}
	}
	for pair := range slices.Chunk(ends, 2) {
		if len(pair) < 2 || !isPlain(pair[0]) || !isPlain(pair[1]) {
			return "", false
		}
		class += string(pair[0])
		if pair[1] > pair[0] {
			class += "-" + string(pair[1])
		}
	}
	return class + "]", len(ends) > 0
}

func isPlain(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' || c == '.' }
