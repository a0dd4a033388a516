package script

import (
	"fmt"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// call checks that the arguments of a call fit one of the callee's signatures.
func (c *checker) call(s site) (lang.Site, bool) {
	result := lang.Site{Demand: lang.Fits, Confidence: c.directness(s.subject)}
	var funcs value
	constructs := false // one of the project's classes, whose constructor may be built in
	for _, t := range c.eval(s.subject, nil) {
		found := c.callable(t)
		if len(found) == 0 {
			return lang.Site{}, false
		}
		if t.static && isOurs(t.expr) {
			constructs = true
			line, closed := c.ancestry(t)
			for _, holder := range line {
				result.Involves = append(result.Involves, c.symbol(holder.expr).Name)
			}
			if !closed && entriesNamed(t.expr, Init) == nil {
				result.Confidence = lang.Likely
			}
		}
		funcs = append(funcs, found...)
	}
	funcs = c.lessImplementations(funcs)
	for _, f := range funcs {
		signature, signed := f.expr.signature()
		if !signed || !isOurs(f.expr) && !constructs || signature.Receiver && c.mayBeUnbound(s.subject) {
			return lang.Site{}, false
		}
		types, fault := signature.bind(s.args)
		if fault == "" {
			working := lang.Site{Demand: lang.Fits, Target: c.symbol(f.expr), Types: types}
			if len(funcs) == 1 { // another overload may take the arguments as before
				working.Passed, working.Parameters = signature.passed(s.args)
			}
			return working, true
		}
		if signature.Unsure {
			result.Confidence = lang.Likely
		}
		if result.Fault == "" {
			result.Target = c.symbol(f.expr)
			result.Fault = s.at.Text + " " + fault
			result.Involves = slices.Insert(result.Involves, 0, result.Target.Name)
		}
	}
	for _, t := range c.resolve(s.subject, nil).targets {
		result.Involves = append(result.Involves, c.symbol(t.expr).Name)
	}
	return result, result.Fault != ""
}

// callable returns the signatures that a call of t may have.
func (c *checker) callable(t thing) value {
	found := c.signatures(t)
	if len(found) == 1 && t.static && slices.ContainsFunc(t.expr.Args, func(p *Expr) bool { return p.is(Base) }) {
		if signature, _ := found[0].expr.signature(); signature.Fields {
			return c.withInheritedFields(t, found[0])
		}
	}
	if len(found) > 0 || !t.static {
		return found
	}
	mayConstruct := func(t thing) bool {
		return !isOurs(t.expr) || t.expr.N != Plain || c.hasUnknownBase(t) || entriesNamed(t.expr, Init) != nil
	}
	if slices.ContainsFunc(c.lineage(nil, t, 0), mayConstruct) {
		return nil
	}
	// It has no constructor, and so takes no arguments.
	return value{{expr: &Expr{Op: Func, Args: []*Expr{{Op: Shape, Name: Signature{}.encode()}}}}}
}

// lessImplementations leaves out each function that stands behind overloads.
func (c *checker) lessImplementations(funcs value) value {
	overloaded := map[lang.Symbol]bool{}
	isOverload := func(f thing) bool {
		signature, _ := f.expr.signature()
		return signature.Overload
	}
	for _, f := range funcs {
		if symbol := c.symbol(f.expr); symbol.Name != "" && isOverload(f) {
			overloaded[symbol] = true
		}
	}
	return slices.DeleteFunc(funcs, func(f thing) bool { return overloaded[c.symbol(f.expr)] && !isOverload(f) })
}

// instantiation checks that a type is given as many type arguments as it takes.
func (c *checker) instantiation(s site) (result lang.Site, known bool) {
	for _, t := range c.eval(s.subject, nil) {
		if !isOurs(t.expr) || t.expr.Op != Class && t.expr.Op != Alias {
			return lang.Site{}, false
		}
		var needed, taken int
		for _, p := range t.expr.Args {
			if p.is(Generic) {
				taken++
				needed += int(p.N & Required)
			}
		}
		result = lang.Site{Demand: lang.Fits, Target: c.symbol(t.expr), Confidence: lang.Likely}
		if needed <= s.count && s.count <= taken {
			return result, true
		}
		nearest := min(max(s.count, needed), taken)
		result.Fault = fmt.Sprintf("%s takes %s, and is given %d", s.at.Text, text.Count(nearest, "type argument"), s.count)
		result.Involves = []string{result.Target.Name}
	}
	return result, result.Fault != ""
}

// directness is Confirmed if a callee names nothing but functions and classes
// where they are declared, and Likely if it is a value that one has flowed to.
func (c *checker) directness(callee *Expr) lang.Confidence {
	for _, t := range c.resolve(callee, nil).targets {
		if !t.expr.is(Decl) || slices.ContainsFunc(t.expr.Args, func(e *Expr) bool { return !e.is(Func) && !e.is(Class) }) {
			return lang.Likely
		}
	}
	return lang.Confirmed
}

// mayBeUnbound reports whether a call of a method may pass the receiver itself.
func (c *checker) mayBeUnbound(callee *Expr) bool {
	if !slices.ContainsFunc(c.eval(callee, nil), func(t thing) bool { return t.expr.Op == Func }) {
		return false // it calls a class or an instance
	}
	return callee.Op != Member || slices.ContainsFunc(c.eval(callee.first(), nil), func(t thing) bool { return t.static || t.expr.Op == Module })
}
