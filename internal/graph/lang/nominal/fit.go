//go:build cgo

package nominal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// call checks that the arguments of a call suit one of the overloads.
func (c *checker) call(e *Expr) {
	hits, x := c.find(e)
	if e.X != nil && (x == nil || x.unsure) {
		return
	}
	var candidates []candidate
	for _, h := range hits {
		args := e.Args
		if e.Op == Method {
			args = withReceiver(e)
		}
		candidates = append(candidates, candidate{hit: h, args: args, receivers: len(args) - len(e.Args)})
	}
	if e.X != nil && !c.Modules {
		for _, h := range c.extensionMethods(e, x) {
			candidates = append(candidates, candidate{hit: h, args: withReceiver(e), receivers: 1})
		}
	}
	if x == nil {
		x = c.this(e.scope)
	}
	// An overload may be inherited from out of sight.
	confidence := lang.Confirmed
	if x != nil && x.def.Sort&(Type|TypeParam) != 0 && (!c.Modules && c.open(x.def) || !x.def.ours()) {
		confidence = lang.Likely
	}
	c.overloads(e, e.Name, candidates, confidence)
}

// unwrapping checks that a member is not sought in a wrapper, such as Result, around the project's type that has it.
func (c *checker) unwrapping(e *Expr) {
	x := c.eval(e.X)
	if x == nil || x.unsure || x.def.ours() || len(e.targets) > 0 || len(e.X.targets) != 1 || !e.X.targets[0].def.ours() {
		return
	}
	inner := x.arg(0)
	if !slices.Contains(c.Wrappers, x.def.Name) || inner == nil || !inner.def.ours() {
		return
	}
	// The wrapper may well have the same traits.
	isOwn := func(h hit) bool { return h.def.ours() && len(h.def.Parent.Supers) == 0 && !h.def.Parent.is(Interface) }
	if !slices.ContainsFunc(c.members(inner, e.query()), isOwn) || slices.Contains(strings.Fields(c.WrapperMethods), e.Name) {
		return
	}
	source := c.symbolOf(e.X.targets[0].def)
	fault := fmt.Sprintf("%s gives %s<%s>, which has no member %s", source.Name, x.def.Name, inner.def.Name, e.Name)
	s := lang.Site{Demand: lang.Fits, Target: source, Fault: fault, Confidence: lang.Confirmed, Involves: []string{source.Name}}
	c.add(e.Line, e.Name, s)
}

// construction checks that the arguments for a new object suit one of its constructors.
func (c *checker) construction(e *Expr) {
	v := e.value
	if v == nil || !v.def.ours() || v.def.is(Interface) {
		return
	}
	var candidates []candidate
	for _, h := range c.direct(v.def.named(v.def.Name), query{sorts: Constructor}) {
		candidates = append(candidates, candidate{hit: h, args: e.Args})
	}
	// One may be implied, as for a record or a struct.
	c.overloads(e, v.def.Name, candidates, lang.Likely)
	if candidates == nil {
		c.add(e.Line, v.def.Name, lang.Site{Demand: lang.Fits, Target: c.symbolOf(v.def)})
	}
}

// A candidate is an overload, with the arguments that it would be given.
type candidate struct {
	hit
	args      []*Expr
	receivers int // how many of args stand before the dot
}

func (c *checker) overloads(e *Expr, name string, candidates []candidate, confidence lang.Confidence) {
	if len(candidates) == 0 || e.Mode&AnyArgs != 0 {
		return
	}
	var failed lang.Site
	for _, candidate := range candidates {
		d := candidate.def
		isTuple := c.Modules && d.Sort&(Type|Variant) != 0
		if !d.ours() || d.Sort&(Func|Constructor) == 0 && !isTuple {
			return
		}
		s := lang.Site{Demand: lang.Fits, Target: c.symbolOf(d)}
		s.Fault, s.Confidence = c.misfit(e, candidate)
		if s.Fault == "" {
			s.Types = []string{spellType(d.Type)}
			for i := range candidate.args {
				s.Types = append(s.Types, spellType(d.param(i)))
			}
			c.add(e.Line, name, s)
			return
		}
		if failed.Fault == "" || s.Confidence < failed.Confidence {
			failed = s
		}
	}
	failed.Fault = name + " " + failed.Fault
	failed.Confidence = min(failed.Confidence, confidence)
	for _, candidate := range candidates {
		failed.Involves = append(failed.Involves, c.symbolOf(candidate.def).Name)
	}
	if i := slices.IndexFunc(e.Args, isBareVariant); i >= 0 {
		failed.Involves = append(failed.Involves, c.symbolOf(e.Args[i].targets[0].def).Name)
	}
	c.add(e.Line, name, failed)
}

