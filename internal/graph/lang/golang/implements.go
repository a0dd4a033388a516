package golang

import (
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Relate implements [lang.Relater]: a type and its methods implement the
// interfaces that they satisfy.
func (Language) Relate(p lang.Project, summaries []string, emit func(file int, refs []lang.Ref)) {
	m := &matcher{linker: newLinker(p), byMethod: map[string][]*methodSet{}, targets: map[symbol]target{}}
	var sets []*methodSet
	for i, summary := range summaries {
		sets = append(sets, decodeSummary(p.Files()[i], summary)...)
	}
	m.index(sets)
	for _, t := range sets {
		if !t.isInterface {
			m.match(t)
		}
	}
	lang.Each(len(m.files), func(i int) { emit(i, m.files[i].refs) })
}

// A matcher finds the interfaces that a type implements.
type matcher struct {
	*linker
	byMethod map[string][]*methodSet // each interface, under the rarest of its methods
	targets  map[symbol]target       // of the files whose decls have been read
}

func (m *matcher) index(sets []*methodSet) {
	count := map[string]int{}
	for _, s := range sets {
		for _, method := range s.methods {
			count[method.key]++
		}
	}
	for _, s := range sets {
		if s.isInterface {
			key := slices.MinFunc(s.methods, func(a, b method) int { return count[a.key] - count[b.key] }).key
			m.byMethod[key] = append(m.byMethod[key], s)
		}
	}
}

// match adds the references from t and its methods to the interfaces that it implements.
func (m *matcher) match(t *methodSet) {
	has := make(map[string]symbol, len(t.methods))
	for _, own := range t.methods {
		has[own.key] = own.symbol
	}
	lacks := func(wanted method) bool {
		_, ok := has[wanted.key]
		return !ok
	}
	for _, own := range t.methods {
		for _, i := range m.byMethod[own.key] {
			if (i.scope == "" || i.scope == t.scope) && !slices.ContainsFunc(i.methods, lacks) {
				m.implement(t, i, has)
			}
		}
	}
}

// implement adds the references from t to an interface that it satisfies.
func (m *matcher) implement(t, i *methodSet, has map[string]symbol) {
	from := m.find(t.symbol)
	to := m.find(i.symbol)
	if from.file == nil || to.file == nil || !m.modules.related(from.file.folder.module, to.file.folder.module) {
		return
	}
	from.implements(to)
	for _, wanted := range i.methods {
		own := m.find(has[wanted.key])
		switch {
		case own.file == nil:
		case own.file.decls[own.decl].Parent >= 0: // it comes from an embedded interface, and implements nothing
		case t.scope == "" || own.file.isTest(): // a test adds no references to other code
			own.implements(m.find(wanted.symbol))
		}
	}
}

func (t target) implements(to target) {
	if to.file != nil {
		ref := lang.Ref{From: t.decl, File: to.file.index, To: to.decl, Relation: lang.Implements, Confidence: lang.Likely}
		t.file.refs = append(t.file.refs, ref)
	}
}

// find returns the declaration of a symbol, or one without a file.
func (m *matcher) find(s symbol) target {
	i, ok := slices.BinarySearch(m.project.Files(), s.path)
	if !ok {
		return target{}
	}
	if f := &m.files[i]; f.decls == nil {
		f.decls = m.project.Unit(i).Decls
		for decl, d := range f.decls {
			if isType(d) || d.Kind == lang.Method {
				m.targets[target{f, decl}.symbol()] = target{f, decl}
			}
		}
	}
	return m.targets[s]
}
