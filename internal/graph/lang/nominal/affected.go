//go:build cgo

package nominal

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Headers are resolved once for all files, so a file's lookups are the names in
// its own text, and the few that the linker seeks on its behalf. What it reaches
// through other headers is left for [Language.Affected] to follow.

func nameLookup(name string) lang.Lookup  { return lang.LookupOf('n', "", name) }
func guessLookup(name string) lang.Lookup { return lang.LookupOf('g', "", name) }
func fileLookup(path string) lang.Lookup  { return lang.LookupOf('f', path, "") }

// membersLookup asks for all the members of a type, as its heirs and its literals do.
func membersLookup(typ string) lang.Lookup { return lang.LookupOf('m', "", typ) }

// lookups returns those for the names that f has, in the parts that are decoded.
func (f *File) lookups() lang.Lookups {
	asked := lang.Lookups{fileLookup(f.Path): true}
	for _, d := range f.defs {
		asked[nameLookup(d.Name)] = true
	}
	for _, e := range f.exprs {
		asked[nameLookup(e.Name)] = true
	}
	return asked
}

// Affected implements [lang.Incremental]. A name has changed if a Def of that
// name has, and so has a Def that mentions it.
func (l *Language) Affected(d lang.Diff) (changed lang.Lookups, all bool) {
	s := newSpread(l, d)
	var list []delta
	var earlier []*File
	for _, c := range d.Changes {
		var before, after spelling
		if c.Before != lang.Absent {
			f := l.header(d.Before, c.Before)
			earlier = append(earlier, f)
			s.declare(f)
			before = spell(f, d.Before.Unit(c.Before).Decls)
		}
		if c.After != lang.Absent {
			after = spell(s.files[c.After], d.After.Unit(c.After).Decls)
		}
		list = append(list, deltas(before, after)...)
	}
	for _, c := range d.Changes {
		if l.Modules && c.AddsOrRemoves() {
			s.moduleFile(c.Path)
		}
	}
	s.namespaces(earlier)
	for _, delta := range list {
		s.start(delta)
	}
	for len(s.queue) > 0 && !s.all {
		next := s.queue[0]
		s.queue = s.queue[1:]
		s.passOn(next)
	}
	return s.changed, s.all
}

// A spread follows a change from header to header.
type spread struct {
	*Language
	diff      lang.Diff
	files     []*File              // of the later version
	declared  map[string][]*Def    // of both versions
	mentioned map[string][]mention // in the later version

	changed lang.Lookups
	all     bool
	sorts   map[string]Sort // those in which each name has changed
	seen    map[*Def]bool
	queue   []*Def
}

// A mention is a name in a Def's header, and what it may mean there.
type mention struct {
	def   *Def
	sorts Sort
}

func newSpread(l *Language, d lang.Diff) *spread {
	s := &spread{
		Language: l, diff: d, files: l.headers(d.After), declared: map[string][]*Def{}, mentioned: map[string][]mention{},
		changed: lang.Lookups{}, sorts: map[string]Sort{}, seen: map[*Def]bool{},
	}
	for _, f := range s.files {
		s.declare(f)
		for _, d := range f.defs {
			d.mentions(func(e *Expr) { s.mentioned[e.Name] = append(s.mentioned[e.Name], mention{def: d, sorts: e.Sorts}) })
		}
	}
	return s
}

func (s *spread) declare(f *File) {
	for _, d := range f.defs {
		if d.Sort&(Type|Alias|Import|Module) != 0 {
			s.declared[d.Name] = append(s.declared[d.Name], d)
		}
	}
}

// start takes a Def whose own text has changed.
func (s *spread) start(c delta) {
	d := c.def
	s.changed[guessLookup(d.Name)] = true
	s.changed[membersLookup(d.Parent.Name)] = true
	// Only through its type, which is new or gone, can such a member be reached.
	enclosed := d.Parent.Sort == Type || d.Parent.Sort == Impl && d.Parent.isBesideItsType()
	extends := d.is(Receiver) && !s.Modules
	switch {
	case d.Sort == Module:
		s.module(d)
	case d.Sort == Glob && c.withParent && !d.is(Global):
	case c.withParent && enclosed && !extends && d.Sort&(Func|Value|Constructor) != 0:
	default:
		s.change(d)
	}
}

