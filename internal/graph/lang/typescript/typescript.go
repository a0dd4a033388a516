//go:build cgo

package typescript

import (
	"path"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// Language is the [lang.Language] of TypeScript and JavaScript.
type Language struct{}

// Parse implements [lang.Language].
func (Language) Parse(path string, src []byte) lang.Unit {
	tree, err := parse(path, src)
	if err != nil {
		return lang.Unit{Gap: err.Error()}
	}
	found := findDeclarations(tree.Root())
	if gap := syntax.Crowded(found.List); gap != "" {
		return lang.Unit{Gap: gap}
	}
	return translate(tree.Root(), found, isJavaScript(path), false).Unit(tree.Gap(harmless))
}

func isJavaScript(name string) bool { return strings.Contains(path.Ext(name), "js") }
