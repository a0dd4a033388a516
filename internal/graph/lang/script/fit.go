package script

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// call checks that the arguments of a call fit one of the callee's signatures.
func (c *checker) call(s site) (lang.Site, bool) {
	result := lang.Site{Demand: lang.Fits, Confidence: c.directness(s.subject)}
	var funcs value
	for _, t := range c.eval(s.subject, nil) {
		found := c.signatures(t)
		if len(found) == 0 {
			return lang.Site{}, false
		}
		if t.static {
			result.Involves = append(result.Involves, c.symbol(t.expr).Name)
			if _, closed := c.ancestry(t); !closed && entriesNamed(t.expr, Init) == nil {
				result.Confidence = lang.Likely
			}
		}
		funcs = append(funcs, found...)
	}
	for _, f := range funcs {
		signature, signed := f.expr.signature()
		if !signed || !isOurs(f.expr) || signature.Receiver && c.mayBeUnbound(s.subject) {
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

// override checks that a method takes the calls that the one it stands in for does.
func (c *checker) override(s site) (lang.Site, bool) {
	own := c.eval(s.subject, nil)
	inherited := c.eval(s.wanted, nil)
	if len(own) != 1 || len(inherited) != 1 || !isOurs(inherited[0].expr) {
		return lang.Site{}, false
	}
	signature, signed := own[0].expr.signature()
	other, otherSigned := inherited[0].expr.signature()
	result := lang.Site{Demand: lang.Meets, Target: c.symbol(inherited[0].expr), Confidence: lang.Likely}
	if !signature.canReplace(other, c.SpareArguments) {
		result.Fault = cmp.Or(c.symbol(own[0].expr).Name, s.at.Text) + " does not take the arguments that " + cmp.Or(result.Target.Name, "its type") + " does"
		result.Involves = []string{result.Target.Name, c.symbol(own[0].expr).Name}
	}
	return result, signed && otherSigned
}

// conformance checks that a value has what one of the types that it may be used as requires.
func (c *checker) conformance(s site) (lang.Site, bool) {
	values := c.eval(s.subject, nil)
	if len(values) == 1 && values[0].expr.Op == Func && c.SpareArguments {
		return c.override(s)
	}
	if len(values) != 1 || values[0].static || values[0].expr.Op != Class && values[0].expr.Op != Object {
		return lang.Site{}, false
	}
	line, closed := c.ancestry(values[0])
	if !isOurs(values[0].expr) || !closed && s.kind == valueSite {
		return lang.Site{}, false
	}
	result := lang.Site{Demand: lang.Meets, Confidence: lang.Likely}
	if closed && s.kind == classSite && c.ChecksClasses {
		result.Confidence = lang.Confirmed
	}
	for _, wanted := range c.eval(s.wanted, nil).lessPrimitives() {
		holder, name := c.firstMissing(line, wanted, s.kind == classSite, 0)
		if holder == nil && s.at.Text != Literal { // the parts of a literal in place have sites of their own
			holder, name = c.missingWithin(values[0], wanted, 0)
		}
		if holder == nil {
			return lang.Site{Demand: lang.Meets, Target: c.symbol(wanted.expr)}, isOurs(wanted.expr)
		}
		if result.Fault == "" {
			result.Target = c.symbol(holder)
			own := c.symbol(values[0].expr).Name
			subject := "the object"
			if values[0].expr.Op == Class {
				subject = cmp.Or(own, "the class")
			}
			result.Fault = subject + " lacks " + name + ", which " + cmp.Or(result.Target.Name, "its type") + " requires"
			result.Involves = []string{result.Target.Name + "." + name, own + "." + name, c.symbol(wanted.expr).Name}
		}
	}
	if s.wanted.is(Parameter) { // its type may be written in the callee's signature
		for _, t := range c.resolve(s.wanted.first(), nil).targets {
			result.Involves = append(result.Involves, c.symbol(t.expr).Name)
		}
	}
	return result, result.Fault != ""
}

// firstMissing returns a member that wanted or one of its ancestors requires and
// that none in line has. With concrete, one that is only required there too is missing.
func (c *checker) firstMissing(line []thing, wanted thing, concrete bool, depth int) (holder *Expr, name string) {
	const maxAncestry = 24
	if wanted.static || wanted.expr.Op != Class && wanted.expr.Op != Object || wanted.isLoose() || depth > maxAncestry || !c.enter() {
		return nil, ""
	}
	defer c.leave()
	for _, p := range wanted.expr.Args {
		switch {
		case p.is(Base):
			for _, base := range c.eval(p.first(), wanted.env) {
				// An heir may declare a member again, as optional or with a body.
				if holder, name = c.firstMissing(line, base, concrete, depth+1); holder != nil && entriesNamed(wanted.expr, name) == nil {
					return holder, name
				}
			}
		case p != nil && p.Op >= Field && p.N&Required != 0 && !supplies(line, p.Name, concrete):
			return wanted.expr, p.Name
		}
	}
	return nil, ""
}

// missingWithin is firstMissing for the objects that an object or an array holds.
func (c *checker) missingWithin(given, wanted thing, depth int) (holder *Expr, name string) {
	const maxNesting = 8
	if given.expr.Op != Object && isOurs(given.expr) || depth > maxNesting {
		return nil, ""
	}
	for _, p := range given.expr.Args {
		if !p.is(Field) || !isOurs(given.expr) && p.Name != Item {
			continue
		}
		if inner := c.valueOf(c.member(given, p.Name)); len(inner) == 1 {
			holder, name = c.missingForAll(inner[0], c.valueOf(c.member(wanted, p.Name)), depth+1)
		}
		if holder != nil {
			break
		}
	}
	return holder, name
}

// missingForAll returns what a value lacks, if it meets none of some types.
func (c *checker) missingForAll(given thing, types value, depth int) (holder *Expr, name string) {
	line, closed := c.ancestry(given)
	for _, wanted := range types.lessPrimitives() {
		holder = nil
		if closed && given.expr.Op == Object {
			holder, name = c.firstMissing(line, wanted, false, 0)
		}
		if holder == nil {
			holder, name = c.missingWithin(given, wanted, depth)
		}
		if holder == nil {
			break
		}
	}
	return holder, name
}

func supplies(line []thing, name string, concrete bool) bool {
	return slices.ContainsFunc(line, func(t thing) bool {
		return slices.ContainsFunc(t.expr.Args, func(p *Expr) bool {
			return p != nil && p.Op >= Field && (p.Name == name || p.Name == AnyName) && (!concrete || p.N&Required == 0)
		})
	})
}

// join returns the parts of an intersection as one type that inherits from each, if
// none of them is a choice of types. Only a check has a use for that.
func (ev *evaluator) join(intersection *Expr, in *env, parts value) value {
	joint := &Expr{Op: Object, file: intersection.file}
	for _, part := range intersection.Args {
		v := ev.eval(part, in)
		if len(v) != 1 || v[0].static || v[0].expr.Op != Class && v[0].expr.Op != Object {
			return parts
		}
		joint.Add(&Expr{Op: Base, Args: []*Expr{part}})
	}
	return value{{expr: joint, env: in}}
}

// looseness marks, as the newest binding of its env, a type that came through a [Loose].
var looseness = &Expr{Op: TypeVar}

func (t thing) isLoose() bool { return t.env != nil && t.env.typeVar == looseness }

// loosen marks the types in v. Only a check has a use for that.
func (ev *evaluator) loosen(v value) value {
	if !ev.checking {
		return v
	}
	marked := slices.Clone(v)
	for i, t := range marked {
		if t.expr.Op == Class || t.expr.Op == Object {
			marked[i].env = &env{typeVar: looseness, outer: t.env}
		}
	}
	return marked
}