// change notes that d may mean something else.
func (s *spread) change(d *Def) {
	if !s.seen[d] && d.Parent != nil {
		s.seen[d] = true
		s.queue = append(s.queue, d)
	}
}

// rename notes that a name may mean something else, wherever it stands for one of sorts.
func (s *spread) rename(name string, sorts Sort) {
	if s.sorts[name]&sorts == sorts {
		return
	}
	s.sorts[name] |= sorts
	s.changed[nameLookup(name)] = true
	for _, m := range s.mentioned[name] {
		if m.sorts&sorts != 0 {
			s.change(m.def)
		}
	}
}

// passOn changes what follows from d.
func (s *spread) passOn(d *Def) {
	shared := d.is(Global) || s.Modules && !d.is(Private) // an import that other scopes see
	switch {
	case d.Sort == Namespace:
	case d.Sort == TypeParam:
		s.change(d.Parent)
	case d.Sort == Impl:
		s.impl(d)
	case d.Sort == Glob && shared:
		s.all = true
	case d.Sort == Glob:
		s.within(d.Parent, s.change)
	case d.Sort == Import && shared:
		s.rename(d.Name, Anything)
	case d.Sort == Import:
		s.privateImport(d)
	default:
		s.rename(d.Name, d.Sort)
		// These are used without being named.
		positional := d.Sort == Value && strings.Trim(d.Name, "0123456789") == ""
		if d.Parent.Sort&(Type|Impl|Variant) != 0 && (d.Sort == Alias || positional || d == d.Parent.functional()) {
			s.change(d.Parent)
		}
		if d.Sort == Type {
			s.variants(d)
		}
	}
}

// variants changes the cases of an enum, which have its type without saying so.
func (s *spread) variants(enum *Def) {
	for _, d := range enum.Children {
		if d.Sort == Variant {
			s.change(d)
		}
	}
}

// privateImport changes the Defs that mention an import's name, where they can see it.
func (s *spread) privateImport(d *Def) {
	scope := s.current(d.Parent)
	if scope == nil {
		return
	}
	for _, m := range s.mentioned[d.Name] {
		if m.def.file == scope.file || s.Modules && m.def.within(scope) {
			s.change(m.def)
		}
	}
	for _, f := range s.files {
		if s.Modules && f.Root.within(scope) {
			s.changed[fileLookup(f.Path)] = true
		}
	}
}

// current returns a scope if it is of the later version, and otherwise the root of
// its file there, or nil.
func (s *spread) current(scope *Def) *Def {
	i, ok := slices.BinarySearch(s.diff.After.Files(), scope.file.Path)
	switch {
	case !ok:
		return nil
	case s.files[i] == scope.file:
		return scope
	}
	return s.files[i].Root
}

// within visits the Defs that can see the private names of a scope, and has their
// files linked again.
func (s *spread) within(scope *Def, visit func(*Def)) {
	scope = s.current(scope)
	for _, f := range s.files {
		if scope == nil || f != scope.file && !f.Root.within(scope) {
			continue
		}
		s.changed[fileLookup(f.Path)] = true
		for _, d := range f.defs {
			if d.within(scope) {
				visit(d)
			}
		}
	}
}

// isBesideItsType reports whether an impl is sure to be for a type of the project.
func (d *Def) isBesideItsType() bool {
	declares := func(sibling *Def) bool { return sibling.Sort == Type && sibling.Name == d.Type.Name }
	return d.Type != nil && d.Type.Op == Name && d.Type.X == nil && slices.ContainsFunc(d.Parent.Children, declares)
}

// impl changes the type that an impl adds to. If that may be one whose values come
// from outside, unannounced by any header, it changes all that the impl gives.
func (s *spread) impl(d *Def) {
	if d.Type != nil {
		s.withAliases(d.Type.Name, map[string]bool{}, func(name string) { s.rename(name, Types) })
	}
	if d.isBesideItsType() {
		return
	}
	members := slices.Clone(d.Children)
	for _, trait := range d.Supers {
		s.withAliases(trait.Name, map[string]bool{}, func(name string) {
			for _, t := range s.declared[name] {
				if t.is(Interface) {
					s.change(t)
					members = append(members, t.Children...)
				}
			}
		})
	}
	for _, m := range members {
		s.rename(m.Name, m.Sort)
	}
}

