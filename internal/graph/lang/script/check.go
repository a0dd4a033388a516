package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Check implements the method of that name in [lang.Checker].
func Check(p lang.Project, d Dialect, files []int, emit func(file int, sites []lang.Site)) {
	project := detailed{Project: p, units: make([]*lang.Unit, len(p.Files()))}
	sites := make([][]site, len(files))
	lang.Each(len(files), func(i int) {
		path := p.Files()[files[i]]
		src, err := p.Read(path)
		if err != nil {
			return // it has just gone, and makes no demands
		}
		if b := d.Sites(path, src); b != nil {
			project.units[files[i]] = new(b.Unit(""))
			sites[i] = b.sites
		}
	})
	l := newLinker(project, d)
	l.checking = true
	l.builtins = wordSet(d.Builtins)
	lang.Each(len(files), func(i int) {
		c := &checker{evaluator: newEvaluator(l), file: l.open(l.paths[files[i]]), decls: map[*file]map[*Expr]int{}}
		c.own = c.file.rest
		c.own.table(&c.own.private)
		emit(files[i], c.check(sites[i]))
	})
}

// A checker examines the sites of one file.
type checker struct {
	*evaluator
	file  *file
	own   reader                  // with the file's private Exprs
	decls map[*file]map[*Expr]int // the declaration that has each Expr for its value
}

func (c *checker) check(sites []site) (checked []lang.Site) {
	type name struct {
		line int
		text string
	}
	resolved := map[name]bool{}
	for _, s := range c.expand(sites) {
		c.steps = maxSteps
		var result lang.Site
		var known bool
		switch s.kind {
		case nameSite:
			result, known = c.name(s)
			// An import may be of a value or of a type, and one is enough.
			resolved[name{s.at.Line, s.at.Text}] = resolved[name{s.at.Line, s.at.Text}] || result.Fault == ""
		case keySite:
			result, known = c.name(s)
			result.Unbound = result.Fault != "" && result.Confidence != lang.Potential // it may be the annotation that changed
		case localSite:
			result = lang.Site{Demand: lang.Binds}
			known = true
		case callSite:
			result, known = c.call(s)
		case itemSite:
			result, known = c.item(s)
		case dictionarySite:
			result, known = c.dictionary(s)
		case typeSite:
			result, known = c.instantiation(s)
		case overrideSite:
			result, known = c.override(c.eval(s.subject, nil), c.eval(s.wanted, nil))
		default:
			result, known = c.conformance(s)
		}
		if known && c.steps > 0 {
			result.Involves = append(result.Involves, c.takers(s.wanted)...)
			result.Line = s.at.Line
			result.Name = s.at.Text
			checked = append(checked, result)
		}
	}
	return slices.DeleteFunc(checked, func(s lang.Site) bool {
		return s.Demand == lang.Resolves && s.Fault != "" && resolved[name{s.Line, s.Name}]
	})
}

// expand links the sites, and adds one for each type of a receiver that must serve as any of several.
func (c *checker) expand(sites []site) (all []site) {
	for _, s := range sites {
		c.steps = maxSteps
		s.subject = c.decoded(s.subject)
		s.wanted = c.decoded(s.wanted)
		all = append(all, s)
		if s.kind != nameSite && s.kind != callSite || !s.subject.is(Member) {
			continue
		}
		for _, t := range c.alternatives(s.subject.first()) {
			receiver := &Expr{Op: Union}
			c.values[target{expr: receiver}] = value{t}
			one := s
			one.subject = &Expr{Op: Member, Name: s.subject.Name, Args: []*Expr{receiver}}
			one.at.Text = c.symbol(t.expr).Name + "." + s.at.Text
			all = append(all, one)
		}
	}
	return all
}

// alternatives returns the named types of an [Untested] name, if it has several.
func (c *checker) alternatives(name *Expr) value {
	if !name.is(Binding) || name.N&Untested == 0 {
		return nil
	}
	isGuard := func(e *Expr) bool { return e.is(Instance) && e.first().is(Tested) && len(c.eval(e, nil)) > 0 }
	types := c.eval(name, nil)
	if len(types) < 2 || slices.ContainsFunc(name.Args, isGuard) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(types), func(t thing) bool { return c.symbol(t.expr).Name == "" })
}

