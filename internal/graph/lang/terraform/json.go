package terraform

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/byleave/byleave/internal/graph/lang"
)

// schema lists the top-level blocks. JSON cannot tell a label from an attribute without it.
func schema() *hcl.BodySchema {
	one := []string{"name"}
	two := []string{"type", "name"}
	return &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "resource", LabelNames: two}, {Type: "data", LabelNames: two}, {Type: "ephemeral", LabelNames: two}, {Type: "action", LabelNames: two},
		{Type: "variable", LabelNames: one}, {Type: "output", LabelNames: one}, {Type: "module", LabelNames: one},
		{Type: "provider", LabelNames: one}, {Type: "check", LabelNames: one},
		{Type: "terraform"}, {Type: "locals"}, {Type: "moved"}, {Type: "removed"}, {Type: "import"},
	}}
}

func parseJSON(src []byte) ([]*block, error) {
	if lang.TooDeepJSON(src) {
		return nil, errTooComplex
	}
	file, problems := hcljson.Parse(src, "")
	if problems.HasErrors() {
		return nil, describe(problems)
	}
	content, problems := file.Body.Content(schema())
	if problems.HasErrors() {
		return nil, describe(problems)
	}
	var blocks []*block
	for _, b := range content.Blocks {
		attributes, problems := b.Body.JustAttributes()
		if problems.HasErrors() {
			return nil, describe(problems)
		}
		ordered := slices.SortedFunc(maps.Values(attributes), func(a, b *hcl.Attribute) int { return a.Range.Start.Byte - b.Range.Start.Byte })
		if b.Type == "locals" {
			for _, a := range ordered {
				blocks = append(blocks, jsonBlock(src, "local", []string{a.Name}, a.Range, a))
			}
			continue
		}
		found := jsonBlock(src, b.Type, b.Labels, jsonRange(b, ordered), ordered...)
		found.attributes = attributes
		if found.actsOnState() {
			found.attributes = asExpressions(attributes)
		}
		blocks = append(blocks, found)
	}
	return blocks, nil
}

// jsonRange returns where a block is written: from its last label, or else its first attribute.
func jsonRange(b *hcl.Block, attributes []*hcl.Attribute) hcl.Range {
	end := b.Body.MissingItemRange()
	switch {
	case len(b.LabelRanges) > 0:
		return hcl.RangeOver(b.LabelRanges[len(b.LabelRanges)-1], end)
	case len(attributes) > 0:
		return hcl.RangeOver(attributes[0].Range, end)
	}
	return end
}

func jsonBlock(src []byte, keyword string, labels []string, at hcl.Range, attributes ...*hcl.Attribute) *block {
	found := &block{keyword: keyword, labels: labels, start: at.Start.Byte, end: at.End.Byte, name: at.Start.Byte}
	var tokens bytes.Buffer
	for _, a := range attributes {
		text := a.Expr.Range().SliceBytes(src)
		tokens.WriteString(strconv.Quote(a.Name) + ":")
		if json.Compact(&tokens, text) != nil {
			tokens.Write(text)
		}
		found.uses = append(found.uses, jsonUses(a.Name, text)...)
	}
	found.tokens = tokens.String()
	return found
}

// jsonUses returns what the strings of an attribute refer to. They are templates,
// but for the addresses in depends_on.
func jsonUses(name string, text []byte) (traversals []hcl.Traversal) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		template, _ := token.(string)
		if name == "depends_on" {
			template = "${" + template + "}"
		}
		if expr := parseTemplate(template); expr != nil {
			traversals = append(traversals, expr.Variables()...)
		}
	}
	return traversals
}

// asExpressions reads the addresses of a moved, removed or import block, which
// are strings in JSON.
func asExpressions(attributes hcl.Attributes) hcl.Attributes {
	parsed := maps.Clone(attributes)
	for name, a := range attributes {
		if wrapper, ok := parseTemplate("${" + literal(a) + "}").(*hclsyntax.TemplateWrapExpr); ok {
			parsed[name] = &hcl.Attribute{Name: name, Expr: wrapper.Wrapped}
		} else {
			parsed[name] = &hcl.Attribute{Name: name, Expr: &hclsyntax.ExprSyntaxError{}}
		}
	}
	return parsed
}

// parseTemplate returns nil for a string that is no template, or refers to nothing.
func parseTemplate(template string) hclsyntax.Expression {
	text := []byte(template)
	if !bytes.Contains(text, []byte("{")) {
		return nil
	}
	if tokens, problems := hclsyntax.LexTemplate(text, "", hcl.InitialPos); problems.HasErrors() || tooComplex(tokens) {
		return nil
	}
	expr, problems := hclsyntax.ParseTemplate(text, "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil
	}
	return expr
}
