package golang

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A matcher finds the interfaces that a type implements.
//
// It compares methods as text. A package is checked several times over, with and
// without its tests, and the checker takes each run's types to be different.
type matcher struct {
	linker *linker
	// byMethod files each interface under one of its methods.
	byMethod map[string][]*methodSet
}

// A methodSet is a named type and its methods.
type methodSet struct {
	target
	isInterface bool
	methods     []method
}

type method struct {
	key    string // its name and type
	target        // no file, if it is not the project's
}

// newMatcher checks the skeletons in folders, and adds the references of all that
// implements an interface outside tests.
func (l *linker) newMatcher(folders []*folder) *matcher {
	sets := make([][]*methodSet, len(folders))
	lang.Each(len(folders), func(i int) {
		if l.importable(folders[i]) != nil {
			sets[i] = folders[i].skeleton.methodSets(func(*file) bool { return true })
		}
	})
	all := slices.Concat(sets...)
	m := &matcher{linker: l, byMethod: map[string][]*methodSet{}}
	m.index(all)
	for _, t := range all {
		m.match(t, nil)
	}
	return m
}

func (m *matcher) index(sets []*methodSet) {
	for _, s := range sets {
		if s.isInterface {
			// The longest is the least likely to be common.
			key := slices.MaxFunc(s.methods, func(a, b method) int { return len(a.key) - len(b.key) }).key
			m.byMethod[key] = append(m.byMethod[key], s)
		}
	}
}

// matchTests adds the references of the types that tests declare in c, to the
// interfaces of the project and of those tests.
func (m *matcher) matchTests(c *checked) {
	sets := c.methodSets((*file).isTest)
	local := &matcher{linker: m.linker, byMethod: map[string][]*methodSet{}}
	local.index(sets)
	for _, t := range sets {
		m.match(t, c.folder)
		local.match(t, c.folder)
	}
}

// match adds the references from t and its methods to the interfaces that it
// implements. Given a folder, it adds them only to the test files there.
func (m *matcher) match(t *methodSet, tests *folder) {
	refer := func(from, to target) {
		if from.file != nil && to.file != nil && (tests == nil || from.file.folder == tests && from.file.isTest()) {
			from.file.refs = append(from.file.refs, lang.Ref{
				From: from.decl, File: to.file.index, To: to.decl,
				Relation: lang.Implements, Confidence: lang.Likely, Implicit: true,
			})
		}
	}
	if t.isInterface {
		return
	}
	has := make(map[string]target, len(t.methods))
	for _, own := range t.methods {
		has[own.key] = own.target
	}
	lacks := func(wanted method) bool { _, ok := has[wanted.key]; return !ok }
	for _, own := range t.methods {
		for _, i := range m.byMethod[own.key] {
			if slices.ContainsFunc(i.methods, lacks) || !m.linker.modules.related(t.file.folder.module, i.file.folder.module) {
				continue
			}
			refer(t.target, i.target)
			for _, wanted := range i.methods {
				// A method that comes from an embedded interface implements nothing.
				if own := has[wanted.key]; own.file != nil && own.file.decls[own.decl].Parent < 0 {
					refer(own, wanted.target)
				}
			}
		}
	}
}

// methodSets returns the types with methods that c declares in some of its files.
func (c *checked) methodSets(in func(*file) bool) []*methodSet {
	var sets []*methodSet
	scope := c.types.Scope()
	for _, name := range scope.Names() {
		obj, ok := scope.Lookup(name).(*types.TypeName)
		if !ok || obj.IsAlias() || obj.Type() == nil {
			continue
		}
		declared, ok := c.target(obj)
		if !ok || !in(declared.file) {
			continue
		}
		s := &methodSet{target: declared, isInterface: types.IsInterface(obj.Type())}
		t := obj.Type()
		if !s.isInterface {
			t = types.NewPointer(t)
		}
		for selection := range types.NewMethodSet(t).Methods() {
			fn := selection.Obj()
			var key strings.Builder
			key.WriteString(fn.Id())
			spell(&key, fn.Type())
			declared, _ := c.target(fn)
			s.methods = append(s.methods, method{key.String(), declared})
		}
		if len(s.methods) > 0 {
			sets = append(sets, s)
		}
	}
	return sets
}

// spell writes a text that identical types share. Types from outside the project
// all look alike, and so do type parameters.
func spell(b *strings.Builder, t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		b.WriteString(types.Typ[t.Kind()].Name())
	case *types.Named:
		if pkg := t.Obj().Pkg(); pkg != nil {
			b.WriteString(pkg.Path() + ".")
		}
		b.WriteString(t.Obj().Name())
	case *types.Signature:
		for _, tuple := range [...]*types.Tuple{t.Params(), t.Results()} {
			b.WriteByte('(')
			for v := range tuple.Variables() {
				spell(b, v.Type())
				b.WriteByte(',')
			}
		}
		b.WriteString(strconv.FormatBool(t.Variadic()))
	case *types.Map:
		b.WriteString("map ")
		spell(b, t.Key())
		spell(b, t.Elem())
	case *types.Pointer:
		b.WriteByte('*')
		spell(b, t.Elem())
	case *types.Slice:
		b.WriteString("[]")
		spell(b, t.Elem())
	case interface{ Elem() types.Type }: // an array or a channel
		b.WriteString("of ")
		spell(b, t.Elem())
	case *types.Interface:
		b.WriteString("interface" + strconv.Itoa(t.NumMethods()))
	case *types.Struct:
		b.WriteString("struct" + strconv.Itoa(t.NumFields()))
	case *types.TypeParam:
		b.WriteByte('?')
	}
}