// decoded returns the linked form of one of the Builder's Exprs.
func (c *checker) decoded(e *Expr) *Expr {
	if e == nil {
		return nil
	}
	return c.own.at(int(e.id))
}

// isOurs reports whether e is in one of the project's files.
func isOurs(e *Expr) bool { return e != nil && e.file != nil && e.file.index >= 0 }

// symbol returns the declaration that e is, or is the value of. It has no name if
// there is none, and no path either if e is not the project's.
func (c *checker) symbol(e *Expr) lang.Symbol {
	switch {
	case !isOurs(e):
		return lang.Symbol{}
	case e.Op == Decl:
		return lang.SymbolOf(c.project, e.file.index, int(e.N))
	}
	if c.decls[e.file] == nil {
		exprs := e.file.rest.public
		if e.file == c.file {
			exprs = slices.Concat(exprs, c.own.private)
		}
		c.decls[e.file] = declared(exprs)
	}
	decl, ok := c.decls[e.file][e]
	if !ok {
		decl = lang.WholeFile
	}
	return lang.SymbolOf(c.project, e.file.index, decl)
}

// declared returns the declaration that has each Expr for its value.
func declared(exprs []Expr) map[*Expr]int {
	decls := map[*Expr]int{}
	for _, d := range exprs {
		if d.Op != Decl {
			continue
		}
		for _, value := range d.Args {
			decls[value] = int(d.N)
			if value.is(Alias) {
				decls[value.Part(Result)] = int(d.N)
			}
		}
	}
	return decls
}

// name checks that a name resolves.
func (c *checker) name(s site) (lang.Site, bool) {
	found := c.resolve(s.subject, nil)
	for _, t := range found.targets {
		if isOurs(t.expr) && (t.expr.Op == Decl || t.expr.Op == Module) {
			return lang.Site{Demand: lang.Resolves, Target: c.symbol(t.expr)}, true
		}
	}
	if len(found.targets) == 0 {
		if result, absent := c.absence(s.subject, 0); absent || s.subject.Op != Binding {
			return result, absent
		}
		return lang.Site{Demand: lang.Binds}, true // to an import from outside the project
	}
	if s.subject.Op != Member {
		return lang.Site{}, false
	}
	// A member has no declaration if it is only ever assigned, or is in a type without a name.
	for _, t := range c.eval(s.subject.first(), nil) {
		switch owner := c.symbol(t.expr); {
		case t.expr.Op == Class && owner.Name != "":
			owner.Name += "." + s.subject.Name
			return lang.Site{Demand: lang.Resolves, Target: owner}, true
		case t.expr.Op == Object && t.expr.N == Written && isOurs(t.expr) && entriesNamed(t.expr, s.subject.Name) != nil:
			return lang.Site{Demand: lang.Resolves, Target: lang.Symbol{Path: owner.Path}}, true
		}
	}
	return lang.Site{}, false
}

// absence says why a name that resolves to nothing should have, if it should.
func (c *checker) absence(e *Expr, depth int) (lang.Site, bool) {
	const maxReexports = 16
	if e == nil || depth > maxReexports {
		return lang.Site{}, false
	}
	name := strings.TrimPrefix(e.Name, TypeName(""))
	s := lang.Site{Demand: lang.Resolves, Confidence: lang.Likely, Involves: []string{name}}
	switch e.Op {
	case Binding:
		return c.absenceOfAll(e.Args, depth)
	case Import:
		if depth > 0 {
			return lang.Site{}, false // the import has a site of its own
		}
		s.Fault = "there is no module " + name
		s.Module = true
		s.Involves = []string{c.ModulePath(e.file.path, name)}
	case Global:
		s.Fault = name + " is not defined"
		if e.N != 0 || c.builtins[name] {
			return lang.Site{}, false
		}
		// A star import or a framework may supply it, and so may a platform that has globals.
		s.Unbound = e.first() == nil && (c.Ambient == nil || c.Ambient(e.file.path) == nil)
		if s.Unbound && !c.HasGlobals {
			s.Confidence = lang.Confirmed
		}
	case Member:
		return c.absentMember(e, name, depth)
	default:
	}
	return s, s.Fault != ""
}

