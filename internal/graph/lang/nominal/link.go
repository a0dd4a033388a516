//go:build cgo

package nominal

import (
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A linker holds the headers of all the files in a project.
type linker struct {
	*Language
	files  []*File
	stdlib *File
	global *Def // the merged root namespace

	object        *value
	foreignObject *value // has the members of any type but the project's
	foreign       *value // is of no type that the project declares
	unknowns      map[string]*Def

	extensions map[string][]*Def // extension methods, or blanket impls by method
	byName     map[string][]*Def // the project's members, built for the first guess
	common     map[string]bool
	asked      lang.Lookups // by the file that is being linked
	// settled is set once imports, impls and supertypes are all resolved.
	settled    bool
	depth      int // how many calls of eval are under way
	projecting int // how many calls of project are under way
}

func newLinker(language *Language, p lang.Project) *linker {
	l := &linker{Language: language, global: newNamespace("", nil), unknowns: map[string]*Def{}, extensions: map[string][]*Def{}}
	l.asked = lang.Lookups{}
	l.foreign = l.unknown("").self()
	l.stdlib = &File{index: -1, Assembly: &Assembly{}}
	l.stdlib.Root = l.stdlib.decode(l.libraryHeader())[0]
	l.object = l.external("Object", Type, 0)[0].def.self()
	l.foreignObject = l.external("Foreign", Type, 0)[0].def.self()

	l.files = language.headers(p)
	for _, f := range l.files {
		for _, d := range f.defs {
			l.register(d)
		}
	}
	l.importUsings()
	l.settle()
	return l
}

// libraries holds the encoded header for the source of each library that was read.
var libraries sync.Map

func (l *Language) libraryHeader() string {
	if header, ok := libraries.Load(l.Library); ok {
		return header.(string)
	}
	sketch, _ := l.read([]byte(l.Library))
	header, _ := encode(sketch)
	libraries.Store(l.Library, header)
	return header
}

// headers returns the files of a project, with their headers decoded and arranged.
func (l *Language) headers(p lang.Project) []*File {
	shared := &Assembly{}
	files := make([]*File, len(p.Files()))
	lang.Each(len(files), func(i int) {
		files[i] = l.header(p, i)
		files[i].Assembly = shared
	})
	if l.Arrange != nil {
		l.Arrange(p, files)
	}
	return files
}

func (l *Language) header(p lang.Project, i int) *File {
	facts := cache.NewDecoder(p.Unit(i).Facts)
	header := facts.Text()
	body := facts.Text()
	if facts.Err() != nil { // the file could not be read
		header, body = encode(l.builder())
	}
	f := &File{Path: p.Files()[i], index: i, body: body}
	f.Root = f.decode(header)[0]
	return f
}

func newNamespace(name string, parent *Def) *Def {
	d := &Def{Sort: Namespace, Name: name, Parent: parent, members: map[string][]*Def{}}
	d.Whole = d
	return d
}

// namespace returns the merged namespace with a dotted name below another.
func namespace(outer *Def, dotted string) *Def {
	for name := range strings.SplitSeq(dotted, ".") {
		i := slices.IndexFunc(outer.members[name], func(d *Def) bool { return d.Sort == Namespace })
		if i < 0 {
			i = len(outer.members[name])
			outer.members[name] = append(outer.members[name], newNamespace(name, outer))
		}
		outer = outer.members[name][i]
	}
	return outer
}

// register makes d known outside its file.
func (l *linker) register(d *Def) {
	assembly := d.file.Assembly
	switch {
	case d.Sort == Namespace && d.Parent == nil:
		d.Whole = l.global
	case d.Sort == Namespace:
		d.Whole = namespace(d.Parent.Whole.table(), d.Name)
	case d.Sort == Macro:
		if assembly.macros == nil {
			assembly.macros = map[string][]*Def{}
		}
		assembly.macros[d.Name] = append(assembly.macros[d.Name], d)
		if d.is(Global) && assembly.Root != nil && assembly.Root != d.Parent {
			assembly.Root.Children = append(assembly.Root.Children, d)
		}
	case d.Sort&(Import|Glob) != 0:
		if d.is(Global) {
			assembly.globals = append(assembly.globals, d)
		}
	case d.Sort == Func && d.is(Receiver) && !l.Modules:
		l.extensions[d.Name] = append(l.extensions[d.Name], d)
	}
	if d.Sort&(Type|Func|Constructor|Value) != 0 && d.Parent.Whole != d.Parent || d.Sort == Type && d.is(Partial) {
		merge(d)
	}
}

// merge adds d to the namespace or partial type of which its parent is a part,
// unless it is itself a further part of a type that is there.
func merge(d *Def) {
	owner := d.Parent.Whole.table()
	for _, first := range owner.members[d.Name] {
		if first == d {
			return
		}
		if d.is(Partial) && first.is(Partial) && first.file.Assembly == d.file.Assembly && len(first.typeParams) == len(d.typeParams) {
			d.Whole = first
			first.parts = append(first.parts, d)
			for i, p := range d.typeParams {
				p.Whole = first.typeParams[i]
			}
			return
		}
	}
	owner.members[d.Name] = append(owner.members[d.Name], d)
}

// table returns d, with its members indexed.
func (d *Def) table() *Def {
	if d.members == nil {
		d.members = make(map[string][]*Def, len(d.Children))
		for i, c := range d.Children {
			if list := d.members[c.Name]; list != nil {
				d.members[c.Name] = append(list, c)
			} else {
				d.members[c.Name] = d.Children[i : i+1 : i+1]
			}
		}
	}
	return d
}

// named returns the members that d itself has under a name.
func (d *Def) named(name string) []*Def {
	if d.members == nil && len(d.Children) == 0 {
		return nil
	}
	return d.table().members[name]
}

// importUsings turns the imports that manifests ask for into global ones.
func (l *linker) importUsings() {
	for _, f := range l.files {
		for _, name := range f.Assembly.Usings {
			path := &Expr{started: true, value: namespace(l.global, name).self()}
			f.Assembly.globals = append(f.Assembly.globals, &Def{Sort: Glob, Type: path})
		}
		f.Assembly.Usings = nil
	}
}

// settle resolves whatever may be defined in a circle. Where there is one, the
// result depends on the point of entry, which must not depend on what is dirty.
func (l *linker) settle() {
	each := func(sorts Sort, visit func(*Def)) {
		for _, f := range append([]*File{l.stdlib}, l.files...) {
			for _, d := range f.defs {
				if d.Sort&sorts != 0 {
					visit(d)
				}
			}
		}
	}
	if l.Modules {
		each(Import|Glob, func(d *Def) { l.eval(d.Type) })
	}
	each(Impl, l.attach)
	each(Type|TypeParam|Impl|Alias, func(d *Def) {
		l.evalAll(d.Supers)
		l.eval(d.Type)
	})
	each(Impl, l.attachBlanket)
	l.settled = true
}

// attach gives an impl to its type. One inside a function is known only there.
func (l *linker) attach(impl *Def) {
	v := l.eval(impl.Type)
	if v != nil && v != l.foreign && v.def.Sort == Type && v.def.is(local) == impl.is(local) {
		v.def.impls = append(v.def.impls, impl)
		v.def.ancestors = nil
	}
}

// attachBlanket indexes an impl for all types that meet some bounds.
func (l *linker) attachBlanket(impl *Def) {
	v := l.eval(impl.Type)
	if v == nil || v.def.Sort != TypeParam || len(impl.Supers) == 0 {
		return
	}
	if trait := l.eval(impl.Supers[0]); trait != nil && trait.def.ours() {
		for _, m := range trait.def.Children {
			l.extensions[m.Name] = append(l.extensions[m.Name], impl)
		}
	}
}

// evaluate resolves all of one file, and calls use before it lets the body go.
func (l *linker) evaluate(f *File, use func()) {
	headerDefs := len(f.defs)
	headerExprs := len(f.exprs)
	inner := f.decodeBody()
	l.asked = f.lookups()
	for _, e := range f.exprs[headerExprs:] {
		e.inBody = true
	}
	for _, d := range inner {
		if d.Sort == Impl {
			l.attach(d)
		}
	}
	// Backwards, a call comes before its arguments, and can tell them what it expects.
	for _, e := range slices.Backward(f.exprs) {
		l.eval(e)
	}
	l.askForMembers(f)
	use()
	f.defs = slices.Clone(f.defs[:headerDefs])
	f.exprs = slices.Clone(f.exprs[:headerExprs])
}

// collect returns the references of a file that has been evaluated.
func (l *linker) collect(f *File) (refs []lang.Ref) {
	var line int
	add := func(from int, to *Def, relation lang.Relation, confidence lang.Confidence) {
		if !to.ours() || to.decl == lang.WholeFile && (to.Parent != nil || relation != lang.Imports) {
			return
		}
		if to.file != f || to.decl != from && to.decl != lang.WholeFile {
			refs = append(refs, lang.Ref{From: from, File: to.file.index, To: to.decl, Relation: relation, Confidence: confidence, Line: line})
		}
	}
	for _, e := range f.exprs {
		line = e.Line
		if e.Mode&Silent == 0 {
			l.references(e, add)
		}
	}
	for _, d := range f.defs {
		line = d.line
		for _, above := range l.overridden(d) {
			add(d.symbol(), above, lang.Implements, lang.Confirmed)
		}
		if d.is(Elsewhere) {
			add(lang.WholeFile, d.Whole, lang.Imports, lang.Confirmed)
		}
	}
	return refs
}

// references reports what e was resolved to.
func (l *linker) references(e *Expr, add func(int, *Def, lang.Relation, lang.Confidence)) {
	from := e.from
	// An impl is no symbol, so its heading speaks for its type.
	if e.scope.Sort == Impl && !e.scope.is(local) {
		if v := l.eval(e.scope.Type); v != nil && v.def.file == e.scope.file && v.def.Sort == Type {
			from = v.def.decl
		}
	}
	for _, h := range e.targets {
		to := h.def
		relation := e.Relation
		confidence := e.confidence
		if relation == lang.Extends && to.is(Interface) && !e.scope.is(Interface) {
			relation = lang.Implements
		}
		if relation == lang.Uses && to.Sort == Macro {
			relation = lang.Calls
		}
		if h.unusual && !e.targets[0].unusual {
			confidence = min(confidence, lang.Likely)
		}
		add(from, to.Whole, relation, confidence)
		for _, part := range to.Whole.parts {
			add(from, part, relation, confidence)
		}
	}
}

// symbol returns the innermost declaration that is or holds d.
func (d *Def) symbol() int {
	for d.decl == lang.WholeFile && d.Parent != nil {
		d = d.Parent
	}
	return d.decl
}
