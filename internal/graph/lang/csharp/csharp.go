//go:build cgo

package csharp

import (
	"bytes"
	_ "embed"

	grammar "github.com/tree-sitter/tree-sitter-c-sharp/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

var parser = syntax.Grammar{Language: grammar.Language, Breaks: []string{"\u0085", "\u2028", "\u2029"}}

//go:embed library.txt
var library string

const common = `AddRange Append AsSpan Build Cancel Clear Clone Close CompareTo ContainsKey CopyTo Create Delete
Deserialize Dispose DisposeAsync EndsWith Execute Exists Flush FlushAsync Format Get GetValue Id IndexOf Insert
Invoke Length Load Log Message Name Open Parse Path Read ReadAsync Register Release Remove Replace Reset Run Save
SendAsync Serialize Set Setup Split Start StartAsync StartsWith Stop StopAsync Trim TryParse Type Update Wait
WaitAsync Write WriteAsync WriteLine`

// New returns the language.
func New() lang.Language {
	return &nominal.Language{
		Tree:     parse,
		Describe: func(b *nominal.Builder, root syntax.Node) { (&walker{Builder: b}).members(root) },
		Style:    style,
		Library:  library,
		Common:   common,
		Arrange:  arrange,
		Arity:    true,
	}
}

// parse reads every branch of an #if where each is whole declarations or
// statements. Where one cuts through them, it reads the first branches alone.
func parse(src []byte) (*syntax.Tree, error) {
	tree, err := parser.Parse(src)
	if err != nil || !tree.Root().HasError() || !bytes.Contains(src, []byte("#if")) {
		return tree, err
	}
	standIn, hidden := firstBranches(src)
	second, err := parser.ParseAs(src, standIn)
	if err != nil || second.Root().HasError() || hidden {
		return tree, nil //nolint:nilerr // the first tree still serves
	}
	return second, nil
}

// firstBranches blanks the conditional directives and all branches but the first.
// It reports whether a block, and so perhaps a declaration, was among them.
func firstBranches(src []byte) (standIn []byte, hidden bool) {
	standIn = bytes.Clone(src)
	depth := 0
	skipFrom := 0
	for line := range bytes.Lines(standIn) {
		directive, blank := bytes.CutPrefix(bytes.TrimLeft(line, " \t\ufeff"), []byte("#"))
		directive = bytes.TrimSpace(directive)
		switch {
		case !blank:
			blank = skipFrom > 0
			hidden = hidden || blank && bytes.ContainsRune(line, '}')
		case bytes.HasPrefix(directive, []byte("if")):
			depth++
		case bytes.HasPrefix(directive, []byte("el")):
			if skipFrom == 0 {
				skipFrom = depth
			}
		case bytes.HasPrefix(directive, []byte("endif")):
			if skipFrom == depth {
				skipFrom = 0
			}
			depth--
		default:
			blank = skipFrom > 0
		}
		for i := 0; blank && i < len(line) && line[i] != '\n'; i++ {
			line[i] = ' '
		}
	}
	return standIn, hidden
}

func style(n syntax.Node) syntax.Treatment {
	switch n.Kind() {
	case "string_literal", "raw_string_literal", "interpolated_string_expression", "character_literal":
		return syntax.Verbatim
	case "comment":
		return syntax.Plain
	}
	if n.IsExtra() { // a directive
		return syntax.Verbatim
	}
	return syntax.Plain
}

// A walker describes one file.
type walker struct {
	*nominal.Builder
	result   *nominal.Expr // the type that a return statement gives
	returned *nominal.Expr // the first value that a lambda returns
}
