//go:build cgo

package python

import (
	"slices"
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
func (Language) Affected(d lang.Diff) (lang.Lookups, bool) {
	changed := script.Affected(d)
	if !slices.ContainsFunc(d.Changes, lang.Change.AddsOrRemoves) {
		return changed, false
	}
	for top := range lang.Differing(newLayout(d.Before).homes(), newLayout(d.After).homes(), slices.Equal) {
		changed[homeLookup(top)] = true
	}
	return changed, false
}

var parsedPrelude = sync.OnceValue(func() lang.Unit { return Language{}.Parse("prelude.py", []byte(prelude)) })

func dialect(p lang.Project) script.Dialect {
	l := newLayout(p)
	return script.Dialect{
		Resolve:   func(from, spec string, asked lang.Lookups) string { return l.asking(asked).resolve(from, spec) },
		Submodule: func(parent, name string, asked lang.Lookups) string { return l.asking(asked).submodule(parent, name) },
		Hidden:    func(name string) bool { return strings.HasPrefix(name, "_") },
		Prelude:   parsedPrelude,
		Common:    commonMembers,
		Supplied:  fixturePrefix,
	}
}
