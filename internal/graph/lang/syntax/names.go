//go:build cgo

package syntax

import (
	"slices"
	"sort"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A symbol is all that one name stands for in a file.
type symbol struct {
	name  string
	decls []int
	// What binds the name itself, and so its members too; and what sets only
	// some part of its value that is not declared.
	whole, part history
}

// A history is the bindings of something.
type history struct {
	loading, running []event // outside functions, and in them
	digested         bool
	context, writes  string
}

type event struct {
	offset   int
	function string
	digest   string
}

func (h *history) add(e event) {
	if e.function == "" {
		h.loading = append(h.loading, e)
	} else {
		h.running = append(h.running, e)
	}
}

// digests sums up a complete history. The order of functions means nothing.
func (h *history) digests() (context, writes string) {
	if h == nil {
		return "", ""
	}
	if !h.digested {
		h.digested = true
		slices.SortStableFunc(h.loading, func(a, b event) int { return a.offset - b.offset })
		slices.SortStableFunc(h.running, func(a, b event) int { return strings.Compare(a.function, b.function) })
		h.context = digestEvents(h.loading)
		h.writes = digestEvents(h.running)
	}
	return h.context, h.writes
}

func digestEvents(events []event) (digest string) {
	for _, e := range events {
		digest = lang.Digest(digest, e.digest)
	}
	return digest
}

// names finds the declarations that a binding concerns.
type names struct {
	symbols map[symbolKey]*symbol
	of      []*symbol // by declaration
	simple  map[string]bool
	idents  map[Node]bool
	// loose holds, by simple name, the bindings that could not be traced to one
	// declaration, and under no name those in functions that may bind any.
	// sweeping holds, by scope, the others that may bind any name.
	loose    map[string]*history
	sweeping map[string][]event
}

// A symbolKey has a kind only for what cannot be assigned to, as a Java method
// has nothing to do with the field of its name.
type symbolKey struct {
	name string
	kind lang.Kind
}

func newNames(r *Rules, list []Declaration) names {
	ns := names{
		symbols:  make(map[symbolKey]*symbol, len(list)),
		of:       make([]*symbol, len(list)),
		simple:   make(map[string]bool, len(list)),
		idents:   make(map[Node]bool, len(list)),
		loose:    map[string]*history{},
		sweeping: map[string][]event{},
	}
	for i := range list {
		d := &list[i]
		key := symbolKey{name: lang.Spelling(d.Name)}
		if !r.scripting() && !slices.Contains(r.Assignable, d.Kind) {
			key.kind = d.Kind
		}
		if ns.symbols[key] == nil {
			ns.symbols[key] = &symbol{name: key.name}
		}
		ns.of[i] = ns.symbols[key]
		ns.of[i].decls = append(ns.of[i].decls, i)
		_, simple := splitName(key.name)
		ns.simple[simple] = true
		ns.idents[d.Ident] = true
	}
	return ns
}

func splitName(name string) (scope, simple string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

func joinName(scope, simple string) string {
	if scope == "" {
		return simple
	}
	return scope + "." + simple
}

// addBindings makes each binding count towards the declarations that it concerns.
func (s *Survey) addBindings(shapes []lang.Shape, frames map[Node]frame) {
	for name, spans := range s.locals {
		s.locals[name] = merged(spans)
	}
	texts := map[Node]string{} // one statement may bind thousands of names
	for _, b := range s.bindings {
		f := frames[b.site]
		digest := f.context()
		for _, n := range b.text {
			if _, ok := texts[n]; !ok {
				texts[n] = lang.Digest(s.tokens(n))
			}
			digest = lang.Digest(digest, texts[n])
		}
		s.record(b, f, event{offset: b.site.Start(), function: f.function, digest: digest})
	}
	for i, shape := range shapes {
		s.names.of[i].whole.add(event{offset: s.list[i].Node.Start(), digest: s.rival(i, shape)})
	}
	for _, events := range s.names.sweeping {
		for i := len(events) - 2; i >= 0; i-- {
			events[i].digest = lang.Digest(events[i].digest, events[i+1].digest)
		}
	}
	inherited := make([]effect, len(shapes))
	for i := range shapes {
		inherited[i] = s.inheritance(i, inherited)
		own := inherited[i].with(&s.names.of[i].part)
		if s.takesLoose(shapes[i].Kind) {
			_, simple := splitName(s.names.of[i].name)
			own = own.with(s.names.loose[simple])
		}
		shapes[i].Context = lang.Digest(shapes[i].Context, own.context)
		shapes[i].Writes = own.writes
	}
}

// rival returns what a declaration means to the others of its name: which comes
// last, and what it adds to them or puts in their place.
func (s *Survey) rival(i int, shape lang.Shape) string {
	switch {
	case len(s.names.of[i].decls) == 1:
		return "declared"
	case isData(shape.Kind):
		return lang.Digest(string(shape.Kind), shape.Context, shape.Signature, shape.Body)
	}
	return lang.Digest(string(shape.Kind), shape.Context, shape.Signature)
}

// An effect is the digests of some histories.
type effect struct{ context, writes string }

func (e effect) with(h *history) effect {
	context, writes := h.digests()
	if context != "" {
		e.context = lang.Digest(e.context, context)
	}
	if writes != "" {
		e.writes = lang.Digest(e.writes, writes)
	}
	return e
}

// inheritance returns the effect of all that binds a declaration or one around it.
func (s *Survey) inheritance(i int, inherited []effect) effect {
	var e effect
	sym := s.names.of[i]
	scope, _ := splitName(sym.name)
	if parent := s.list[i].Parent; parent >= 0 {
		e = inherited[parent]
	} else if owner := s.names.symbols[symbolKey{name: scope}]; owner != nil { // as for A.prototype.m
		e = e.with(&owner.whole)
	}
	// What is bound before the declaration is overwritten by it.
	sweeping := s.names.sweeping[scope]
	first := sort.Search(len(sweeping), func(j int) bool { return sweeping[j].offset > s.list[i].Node.Start() })
	if first < len(sweeping) {
		e.context = lang.Digest(e.context, sweeping[first].digest)
	}
	return e.with(&sym.whole).with(s.names.loose[""])
}

// takesLoose reports whether a binding that shares only a simple name counts: in
// a script for a method that is patched on some object, and elsewhere for a field
// that is inherited or imported.
func (s *Survey) takesLoose(kind lang.Kind) bool {
	return s.rules.scripting() && kind == lang.Method || slices.Contains(s.rules.Assignable, kind)
}

func isData(kind lang.Kind) bool {
	return kind == lang.Field || kind == lang.Variable || kind == lang.Constant
}

// record adds an event to the history of whatever b concerns.
func (s *Survey) record(b binding, f frame, e event) {
	if len(b.path) == 0 {
		s.recordSweeping(b, f, e)
		return
	}
	if b.reach == Lexical && covers(s.locals[b.path[0]], b.site.Start()) {
		b.reach = unknown
		b.path = b.path[1:]
	}
	found := false
	for _, scope := range s.scopes(b.reach, f) {
		found = s.recordIn(scope, b, f, e) || found
		if found && !s.rules.scripting() {
			break // the inner name hides the outer
		}
	}
	if !found && len(b.path) > 0 {
		s.recordUntraced(b, f, e)
	}
}

func (s *Survey) recordSweeping(b binding, f frame, e event) {
	if f.function != "" {
		s.recordLoose("", e)
		return
	}
	for _, scope := range s.scopes(b.reach, f) {
		s.names.sweeping[scope] = append(s.names.sweeping[scope], e)
	}
}

func (s *Survey) recordUntraced(b binding, f frame, e event) {
	switch {
	case b.reach == Global, b.reach == Member, b.reach == Sibling:
	case s.rules.scripting() && b.reach == self && f.decl >= 0 && s.list[f.decl].Parent >= 0: // a member of its own class, though not declared
	case s.rules.scripting():
		if last := b.path[len(b.path)-1]; last != "" && !b.mutates && (len(b.path) > 1 || b.reach != Lexical) {
			s.recordLoose(last, e)
		}
	case b.reach != unknown:
		s.recordLoose(b.path[0], e)
		for found := false; !found && len(b.path) > 1; { // the first names may be a package's
			b.path = b.path[1:]
			found = s.recordIn("", b, f, e)
		}
	}
}

func (s *Survey) recordLoose(name string, e event) {
	if s.names.loose[name] == nil {
		s.names.loose[name] = new(history)
	}
	s.names.loose[name].add(e)
}

// scopes returns the names of those in which a binding's path may start, from the inside out.
func (s *Survey) scopes(reach Reach, f frame) (scopes []string) {
	for i := f.decl; i >= 0; i = s.list[i].Parent {
		name := s.names.of[i].name
		owner, _ := splitName(name)
		kind := s.list[i].Kind
		switch {
		case reach == Member:
			return []string{name}
		case reach == Sibling, reach == self && (kind == lang.Method || kind == lang.Field):
			return []string{owner}
		case reach == self:
			return []string{name}
		case reach == Lexical && (!s.rules.scripting() || kind == lang.Module || kind == lang.Class && f.function == ""):
			scopes = append(scopes, name)
		}
	}
	// Outside any function, a script's this is the global object or its exports.
	if reach == Lexical || reach == Global || reach == self && f.function == "" && s.rules.scripting() {
		scopes = append(scopes, "")
	}
	return scopes
}

// recordIn adds an event to the longest declared part of b's path, if there is one.
func (s *Survey) recordIn(scope string, b binding, f frame, e event) (found bool) {
	const longest = 16 // names of a path, past which the rest is a part of the value
	var target *symbol
	var rest []string
	for i, name := range b.path[:min(len(b.path), longest)] {
		scope = joinName(scope, name)
		if sym := s.names.symbols[symbolKey{name: scope}]; sym != nil {
			target = sym
			rest = b.path[i+1:]
		}
	}
	switch {
	case target == nil:
		return false
	case s.holds(target, f): // the binding is part of its own text
	case b.mutates:
		if isData(s.list[target.decls[0]].Kind) {
			target.part.add(e)
		}
	case len(rest) == 0 || rest[0] == "":
		target.whole.add(e)
	default:
		target.part.add(e)
	}
	return true
}

// holds reports whether a frame lies in a symbol's declaration, and not in a
// function among its members.
func (s *Survey) holds(sym *symbol, f frame) bool {
	for i := f.decl; i >= 0; i = s.list[i].Parent {
		if s.names.of[i] == sym {
			return i == f.decl || f.function == ""
		}
	}
	return false
}
