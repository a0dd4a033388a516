//go:build cgo

package csharp

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

const lineEnds = "\n\r\u0085\u2028\u2029"

// A preprocessor follows the conditional directives of a file, line by line as
// the compiler does. The tree may lack those that cut through a declaration.
type preprocessor struct {
	*syntax.Survey
	open    []string // for each #if, a digest of its conditions so far and of those around it
	defined string   // a digest of the #define and #undef lines
}

func readConditions(s *syntax.Survey, root syntax.Node) {
	src := root.Source()
	if !strings.Contains(src, "#") {
		return
	}
	governByAlternatives(s, root)
	p := preprocessor{Survey: s}
	quoted := quotedText(root)
	for offset := 0; offset < len(src); {
		line := src[offset:]
		if end := strings.IndexAny(line, lineEnds); end >= 0 {
			line = line[:end]
		}
		for len(quoted) > 0 && quoted[0].End() <= offset {
			quoted = quoted[1:]
		}
		inside := len(quoted) > 0 && quoted[0].Start() < offset
		if directive, ok := strings.CutPrefix(strings.TrimLeftFunc(line, isSpace), "#"); ok {
			p.directive(strings.TrimLeftFunc(directive, isSpace), offset, inside)
			if rest := src[offset+len(line):]; !inside && runsOn(line, rest) {
				s.Doubt()
			}
		}
		_, size := utf8.DecodeRuneInString(src[offset+len(line):])
		offset += len(line) + max(size, 1)
	}
}

// governByAlternatives makes the later branches of each #if that cuts through a statement
// count towards the whole file. The tree may lack them, and they can end that statement and
// begin any other. The lines on either side stand for their place.
func governByAlternatives(s *syntax.Survey, root syntax.Node) {
	src := root.Source()
	for _, c := range cuttingConditionals([]byte(src)) {
		alternatives := strings.TrimSpace(src[c.rest:c.end])
		if !strings.ContainsAny(alternatives, lineEnds) { // only the #endif
			continue
		}
		before := strings.TrimSpace(src[:c.start])
		before = before[strings.LastIndexByte(before, '\n')+1:]
		after, _, _ := strings.Cut(strings.TrimSpace(src[c.end:]), "\n")
		var lines []string
		for line := range strings.Lines(before + "\n" + src[c.start:c.end] + after) {
			lines = append(lines, strings.TrimSpace(line))
		}
		s.GovernBy(root, lang.Digest(lines...))
	}
}

// runsOn reports whether the grammar may read a directive past the end of its
// line, as it would in C, and so miss the code that follows.
func runsOn(line, rest string) bool {
	line = strings.TrimRightFunc(line, isSpace)
	loneReturn := strings.HasPrefix(rest, "\r") && !strings.HasPrefix(rest, "\r\n")
	return loneReturn || strings.HasSuffix(line, `\`) || strings.HasSuffix(line, "/") || strings.Contains(line, "/*")
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\x1a' }

// quotedText returns the comments and strings that span lines.
func quotedText(root syntax.Node) (list []syntax.Node) {
	end := 0
	for n := range root.Descendants() {
		kind := n.Kind()
		isText := kind == "comment" || kind == "interpolated_string_expression" || strings.HasSuffix(kind, "string_literal")
		if isText && n.Start() >= end && strings.ContainsAny(n.Text(), lineEnds) {
			list = append(list, n)
			end = n.End()
		}
	}
	return list
}

func (p *preprocessor) directive(line string, offset int, quoted bool) {
	keyword := line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsLetter))]
	code, _, _ := strings.Cut(line, "//")
	code = strings.Join(strings.Fields(code), "")
	last := len(p.open) - 1
	switch {
	case quoted:
		// A branch that is skipped has no comments or strings, so this line may end it.
		if last >= 0 && (keyword == "if" || keyword == "elif" || keyword == "else" || keyword == "endif") {
			p.Doubt()
		}
		return
	case keyword == "define", keyword == "undef":
		p.defined = lang.Digest(p.defined, p.current(), code)
	case keyword == "if":
		p.open = append(p.open, lang.Digest(p.current(), p.defined, code))
	case (keyword == "elif" || keyword == "else") && last >= 0:
		p.open[last] = lang.Digest(p.open[last], code)
	case keyword == "endif" && last >= 0:
		p.open = p.open[:last]
	}
	p.Condition(offset, p.current())
}

func (p *preprocessor) current() string {
	if len(p.open) == 0 {
		return ""
	}
	return p.open[len(p.open)-1]
}
