//go:build cgo

package typescript

import (
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
)

// Link implements [lang.Language].
func (Language) Link(p lang.Project, dirty []int, emit func(int, []lang.Ref)) {
	script.Link(p, dialect(p), dirty, emit)
}

// Affected implements [lang.Incremental].
func (Language) Affected(d lang.Diff) (lang.Lookups, bool) { return script.Affected(d), false }

var parsedPrelude = sync.OnceValue(func() lang.Unit { return Language{}.Parse("prelude.ts", []byte(prelude)) })

func dialect(p lang.Project) script.Dialect {
	return script.Dialect{
		Resolve:    newLayout(p).resolve,
		Hidden:     func(name string) bool { return strings.TrimPrefix(name, script.TypeName("")) == "default" },
		Prelude:    parsedPrelude,
		Common:     commonNames,
		HasGlobals: true,
	}
}
