//go:build cgo

package typescript

import (
	"path"
	"strings"

	grammars "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/markup"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// JavaScript is read as TSX, which takes in nearly all of it, and so there is
// one vocabulary of nodes. Only .ts files have casts that look like tags.
var (
	plainGrammar = syntax.Grammar{Language: grammars.LanguageTypescript, Mends: plainMends}
	jsxGrammar   = syntax.Grammar{Language: grammars.LanguageTSX, Mends: jsxMends}
)

func grammarOf(name string) *syntax.Grammar {
	switch path.Ext(name) {
	case ".ts", ".mts", ".cts":
		return &plainGrammar
	}
	return &jsxGrammar
}

// A file is a syntax tree with its declarations.
type file struct {
	tree       *syntax.Tree
	found      *declarations
	javaScript bool
	ambient    bool       // it only declares
	component  *component // if it is one
}

func parse(name string, src []byte) (*file, error) {
	if framework := markup.FrameworkOf(name); framework != "" {
		return readComponent(framework, src)
	}
	tree, err := grammarOf(name).Parse(src)
	if err != nil {
		return nil, err
	}
	f := &file{tree: tree, found: findDeclarations(tree.Root())}
	f.javaScript = strings.Contains(path.Ext(name), "js")
	f.ambient = strings.Contains(path.Base(name), ".d.")
	return f, nil
}

func (f *file) decls() []lang.Decl {
	decls := syntax.Decls(f.found.List)
	if f.component != nil {
		for i := range decls {
			f.component.settle(&decls[i])
		}
	}
	return decls
}

func (f *file) gap() string {
	if f.component != nil {
		return f.component.gap(f.tree)
	}
	return f.tree.Gap(harmless)
}

// harmless reports whether a syntax error is a slip within one declaration.
func harmless(err syntax.Node) bool {
	switch err.Parent().Kind() {
	case "", "program", "export_statement", "class_body", "interface_body":
		return false
	}
	return err.IsSlip()
}
