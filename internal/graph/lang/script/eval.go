package script

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Limits on the evaluation of one use. Real code stays far below them; they end
// recursive types and hostile input.
const (
	maxSteps  = 5000
	maxDepth  = 150
	maxThings = 12 // in one value
)

// A thing is one possibility for a value: a Func, Class, Object, Module, Alias
// or Foreign, with the type arguments that it was made under.
type thing struct {
	expr   *Expr
	env    *env
	static bool // the class itself, and not an instance
}

// A value is all that an Expr may be. It is empty if nothing is known.
type value []thing

// A foreign thing is known not to be the project's. A vague one came out of
// foreign code, which may be handing back what the project gave it.
var (
	foreign = thing{expr: &Expr{Op: Foreign}}
	vague   = thing{expr: &Expr{Op: Foreign, N: 1}}
	// Only a check tells a primitive from other foreign things.
	primitive = thing{expr: &Expr{Op: Foreign, N: Primitive}}
)

func (v value) lessPrimitives() value {
	return slices.DeleteFunc(slices.Clone(v), func(t thing) bool { return t == primitive })
}

// lessProbes leaves out what is known only from a test for a key.
func (v value) lessProbes() value {
	return slices.DeleteFunc(slices.Clone(v), func(t thing) bool { return t.expr.Op == Object && t.expr.N == Probed })
}

// with returns the union of v and more. Values are shared, so neither changes.
func (v value) with(more ...thing) value {
	if len(v) == 0 {
		return more
	}
	for _, t := range more {
		if len(v) < maxThings && !slices.Contains(v, t) {
			v = append(slices.Clip(v), t)
		}
	}
	return v
}

// A target is an Expr with the type arguments under which to evaluate it.
type target struct {
	expr *Expr
	env  *env
}

// An env binds a TypeVar, on top of outer bindings. Type arguments are left
// unevaluated, as most are never asked for.
type env struct {
	typeVar *Expr
	to      target
	self    value // in place of to, for a receiver
	outer   *env
}

func (e *env) find(typeVar *Expr) *env {
	for e != nil && e.typeVar != typeVar {
		e = e.outer
	}
	return e
}

// An evaluator answers the questions of one file at a time.
type evaluator struct {
	*linker
	values       map[target]value
	members      map[memberKey]lookup
	asked        lang.Lookups
	following    []*Expr // the Bindings that resolve is inside
	steps, depth int
}

func newEvaluator(l *linker) *evaluator {
	return &evaluator{linker: l, values: map[target]value{}, members: map[memberKey]lookup{}, asked: lang.Lookups{}}
}

func (ev *evaluator) reset() {
	clear(ev.values)
	clear(ev.members)
	clear(ev.asked)
}

// enter reports whether the limits allow another step, which leave then ends.
func (ev *evaluator) enter() bool {
	if ev.steps <= 0 || ev.depth >= maxDepth {
		return false
	}
	ev.steps--
	ev.depth++
	return true
}

func (ev *evaluator) leave() { ev.depth-- }

func (ev *evaluator) eval(e *Expr, in *env) value {
	switch {
	case e == nil:
		return nil
	case e.Op == Foreign && e.N == Primitive && ev.checking:
		return value{primitive}
	case e.Op == Foreign:
		return value{foreign}
	case e.Op == Union && e.N == Unbounded && ev.checking:
		return nil
	case e.Op >= Func:
		return value{{expr: e, env: in, static: e.Op == Class}}
	case e.Op == Binding && e.N&TopLevel != 0, e.Op == Global, e.Op == Import:
		in = nil
	}
	key := target{e, in}
	v, ok := ev.values[key]
	if ok || !ev.enter() {
		return v
	}
	defer ev.leave()
	ev.values[key] = nil // a cycle adds nothing
	v = ev.compute(e, in)
	ev.values[key] = v
	return v
}

func (ev *evaluator) compute(e *Expr, in *env) (v value) {
	switch e.Op {
	case Binding, Decl, Union:
		for _, a := range e.Args {
			v = v.with(ev.eval(a, in)...)
		}
		if ev.checking && e.Op == Union && e.N == Joint {
			v = ev.join(e, in, v)
		}
	case Import, Global, Member:
		v = ev.valueOf(ev.resolve(e, in))
	case Call:
		v = ev.call(e, in)
	case Await:
		for _, t := range ev.eval(e.first(), in) {
			if settles := ev.member(t, cmp.Or(e.Name, Awaited)); len(settles.targets) > 0 {
				v = v.with(ev.valueOf(settles)...)
			} else {
				v = v.with(t)
			}
		}
	case Parameter:
		v = ev.parameter(e, in)
	case Instance:
		for _, t := range ev.eval(e.first(), in) {
			v = v.with(ev.instantiate(t, e.rest(), in)...)
		}
	case ClassOf:
		for _, t := range ev.eval(e.first(), in) {
			t.static = t.expr.Op == Class
			v = v.with(t)
		}
	case Mapped:
		v = ev.mapped(ev.eval(e.first(), in), e)
	case Tested:
		for _, f := range ev.eval(e.first(), in) {
			v = v.with(ev.eval(f.expr.Part(Guard), f.env)...)
		}
	case TypeVar:
		if bound := in.find(e); bound != nil {
			v = bound.self.with(ev.eval(bound.to.expr, bound.to.env)...)
		}
		if len(v) == 0 {
			v = ev.eval(e.first(), in)
		}
	default:
	}
	return v
}

// valueOf returns the value of what a lookup found.
func (ev *evaluator) valueOf(found lookup) (v value) {
	for _, t := range found.targets {
		v = v.with(ev.eval(t.expr, t.env)...)
	}
	switch {
	case len(found.targets) > 0 || found.doubt == open:
		return v
	case found.doubt == remote:
		return value{vague}
	}
	return found.outside
}

// instantiate returns a value of the type t. The type arguments belong to in.
func (ev *evaluator) instantiate(t thing, args []*Expr, in *env) value {
	switch {
	case t.static:
		return value{{expr: t.expr, env: bindGenerics(t, args, in)}}
	case t.expr.Op == Alias:
		return ev.eval(t.expr.Part(Result), bindGenerics(t, args, in))
	}
	return value{t}
}

func bindGenerics(t thing, args []*Expr, in *env) *env {
	bound := t.env
	for _, p := range t.expr.Args {
		if len(args) == 0 {
			break
		}
		if p.is(Generic) {
			bound = &env{typeVar: p.first(), to: target{args[0], in}, outer: bound}
			args = args[1:]
		}
	}
	return bound
}
