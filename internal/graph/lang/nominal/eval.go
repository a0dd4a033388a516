//go:build cgo

package nominal

import (
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

const (
	// maxDerefs bounds the wrappers through which a member is sought.
	maxDerefs = 8
	// maxChain bounds the stack, when variables or aliases are defined by each
	// other in a long line.
	maxChain = 2000
)

// eval returns the type of e, and notes in e what it refers to. An Expr that
// depends on itself sees a type that is not known.
func (l *linker) eval(e *Expr) *value { return l.evalAs(e, nil) }

// waiting reports whether a path is, or starts with, one that is being evaluated.
func (e *Expr) waiting() bool {
	for e != nil && !e.started {
		e = e.X
	}
	return e != nil && !e.done
}

// evalAs is eval with the type that the context expects.
func (l *linker) evalAs(e *Expr, want *value) *value {
	if e == nil {
		return nil
	}
	if !e.started && (l.depth < maxChain || l.settled && !e.inBody) {
		l.depth++
		e.started = true
		e.confidence = lang.Confirmed
		e.value = l.compute(e, want)
		if e.confidence < lang.Confirmed && !l.makesOwnType(e) {
			e.value = e.value.doubted()
		}
		e.done = true
		l.depth--
	}
	return e.value
}

// makesOwnType reports whether a call such as T::from(x) gives a T, whichever impl it means.
func (l *linker) makesOwnType(e *Expr) bool {
	return l.Modules && e.Op == Call && e.X != nil && e.X.value != nil && !e.X.value.unsure && e.value != nil && e.value.def == e.X.value.def
}

func (l *linker) evalAll(list []*Expr) []*value {
	if len(list) == 0 {
		return nil
	}
	values := make([]*value, len(list))
	for i, e := range list {
		values[i] = l.eval(e)
	}
	return values
}

func (l *linker) compute(e *Expr, want *value) *value {
	switch e.Op {
	case Name:
		return l.name(e)
	case Call, Method:
		return l.call(e)
	case Apply:
		_, result := l.signature(l.eval(e.X))
		return result
	case New:
		if e.X != nil {
			want = l.eval(e.X)
		}
		return l.construct(e, want)
	case This:
		return l.this(e.scope)
	case Super:
		return l.base(l.this(e.scope))
	case Root:
		return l.global.self()
	case Builtin:
		return newValue(l.external(e.Name, Type, len(e.TypeArgs))[0].def, l.evalAll(e.TypeArgs))
	case Lambda:
		params, result := l.signature(want)
		l.lambda(e, params, result)
		return want
	case Param:
		l.eval(e.X)
		return e.value
	case Either:
		var first *value
		for _, a := range e.Args {
			if v := l.evalAs(a, want); first == nil || !first.mayHoldOurs() && v != nil {
				first = v
			}
		}
		return first
	case Part:
		return l.part(e)
	case expect:
		return l.evalAs(e.Args[0], l.eval(e.X))
	}
	return nil
}

// this returns the type whose code a scope is.
func (l *linker) this(scope *Def) *value {
	for s := scope; s != nil; s = s.Parent {
		switch {
		case s.Sort == Impl:
			return l.eval(s.Type)
		case s.Sort == Type && s.is(Interface) && l.Modules:
			self := *s.self()
			self.selfType = true
			return &self
		case s.Sort == Type:
			return s.self()
		}
	}
	return nil
}

func (l *linker) base(v *value) *value {
	if v != nil {
		if supers := l.supers(v.def); len(supers) > 0 && !supers[0].def.is(Interface) {
			return supers[0]
		}
	}
	return l.object
}

// name evaluates a name that is not called.
func (l *linker) name(e *Expr) *value {
	hits, x := l.find(e)
	if len(hits) == 0 {
		switch {
		case e.X != nil && x == nil:
			hits = l.guess(e)
		case e.Mode&Silent == 0 && e.Sorts&Types != 0 && (x == nil || !x.def.ours() && len(x.args) == 0 || x.def.Sort == Module):
			hits = l.external(e.Name, e.Sorts, len(e.TypeArgs))
		}
		if len(hits) == 0 || hits[0].def.is(unknown) && e.Sorts&Value != 0 && e.Sorts != Anything {
			return l.beyond(x, e)
		}
	}
	e.targets = hits
	if e.Sorts == Anything {
		// An import has a type only as a way to further names.
		i := slices.IndexFunc(hits, func(h hit) bool { return h.def.Sort&(Types|Import) != 0 })
		if i < 0 {
			return nil
		}
		return withOthers(l.typeOf(hits[i], e), hits[i:])
	}
	if i := slices.IndexFunc(hits, func(h hit) bool { return h.def.Sort == Value && h.owner == hits[0].owner }); i > 0 {
		hits = hits[i:]
	}
	if hits[0].owner != nil {
		// The first hides those further up.
		hits = slices.DeleteFunc(slices.Clone(hits), func(h hit) bool { return h != hits[0] && !h.unusual })
		e.targets = hits
	}
	if hits[0].def.Sort == Alias && x != nil && hits[0].owner != nil {
		return l.project(hits[0].receiver, e.Name)
	}
	return withOthers(l.typeOf(hits[0], e), hits)
}

// find returns all that e's name may mean, and the type of its qualifier.
func (l *linker) find(e *Expr) (hits []hit, x *value) {
	if e.X == nil {
		return l.lookup(e), nil
	}
	x = l.eval(e.X)
	if x == nil {
		return nil, nil
	}
	if x.unsure {
		e.confidence = lang.Likely
	}
	q := e.query()
	v := x
	for i := 0; v != nil && i < maxDerefs; i++ {
		hits = l.everywhere(v, q)
		if e.Op == Method {
			hits = slices.DeleteFunc(hits, func(h hit) bool { return !l.receives(h.def, v) })
			if len(hits) == 0 {
				hits = l.blankets(v, q)
			}
		}
		if len(hits) > 0 {
			reconsider(e.X, x, hits[0].def)
			return hits, x
		}
		if l.Deref == "" || e.Mode&Certain != 0 || e.Op != Method && e.Sorts&Type != 0 {
			break
		}
		v = l.project(v, l.Deref)
	}
	// Another macro may have added the attribute that exports one.
	if x.def.Sort == Module && q.sorts&Macro != 0 && x.def == x.def.file.Assembly.Root {
		return l.direct(x.def.file.Assembly.macros[q.name], q), x
	}
	if x.def.Sort&(Namespace|Module) != 0 || x == l.foreign && !l.Modules {
		return nil, x
	}
	hits = l.universal(x, q)
	// In User.Claims, a member inherited from out of sight may be hiding the type User.
	if t := e.X.targets; hits == nil && e.X.ambiguous() && t[0].def.Sort == Type && x.def.ours() && !l.open(x.def) {
		if this := l.this(e.scope); this != nil && l.open(this.def) {
			e.X.targets = nil
			return nil, nil
		}
	}
	return hits, x
}

// universal finds a member that x has without declaring or inheriting it.
func (l *linker) universal(x *value, q query) (hits []hit) {
	owners := []*value{l.object}
	if !x.def.ours() || x.def.Sort == TypeParam {
		owners = append(owners, l.foreignObject)
	}
	for _, owner := range owners {
		for _, h := range l.direct(owner.def.named(q.name), q) {
			hits = append(hits, hit{def: h.def, owner: owner, receiver: x})
		}
	}
	return hits
}

// ambiguous reports whether e is a lone name that could be a value or a type.
func (e *Expr) ambiguous() bool {
	return e.Op == Name && e.X == nil && e.Sorts&Value != 0 && e.Sorts&Namespace != 0 && e.Sorts != Anything && len(e.targets) > 0
}

// reconsider settles a name that is both a property and its type, as in
// Color.Red, by the member that follows.
func reconsider(name *Expr, v *value, member *Def) {
	if member.is(Static) && name.ambiguous() && name.Name == v.def.Name {
		name.targets = []hit{{def: v.def}}
	}
}

// everywhere finds a member of v, and of what stands in for v on other platforms.
func (l *linker) everywhere(v *value, q query) []hit {
	hits := l.members(v, q)
	for _, other := range v.others {
		found := l.members(other.self(), q)
		if len(found) > 0 {
			found[0].unusual = true
			hits = append(hits, found[0])
		}
	}
	return usual(hits)
}

// withOthers returns v, noting the alternatives to it among hits.
func withOthers(v *value, hits []hit) *value {
	var others []*Def
	for _, h := range hits[1:] {
		if v != nil && h.def.ours() && h.def.Sort&(Type|Module) != 0 && h.def.Whole != v.def {
			others = append(others, h.def.Whole)
		}
	}
	if others == nil {
		return v
	}
	marked := *v
	marked.others = others
	return &marked
}

// receives reports whether a function can be called as a method of v. One of
// Pin<P> that takes a Pin<Self> cannot: the call is meant for P.
func (l *linker) receives(d *Def, v *value) bool {
	if !d.is(Receiver) {
		return false
	}
	self := l.eval(d.param(0))
	return self.arg(0) == nil || self.def != v.def || self.arg(0).def != v.def
}

// beyond returns the type of a member of x that is declared out of sight. It can
// be one of the project's only if that went in.
func (l *linker) beyond(x *value, e *Expr) *value {
	if e.X != nil && x.mayHoldOurs() {
		return nil
	}
	for _, list := range [][]*Expr{e.TypeArgs, e.Args} {
		for _, a := range list {
			if a.contextual() || l.eval(a) != nil && a.value.mayHoldOurs() {
				return nil
			}
		}
	}
	return l.foreign
}

// typeOf returns the type that a name has by meaning h.
func (l *linker) typeOf(h hit, e *Expr) *value {
	switch d := h.def; d.Sort {
	case Value, Value | Func:
		return l.subst(l.eval(d.Type), l.bindings(h))
	case Alias, Import:
		return l.subst(l.eval(d.Type), bindings{}.with(d.typeParams, l.evalAll(e.TypeArgs)))
	case Variant:
		return newValue(d.Parent, nil)
	case Type:
		if len(e.TypeArgs) > 0 || len(d.typeParams) > 0 {
			return newValue(d.Whole, l.evalAll(e.TypeArgs))
		}
		return d.self()
	case Namespace, Module, TypeParam:
		return d.self()
	}
	return nil
}

// part returns the type of a field that a pattern takes out of a value.
func (l *linker) part(e *Expr) *value {
	whole := l.eval(e.X)
	pattern := l.eval(e.Args[0])
	if pattern == nil {
		return nil
	}
	holder := pattern.def
	if t := e.Args[0].targets; len(t) > 0 && t[0].def.Sort == Variant {
		holder = t[0].def
	}
	// The library's wrappers are close enough to stand in for each other.
	if whole != nil && (whole.def == pattern.def || !whole.def.ours() && !pattern.def.ours()) {
		pattern = newValue(pattern.def, whole.args)
	}
	e.targets = l.direct(holder.named(e.Name), e.query())
	if e.targets == nil {
		return nil
	}
	if whole != nil && whole.unsure {
		e.confidence = lang.Likely
	}
	return l.subst(l.eval(e.targets[0].def.Type), bind(pattern))
}

// signature returns the parameter and result types of a function type: a
// delegate, an interface with one method, or a type bounded by one.
func (l *linker) signature(v *value) (params []*value, result *value) {
	if v == nil {
		return nil, nil
	}
	for _, a := range l.ancestors(v.def) {
		if m := a.def.functional(); m != nil {
			l.asked[membersLookup(a.def.Name)] = true
			b := l.bindings(hit{def: m, owner: a, receiver: v})
			for _, p := range m.Params {
				params = append(params, l.subst(l.eval(p), b))
			}
			return params, l.subst(l.eval(m.Type), b)
		}
	}
	return nil, nil
}

// lambda gives a lambda's parameters their types, and returns that of its result.
func (l *linker) lambda(e *Expr, params []*value, want *value) *value {
	e.started = true
	for i, p := range e.Args {
		if p != nil && p.Op == Param && !p.started && i < len(params) {
			p.started = true
			p.value = params[i]
		}
	}
	return l.evalAs(e.X, want)
}
