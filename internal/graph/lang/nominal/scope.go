//go:build cgo

package nominal

import (
	"slices"
	"strings"
)

// A query is a search for a name.
type query struct {
	name  string
	sorts Sort
	arity int  // of type arguments
	from  *Def // the scope that asks
}

func (e *Expr) query() query {
	return query{name: e.Name, sorts: e.Sorts, arity: len(e.TypeArgs), from: e.scope}
}

// A hit is a Def that a search found.
type hit struct {
	def *Def
	// For a member, owner is the ancestor that has it, and receiver the type in
	// which it was sought.
	owner, receiver *value
	unusual         bool // is, or was reached through, a Def marked Unusual
}

func (l *linker) bindings(h hit) bindings {
	if h.owner == nil {
		return bindings{}
	}
	b := bind(l.subst(h.owner, bind(h.receiver)).or(h.owner))
	b.self = h.receiver
	return b
}

func (v *value) or(other *value) *value {
	if v == nil {
		return other
	}
	return v
}

func (l *linker) matches(d *Def, q query) bool {
	if d.is(unknown) {
		return true
	}
	return d.Sort&q.sorts != 0 && (!l.Arity || d.Sort != Type || len(d.typeParams) == q.arity)
}

// visible reports whether code in a scope may use d.
func (l *linker) visible(d, from *Def) bool {
	if !d.is(Private) || d.file == from.file && !l.Modules {
		return true
	}
	if l.Modules {
		return from.within(d.Parent.module())
	}
	return from.within(d.Parent)
}

// outer returns the scope around d, which for a module may be in another file.
func (d *Def) outer() *Def {
	if d.Parent == nil && d.file != nil {
		return d.file.Outer
	}
	return d.Parent
}

// module returns the module that is or holds d.
func (d *Def) module() *Def {
	for d.Sort != Module && d.Parent != nil {
		d = d.Parent
	}
	return d
}

// lookup finds a name that has no qualifier, from the innermost scope outwards.
func (l *linker) lookup(e *Expr) []hit {
	q := e.query()
	if hits := l.fromRoot(e); hits != nil {
		return hits
	}
	for s := e.scope; s != nil; s = s.Parent {
		if q.sorts&TypeParam != 0 {
			if i := slices.IndexFunc(s.typeParams, func(p *Def) bool { return p.Name == q.name }); i >= 0 {
				return []hit{{def: s.typeParams[i]}}
			}
		}
		var hits []hit
		switch outside := s == e.scope && e.Mode&Outside != 0; {
		case s.Sort == Namespace:
			hits = l.inNamespace(s, q, outside)
		case s.Sort == Module:
			return l.inModuleOrBeyond(s, q)
		case s.Sort == Block:
			hits = l.inModule(s, q, nil)
		case s.Sort == Type && !outside && !l.Modules:
			hits = l.members(s.self(), q)
		}
		if hits != nil {
			return hits
		}
	}
	return nil
}

// fromRoot finds the first name of an import, where that is sought in the root module.
func (l *linker) fromRoot(e *Expr) []hit {
	assembly := e.scope.file.Assembly
	if e.Mode&Outside == 0 || !assembly.Rooted || e.Name == "self" || e.Name == "super" {
		return nil
	}
	return l.inModule(assembly.Root, e.query(), nil)
}

// inNamespace searches one namespace declaration: the namespace itself and what
// the declaration imports.
func (l *linker) inNamespace(s *Def, q query, withoutImports bool) []hit {
	// A declaration of a.b as a whole is a package, which does not see a.b.c.
	if strings.Contains(s.Name, ".") {
		q.sorts &^= Namespace
	}
	if withoutImports {
		return l.nearest(l.direct(s.Whole.named(q.name), q), q)
	}
	named := s.named(q.name)
	globs := s.globs
	if s.Parent == nil {
		for _, d := range s.file.Assembly.globals {
			if d.Sort == Glob && d.file != s.file {
				globs = append(slices.Clip(globs), d)
			} else if d.Name == q.name {
				named = append(slices.Clip(named), d)
			}
		}
	}
	if hits := l.imported(named, q); hits != nil {
		return hits
	}
	hits := l.direct(s.Whole.named(q.name), q)
	if hits == nil {
		q.sorts &^= Namespace
		for _, glob := range globs {
			if v := l.eval(glob.Type); v != nil {
				hits = append(hits, l.members(v, q)...)
			}
		}
	}
	return l.nearest(hits, q)
}

// direct returns those of the Defs that answer a query.
func (l *linker) direct(defs []*Def, q query) (hits []hit) {
	for _, d := range defs {
		if l.matches(d, q) {
			hits = append(hits, hit{def: d})
		}
	}
	return hits
}

// answers returns those of the hits that answer a query.
func (l *linker) answers(found []hit, q query) (hits []hit) {
	for _, h := range found {
		if l.matches(h.def, q) {
			hits = append(hits, h)
		}
	}
	return hits
}

// imported returns what those of the Defs that are imports bring in.
func (l *linker) imported(defs []*Def, q query) (hits []hit) {
	for _, d := range defs {
		if d.Sort != Import || d.Type.waiting() || l.Modules && !l.visible(d, q.from) {
			continue
		}
		if v := l.eval(d.Type); v != nil && len(d.Type.TypeArgs) > 0 && q.sorts&Type != 0 {
			hits = append(hits, hit{def: d})
			continue
		}
		hits = append(hits, through(d, l.answers(d.Type.targets, q))...)
	}
	return hits
}

