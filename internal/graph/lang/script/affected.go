package script

import (
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// One file's Exprs are reached from another only through its exports and its
// globals. The evaluator notes each of those that it asks for, however indirectly,
// so a change need not be followed from file to file.

func exportLookup(file, name string) lang.Lookup { return lang.LookupOf('e', file, name) }
func globalLookup(name string) lang.Lookup       { return lang.LookupOf('g', "", name) }
func guessLookup(name string) lang.Lookup        { return lang.LookupOf('m', "", name) }
func anyExportLookup(name string) lang.Lookup    { return lang.LookupOf('a', "", name) }

// AnyPath returns the lookup for which files there are.
func AnyPath() lang.Lookup { return lang.LookupOf('p', "", "") }

// starImports stands among the names of a module's exports for its Bases.
const starImports = "* from"

// PathLookup returns the lookup for whether a file exists, under any extension.
// A folder is written with a final slash.
func PathLookup(name string) lang.Lookup {
	dir, base := path.Split(name)
	stem, _, _ := strings.Cut(base, ".")
	return lang.LookupOf('p', dir, stem)
}

// HasFolder reports whether any of the sorted files lies in dir, which ends in a slash.
func HasFolder(files []string, dir string) bool {
	i, _ := slices.BinarySearch(files, dir)
	return i < len(files) && strings.HasPrefix(files[i], dir)
}

// Affected implements the method of that name in [lang.Incremental].
func Affected(d lang.Diff) lang.Lookups {
	changed := lang.Lookups{}
	for _, c := range d.Changes {
		if c.AddsOrRemoves() {
			addPaths(changed, d, c.Path)
		}
		before := versionOf(d.Before, c.Before)
		after := versionOf(d.After, c.After)
		m := newMatcher(before, after)
		for name := range lang.Differing(before.exported(), after.exported(), m.same) {
			changed[exportLookup(c.Path, name)] = true
			changed[anyExportLookup(name)] = true
		}
		for name := range lang.Differing(before.members(), after.members(), slices.Equal) {
			changed[guessLookup(name)] = true
		}
		if !slices.Equal(before.globalNames(), after.globalNames()) || !m.same([]*Expr{before.globals}, []*Expr{after.globals}) {
			for _, name := range slices.Concat(before.globalNames(), after.globalNames()) {
				changed[globalLookup(name)] = true
			}
		}
	}
	return changed
}

// addPaths adds the lookups for a file that came or went, and for the folders
// that did so with it.
func addPaths(changed lang.Lookups, d lang.Diff, file string) {
	changed[PathLookup(file)] = true
	changed[AnyPath()] = true
	for dir := path.Dir(file); dir != path.Dir(dir); dir = path.Dir(dir) {
		if HasFolder(d.Before.Files(), dir+"/") != HasFolder(d.After.Files(), dir+"/") {
			changed[PathLookup(dir+"/")] = true
		}
	}
}

// A version is a file on one side of a change. An absent one is empty.
type version struct {
	*file
	decls []lang.Decl
}

func versionOf(p lang.Project, index int) version {
	unit := &lang.Unit{}
	if index != lang.Absent {
		unit = p.Unit(index)
	}
	v := version{file: &file{}, decls: unit.Decls}
	v.decode(unit.Facts)
	return v
}

// exported returns the parts of the module by name.
func (v version) exported() map[string][]*Expr {
	parts := map[string][]*Expr{}
	for _, p := range v.exports.Args {
		switch {
		case p.is(Base):
			parts[starImports] = append(parts[starImports], p)
		case p != nil:
			parts[p.Name] = append(parts[p.Name], p)
		}
	}
	return parts
}

// A symbol identifies a declaration across versions.
type symbol struct {
	name string
	kind lang.Kind
}

func (v version) symbol(decl int) symbol {
	if decl < 0 || decl >= len(v.decls) {
		return symbol{}
	}
	return symbol{v.decls[decl].Name, v.decls[decl].Kind}
}

// members returns the declarations that each name may be guessed to be.
func (v version) members() map[string][]symbol {
	members := map[string][]symbol{}
	for i, d := range v.decls {
		if dot := strings.LastIndexByte(d.Name, '.'); dot >= 0 {
			members[d.Name[dot+1:]] = append(members[d.Name[dot+1:]], v.symbol(i))
		}
	}
	return members
}

// globalNames returns the names under which the file's globals are searched.
func (v version) globalNames() (names []string) {
	for _, d := range v.decls {
		if len(v.globals.Args) > 0 && !strings.Contains(d.Name, ".") {
			names = append(names, d.Name)
		}
	}
	for _, entry := range v.globals.Args {
		if entry != nil && strings.HasPrefix(entry.Name, registryPrefix) {
			names = append(names, entry.Name)
		}
	}
	return names
}

// A matcher pairs the Exprs of two versions of a file, one to one, as far as they
// describe the same things.
type matcher struct {
	before, after version
	twins         map[*Expr]*Expr // in both directions
	// budget bounds the comparisons, since many exports may reach one large part
	// that differs. Once it is spent, everything differs.
	budget int
}

func newMatcher(before, after version) *matcher {
	const visitsPerExpr = 64
	return &matcher{
		before: before,
		after:  after,
		twins:  map[*Expr]*Expr{before.exports: after.exports, after.exports: before.exports},
		budget: visitsPerExpr * (1 + len(before.rest.public)),
	}
}

// same reports whether two lists are alike in all that they reach. If so, it keeps
// the pairs that it made.
func (m *matcher) same(before, after []*Expr) bool {
	type pair struct{ before, after *Expr }
	var made []pair
	match := func(before, after []*Expr) bool {
		return slices.EqualFunc(before, after, func(a, b *Expr) bool {
			m.budget--
			switch {
			case a == nil || b == nil:
				return a == b
			case m.twins[a] != nil || m.twins[b] != nil:
				return m.twins[a] == b
			}
			m.twins[a] = b
			m.twins[b] = a
			made = append(made, pair{a, b})
			return m.budget > 0 && m.alike(a, b)
		})
	}
	ok := match(before, after)
	for i := 0; ok && i < len(made); i++ {
		ok = match(made[i].before.Args, made[i].after.Args)
	}
	if !ok {
		for _, p := range made {
			delete(m.twins, p.before)
			delete(m.twins, p.after)
		}
	}
	return ok
}

// alike compares two Exprs apart from their Args.
func (m *matcher) alike(a, b *Expr) bool {
	if a.Op == Decl && b.Op == Decl {
		return m.before.symbol(int(a.N)) == m.after.symbol(int(b.N))
	}
	return a.Op == b.Op && a.N == b.N && a.Name == b.Name
}
