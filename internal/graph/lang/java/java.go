//go:build cgo

package java

import (
	_ "embed"

	grammar "github.com/tree-sitter/tree-sitter-java/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

var parser = syntax.Grammar{Language: grammar.Language}

//go:embed library.txt
var library string

const common = `accept after append apply before build call charAt clear close compare compareTo contains
containsKey copy create delete end equalsIgnoreCase execute exists find flush format getBytes getCause getId
getMessage getName getSimpleName getTime getType group hasNext indexOf init isEmpty isPresent join length lock
matches name open parse print println read replace reset run set size split start startsWith stop substring
test toArray toLowerCase toUpperCase trim unlock value valueOf write`

// New returns the language.
func New() lang.Language {
	return &nominal.Language{
		Tree:     parser.Parse,
		Describe: func(b *nominal.Builder, root syntax.Node) { (&walker{Builder: b}).file(root) },
		Style:    style,
		Library:  library,
		Common:   common,
	}
}

func style(n syntax.Node) syntax.Treatment {
	if n.Kind() == "string_literal" {
		return syntax.Verbatim
	}
	return syntax.Plain
}

// A walker describes one file.
type walker struct {
	*nominal.Builder
	result *nominal.Expr // the type that a return statement gives
}
