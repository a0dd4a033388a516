//go:build cgo

package csharp

import (
	"bytes"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// parse reads every branch of an #if where each is whole declarations or
// statements. Of one that cuts through them, it reads the first branch alone.
func parse(src []byte) (*syntax.Tree, error) {
	standIn := src
	if lastLine := src[bytes.LastIndexByte(src, '\n')+1:]; bytes.Contains(lastLine, []byte("#")) {
		standIn = append(slices.Clip(src), '\n') // the grammar ends no directive without one
	}
	tree, err := parser.ParseAs(src, standIn)
	if err == nil && !tree.Root().HasError() {
		return tree, nil
	}
	cuts := cuttingConditionals(src)
	if len(cuts) == 0 {
		return tree, err
	}
	standIn = bytes.Clone(standIn)
	for _, c := range cuts {
		lang.Blank(standIn[c.start:c.first])
		lang.Blank(standIn[c.rest:c.end])
	}
	second, secondErr := parser.ParseAs(src, standIn)
	if secondErr != nil || err == nil && second.Damage() >= tree.Damage() {
		return tree, err
	}
	// What only looks like a directive, in a string or a comment, must stay.
	if slices.ContainsFunc(cuts, func(c conditional) bool { return !second.At(c.start).IsCode() || !second.At(c.rest).IsCode() }) {
		return tree, err
	}
	return second, nil
}

// A conditional is the lines from an #if to its #endif.
type conditional struct {
	start, end  int
	first, rest int  // where the first branch starts, and the directive after it
	cuts        bool // through a declaration or a statement
	depth       int  // of braces, at the #if
}

// cuttingConditionals finds, by the ends of lines alone, the conditionals whose
// branches are not whole declarations or statements.
func cuttingConditionals(src []byte) (cuts []conditional) {
	const maxNesting = 100 // each level is blanked anew
	var open []conditional
	var closed []conditional // since the last line of code
	at := 0
	depth := 0
	atBoundary := true
	for line := range strings.Lines(string(src)) {
		start := at
		at += len(line)
		code, _, _ := strings.Cut(line, "//")
		code = strings.TrimSpace(code)
		directive, isDirective := strings.CutPrefix(code, "#")
		directive = strings.TrimSpace(directive)
		last := len(open) - 1
		switch {
		case len(open) > maxNesting:
			return nil
		case code == "":
		case !isDirective:
			if continuesStatement(code) {
				cuts = append(cuts, closed...)
				if last >= 0 && depth == open[last].depth && len(bytes.TrimSpace(src[open[last].first:start])) == 0 {
					open[last].cuts = true
				}
			}
			closed = nil
			depth += strings.Count(code, "{") - strings.Count(code, "}")
			atBoundary = strings.ContainsAny(code[len(code)-1:], ";{}") || strings.HasSuffix(code, "*/")
		case strings.HasPrefix(directive, "if"):
			open = append(open, conditional{start: start, first: at, cuts: !atBoundary, depth: depth})
		case last >= 0 && (strings.HasPrefix(directive, "el") || strings.HasPrefix(directive, "endif")):
			c := &open[last]
			c.cuts = c.cuts || !atBoundary || depth != c.depth
			if c.rest == 0 {
				c.rest = start
			}
			if strings.HasPrefix(directive, "el") {
				depth = c.depth
				continue
			}
			c.end = at
			if c.cuts {
				cuts = append(cuts, *c)
			} else {
				closed = append(closed, *c)
			}
			open = open[:last]
		}
	}
	return cuts
}

// continuesStatement reports whether a line of code can only follow part of a statement.
func continuesStatement(code string) bool {
	word, _, _ := strings.Cut(code, " ")
	return slices.Contains([]string{"else", "catch", "finally", "case", "default:", "get", "set", "get;", "set;"}, word)
}