// misfit says what is wrong with a call for one overload, if anything, and how surely.
func (c *checker) misfit(e *Expr, candidate candidate) (string, lang.Confidence) {
	d := candidate.def
	if !d.takes(len(candidate.args)) {
		taken := text.Count(len(d.Params)-candidate.receivers, "argument")
		return fmt.Sprintf("takes %s, and is given %d", taken, len(e.Args)), lang.Confirmed
	}
	for _, label := range e.Labels {
		if !slices.Contains(d.ParamNames, label) && !d.is(Variadic) {
			return "has no parameter " + label, lang.Confirmed
		}
	}
	if e.Mode&Unordered != 0 {
		return "", lang.Confirmed
	}
	b := c.bindings(candidate.hit)
	for i, arg := range candidate.args[candidate.receivers:] {
		param := c.subst(c.eval(d.param(i+candidate.receivers)), b)
		if given := c.clashWith(param, arg); given != "" {
			return fmt.Sprintf("takes %s for argument %d, and is given %s", param.def.Name, i+1, given), lang.Likely
		}
	}
	return "", lang.Confirmed
}

// clashWith describes an argument if no conversion could make it suit a parameter.
func (c *checker) clashWith(param *value, arg *Expr) string {
	if param == nil || arg == nil || param.def.Sort != Type {
		return ""
	}
	if arg.Op == Lambda {
		if !c.Modules && param.def.ours() && (c.fitLambda(param, arg) == mismatch || len(c.required(param.def)) > 1) {
			return "a lambda that does not suit it"
		}
		return ""
	}
	given := arg.value
	switch {
	case given == nil || given.unsure || given.def.Sort != Type:
		return ""
	case given.def == param.def && isBareVariant(arg):
		return arg.Name + " without its fields"
	case c.Modules && isWritten(arg) && c.cannotCoerce(given, param):
		return given.def.Name
	case c.fit(param, given) != mismatch:
		return ""
	}
	a := primitiveKind(param.def)
	b := primitiveKind(given.def)
	switch {
	case a != "" && a == b, a == "" && !param.def.ours(), b == "" && !given.def.ours():
		return ""
	case c.converts(param.def), c.converts(given.def), c.Modules && param.def.is(Interface):
		return ""
	}
	return given.def.Name
}

// isBareVariant reports whether e names a variant that has fields, and gives it none.
func isBareVariant(e *Expr) bool {
	return e != nil && e.Op == Name && len(e.targets) == 1 && e.targets[0].def.Sort == Variant && len(e.targets[0].def.Params) > 0
}

// cannotCoerce reports whether two types are unrelated where only dereferencing turns one into another.
func (c *checker) cannotCoerce(given, param *value) bool {
	isPlain := func(v *value) bool {
		isWrapper := !v.def.ours() && slices.Contains(c.Wrappers, v.def.Name)
		return (v.def.is(Final) || isWrapper || primitiveKind(v.def) != "") && v.pending == nil && v.others == nil && c.project(v, c.Deref) == nil
	}
	bothText := primitiveKind(given.def) == "text" && primitiveKind(param.def) == "text"
	return given.def.Name != param.def.Name && !bothText && isPlain(given) && isPlain(param)
}

// isWritten reports whether a value's type is one that the project spells out. The
// library is a sketch, whose results are only close enough to find members in.
func isWritten(e *Expr) bool {
	return e.Op == Builtin && (primitiveKind(e.value.def) == "number" || e.Name == "char") || e.Op == Name && e.Mode&Silent == 0 ||
		len(e.targets) > 0 && e.targets[0].def.ours()
}

// primitiveKind groups the library's primitive types by which may stand for which.
func primitiveKind(d *Def) string {
	switch name := d.Name; {
	case d.ours():
	case name == "String", name == "str":
		return "text"
	case name == "char":
		return "character"
	case name == "Boolean", name == "bool":
		return "truth"
	case slices.Contains([]string{"Integer", "Long", "Short", "Byte", "Character", "Char", "Float", "Double", "Int32", "Int64"}, name),
		slices.Contains([]string{"usize", "isize", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64"}, name):
		return "number"
	}
	return ""
}

// converts reports whether one of the project's types may turn into another unasked.
func (c *checker) converts(d *Def) bool {
	return d.ours() && (c.Converts && d.named("operator") != nil || c.Deref != "" && c.project(d.self(), c.Deref) != nil)
}

// literal checks that a value or a pattern lists every field of its type.
func (c *checker) literal(e *Expr) {
	v := c.eval(e.X)
	if v == nil || !v.def.ours() || len(v.others) > 0 {
		return
	}
	holder := v.def
	if len(e.X.targets) > 0 && e.X.targets[0].def.Sort == Variant {
		holder = e.X.targets[0].def
	}
	s := lang.Site{Demand: lang.Meets, Target: c.symbolOf(holder), Confidence: lang.Confirmed}
	for _, field := range holder.Children {
		listed := slices.ContainsFunc(e.Args, func(part *Expr) bool { return part.Name == field.Name })
		if field.Sort == Value && !listed && !field.is(Unusual) && s.Fault == "" {
			s.Fault = "the field " + field.Name + " of " + holder.Name + " is missing"
			s.Involves = []string{c.symbolOf(field).Name}
		}
	}
	c.add(e.Line, holder.Name, s)
}
