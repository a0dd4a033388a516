//go:build cgo

package nominal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Check implements [lang.Checker].
func (l *Language) Check(p lang.Project, suspects lang.Suspects, emit func(file int, sites []lang.Site)) {
	linker := newLinker(l, p)
	for _, i := range suspects.Files {
		c := &checker{linker: linker, units: p}
		f := linker.files[i]
		linker.evaluate(f, func() {
			for _, e := range f.exprs {
				c.expr(e)
			}
			for _, d := range f.defs {
				c.def(d)
			}
		})
		emit(i, c.sites)
	}
}

// A checker gathers the sites of one file that has been evaluated.
type checker struct {
	*linker
	units lang.Project
	sites []lang.Site
}

// symbolOf returns the declaration that is or holds one of the project's Defs.
func (c *checker) symbolOf(d *Def) lang.Symbol {
	if !d.ours() {
		return lang.Symbol{}
	}
	return lang.SymbolOf(c.units, d.file.index, d.symbol())
}

func (c *checker) add(line int, name string, s lang.Site) {
	s.Line = line
	s.Name = name
	c.sites = append(c.sites, s)
}

func (c *checker) expr(e *Expr) {
	if e.Mode&(Silent|Certain) != 0 || e.confidence < lang.Confirmed {
		return
	}
	switch e.Op {
	case Name, Call, Method, Part:
		if s, known := c.name(e); known {
			c.add(e.Line, e.Name, s)
		}
		if e.Op == Call || e.Op == Method {
			c.call(e)
		}
		if e.Op == Method || e.Op == Name && e.Sorts == Value {
			c.unwrapping(e)
		}
	case New:
		c.construction(e)
	case Literal:
		c.literal(e)
	default:
	}
}

// meanings returns what a name was resolved to, or for a call that fits no
// overload, what it could have been.
func (c *checker) meanings(e *Expr) []hit {
	if len(e.targets) > 0 || e.Op == Name || e.Op == Part {
		return e.targets
	}
	hits, x := c.find(e)
	if e.X != nil && !c.Modules {
		hits = append(hits, c.extensionMethods(e, x)...)
	}
	return hits
}

// name checks that a name resolves to something that it may use.
func (c *checker) name(e *Expr) (lang.Site, bool) {
	hits := c.meanings(e)
	if len(hits) == 0 || hits[0].def.is(unknown) {
		return c.absence(e, 0)
	}
	d := hits[0].def
	s := lang.Site{Demand: lang.Resolves, Target: c.symbolOf(d.Whole)}
	if d.Sort == Value {
		s.Types = []string{spellType(d.Type)}
	}
	if d.ours() && !slices.ContainsFunc(hits, func(h hit) bool { return c.accessible(h.def, e.scope) }) {
		s.Fault = e.Name + " is not visible here"
		s.Confidence = lang.Confirmed
		s.Involves = []string{s.Target.Name}
	}
	return s, d.ours()
}

// accessible is visible, for the limits that decide no name's meaning too.
func (c *checker) accessible(d, from *Def) bool {
	switch {
	case !d.ours() || d.Parent == nil:
		return true
	case !d.is(Internal):
		return c.visible(d, from)
	case c.Modules:
		return d.file.Assembly == from.file.Assembly
	}
	return d.namespace() == from.namespace()
}

func (d *Def) namespace() *Def {
	for d.Sort != Namespace && d.Parent != nil {
		d = d.Parent
	}
	return d.Whole
}

