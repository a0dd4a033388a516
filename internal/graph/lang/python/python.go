//go:build cgo

package python

import (
	"fmt"
	"slices"
	"strings"

	grammars "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// Language is the [lang.Language] of Python.
type Language struct{}

var grammar = syntax.Grammar{Language: grammars.Language, Breaks: []string{"\r"}, Mends: mends}

// Parse implements [lang.Language].
func (Language) Parse(_ string, src []byte) lang.Unit {
	tree, err := grammar.Parse(src)
	if err != nil {
		return lang.Unit{Gap: err.Error()}
	}
	found := findDeclarations(tree.Root())
	if gap := syntax.Crowded(found.List); gap != "" {
		return lang.Unit{Gap: gap}
	}
	return translate(tree.Root(), found, false).Unit(gap(tree, found))
}

// gap describes the first syntax error that is more than a slip in a statement.
func gap(tree *syntax.Tree, found *declarations) string {
	if i := slices.IndexFunc(found.List, lacksBody); i >= 0 {
		return fmt.Sprintf("%s at line %d has no body", found.List[i].Name, found.List[i].Ident.Line())
	}
	return tree.Gap(func(err syntax.Node) bool {
		switch err.Parent().Kind() {
		case "", "module", "class_definition", "function_definition", "decorated_definition":
			return false
		}
		return err.IsSlip() && !inClassBody(err) && !strings.ContainsAny(err.Text()+err.Kind(), "()[]")
	})
}

func inClassBody(n syntax.Node) bool {
	return n.Parent().Kind() == "block" && n.Parent().Parent().Kind() == "class_definition"
}