// withAliases visits a name, and all that it may be another name for.
func (s *spread) withAliases(name string, seen map[string]bool, visit func(string)) {
	if seen[name] {
		return
	}
	seen[name] = true
	visit(name)
	for _, d := range s.declared[name] {
		if d.Sort&(Alias|Import) != 0 && d.Type != nil {
			s.withAliases(d.Type.Name, seen, visit)
		}
	}
}

// module takes a module whose declaration has changed.
func (s *spread) module(d *Def) {
	if d.is(Global) || d.Type != nil { // it brings macros, or a file from anywhere
		s.all = true
	}
	s.change(d)
	if d.is(Elsewhere) {
		s.remount(path.Dir(d.file.Path), d.Name)
	}
}

// moduleFile takes a file that came or went, and with it perhaps a module's body.
func (s *spread) moduleFile(file string) {
	dir := path.Dir(file)
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if name == "mod" {
		name = path.Base(dir)
		dir = path.Dir(dir)
	}
	s.all = s.all || name == "lib" || s.namedElsewhere(name)
	s.rename(name, Module)
	s.remount(dir, name)
}

// namedElsewhere reports whether a manifest or an attribute may give a file's name.
func (s *spread) namedElsewhere(name string) bool {
	for _, manifest := range s.diff.After.Manifests() {
		if text, _ := s.diff.After.Read(manifest); strings.Contains(string(text), name+".") { // unread, it names nothing
			return true
		}
	}
	for _, defs := range s.declared {
		if slices.ContainsFunc(defs, func(d *Def) bool { return d.Sort == Module && d.Type != nil && strings.Contains(d.Type.Name, name) }) {
			return true
		}
	}
	return false
}

// remount changes all that the files under dir declare, if they may be the module
// of that name and were there before. They may now be in another crate.
func (s *spread) remount(dir, name string) {
	for _, f := range s.files {
		_, wasThere := slices.BinarySearch(s.diff.Before.Files(), f.Path)
		rest, under := strings.CutPrefix(f.Path, dir+"/")
		segments := strings.Split(strings.TrimSuffix(rest, path.Ext(rest)), "/")
		if wasThere && (under || dir == ".") && slices.Contains(segments, name) {
			s.within(f.Root, s.change)
		}
	}
}

// namespaces changes the names of those that came or went with the changed files.
func (s *spread) namespaces(earlier []*File) {
	unchanged := slices.DeleteFunc(slices.Clone(s.files), func(f *File) bool {
		return slices.ContainsFunc(s.diff.Changes, func(c lang.Change) bool { return c.After == f.index })
	})
	before := namespacesOf(earlier)
	maps.Copy(before, namespacesOf(unchanged))
	for full := range lang.Differing(before, namespacesOf(s.files), func(a, b bool) bool { return a == b }) {
		s.rename(full[strings.LastIndexByte(full, '.')+1:], Namespace)
	}
}

// namespacesOf returns the full names of the namespaces that files declare or imply.
func namespacesOf(files []*File) map[string]bool {
	all := map[string]bool{}
	for _, f := range files {
		names := map[*Def]string{}
		for _, d := range f.defs[1:] {
			if d.Sort != Namespace {
				continue
			}
			names[d] = names[d.Parent]
			for segment := range strings.SplitSeq(d.Name, ".") {
				names[d] += "." + segment
				all[names[d]] = true
			}
		}
	}
	return all
}

// askForMembers notes the types that must gain no member behind f's back: those
// that it implements, and those that it has a literal of.
func (l *linker) askForMembers(f *File) {
	for _, d := range f.defs {
		if d.Sort&(Type|Impl) != 0 && len(d.Supers) > 0 {
			for _, a := range l.ancestors(d.Whole)[1:] {
				l.asked[membersLookup(a.def.Name)] = true
			}
		}
	}
	for _, e := range f.exprs {
		if e.Op == Literal && e.X.value != nil {
			l.asked[membersLookup(e.X.value.def.Name)] = true
			l.asked[membersLookup(e.X.Name)] = true // it may be a variant's
		}
	}
}