func (c *checker) absenceOfAll(exprs []*Expr, depth int) (s lang.Site, absent bool) {
	for _, e := range exprs {
		if s, absent = c.absence(e, depth+1); !absent {
			break
		}
	}
	return s, absent
}

// absentMember is absence for a member, which all that its receiver may be must lack.
func (c *checker) absentMember(e *Expr, name string, depth int) (lang.Site, bool) {
	if slices.Contains(c.Universal, name) {
		return lang.Site{}, false
	}
	receivers := c.eval(e.first(), nil).lessProbes()
	if !c.common[name] {
		receivers = receivers.lessPrimitives()
	}
	if len(receivers) == 0 || slices.ContainsFunc(receivers, func(t thing) bool { return t.expr.file == nil || t.expr.file.path == PreludePath }) {
		return lang.Site{}, false
	}
	s := lang.Site{Demand: lang.Resolves, Confidence: lang.Likely}
	for _, t := range receivers {
		switch t.expr.Op {
		case Module:
			if entries := entriesNamed(t.expr, e.Name); entries != nil {
				return c.absenceOfAll(entries, depth) // it passes on what another lacks
			}
			s.Fault = t.expr.file.path + " has no " + name
			s.Involves = append(s.Involves, name, "/"+strings.TrimSuffix(t.expr.file.path, "__init__.py")+name)
			s.Confidence = c.knownModule(t.expr, depth)
		case Class, Object:
			line, closed := c.ancestry(t)
			if !closed && strings.HasPrefix(name, "__") { // such a method is commonly inherited
				return lang.Site{}, false
			}
			for _, holder := range line {
				s.Involves = append(s.Involves, c.symbol(holder.expr).Name+"."+name)
			}
			s.Fault = cmp.Or(c.symbol(t.expr).Name, "its type") + " has no member " + name
			// In TypeScript, what is static is hardly ever inherited.
			if !closed && c.mayInherit(line, name) && (!t.static || !c.ChecksClasses) {
				s.Confidence = lang.Potential
			}
		default:
			return lang.Site{}, false
		}
	}
	return s, true
}

// entriesNamed returns what the entries of one name in a holder hold.
func entriesNamed(holder *Expr, name string) (values []*Expr) {
	for _, p := range holder.Args {
		if p != nil && p.Op >= Field && p.Name == name {
			values = append(values, p.first())
		}
	}
	return values
}

// knownModule says how sure it is that a module has no exports but those in sight.
func (c *checker) knownModule(module *Expr, depth int) lang.Confidence {
	const maxStars = 4
	confidence := lang.Confirmed
	for _, p := range module.Args {
		switch {
		case p == nil:
		case p.Name == dynamicMember:
			return lang.Potential
		case p.Name == Whole:
			confidence = min(confidence, lang.Likely)
		case p.Op == Base:
			from := c.eval(p.first(), nil)
			if len(from) != 1 || from[0].expr.Op != Module || !isOurs(from[0].expr) || depth > maxStars {
				confidence = min(confidence, lang.Likely)
			} else {
				confidence = min(confidence, c.knownModule(from[0].expr, depth+1))
			}
		}
	}
	return confidence
}

// dynamicMember is the function with which Python makes up the members that are missing.
const dynamicMember = "__getattr__"

// ancestry returns t and its ancestors, and whether all their members are in sight.
func (c *checker) ancestry(t thing) (line []thing, closed bool) {
	line = c.lineage(nil, t, 0)
	return line, !slices.ContainsFunc(line, func(holder thing) bool { return !isOurs(holder.expr) || c.isOpen(holder) })
}

// isOpen reports whether a class or an object makes up members, or has a base that is not known.
func (c *checker) isOpen(holder thing) bool {
	return c.hasUnknownBase(holder) || entriesNamed(holder.expr, dynamicMember) != nil
}

func (c *checker) hasUnknownBase(holder thing) bool {
	return slices.ContainsFunc(holder.expr.Args, func(p *Expr) bool { return p.is(Base) && len(c.eval(p.first(), holder.env)) == 0 })
}

// mayInherit reports whether a member may come from an ancestor that is out of sight.
// The built-in types have only the platform's names.
func (c *checker) mayInherit(line []thing, name string) bool {
	return c.common[name] || slices.ContainsFunc(line, func(holder thing) bool {
		return holder.expr.file == nil || c.isOpen(holder)
	})
}
