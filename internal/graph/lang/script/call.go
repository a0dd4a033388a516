package script

import (
	"slices"
	"strconv"
)

// maxOverloads is how many signatures that fit a call contribute to its result.
// Arguments are matched by number only, so the first is not always the one.
const maxOverloads = 3

func (ev *evaluator) call(e *Expr, in *env) (v value) {
	args := e.rest()
	split := min(max(int(e.N), 0), len(args))
	typeArgs := args[:split]
	args = args[split:]
	for _, t := range ev.eval(e.first(), in) {
		switch {
		case t.expr.Op == Foreign:
			v = v.with(vague)
		case t.expr.Op == Alias:
			v = v.with(ev.instantiate(t, typeArgs, in)...)
		case t.static:
			bound := bindGenerics(t, typeArgs, in)
			if t.expr.Part(Generic) != nil {
				for _, init := range ev.signatures(t) {
					bound = infer(init.expr, args, in, bound)
				}
			}
			v = v.with(thing{expr: t.expr, env: bound})
		default:
			for _, f := range fitting(ev.signatures(t), len(args)) {
				bound := infer(f.expr, args, in, bindGenerics(f, typeArgs, in))
				v = v.with(ev.eval(f.expr.Part(Result), bound)...)
			}
		}
	}
	return v
}

// signatures returns the functions that calling t may run.
func (ev *evaluator) signatures(t thing) (funcs value) {
	if t.expr.Op == Func {
		return value{t}
	}
	name := Invoke
	if t.static {
		name = Init
	}
	for _, found := range ev.member(t, name).targets {
		for _, f := range ev.eval(found.expr, found.env) {
			if f.expr.Op == Func {
				funcs = append(funcs, f)
			}
		}
	}
	return funcs
}

// signaturesUnder is signatures for a call with type arguments, which belong to in.
func (ev *evaluator) signaturesUnder(t thing, typeArgs []*Expr, in *env) value {
	if t.static {
		t.env = bindGenerics(t, typeArgs, in)
		return ev.signatures(t)
	}
	funcs := ev.signatures(t)
	for i, f := range funcs {
		funcs[i].env = bindGenerics(f, typeArgs, in)
	}
	return funcs
}

// fitting returns the first overloads that take count arguments.
func fitting(funcs value, count int) (fit value) {
	for _, f := range funcs {
		if _, ok := parameterType(f.expr, count-1); int(f.expr.N) <= count && (ok || count == 0) {
			fit = append(fit, f)
			if len(fit) == maxOverloads {
				break
			}
		}
	}
	if fit == nil {
		return funcs[:min(1, len(funcs))]
	}
	return fit
}

// parameterType returns the type of argument i of f, and whether f takes one.
func parameterType(f *Expr, i int) (*Expr, bool) {
	for _, p := range f.Args {
		switch {
		case p.is(Rest):
			return &Expr{Op: Member, Name: strconv.Itoa(i), Args: p.Args}, true
		case p.is(Param) && i == 0:
			return p.first(), true
		case p.is(Param):
			i--
		}
	}
	return nil, false
}

// parameter returns the type of a [Parameter] in the first overload for which that
// is one of the project's, or a function. It gives a callback its parameters.
func (ev *evaluator) parameter(e *Expr, in *env) (fallback value) {
	for _, t := range ev.eval(e.first(), in) {
		if t.expr.Op == Foreign {
			fallback = fallback.with(vague)
		}
		for _, f := range ev.signaturesUnder(t, e.rest(), in) {
			typ, _ := parameterType(f.expr, int(e.N))
			v := ev.eval(typ, f.env)
			if slices.ContainsFunc(v, func(t thing) bool { return t.expr.Op == Func || t.expr.file != nil && t.expr.file.index >= 0 }) {
				return v
			}
			fallback = fallback.with(v...)
		}
	}
	return fallback
}

// infer binds the type parameters that f's arguments reveal.
func infer(f *Expr, args []*Expr, in, bound *env) *env {
	for _, p := range f.Args {
		if len(args) > 0 && p.is(Param) {
			bound = unify(p.first(), args[0], in, bound, 3)
			args = args[1:]
		}
	}
	return bound
}

// unify binds T where a parameter's type is T, the class of T, a function that
// returns T or a container of T, down to the given depth.
func unify(typ, arg *Expr, in, bound *env, depth int) *env {
	if typ == nil || arg == nil || depth == 0 {
		return bound
	}
	derive := func(op Op, name string) *Expr { return &Expr{Op: op, Name: name, Args: []*Expr{arg}} }
	switch typ.Op {
	case TypeVar:
		if bound.find(typ) == nil {
			return &env{typeVar: typ, to: target{arg, in}, outer: bound}
		}
	case Union:
		for _, alternative := range typ.Args {
			bound = unify(alternative, arg, in, bound, depth-1)
		}
	case Mapped:
		return unify(typ.first(), arg, in, bound, depth)
	case ClassOf:
		return unify(typ.first(), derive(Instance, ""), in, bound, depth-1)
	case Func:
		if result := typ.Part(Result); result.is(TypeVar) {
			return unify(result, derive(Call, ""), in, bound, depth-1)
		}
	case Instance:
		if len(typ.Args) == 2 && typ.Args[1].is(TypeVar) {
			return unify(typ.Args[1], &Expr{Op: Union, Args: []*Expr{derive(Member, Item), derive(Member, Awaited)}}, in, bound, depth-1)
		}
	default:
	}
	return bound
}
