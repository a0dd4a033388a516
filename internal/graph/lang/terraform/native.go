package terraform

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/byleave/byleave/internal/graph/lang"
)

// The parser recurses on brackets, and on chains of some operators. Running out of
// stack ends a Go program.
const (
	maxDepth     = 200
	maxOperators = 10_000
)

var errTooComplex = errors.New("too deeply nested to parse")

// A nativeReader reads a file in Terraform's own syntax.
type nativeReader struct {
	src    []byte
	tokens hclsyntax.Tokens
}

func parseNative(src []byte) ([]*block, error) {
	tokens, problems := hclsyntax.LexConfig(src, "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil, describe(problems)
	}
	if tooComplex(tokens) {
		return nil, errTooComplex
	}
	file, problems := hclsyntax.ParseConfig(src, "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil, describe(problems)
	}
	r := nativeReader{src: src, tokens: tokens}
	var blocks []*block
	for _, b := range file.Body.(*hclsyntax.Body).Blocks {
		if b.Type == "locals" {
			blocks = append(blocks, r.locals(b.Body)...)
			continue
		}
		found := r.block(b.Range(), hcl.RangeBetween(b.OpenBraceRange, b.CloseBraceRange))
		found.keyword = b.Type
		found.labels = b.Labels
		found.uses = uses(b.Body)
		found.attributes, _ = b.Body.JustAttributes() // it objects to nested blocks, and lists the attributes all the same
		blocks = append(blocks, found)
	}
	return blocks, nil
}

// describe returns the first of some problems as a gap's reason.
func describe(problems hcl.Diagnostics) error {
	if problems[0].Subject == nil {
		return fmt.Errorf("syntax error: %s", problems[0].Summary)
	}
	return fmt.Errorf("syntax error at line %d: %s", problems[0].Subject.Start.Line, problems[0].Summary)
}

func (r nativeReader) locals(body *hclsyntax.Body) (blocks []*block) {
	attributes := slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int {
		return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte
	})
	for _, a := range attributes {
		found := r.block(a.SrcRange, a.SrcRange)
		found.keyword = "local"
		found.labels = []string{a.Name}
		found.uses = a.Expr.Variables()
		blocks = append(blocks, found)
	}
	return blocks
}

func (r nativeReader) block(whole, body hcl.Range) *block {
	index := func(offset int) int {
		return sort.Search(len(r.tokens), func(i int) bool { return r.tokens[i].Range.Start.Byte >= offset })
	}
	return &block{
		tokens: spell(r.tokens[index(body.Start.Byte):index(body.End.Byte)]),
		start:  lang.WithComments(r.src, whole.Start.Byte, "#", "//"),
		end:    lang.WithTrailingComment(r.src, whole.End.Byte, "#", "//"),
		name:   whole.Start.Byte,
	}
}

func uses(body *hclsyntax.Body) (traversals []hcl.Traversal) {
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		traversals = append(traversals, body.Attributes[name].Expr.Variables()...)
	}
	for _, nested := range body.Blocks {
		traversals = append(traversals, uses(nested.Body)...)
	}
	return traversals
}

// spell returns tokens without comments and layout. Directly within braces, a line
// break parts two items as a comma does.
func spell(tokens hclsyntax.Tokens) string {
	var words []string
	lineBreaks := []bool{false} // for each open bracket, whether they count in it
	for i, t := range tokens {
		last := len(words) - 1
		switch {
		case t.Type == hclsyntax.TokenComma, endsLine(t) && lineBreaks[len(lineBreaks)-1]:
			if last >= 0 && words[last] != "," && words[last] != "{" {
				words = append(words, ",")
			}
			continue
		case t.Type == hclsyntax.TokenNewline, t.Type == hclsyntax.TokenComment:
			continue
		case t.Type == hclsyntax.TokenQuotedLit, t.Type == hclsyntax.TokenStringLit:
			words = append(words, strconv.Quote(strings.ReplaceAll(string(t.Bytes), "\r\n", "\n")))
			continue
		case nesting(t) > 0:
			lineBreaks = append(lineBreaks, t.Type == hclsyntax.TokenOBrace && !startsLoop(tokens[i+1:]))
		case nesting(t) < 0 && len(lineBreaks) > 1:
			lineBreaks = lineBreaks[:len(lineBreaks)-1]
			if words[last] == "," {
				words = words[:last]
			}
		}
		words = append(words, string(t.Bytes))
	}
	return strings.Join(words, " ")
}

func endsLine(t hclsyntax.Token) bool {
	return t.Type == hclsyntax.TokenNewline || t.Type == hclsyntax.TokenComment && t.Bytes[len(t.Bytes)-1] == '\n'
}

// startsLoop reports whether the tokens after a brace are "for k, v in" or "for v in".
func startsLoop(tokens hclsyntax.Tokens) bool {
	first := slices.IndexFunc(tokens, func(t hclsyntax.Token) bool {
		return t.Type != hclsyntax.TokenNewline && t.Type != hclsyntax.TokenComment
	})
	if first < 0 || len(tokens) < first+4 || string(tokens[first].Bytes) != "for" || tokens[first+1].Type != hclsyntax.TokenIdent {
		return false
	}
	return tokens[first+2].Type == hclsyntax.TokenComma || string(tokens[first+2].Bytes) == "in"
}

// nesting returns 1 for a token that opens a bracket, and -1 for one that closes it.
func nesting(t hclsyntax.Token) int {
	switch t.Type {
	case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return 1
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
		return -1
	}
	return 0
}

func tooComplex(tokens hclsyntax.Tokens) bool {
	depth := 0
	operators := 0
	for _, t := range tokens {
		depth = max(depth+nesting(t), 0)
		switch t.Type {
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion, hclsyntax.TokenStar, hclsyntax.TokenTemplateControl:
			operators++
		}
		if depth > maxDepth || operators > maxOperators {
			return true
		}
	}
	return false
}
