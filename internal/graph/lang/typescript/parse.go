//go:build cgo

package typescript

import (
	"path"

	grammars "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// JavaScript is read as TSX, which takes in nearly all of it, and so there is
// one vocabulary of nodes. Only .ts files have casts that look like tags.
var (
	plainGrammar = syntax.Grammar{Language: grammars.LanguageTypescript, Mends: plainMends}
	jsxGrammar   = syntax.Grammar{Language: grammars.LanguageTSX, Mends: jsxMends}
)

func parse(name string, src []byte) (*syntax.Tree, error) {
	switch path.Ext(name) {
	case ".ts", ".mts", ".cts":
		return plainGrammar.Parse(src)
	}
	return jsxGrammar.Parse(src)
}

// harmless reports whether a syntax error is a slip within one declaration.
func harmless(err syntax.Node) bool {
	switch err.Parent().Kind() {
	case "", "program", "export_statement", "class_body", "interface_body":
		return false
	}
	return err.IsSlip()
}
