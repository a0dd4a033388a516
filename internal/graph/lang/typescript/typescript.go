//go:build cgo

package typescript

import (
	"path"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Language is the [lang.Language] of TypeScript and JavaScript.
type Language struct{}

// Parse implements [lang.Language].
func (Language) Parse(path string, src []byte) lang.Unit {
	tree, err := parse(path, src)
	if err != nil {
		return lang.Unit{Gap: err.Error()}
	}
	return translate(tree.Root(), isJavaScript(path)).Unit(tree.Gap(harmless))
}

func isJavaScript(name string) bool { return strings.Contains(path.Ext(name), "js") }
