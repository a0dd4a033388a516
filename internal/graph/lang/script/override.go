package script

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// override checks that a function takes the calls of one of the types that it stands in for.
func (c *checker) override(own, types value) (result lang.Site, known bool) {
	if len(own) != 1 {
		return lang.Site{}, false
	}
	signature, signed := own[0].expr.signature()
	for _, wanted := range types {
		other, otherSigned := wanted.expr.signature()
		if !signed || !otherSigned || !isOurs(wanted.expr) {
			return lang.Site{}, false
		}
		result = lang.Site{Demand: lang.Meets, Target: c.symbol(wanted.expr), Confidence: lang.Likely}
		if signature.canReplace(other, c.SpareArguments) && !c.clash(own[0], wanted) {
			isOverload := func(t thing) bool { return t.expr != wanted.expr && c.symbol(t.expr) == result.Target }
			if !slices.ContainsFunc(types, isOverload) { // another may take its place
				result.Passed, result.Parameters = other.passed(signature.receiving())
				result.Types = []string{other.Result}
			}
			return result, true
		}
		name := c.symbol(own[0].expr).Name
		result.Fault = cmp.Or(name, "the function") + " does not take the arguments that " + cmp.Or(result.Target.Name, "its type") + " does"
		result.Involves = []string{result.Target.Name, name}
	}
	return result, result.Fault != ""
}

// receiving returns the parameters of s as if they were arguments, up to the last that it cares about.
func (s Signature) receiving() (args []Argument) {
	last := 0
	for _, p := range s.Params {
		if !p.ByPosition {
			break
		}
		args = append(args, Argument{Text: p.Name})
		if !p.Ignored {
			last = len(args)
		}
	}
	return args[:last]
}

// clash reports whether one function takes a primitive where the other takes one of the project's objects.
func (c *checker) clash(f, g thing) bool {
	signature, _ := f.expr.signature()
	_, taken := signature.positional()
	for i := range taken {
		if c.takesPrimitive(f, i) && c.takesObject(g, i) || c.takesObject(f, i) && c.takesPrimitive(g, i) {
			return true
		}
	}
	return false
}

func (c *checker) takesPrimitive(f thing, i int) bool {
	signature, _ := f.expr.signature()
	typ, _ := parameterType(f.expr, i)
	v := c.eval(typ, f.env)
	_, taken := signature.positional()
	return i < taken && (signature.takesPrimitive(i) || len(v) > 0 && len(v.lessPrimitives()) == 0)
}

func (c *checker) takesObject(f thing, i int) bool {
	typ, _ := parameterType(f.expr, i)
	v := c.eval(typ, f.env)
	return len(v) > 0 && !slices.ContainsFunc(v, func(t thing) bool {
		_, closed := c.ancestry(t)
		hasMembers := slices.ContainsFunc(t.expr.Args, func(p *Expr) bool { return p != nil && p.Op >= Field })
		return !closed || !hasMembers || t.expr.Op != Class && t.expr.N != Written // an enum is an Object too
	})
}
