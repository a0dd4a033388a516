//go:build cgo

package typescript

import (
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// Language is the [lang.Language] of TypeScript and JavaScript.
type Language struct{}

// Parse implements [lang.Language].
func (Language) Parse(path string, src []byte) lang.Unit {
	f, err := parse(path, src)
	if err != nil {
		return lang.Unit{Gap: err.Error()}
	}
	if gap := syntax.Crowded(f.found.List); gap != "" {
		return lang.Unit{Gap: gap}
	}
	return translate(f, false).Unit(f.gap())
}
