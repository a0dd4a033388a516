//go:build cgo

package nominal

import "slices"

const (
	// maxTypeSize bounds the names in one type, which aliases can double at each step.
	maxTypeSize = 64
	// maxAncestors bounds the supertypes and impls in which a member is sought.
	maxAncestors = 256
)

// A value is what an [Expr] evaluates to: a type with its arguments, or a
// namespace or module. Nil is a type that is not known. Values never change.
type value struct {
	def  *Def
	args []*value
	size int
	// selfType marks Self in a trait, which stands for the receiver's type.
	selfType bool
	// unsure marks what follows from a guess.
	unsure bool
	// others are the types or modules that stand in for def on other platforms.
	others []*Def
	// pending is set for an associated type of a type parameter, such as
	// F::Output, which can be looked up again once F is known.
	pending *projection
}

type projection struct {
	of   *value
	name string
}

func newValue(def *Def, args []*value) *value {
	v := &value{def: def, args: args}
	for _, a := range args {
		v.size++
		if a != nil {
			v.size += a.size
		}
	}
	if v.size > maxTypeSize {
		return &value{def: def}
	}
	return v
}

// self returns d as seen from inside, where its arguments are its parameters.
func (d *Def) self() *value {
	d = d.Whole
	if d.generic == nil {
		var args []*value
		for _, p := range d.typeParams {
			args = append(args, p.self())
		}
		d.generic = newValue(d, args)
	}
	return d.generic
}

func (v *value) arg(i int) *value {
	if v == nil || i >= len(v.args) {
		return nil
	}
	return v.args[i]
}

// doubted returns v marked as following from a guess.
func (v *value) doubted() *value {
	if v == nil || v.unsure || !v.mayHoldOurs() {
		return v
	}
	marked := *v
	marked.unsure = true
	return &marked
}

// mayHoldOurs reports whether a value of one of the project's types could come out of v.
func (v *value) mayHoldOurs() bool {
	return v == nil || v.def.ours() || slices.ContainsFunc(v.args, (*value).mayHoldOurs)
}

// bindings gives types to type parameters.
type bindings struct {
	params []*Def
	types  []*value
	self   *value
}

func bind(v *value) bindings {
	return bindings{params: slices.Clip(v.def.typeParams), types: slices.Clip(v.args)}
}

// with returns b and further parameters, which start with the given types. Only
// those may be changed.
func (b bindings) with(params []*Def, types []*value) bindings {
	if len(params) == 0 {
		return b
	}
	all := make([]*value, len(b.params)+len(params))
	copy(all[:len(b.params)], b.types)
	copy(all[len(b.params):], types)
	return bindings{params: append(slices.Clip(b.params), params...), types: all, self: b.self}
}

// subst returns v with the type parameters in it replaced.
func (l *linker) subst(v *value, b bindings) *value {
	switch {
	case v == nil:
		return nil
	case v.pending != nil:
		return l.project(l.subst(v.pending.of, b), v.pending.name)
	case v.selfType && b.self != nil:
		return b.self
	case v.def.Sort == TypeParam:
		if i := slices.Index(b.params, v.def); i >= len(b.types) {
			return nil
		} else if i >= 0 {
			return b.types[i]
		}
	}
	var args []*value
	for i, a := range v.args {
		if s := l.subst(a, b); s != a {
			if args == nil {
				args = slices.Clone(v.args)
			}
			args[i] = s
		}
	}
	if args == nil {
		return v
	}
	replaced := newValue(v.def, args)
	replaced.others = v.others
	return replaced
}

// project returns an associated type of v.
func (l *linker) project(v *value, name string) *value {
	if v == nil {
		return nil
	}
	var found *value
	for _, a := range l.ancestors(v.def) {
		if i := slices.IndexFunc(a.def.named(name), func(d *Def) bool { return d.Sort == Alias }); i >= 0 {
			// An associated type may be defined by another, without end.
			l.projecting++
			if l.projecting < maxProjections {
				found = l.subst(l.eval(a.def.named(name)[i].Type), bind(l.subst(a, bind(v))))
			}
			l.projecting--
			break
		}
	}
	if v.def.Sort != TypeParam && !v.selfType {
		return found
	}
	later := *l.foreign
	if found != nil {
		later = *found
	}
	later.pending = &projection{v, name}
	later.size = v.size + 1
	if later.size > maxTypeSize {
		return nil
	}
	return &later
}