// nearest keeps, of types with one full name, the one closest in the directory
// tree: a repository may hold several programs.
func (l *linker) nearest(hits []hit, q query) []hit {
	if len(hits) < 2 || hits[0].def.Sort != Type || !q.from.ours() {
		return hits
	}
	closeness := func(h hit) (n int) {
		if h.def.ours() {
			a := h.def.file.Path
			b := q.from.file.Path
			for n < len(a) && n < len(b) && a[n] == b[n] {
				n++
			}
		}
		return n
	}
	return []hit{slices.MaxFunc(hits, func(a, b hit) int { return closeness(a) - closeness(b) })}
}

// inModuleOrBeyond searches a module, then what every module of its assembly sees.
func (l *linker) inModuleOrBeyond(m *Def, q query) []hit {
	assembly := m.file.Assembly
	if q.name == "crate" && assembly.Root != nil {
		return []hit{{def: assembly.Root}}
	}
	if hits := l.inModule(m, q, nil); hits != nil {
		return hits
	}
	if root := assembly.Externs[q.name]; root != nil && q.sorts&Module != 0 {
		return []hit{{def: root}}
	}
	if assembly.Root != nil {
		aliases := slices.DeleteFunc(slices.Clone(assembly.Root.named(q.name)), func(d *Def) bool { return !d.is(Global) })
		if hits := l.imported(aliases, q); hits != nil {
			return hits
		}
	}
	return usual(slices.DeleteFunc(l.direct(assembly.macros[q.name], q), func(h hit) bool { return !reaches(h.def, m) }))
}

// reaches reports whether a macro can be used in a module without an import.
func reaches(macro, from *Def) bool {
	home := macro.module()
	for home.is(Global) && home.outer() != nil {
		home = home.outer().module()
	}
	return macro.is(Global) || from.within(home)
}

// within reports whether d is a scope or is inside it.
func (d *Def) within(scope *Def) bool {
	for d != nil && d.Whole != scope.Whole {
		d = d.outer()
	}
	return d != nil
}

// inModule finds what a module declares or imports. Globs may import each other,
// so seen holds the modules that have been searched through one.
func (l *linker) inModule(m *Def, q query, seen *[]*Def) []hit {
	switch {
	case !l.Modules:
	case q.name == "self":
		return []hit{{def: m.module()}}
	case q.name == "super":
		if outer := m.module().outer(); outer != nil {
			return []hit{{def: outer.module()}}
		}
	}
	named := m.named(q.name)
	hits := slices.DeleteFunc(l.direct(named, q), func(h hit) bool { return seen != nil && !l.visible(h.def, q.from) })
	hits = append(hits, l.imported(named, q)...)
	if len(hits) > 0 || len(m.globs) == 0 {
		return usual(hits)
	}
	if seen == nil {
		seen = &[]*Def{m}
	}
	onward := q
	onward.from = m
	for _, glob := range m.globs {
		if !l.visible(glob, q.from) || glob.Type.waiting() {
			continue
		}
		v := l.eval(glob.Type)
		if v == nil || slices.Contains(*seen, v.def) {
			continue
		}
		*seen = append(*seen, v.def)
		if v.def.Sort == Module {
			hits = append(hits, through(glob, l.inModule(v.def, onward, seen))...)
		} else {
			hits = append(hits, through(glob, l.direct(v.def.named(q.name), q))...)
		}
	}
	return usual(hits)
}

// through marks hits as reached by an import.
func through(imp *Def, hits []hit) []hit {
	for i := range hits {
		hits[i].unusual = hits[i].unusual || imp.is(Unusual)
	}
	return hits
}

// usual puts first the alternatives that an ordinary build has, and drops repeats.
func usual(hits []hit) (sorted []hit) {
	if len(hits) == 1 || len(hits) > maxAncestors {
		return hits
	}
	for _, second := range []bool{false, true} {
		for _, h := range hits {
			h.unusual = h.unusual || h.def.is(Unusual)
			if h.unusual == second && !slices.ContainsFunc(sorted, func(s hit) bool { return s.def == h.def }) {
				sorted = append(sorted, h)
			}
		}
	}
	return sorted
}

// members finds a member of v: in a type, every one of that name up the
// hierarchy, with the nearest first.
func (l *linker) members(v *value, q query) (hits []hit) {
	switch v.def.Sort {
	case Namespace:
		return l.nearest(l.direct(v.def.named(q.name), q), q)
	case Module:
		return l.inModule(v.def, q, nil)
	}
	for _, a := range l.ancestors(v.def) {
		for _, d := range a.def.named(q.name) {
			if l.matches(d, q) && l.visible(d, q.from) && l.applies(a.def, v, q.from) {
				hits = append(hits, hit{def: d, owner: a, receiver: v})
			}
		}
	}
	return usual(hits)
}

// applies reports whether the members of an ancestor are those of v, which they
// are not for an impl of Box<A> when v is a Box<B>. A library's type may well
// have a method of the same name as a trait's, so there the trait must be in scope.
func (l *linker) applies(ancestor *Def, v *value, from *Def) bool {
	if ancestor.Sort != Impl {
		return true
	}
	for i, a := range l.eval(ancestor.Type).args {
		if b := v.arg(i); a != nil && b != nil && a.def != b.def && a.def.Sort == Type && b.def.Sort == Type {
			return false
		}
	}
	if traits := l.supers(ancestor); !v.def.ours() && len(traits) > 0 && traits[0].def.ours() {
		return l.inScope(traits[0].def, from)
	}
	return true
}

// external returns what a name from outside the project means.
func (l *linker) external(name string, sorts Sort, arity int) []hit {
	if hits := l.inModule(l.stdlib.Root, query{name: name, sorts: sorts, arity: arity, from: l.stdlib.Root}, nil); hits != nil {
		return hits
	}
	return []hit{{def: l.unknown(name)}}
}
