//go:build cgo

package java

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"

	grammar "github.com/tree-sitter/tree-sitter-java/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

var parser = syntax.Grammar{Language: grammar.Language, Breaks: []string{"\r"}, Mends: mends}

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
		Tree:     func(src []byte) (*syntax.Tree, error) { return parser.ParseAs(src, unescaped(src)) },
		Describe: func(b *nominal.Builder, root syntax.Node) { (&walker{Builder: b}).file(root) },
		Rules:    &rules,
		Library:  library,
		Common:   common,
	}
}

// unescaped overwrites the Unicode escapes that can end a comment with what they
// stand for, since the compiler reads escapes before anything else.
func unescaped(src []byte) []byte {
	if !bytes.Contains(src, []byte(`\u`)) {
		return src
	}
	text := bytes.Clone(src)
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '\\' {
			continue
		}
		digits := bytes.TrimLeft(text[i+1:], "u")
		if text[i+1] != 'u' || len(digits) < 4 {
			i++ // an escaped backslash starts no escape
			continue
		}
		escape := text[i : len(text)-len(digits)+4]
		switch strings.ToLower(string(digits[:4])) {
		case "000a", "000d":
			copy(escape, fmt.Sprintf("%*s", len(escape), "\n"))
		case "002a":
			copy(escape, fmt.Sprintf("%*s", len(escape), "*"))
		case "002f":
			copy(escape, fmt.Sprintf("%-*s", len(escape), "/"))
		}
	}
	return text
}

// A walker describes one file.
type walker struct {
	*nominal.Builder
	result *nominal.Expr // the type that a return statement gives
}
