package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// takers names the functions in whose signatures the type of an argument, or of a part of one, may be written.
func (c *checker) takers(typ *Expr) (names []string) {
	for typ.is(Member) {
		typ = typ.first()
	}
	if typ.is(Parameter) {
		for _, t := range c.resolve(typ.first(), nil).targets {
			names = append(names, c.symbol(t.expr).Name)
		}
	}
	return names
}

// expected returns the types that a value may be used as. An argument may go to any overload.
func (c *checker) expected(typ *Expr) (types value) {
	if !typ.is(Parameter) {
		return c.eval(typ, nil)
	}
	for _, t := range c.eval(typ.first(), nil) {
		for _, f := range c.lessImplementations(c.signaturesUnder(t, typ.rest(), nil)) {
			signature, _ := f.expr.signature()
			position := int(typ.N)
			if position == byName {
				position = signature.position(typ.Name)
			}
			if position < 0 {
				return nil
			}
			if signature.takesPrimitive(position) {
				continue
			}
			parameter, takes := parameterType(f.expr, position)
			v := c.eval(parameter, f.env)
			if takes && len(v) == 0 {
				return nil
			}
			types = types.with(v...)
		}
	}
	return types
}

// conformance checks that a value has what one of the types that it may be used as requires.
func (c *checker) conformance(s site) (lang.Site, bool) {
	values := c.eval(s.subject, nil)
	if len(values) != 1 || !isOurs(values[0].expr) {
		return lang.Site{}, false
	}
	types := c.expected(s.wanted)
	if len(types) >= maxThings { // there may be more
		return lang.Site{}, false
	}
	types = types.lessPrimitives()
	switch given := values[0]; {
	case given.expr.Op == Func && len(types) > 0 && types[0].expr.Op == Func:
		if signature, _ := given.expr.signature(); !c.SpareArguments && (signature.Unsure || signature.Receiver && c.mayBeUnbound(s.subject)) {
			break
		}
		return c.override(values, types)
	case given.expr.Op == Class, given.expr.Op == Object, given.expr.Op == Func && s.at.Text == Literal:
		return c.members(s, given, types)
	}
	return lang.Site{}, false
}

// functionMembers are those that every function and class has.
var functionMembers = [...]string{"name", "length", "call", "apply", "bind", "prototype", "toString"}

// members is conformance for a value whose members are all that count.
func (c *checker) members(s site, given thing, types value) (lang.Site, bool) {
	line, closed := c.ancestry(given)
	if len(line) == 0 || !closed && s.kind == valueSite {
		return lang.Site{}, false
	}
	result := lang.Site{Demand: lang.Meets, Confidence: lang.Likely}
	if closed && s.kind == classSite && c.ChecksClasses {
		result.Confidence = lang.Confirmed
	}
	own := c.symbol(given.expr).Name
	subject := "the object"
	if given.expr.Op == Class {
		subject = cmp.Or(own, "the class")
	}
	for _, wanted := range c.discriminate(given, types) {
		wanted.static = wanted.static && !given.static // one class stands for another if its instances do
		holder, name := c.firstMissing(line, wanted, s.kind == classSite)
		if holder == nil && s.at.Text != Literal { // the parts of a literal in place have sites of their own
			holder, name = c.missingWithin(given, wanted, 0)
		}
		complaint := " lacks "
		if holder == nil && s.kind == valueSite {
			holder, name = c.firstMisfit(line, wanted)
			complaint = " has other parameters for "
		}
		if holder == nil || (given.static || given.expr.Op == Func) && slices.Contains(functionMembers[:], name) {
			return lang.Site{Demand: lang.Meets, Target: c.symbol(wanted.expr)}, isOurs(wanted.expr)
		}
		target := c.symbol(holder)
		result.Involves = append(result.Involves, target.Name+"."+name, own+"."+name, c.symbol(wanted.expr).Name)
		if result.Fault == "" {
			result.Target = target
			result.Fault = subject + complaint + name + ", which " + cmp.Or(target.Name, "its type") + " requires"
		}
	}
	return result, result.Fault != ""
}

// discriminate leaves out of a union the types whose tag, such as kind: "leaf", an object contradicts.
func (c *checker) discriminate(given thing, types value) value {
	if len(types) < 2 || given.expr.Op != Object {
		return types
	}
	return slices.DeleteFunc(slices.Clone(types), func(wanted thing) bool {
		return slices.ContainsFunc(given.expr.Args, func(p *Expr) bool {
			return p.is(Field) && c.contradicts(p, wanted)
		})
	})
}

