//go:build cgo

package python

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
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

// Threatened implements [lang.Narrower].
func (l Language) Threatened(d lang.Diff) lang.Suspects {
	affected, _ := l.Affected(d) // it always narrows them down
	return script.Threatened(d, affected)
}

// Check implements [lang.Checker].
func (Language) Check(p lang.Project, suspects lang.Suspects, emit func(int, []lang.Site)) {
	script.Check(p, dialect(p), suspects.Files, emit)
}

func sites(_ string, src []byte) *script.Builder {
	tree, err := grammar.Parse(src)
	if err != nil {
		return nil
	}
	found := findDeclarations(tree.Root())
	if syntax.Crowded(found.List) != "" {
		return nil
	}
	return translate(tree.Root(), found, true)
}

// modulePath implements [script.Dialect.ModulePath]. A lone name may well be that
// of an installed package.
func modulePath(from, spec string) string {
	name := strings.TrimLeft(spec, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	switch up := len(spec) - len(name) - 1; {
	case up >= 0:
		return "/" + path.Join(path.Dir(from), strings.Repeat("../", up), relative)
	case relative == name:
		return ""
	}
	return "/" + relative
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

		Sites:      sites,
		ModulePath: modulePath,
		Builtins:   builtins,
	}
}
