package policy

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// futile says why a detector cannot find what its author meant, or returns "".
// written is its pattern or regex, and re is that as parsed.
func futile(written *yaml.Node, re *syntax.Regexp, multiline bool) string {
	switch {
	case inCurlyQuotes(written):
		return "is in curly quotes, which are part of the text to find; use straight ones"
	case !multiline && always(re, isLineBreak):
		return "can never match, since it needs a line break and is tried on one line at a time; add multiline: true"
	case always(re, func(re *syntax.Regexp) bool { return misplacesAnchor(re, multiline) }):
		return `can never match, since it has text before ^ or after $; write \^ or \$ for the character itself`
	}
	return ""
}

// inCurlyQuotes reports whether a word processor's quotes stand where YAML's should.
func inCurlyQuotes(n *yaml.Node) bool {
	const curly = "“”‘’„‚«»"
	first, size := utf8.DecodeRuneInString(n.Value)
	last, _ := utf8.DecodeLastRuneInString(n.Value[size:])
	return n.Style == 0 && strings.ContainsRune(curly, first) && strings.ContainsRune(curly+`"'`, last)
}

// always reports whether every match of re takes in a part that passes test.
func always(re *syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	inSub := func(sub *syntax.Regexp) bool { return always(sub, test) }
	switch {
	case test(re):
		return true
	case re.Op == syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !inSub(sub) })
	case re.Op == syntax.OpStar, re.Op == syntax.OpQuest, re.Op == syntax.OpRepeat && re.Min == 0:
		return false
	}
	return slices.ContainsFunc(re.Sub, inSub)
}

func isLineBreak(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && slices.Contains(re.Rune, '\n') ||
		re.Op == syntax.OpCharClass && slices.Equal(re.Rune, []rune{'\n', '\n', '\r', '\r'})
}

// misplacesAnchor reports whether re has text right before ^ or right after $,
// as in $_GET.
func misplacesAnchor(re *syntax.Regexp, multiline bool) bool {
	if re.Op != syntax.OpConcat {
		return false
	}
	isText := func(re *syntax.Regexp) bool {
		if multiline { // a class might match the line break
			return re.Op == syntax.OpLiteral && !isLineBreak(re)
		}
		return always(re, func(re *syntax.Regexp) bool {
			return slices.Contains([]syntax.Op{syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyCharNotNL}, re.Op)
		})
	}
	for i, next := range re.Sub[1:] {
		if re.Sub[i].Op == syntax.OpEndText && isText(next) || next.Op == syntax.OpBeginText && isText(re.Sub[i]) {
			return true
		}
	}
	return false
}
