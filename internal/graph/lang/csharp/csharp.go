//go:build cgo

package csharp

import (
	_ "embed"

	grammar "github.com/tree-sitter/tree-sitter-c-sharp/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

var parser = syntax.Grammar{Language: grammar.Language, Breaks: []string{"\u0085", "\u2028", "\u2029"}, Mends: mends}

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
		Rules:    &rules,
		Library:  library,
		Common:   common,
		Converts: true,
		Arrange:  arrange,
		Arity:    true,
	}
}

// A walker describes one file.
type walker struct {
	*nominal.Builder
	result   *nominal.Expr // the type that a return statement gives
	returned *nominal.Expr // the first value that a lambda returns
}