// contradicts reports whether a field has a tag that a type does not allow there.
func (c *checker) contradicts(field *Expr, wanted thing) bool {
	given := c.tags(field.first())
	if len(given) != 1 {
		return false
	}
	found := c.member(wanted, field.Name).targets
	if len(found) != 1 {
		return false
	}
	allowed := c.tags(found[0].expr)
	return allowed != nil && !slices.Contains(allowed, given[0])
}

// tags is tagsOf, also where the literal is named, as the member of an enum is.
func (c *checker) tags(e *Expr) []string {
	named := e
	for (named.is(Decl) || named.is(Union) || named.is(Instance)) && len(named.Args) == 1 {
		named = named.first()
	}
	if named.is(Member) {
		if found := c.resolve(named, nil).targets; len(found) == 1 {
			return tagsOf(found[0].expr)
		}
	}
	return tagsOf(e)
}

// tagsOf returns the values that a member may have, if they are all literals.
func tagsOf(e *Expr) []string {
	if e.is(Decl) {
		e = e.first()
	}
	if e.is(Union) && len(e.Args) == 1 {
		e = e.first()
	}
	if !e.is(Foreign) || e.Name == "" {
		return nil
	}
	return strings.Split(e.Name, tagSeparator)
}

// firstMissing returns a member that wanted or one of its ancestors requires and
// that none in line has. With concrete, one that is only required there too is missing.
func (c *checker) firstMissing(line []thing, wanted thing, concrete bool) (holder *Expr, name string) {
	return c.firstMissingThrough(nil, line, wanted, concrete, 0)
}

func (c *checker) firstMissingThrough(m mappings, line []thing, wanted thing, concrete bool, depth int) (holder *Expr, name string) {
	const maxAncestry = 24
	hasMembers := isOurs(wanted.expr) && !wanted.static && (wanted.expr.Op == Class || wanted.expr.Op == Object)
	if !hasMembers || depth > maxAncestry || !c.enter() {
		return nil, ""
	}
	defer c.leave()
	m = m.and(wanted)
	for _, p := range wanted.expr.Args {
		switch {
		case p.is(Base):
			for _, base := range c.eval(p.first(), wanted.env) {
				// An heir may declare a member again, as optional or with a body.
				holder, name = c.firstMissingThrough(m, line, base, concrete, depth+1)
				if holder != nil && entriesNamed(wanted.expr, name) == nil {
					return holder, name
				}
			}
		case p == nil || p.Op < Field || slices.Contains(c.Universal, p.Name):
		case m.require(p) && !supplies(line, p.Name, concrete):
			return wanted.expr, p.Name
		}
	}
	return nil, ""
}

// firstMisfit returns a method that wanted requires, and that an instance has with other parameters.
func (c *checker) firstMisfit(line []thing, wanted thing) (holder *Expr, name string) {
	given := line[0]
	inherits := slices.ContainsFunc(line, func(t thing) bool { return t.expr == wanted.expr })
	if given.expr.Op != Class || given.static || inherits || !isOurs(wanted.expr) {
		return nil, ""
	}
	for _, p := range wanted.expr.Args {
		if p == nil || p.Op < Field || p.N&Required == 0 {
			continue
		}
		result, known := c.override(c.valueOf(c.member(given, p.Name)), c.valueOf(c.member(wanted, p.Name)))
		if known && result.Fault != "" {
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
	for _, wanted := range c.discriminate(given, types.lessPrimitives()) {
		holder = nil
		if closed && given.expr.Op == Object {
			holder, name = c.firstMissing(line, wanted, false)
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

// join returns an intersection as a type that inherits from each part, or as one such
// type for each choice among its unions. Only a check has a use for that.
func (ev *evaluator) join(intersection *Expr, in *env, parts value) (joined value) {
	mergeable := func(t thing) bool {
		return !t.static && (t.expr.Op == Class || t.expr.Op == Object || t.expr.Op == Foreign)
	}
	if len(intersection.Args) != 2 || !slices.ContainsFunc(parts, func(t thing) bool { return isOurs(t.expr) }) {
		return parts
	}
	left := &Expr{Op: TypeVar}
	right := &Expr{Op: TypeVar}
	joint := &Expr{Op: Object, file: intersection.file, Args: []*Expr{{Op: Base, Args: []*Expr{left}}, {Op: Base, Args: []*Expr{right}}}}
	for _, x := range ev.eval(intersection.Args[0], in) {
		for _, y := range ev.eval(intersection.Args[1], in) {
			if !mergeable(x) || !mergeable(y) {
				return parts
			}
			bound := &env{typeVar: left, self: value{x}, outer: &env{typeVar: right, self: value{y}}}
			joined = joined.with(thing{expr: joint, env: bound})
		}
	}
	if len(joined) == 0 || len(joined) == maxThings {
		return parts
	}
	return joined
}
