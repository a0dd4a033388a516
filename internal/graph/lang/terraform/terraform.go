// Package terraform reads Terraform's configuration, in its own syntax and in JSON.
//
// A symbol is a top-level block or a local value, under the address by which
// Terraform knows it. A moved, removed or import block is a further symbol of each
// address that it acts on. A folder is a module, and addresses resolve within it.
package terraform

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Language is the [lang.Language] of Terraform.
type Language struct{}

// A block is a top-level block or a local value, in either syntax.
type block struct {
	keyword string // "resource", or "local" for a local value
	labels  []string
	// tokens is equal only for blocks that mean the same.
	tokens           string
	start, end, name int // offsets
	uses             []hcl.Traversal
	attributes       hcl.Attributes
}

// address returns the name by which Terraform, or else byleave, knows the block.
func (b *block) address() string {
	var parts []string
	switch b.keyword {
	case "resource":
	case "variable":
		parts = []string{"var"}
	default:
		parts = []string{b.keyword}
	}
	return join(append(parts, b.labels...))
}

func join(parts []string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = lang.QuoteKey(part)
	}
	return strings.Join(quoted, ".")
}

func (b *block) kind() lang.Kind {
	switch b.keyword {
	case "resource", "data", "ephemeral":
		return lang.Resource
	case "variable", "local", "output":
		return lang.Variable
	case "module":
		return lang.Module
	}
	return lang.Block
}

// actsOnState reports whether the block changes which real object an address stands for.
func (b *block) actsOnState() bool {
	return b.keyword == "moved" || b.keyword == "removed" || b.keyword == "import"
}

// names returns those of the symbols that the block declares.
func (b *block) names() (names []string, err error) {
	if !b.actsOnState() {
		return []string{b.address()}, nil
	}
	for _, name := range []string{"from", "to"} {
		if attribute := b.attributes[name]; attribute != nil {
			names = append(names, target(attribute.Expr))
		}
	}
	if len(names) == 0 || slices.Contains(names, "") {
		return nil, fmt.Errorf("a %s block names no address", b.keyword)
	}
	return slices.Compact(names), nil
}

// A declaration is a block under one of its names.
type declaration struct {
	lang.Decl
	*block
}

// read returns the declarations of a file, or its first error.
func read(file string, src []byte) ([]declaration, error) {
	parse := parseNative
	if strings.EqualFold(path.Ext(file), ".json") {
		parse = parseJSON
	}
	blocks, err := parse(src)
	if err != nil {
		return nil, err
	}
	lines := lang.LinesOf(src)
	var decls []declaration
	for _, b := range blocks {
		names, err := b.names()
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			decls = append(decls, declaration{block: b, Decl: lang.Decl{
				Name: name, Kind: b.kind(), Parent: -1,
				Start: b.start, End: b.end, Line: lines.At(b.name), EndLine: lines.At(b.end - 1),
			}})
		}
	}
	return decls, nil
}

// Outline implements [lang.Language].
func (Language) Outline(file string, src []byte) lang.Outline {
	decls, err := read(file, src)
	if err != nil {
		return lang.Outline{Broken: true}
	}
	moves := map[string]string{}
	for _, d := range decls {
		if d.actsOnState() {
			moves[d.Name] = lang.Digest(moves[d.Name], d.tokens)
		}
	}
	shapes := make([]lang.Shape, len(decls))
	for i, d := range decls {
		shapes[i] = lang.Shape{Decl: d.Decl, Signature: d.keyword, Body: d.tokens, Context: lang.Digest(role(file), moves[d.Name])}
	}
	return lang.Outline{Shapes: shapes}
}

// role says how Terraform treats a file by its name, if not in the usual way. The
// same block is not the same in such a file.
func role(file string) string {
	name := path.Base(file)
	stem, loaded := strings.CutSuffix(strings.TrimSuffix(name, ".json"), ".tf")
	switch {
	case !loaded || strings.HasPrefix(name, "."):
		return "ignored"
	case stem == "override" || strings.HasSuffix(stem, "_override"):
		return "override " + name // they apply in the order of their names
	}
	return ""
}
