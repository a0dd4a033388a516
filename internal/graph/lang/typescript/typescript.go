//go:build cgo

package typescript

import (
	"path"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// Language is the [lang.Language] of TypeScript and JavaScript.
type Language struct{}

// Outline implements [lang.Language].
func (Language) Outline(path string, src []byte) lang.Outline {
	tree, err := parse(path, src)
	if err != nil {
		return lang.Outline{Broken: true}
	}
	return lang.Outline{
		Shapes: syntax.Style(treatment).Shapes(findDeclarations(tree.Root()).List),
		Broken: tree.Gap(harmless) != "",
	}
}

// Parse implements [lang.Language].
func (Language) Parse(path string, src []byte) lang.Unit {
	tree, err := parse(path, src)
	if err != nil {
		return lang.Unit{Gap: err.Error()}
	}
	return translate(tree.Root(), isJavaScript(path)).Unit(tree.Gap(harmless))
}

// Link implements [lang.Language].
func (Language) Link(p lang.Project, dirty []int, emit func(int, []lang.Ref)) {
	script.Link(p, script.Dialect{
		Resolve:    newLayout(p).resolve,
		Hidden:     func(name string) bool { return strings.TrimPrefix(name, script.TypeName("")) == "default" },
		Prelude:    sync.OnceValue(func() lang.Unit { return Language{}.Parse("prelude.ts", []byte(prelude)) }),
		Common:     commonNames,
		HasGlobals: true,
	}, dirty, emit)
}

func isJavaScript(name string) bool { return strings.Contains(path.Ext(name), "js") }

// treatment is the [syntax.Style] of the language. Semicolons and trailing
// commas are a formatter's choice, so statements are marked in their place.
func treatment(n syntax.Node) syntax.Treatment {
	switch n.Kind() {
	case "string", "regex", "string_fragment":
		return syntax.Verbatim
	case "jsx_text":
		return syntax.Reflowed
	case "comment":
		if isDirective(n.Text()) {
			return syntax.Verbatim
		}
	case "expression_statement", "return_statement", "break_statement", "continue_statement":
		if n.Parent().Kind() != "program" {
			return syntax.Grouped
		}
	case ";":
		if in := n.Parent().Kind(); in != "for_statement" && in != "empty_statement" {
			return syntax.Dropped
		}
	case ",":
		if isOptionalComma(n) {
			return syntax.Dropped
		}
	}
	return syntax.Plain
}

func isOptionalComma(n syntax.Node) bool {
	switch list := n.Parent(); list.Kind() {
	case "interface_body", "object_type", "enum_body":
		return true
	case "array", "array_pattern":
		last := n.Prev()
		if n.Next().Exists() || !last.Exists() {
			return false
		}
		return !strings.Contains(list.Text()[last.End()-list.Start():n.Start()-list.Start()], ",") // else a hole
	}
	return !n.Next().Exists()
}

// isDirective reports whether a comment speaks to the compiler or a bundler.
func isDirective(comment string) bool {
	text := strings.TrimLeft(comment, "/* \t")
	for _, prefix := range [...]string{"@ts-", "@jsx", "@__", "#__", "@vite-ignore", "webpackChunkName", "webpackIgnore", "webpackMode"} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
