//go:build cgo

package typescript

import (
	"path"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/markup"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// Link implements [lang.Language].
func (Language) Link(p lang.Project, dirty []int, emit func(int, []lang.Ref)) {
	script.Link(p, dialect(p), dirty, emit)
}

// Affected implements [lang.Incremental].
func (Language) Affected(d lang.Diff) (lang.Lookups, bool) { return script.Affected(d), false }

// Threatened implements [lang.Narrower].
func (Language) Threatened(d lang.Diff) lang.Suspects {
	return script.Threatened(d, script.Affected(d))
}

// Check implements [lang.Checker].
func (Language) Check(p lang.Project, suspects lang.Suspects, emit func(int, []lang.Site)) {
	script.Check(p, dialect(p), suspects.Files, emit)
}

func sites(path string, src []byte) *script.Builder {
	f, err := parse(path, src)
	if err != nil || syntax.Crowded(f.found.List) != "" {
		return nil
	}
	return translate(f, true)
}

// modulePath implements [script.Dialect.ModulePath].
func modulePath(from, spec string) string {
	if !strings.HasPrefix(spec, ".") {
		return ""
	}
	if path.Ext(spec) == ".js" || markup.FrameworkOf(spec) != "" {
		spec = strings.TrimSuffix(spec, path.Ext(spec))
	}
	return "/" + path.Join(path.Dir(from), spec)
}

var parsedPrelude = sync.OnceValue(func() lang.Unit { return Language{}.Parse("prelude.d.ts", []byte(prelude)) })

func dialect(p lang.Project) script.Dialect {
	l := newLayout(p)
	return script.Dialect{
		Resolve:    l.resolve,
		Ambient:    l.ambient,
		Namesakes:  l.namesakes,
		Hidden:     func(name string) bool { return strings.TrimPrefix(name, script.TypeName("")) == "default" },
		Prelude:    parsedPrelude,
		Common:     commonNames,
		HasGlobals: true,

		Sites:          sites,
		ModulePath:     modulePath,
		Builtins:       builtins,
		Universal:      []string{"constructor", "hasOwnProperty", "toLocaleString", "toString", "valueOf"},
		SpareArguments: true,
		ChecksClasses:  true,
	}
}
