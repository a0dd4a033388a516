package script

import (
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Some classes are nothing but their fields: Python's dataclasses and typed dictionaries.

// areKeyed reports whether all that a value may be are dictionaries with known keys.
func (c *checker) areKeyed(v value) bool {
	return len(v) > 0 && len(v) < maxThings && !slices.ContainsFunc(v, func(t thing) bool { return len(c.member(t, Keyed).targets) == 0 })
}

// item checks that a typed dictionary has the key that it is asked for.
func (c *checker) item(s site) (lang.Site, bool) {
	if !c.areKeyed(c.eval(s.subject.first(), nil)) {
		return lang.Site{}, false
	}
	return c.name(s)
}

// dictionary checks that a literal has the keys of one of the typed dictionaries that it may be used as.
func (c *checker) dictionary(s site) (lang.Site, bool) {
	given := thing{expr: s.subject}
	types := c.expected(s.wanted)
	if !c.areKeyed(types) {
		return lang.Site{}, false
	}
	result := lang.Site{Demand: lang.Meets, Confidence: lang.Likely}
	for _, wanted := range c.discriminate(given, types) {
		target := c.symbol(wanted.expr)
		holder, name := c.firstMissing([]thing{given}, wanted, false)
		fault := "the dictionary lacks " + name + ", which " + target.Name + " requires"
		if holder == nil {
			name = c.firstUnknownKey(given, wanted)
			fault = target.Name + " has no key " + name
		}
		if name == "" {
			return lang.Site{Demand: lang.Meets, Target: target}, true
		}
		for _, ancestor := range c.lineage(nil, wanted, 0) {
			result.Involves = append(result.Involves, c.symbol(ancestor.expr).Name+"."+name)
		}
		if result.Fault == "" {
			result.Target = target
			result.Fault = fault
		}
	}
	return result, result.Fault != ""
}

func (c *checker) firstUnknownKey(given, wanted thing) string {
	if _, closed := c.ancestry(wanted); closed {
		for _, p := range given.expr.Args {
			if len(c.member(wanted, p.Name).targets) == 0 {
				return p.Name
			}
		}
	}
	return ""
}

// withInheritedFields takes a constructor that is made of fields, and returns it with
// those of the class's ancestors. It returns nil if not all of them are known.
func (c *checker) withInheritedFields(class, constructor thing) value {
	line, closed := c.ancestry(class)
	heirIsUnmarked := entriesNamed(class.expr, Init) == nil && (class.expr.N != Plain || c.areKeyed(value{class}))
	if !closed || heirIsUnmarked {
		return nil
	}
	var all Signature
	for _, holder := range slices.Backward(line) {
		for _, init := range entriesNamed(holder.expr, Init) {
			own, _ := init.signature()
			if !own.Fields {
				return nil // a dataclass with a constructor of its own has fields all the same
			}
			all.addFields(own.Params)
		}
	}
	slices.SortStableFunc(all.Params, func(a, b Formal) int { return b.rank() - a.rank() })
	return value{{expr: &Expr{Op: Func, file: constructor.expr.file, Args: []*Expr{{Op: Shape, Name: all.encode()}}}}}
}

// addFields adds parameters. One that is there already keeps its place.
func (s *Signature) addFields(fields []Formal) {
	for _, field := range fields {
		if i := slices.IndexFunc(s.Params, func(p Formal) bool { return p.Name == field.Name }); i >= 0 {
			s.Params[i] = field
		} else {
			s.Params = append(s.Params, field)
		}
	}
}

// rank is higher for a parameter that must come earlier.
func (p Formal) rank() int {
	if p.ByPosition {
		return 1
	}
	return 0
}