const maxProjections = 4

// infer binds the parameters from index first on, by matching a declared type
// with an actual one.
func (l *linker) infer(declared, actual *value, b bindings, first int) {
	if declared == nil || actual == nil || first == len(b.params) {
		return
	}
	if i := slices.Index(b.params, declared.def); i >= first && b.types[i] == nil {
		b.types[i] = actual
		for _, bound := range declared.def.Supers {
			if v := l.eval(bound); v != nil && len(v.args) > 0 {
				l.infer(v, actual, b, first)
			}
		}
	}
	if len(declared.args) > 0 {
		seen := l.as(actual, declared.def)
		for i, a := range declared.args {
			l.infer(a, seen.arg(i), b, first)
		}
	}
}

// as returns v as the given supertype, or nil if it is not one.
func (l *linker) as(v *value, super *Def) *value {
	if v.def == super {
		return v
	}
	if i := l.distance(v.def, super); i >= 0 {
		return l.subst(l.ancestors(v.def)[i], bind(v))
	}
	return nil
}

// distance returns the place of super among the ancestors of d, or -1.
func (l *linker) distance(d, super *Def) int {
	return slices.IndexFunc(l.ancestors(d), func(a *value) bool { return a.def == super })
}

// ancestors returns the places in which the members of a type are sought, in
// that order and in terms of its type parameters: itself, its impls, and then
// its supertypes, depth first.
func (l *linker) ancestors(d *Def) []*value {
	if d.ancestors != nil {
		return d.ancestors
	}
	list := []*value{d.self()}
	for _, inherent := range []bool{true, false} {
		for _, impl := range d.impls {
			if inherent == (len(impl.Supers) == 0) && len(list) < maxAncestors {
				list = append(list, l.implFor(impl, d.self()))
			}
		}
	}
	var climb func(*value)
	climb = func(v *value) {
		for _, super := range l.supers(v.def) {
			if len(list) < maxAncestors && !slices.ContainsFunc(list, func(a *value) bool { return a.def == super.def }) {
				super = l.subst(super, bind(v))
				if super != nil {
					list = append(list, super)
					climb(super)
				}
			}
		}
	}
	for _, v := range list {
		climb(v)
	}
	if l.settled {
		d.ancestors = list
	}
	return list
}

// implFor returns an impl with the arguments that make it apply to v.
func (l *linker) implFor(impl *Def, v *value) *value {
	b := bindings{}.with(impl.typeParams, nil)
	set := func(declared, actual *value) {
		if i := slices.IndexFunc(b.params, func(p *Def) bool { return declared != nil && p == declared.def }); i >= 0 {
			b.types[i] = actual
		}
	}
	target := l.eval(impl.Type)
	set(target, v)
	for i, a := range target.args {
		set(a, v.arg(i))
	}
	return newValue(impl, b.types)
}

// supers returns the direct supertypes of d, with a base class first.
func (l *linker) supers(d *Def) []*value {
	var list []*value
	add := func(part *Def) {
		for _, e := range part.Supers {
			switch v := l.eval(e); {
			case v == nil:
			case part != d && v.def.ours() && !v.def.is(Interface):
				list = slices.Insert(list, 0, v)
			default:
				list = append(list, v)
			}
		}
	}
	add(d)
	for _, part := range d.parts {
		add(part)
	}
	return list
}

// open reports whether d may have supertypes and members that are not known.
func (l *linker) open(d *Def) bool {
	if d.is(Final) && !d.ours() {
		return false
	}
	return slices.ContainsFunc(l.ancestors(d), func(a *value) bool { return !a.def.ours() && a.def != l.object.def })
}

// unknown returns the type of that name which is declared nowhere in sight.
func (l *linker) unknown(name string) *Def {
	d := l.unknowns[name]
	if d == nil {
		d = &Def{Sort: Type, Name: name, Flags: unknown}
		d.Whole = d
		l.unknowns[name] = d
	}
	return d
}
