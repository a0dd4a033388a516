//go:build cgo

package typescript

import (
	"path"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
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

// Link implements [lang.Language].
func (Language) Link(p lang.Project, dirty []int, emit func(int, []lang.Ref)) {
	script.Link(p, script.Dialect{
		Resolve:    newLayout(p).resolve,
		Hidden:     func(name string) bool { return strings.TrimPrefix(name, script.TypeName("")) == "default" },
		Prelude:    sync.OnceValue(func() lang.Unit { return Language{}.Parse("prelude.ts", []byte(prelude)) }),
		Common:     commonNames,
		HasGlobals: true,
	}, dirty, emit)
}

func isJavaScript(name string) bool { return strings.Contains(path.Ext(name), "js") }
