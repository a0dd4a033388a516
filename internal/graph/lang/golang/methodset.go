package golang

import (
	"go/types"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A methodSet is a named type and its methods, as a file's summary keeps it.
type methodSet struct {
	symbol
	isInterface bool
	// scope is empty outside tests. An interface in a test is known only to the
	// types that share its scope.
	scope   string
	methods []method
}

// A method is compared as text. A package is checked several times over, with
// and without its tests, and the checker takes each run's types to be different.
type method struct {
	symbol        // empty, if it is not the project's
	key    string // a digest of its name and type
}

// A symbol names a declaration in a way that outlasts edits to its file.
type symbol struct {
	path, name string
	kind       lang.Kind
}

func (t target) symbol() symbol {
	if t.file == nil {
		return symbol{}
	}
	decl := t.file.decls[t.decl]
	return symbol{path: t.file.path, name: decl.Name, kind: decl.Kind}
}

// methodSets returns the types with methods that c has from one file.
func (c *checked) methodSets(f *file) []*methodSet {
	var sets []*methodSet
	for i, decl := range f.decls {
		obj, ok := c.types.Scope().Lookup(decl.Name).(*types.TypeName)
		if !ok || obj.IsAlias() || obj.Type() == nil || c.targets[obj.Pos()] != (target{f, i}) {
			continue
		}
		s := &methodSet{symbol: target{f, i}.symbol(), isInterface: types.IsInterface(obj.Type())}
		switch {
		case f.alone:
			s.scope = f.path
		case f.isTest():
			s.scope = f.folder.dir + " " + f.name
		}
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
			s.methods = append(s.methods, method{symbol: declared.symbol(), key: digest(key.String())[:keySize]})
		}
		if len(s.methods) > 0 {
			sets = append(sets, s)
		}
	}
	return sets
}

const keySize = 8

// summarize encodes the method sets of f. Most of their symbols are its own, so
// its path is left out.
func summarize(f *file, sets []*methodSet) string {
	if len(sets) == 0 {
		return ""
	}
	var e cache.Encoder
	putSymbol := func(s symbol) {
		e.Bool(s.path == f.path)
		if s.path != f.path {
			e.Text(s.path)
		}
		e.Text(s.name)
		e.Text(string(s.kind))
	}
	cache.PutList(&e, sets, func(_ *cache.Encoder, s *methodSet) {
		putSymbol(s.symbol)
		e.Bool(s.isInterface)
		e.Text(s.scope)
		cache.PutList(&e, s.methods, func(_ *cache.Encoder, m method) {
			putSymbol(m.symbol)
			e.Text(m.key)
		})
	})
	return e.String()
}

func decodeSummary(path, summary string) []*methodSet {
	d := cache.NewDecoder(summary)
	getSymbol := func() symbol {
		s := symbol{path: path}
		if !d.Bool() {
			s.path = d.Text()
		}
		s.name = d.Text()
		s.kind = lang.Kind(d.Text())
		return s
	}
	getMethod := func(*cache.Decoder) method { return method{symbol: getSymbol(), key: d.Text()} }
	return cache.GetList(d, func(*cache.Decoder) *methodSet {
		return &methodSet{symbol: getSymbol(), isInterface: d.Bool(), scope: d.Text(), methods: cache.GetList(d, getMethod)}
	})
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