// absence says why a name that means nothing in sight should have, if it should.
func (c *checker) absence(e *Expr, depth int) (lang.Site, bool) {
	const maxReexports = 16
	s := lang.Site{Demand: lang.Resolves, Confidence: lang.Likely, Involves: []string{e.Name}}
	scope := e.scope
	x := c.eval(e.X)
	if e.Op == Part {
		x = c.eval(e.Args[0])
	}
	switch {
	case depth > maxReexports:
		return s, false
	case e.X == nil && e.Op != Part:
		s.Fault = e.Name + " is not declared"
		s.Unbound = c.Modules && depth == 0 && c.seesAll(scope)
		if s.Unbound && e.Op == Name && e.Sorts&Value != 0 && e.Name == strings.ToLower(e.Name) {
			s.Confidence = lang.Confirmed // it can only have been a variable
		}
		if e.Sorts == Macro { // one can come into scope in ways that leave no import
			s.Confidence = lang.Potential
		}
		if this := c.this(e.scope); this != nil && !c.Modules && e.Sorts&(Func|Value) != 0 {
			c.seekIn(&s, this.def, e)
		}
	case x == nil || x.unsure || !x.def.ours() && x.def.Sort != Namespace:
		return s, false
	case x.def.Sort&(Namespace|Module) != 0:
		s.Fault = cmp.Or(e.X.Name, "the project") + " has no " + e.Name
		s.Confidence = c.knownScope(x.def)
		scope = x.def
	case c.mayDerefTo(x, e.Name):
		return s, false
	default:
		s.Fault = x.def.Name + " has no member " + e.Name
		s.Involves = nil
		c.seekIn(&s, x.def, e)
		return s, true
	}
	// An import of that name passes on either a fault, or something from outside.
	for ; scope != nil; scope = scope.Parent {
		if i := slices.IndexFunc(scope.named(e.Name), func(d *Def) bool { return d.Sort == Import }); i >= 0 {
			return c.absence(scope.named(e.Name)[i].Type, depth+1)
		}
		if e.X != nil {
			break
		}
	}
	return s, true
}

// mayDerefTo reports whether a value may have a member through a library's type, of which only a sketch is known.
func (c *checker) mayDerefTo(v *value, member string) bool {
	c.indexNames()
	if c.Deref == "" || !c.common[member] {
		return false
	}
	target := c.project(v, c.Deref)
	return target != nil && !target.def.ours()
}

// seesAll reports whether no scope out to the module imports names that are out of sight.
func (c *checker) seesAll(scope *Def) bool {
	for ; scope != nil; scope = scope.Parent {
		if c.knownScope(scope) != lang.Confirmed {
			return false
		}
	}
	return true
}

// knownScope says how sure it is that a module or namespace has no names but those in sight.
func (c *checker) knownScope(scope *Def) lang.Confidence {
	if slices.ContainsFunc(scope.globs, func(glob *Def) bool { return c.eval(glob.Type) == nil || !glob.Type.value.def.ours() }) {
		return lang.Likely
	}
	return lang.Confirmed
}

// seekIn notes in s where in a type a member was sought, and how sure it is that
// the type has none.
func (c *checker) seekIn(s *lang.Site, typ *Def, e *Expr) {
	c.indexNames()
	field := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(e.Name, "get"), "set"), "is")
	for _, a := range c.ancestors(typ) {
		s.Involves = append(s.Involves, a.def.Name+"."+e.Name)
		for _, d := range a.def.Children {
			switch {
			case d.Name == e.Name && c.matches(d, e.query()) && !c.visible(d, e.scope):
				s.Fault = e.Name + " is not visible here"
				s.Confidence = lang.Confirmed
				return
			case !c.Modules && d.Sort == Value && field != e.Name && strings.EqualFold(d.Name, field):
				s.Confidence = lang.Potential // an annotation may generate its accessors
			}
		}
	}
	if c.Modules && e.Op != Name && e.Op != Part && c.traitMayBring(typ, e.Name) || !c.Modules && c.open(typ) {
		s.Confidence = lang.Potential
	}
}

// traitMayBring reports whether a type may have a method from a trait of the library.
// Most types have some foreign trait, but those bring the library's names.
func (c *checker) traitMayBring(typ *Def, method string) bool {
	if !c.common[method] {
		return false
	}
	derivable := strings.Contains(strings.Join(strings.Fields(c.Traits), " ")+" ", "."+method+" ")
	return derivable || slices.ContainsFunc(c.ancestors(typ), func(a *value) bool {
		_, listed := c.traitMethod(a.def)
		return !a.def.ours() && !listed
	})
}

// traitMethod returns the method that one of [Language.Traits] requires.
func (c *checker) traitMethod(trait *Def) (string, bool) {
	for entry := range strings.FieldsSeq(c.Traits) {
		if method, ok := strings.CutPrefix(entry, trait.Name+"."); ok && !trait.ours() {
			return method, true
		}
	}
	return "", false
}

// spellType returns a text that differs if what a declared type says does.
func spellType(e *Expr) string {
	const maxDepth = 8
	var spell func(e *Expr, depth int) string
	spell = func(e *Expr, depth int) string {
		if e == nil || depth > maxDepth {
			return ""
		}
		text := e.Name
		for _, arg := range e.TypeArgs {
			text += " " + spell(arg, depth+1)
		}
		return text
	}
	return spell(e, 0)
}
