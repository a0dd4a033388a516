//go:build cgo

package nominal

import (
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// How well an argument fits a parameter. A supertype scores between subtype and exact.
const (
	mismatch = -1
	doubtful = 0
	possible = 10
	subtype  = 20
	exact    = 40
)

// call evaluates a call of a function by its name.
func (l *linker) call(e *Expr) *value {
	hits, x := l.find(e)
	args := e.Args
	if e.Op == Method {
		args = withReceiver(e)
	}
	if len(hits) == 0 && l.Modules && e.Op == Call && (e.X == nil || x != nil && x.def.is(unknown)) {
		hits = l.external(e.Name, e.Sorts, 0)
	}
	best, fits := l.choose(e, hits, args)
	// A library's type has more impls than the project's, as of From.
	if !fits && l.Modules && x != nil && !x.def.ours() {
		best = nil
	}
	if !fits && e.X != nil && !l.Modules {
		if found, ok := l.choose(e, l.extensionMethods(e, x), withReceiver(e)); ok {
			if x == nil || x == l.foreign || l.fit(l.eval(found[0].def.Params[0]), x) == doubtful {
				e.confidence = l.trust(e)
			}
			best = found
			args = withReceiver(e)
		}
	}
	if len(best) == 0 {
		if i := slices.IndexFunc(hits, func(h hit) bool { return h.def.Sort&Func == 0 && !h.def.is(unknown) }); i >= 0 {
			return l.callOther(e, hits[i])
		}
		if e.X == nil || x != nil {
			return l.beyond(x, e)
		}
		best = l.guess(e)
		if len(best) != 1 {
			e.targets = best
			return nil
		}
	}
	e.targets = best
	if e.confidence == lang.Potential {
		return nil
	}
	return l.result(e, best, args)
}

func withReceiver(e *Expr) []*Expr { return append([]*Expr{e.X}, e.Args...) }

// callOther evaluates a call of what is no function: a field that holds one, or
// a tuple struct or variant.
func (l *linker) callOther(e *Expr, h hit) *value {
	e.targets = []hit{h}
	v := l.typeOf(h, e)
	if h.def.Sort == Value {
		_, result := l.signature(v)
		return result
	}
	if v == nil || len(v.args) > 0 {
		return v
	}
	b := bindings{}.with(v.def.typeParams, nil)
	l.pass(e, h.def, e.Args, b, 0)
	return newValue(v.def, b.types)
}

// construct evaluates the creation of a v.
func (l *linker) construct(e *Expr, v *value) *value {
	if v == nil {
		return nil
	}
	if v.unsure {
		e.confidence = lang.Likely
	}
	l.asked[nameLookup(v.def.Name)] = true
	constructors := l.direct(v.def.named(v.def.Name), query{sorts: Constructor})
	best, _ := l.choose(e, constructors, e.Args)
	if len(best) == 0 {
		e.targets = []hit{{def: v.def}}
		return v
	}
	e.targets = best
	if best[0].def.decl == lang.WholeFile {
		e.targets = []hit{{def: v.def}}
	}
	b := bindings{}.with(v.def.typeParams, v.args)
	l.pass(e, best[0].def, e.Args, b, 0)
	if len(b.types) == 0 {
		return v
	}
	return newValue(v.def, b.types)
}

// choose returns the overloads that suit the arguments best, and whether their
// types fit. If none does, it returns those that take as many.
func (l *linker) choose(e *Expr, hits []hit, args []*Expr) (best []hit, fits bool) {
	var able []hit
	for _, h := range hits {
		if h.def.Sort&(Func|Constructor) != 0 && (e.Mode&AnyArgs != 0 || h.def.takes(len(args))) {
			able = append(able, h)
		}
	}
	top := mismatch
	for _, h := range able {
		switch score := l.score(e, h, args); {
		case h.unusual && len(best) > 0:
			best = append(best, h)
		case score > top:
			top = score
			best = append(best[:0], h)
		case score == top && score != mismatch:
			best = l.addUnlessOverridden(best, h)
		}
	}
	if top == mismatch {
		best = able[:min(len(able), 1)]
	}
	if slices.ContainsFunc(best, func(h hit) bool { return h.def.Parent != best[0].def.Parent && !h.unusual }) {
		e.confidence = min(e.confidence, lang.Likely)
	}
	return best, top != mismatch
}

func (d *Def) takes(n int) bool {
	if d.is(Variadic) {
		return n >= len(d.Params)-d.Optional-1
	}
	return n <= len(d.Params) && n >= len(d.Params)-d.Optional
}

// param returns the parameter that takes argument i.
func (d *Def) param(i int) *Expr {
	if i >= len(d.Params) && (!d.is(Variadic) || len(d.Params) == 0) {
		return nil
	}
	return d.Params[min(i, len(d.Params)-1)]
}

// addUnlessOverridden adds h to a list of equally good overloads, which keeps
// only the lowest of those that override each other.
func (l *linker) addUnlessOverridden(list []hit, h hit) []hit {
	for i, other := range list {
		if h.owner == nil || other.owner == nil || h.owner == other.owner {
			continue
		}
		if implements := other.owner.def.Sort == Impl && h.owner.def.is(Interface); !implements && !l.sameParams(other, h) {
			continue
		}
		if other.owner.def.is(Interface) && l.distance(h.owner.def, other.owner.def) > 0 {
			list[i] = h
		}
		return list
	}
	return append(list, h)
}

// score says how well the arguments fit a function.
func (l *linker) score(e *Expr, h hit, args []*Expr) int {
	if e.Mode&(AnyArgs|Unordered) != 0 {
		return possible
	}
	d := h.def
	total := 3
	if d.is(Variadic) {
		total -= 2
	}
	if len(args) < len(d.Params) {
		total--
	}
	if len(e.TypeArgs) > 0 && d.Sort == Func && l.Arity && len(e.TypeArgs) != len(d.typeParams) {
		return mismatch
	}
	b := l.bindings(h)
	for i, a := range args {
		if i == 0 && e.Op == Method {
			continue
		}
		param := l.subst(l.eval(d.param(i)), b)
		fit := possible
		switch {
		case a != nil && a.Op == Lambda:
			fit = l.fitLambda(param, a)
		case a != nil && !a.contextual() && !a.outOf(e):
			v := l.eval(a)
			fit = l.fit(param, v)
			if l.spread(d, i, v) {
				fit = max(fit, l.fit(param, v.arg(0)))
			}
		}
		if fit == mismatch {
			return mismatch
		}
		total += 4 * fit
	}
	return total
}

// spread reports whether argument i may be an array of all the repeated ones.
func (l *linker) spread(d *Def, i int, arg *value) bool {
	return d.is(Variadic) && i == len(d.Params)-1 && arg != nil && arg.def.file == l.stdlib && arg.def.Name == "Array"
}

// outOf reports whether e is a variable that the call declares.
func (e *Expr) outOf(call *Expr) bool { return e.Op == Param && e.X == call }

func (l *linker) fit(param, arg *value) int {
	switch {
	case param == nil || arg == nil || arg.pending != nil:
		return possible
	case param.def.Sort == TypeParam && (param.def != arg.def || param.def.Parent.Sort == Func):
		return possible + 1
	case arg.def == l.foreign.def && !param.def.ours() && param.def != l.object.def:
		return possible + 1
	case param.def == arg.def:
		if len(param.args) == 1 && l.fit(param.args[0], arg.arg(0)) < exact {
			return exact - 1
		}
		return exact
	case param.def == l.object.def:
		return possible
	}
	switch {
	case l.distance(arg.def, param.def) >= 0:
		if len(param.args) == 1 && l.clash(param.args[0], l.as(arg, param.def).arg(0)) {
			return mismatch
		}
		// Of two supertypes, the more specific has more of its own.
		return min(subtype+len(l.ancestors(param.def)), exact-2)
	case param.def.ours(), !l.open(arg.def), param.def.is(Final):
		return mismatch
	}
	return doubtful
}

// clash reports whether two type arguments are sure to be unrelated.
func (l *linker) clash(a, b *value) bool {
	return a != nil && b != nil && a.def != b.def && a.def.is(Final) && b.def.is(Final)
}

func (l *linker) fitLambda(param *value, lambda *Expr) int {
	if param == nil || param.def.is(unknown) || l.Modules {
		return possible
	}
	if params, result := l.signature(param); params == nil && result == nil && param.def.Sort != Type {
		return doubtful
	} else if len(params) != len(lambda.Args) || param.def.is(Final) {
		return mismatch
	}
	return subtype
}

// result passes the arguments to the chosen function and returns its result's
// type, provided that all the overloads which may be meant agree on it.
func (l *linker) result(e *Expr, best []hit, args []*Expr) *value {
	d := best[0].def
	b := l.bindings(best[0])
	first := len(b.params)
	// In Vec::from(x), the arguments decide the type's own parameters too.
	if l.Modules && e.Op == Call && first > 0 {
		b = bindings{self: b.self}.with(b.params, b.types)
		first = 0
	}
	b = b.with(d.typeParams, l.evalAll(e.TypeArgs))
	l.pass(e, d, args, b, first)
	declared := l.eval(d.Type)
	for _, h := range best[1:] {
		if other := l.eval(h.def.Type); !h.unusual && declared != nil && other != nil && other.def != declared.def && other.def.Sort != TypeParam {
			return nil
		}
	}
	v := l.subst(declared, b)
	if v == nil && declared != nil && declared.def.Sort == TypeParam && len(declared.def.Supers) > 0 && !l.Modules {
		return l.subst(l.eval(declared.def.Supers[0]), b)
	}
	return v
}

// pass infers type arguments from a call's arguments, and gives the lambdas
// among those their types.
func (l *linker) pass(e *Expr, callee *Def, args []*Expr, b bindings, first int) {
	if e.Mode&(AnyArgs|Unordered) != 0 {
		return
	}
	for i, a := range args {
		if a != nil && !a.contextual() && !a.outOf(e) {
			v := l.eval(a)
			if l.spread(callee, i, v) {
				v = v.arg(0)
			}
			l.infer(l.eval(callee.param(i)), v, b, first)
		}
	}
	for i, a := range args {
		switch declared := l.eval(callee.param(i)); {
		case a == nil:
		case a.outOf(e):
			a.started = true
			a.value = l.subst(declared, b)
		case a.Op == Lambda && !a.started:
			params, result := l.signature(declared)
			if params == nil && result == nil {
				params, result = l.signature(l.subst(declared, b))
			}
			for j, p := range params {
				params[j] = l.subst(p, b)
			}
			l.infer(result, l.lambda(a, params, l.subst(result, b)), b, first)
		case a.contextual():
			l.evalAs(a, l.subst(declared, b))
		}
	}
}
