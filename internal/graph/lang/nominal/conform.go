//go:build cgo

package nominal

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// def checks what a declaration promises of itself.
func (c *checker) def(d *Def) {
	switch {
	case d.Sort == Impl && len(d.Supers) > 0:
		c.impl(d)
	case d.Sort == Type && !c.Modules && !d.is(Interface|Incomplete) && len(d.Supers) > 0:
		c.class(d)
	case d.is(MustOverride) && d.Parent.Sort == Type:
		c.override(d)
	}
}

// required returns the members that the project's ancestors of a type require.
func (c *checker) required(typ *Def) (members []hit) {
	for _, a := range c.ancestors(typ.Whole) {
		for _, m := range a.def.Children {
			if m.ours() && m.is(Required) && m.Sort != Type && c.object.def.named(m.Name) == nil {
				members = append(members, hit{def: m, owner: a, receiver: typ.self()})
			}
		}
	}
	return members
}

// class checks that a class has a body for each member that its supertypes require.
func (c *checker) class(d *Def) {
	if d.Whole.is(Incomplete) || slices.ContainsFunc(d.Whole.parts, func(part *Def) bool { return part.is(Incomplete) }) {
		return
	}
	s := lang.Site{Demand: lang.Meets, Target: c.symbolOf(d)}
	for _, wanted := range c.required(d) {
		fault, confidence := c.supplied(d.Whole, wanted)
		if fault == "" {
			continue
		}
		s.Target = c.symbolOf(wanted.def)
		s.Fault = cmp.Or(d.Name, "the class") + " " + fault + s.Target.Name
		s.Confidence = confidence
		s.Involves = []string{s.Target.Name, d.Name + "." + wanted.def.Name}
		for _, a := range c.ancestors(d.Whole)[1:] {
			s.Involves = append(s.Involves, a.def.Name+"."+wanted.def.Name)
		}
		if c.open(d.Whole) || d.is(Partial) { // it may come from out of sight
			s.Confidence = lang.Likely
		}
		break
	}
	c.add(d.line, d.Name, s)
}

// supplied says how a type fails to supply a required member, if it does.
func (c *checker) supplied(typ *Def, wanted hit) (fault string, confidence lang.Confidence) {
	fault = "does not implement "
	confidence = lang.Confirmed
	for _, a := range c.ancestors(typ) {
		for _, m := range a.def.named(wanted.def.Name) {
			switch {
			case m.is(Required) || m.Sort&wanted.def.Sort == 0:
			case len(m.Params) != len(wanted.def.Params):
				fault = "does not take the parameters of "
			case c.sameParams(hit{def: m, owner: a, receiver: typ.self()}, wanted):
				return "", lang.Confirmed
			default:
				fault = "does not take the parameter types of "
				confidence = lang.Likely
			}
		}
	}
	return fault, confidence
}

// override checks that a member which says that it overrides one does.
func (c *checker) override(d *Def) {
	s := lang.Site{Demand: lang.Meets, Confidence: lang.Likely}
	if above := c.overridden(d); above != nil {
		s.Target = c.symbolOf(above[0])
		if above[0].ours() {
			c.add(d.line, d.Name, s)
		}
		return
	}
	s.Fault = c.symbolOf(d).Name + " overrides nothing"
	for _, a := range c.ancestors(d.Parent.Whole)[1:] {
		s.Involves = append(s.Involves, a.def.Name+"."+d.Name)
	}
	if c.open(d.Parent.Whole) {
		s.Confidence = lang.Potential
	}
	c.add(d.line, d.Name, s)
}

// impl checks that an impl has the members that its trait requires, and no others.
func (c *checker) impl(d *Def) {
	v := c.eval(d.Supers[0])
	if v != nil {
		c.libraryImpl(d, v.def)
	}
	if v == nil || !v.def.ours() || !v.def.is(Interface) || len(v.others) > 0 {
		return
	}
	trait := v.def
	add := func(line int, member *Def, fault string) {
		s := lang.Site{Demand: lang.Meets, Target: c.symbolOf(trait), Fault: fault, Confidence: lang.Confirmed, Involves: []string{trait.Name + "." + member.Name}}
		c.add(line, d.Name+"."+member.Name, s)
	}
	for _, wanted := range trait.Children {
		if wanted.is(Required) && !wanted.is(Unusual) && d.named(wanted.Name) == nil {
			add(d.line, wanted, d.Name+" does not implement "+trait.Name+"."+wanted.Name)
		}
	}
	for _, m := range d.Children {
		sameCount := func(wanted *Def) bool { return len(wanted.Params) == len(m.Params) }
		switch wanted := trait.named(m.Name); {
		case wanted == nil:
			add(m.line, m, trait.Name+" has no member "+m.Name)
		case !slices.ContainsFunc(wanted, sameCount):
			add(m.line, m, d.Name+"."+m.Name+" does not take the parameters of "+trait.Name+"."+m.Name)
		}
	}
}

// libraryImpl checks that an impl of one of the library's traits has its method.
func (c *checker) libraryImpl(d, trait *Def) {
	method, _ := c.traitMethod(trait)
	if method == "" {
		return
	}
	s := lang.Site{Demand: lang.Meets, Confidence: lang.Likely, Involves: []string{d.Name + "." + method}}
	if d.named(method) == nil {
		s.Fault = d.Name + " does not implement " + trait.Name + "." + method
	}
	c.add(d.line, d.Name+"."+method, s)
}
