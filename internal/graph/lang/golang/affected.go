package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Affected implements [lang.Incremental]. A name has changed if its declaration
// has, or if that mentions a name that has changed.
func (Language) Affected(d lang.Diff) (changed lang.Lookups, all bool) {
	c := newComparison(d)
	if c.changesCycles() {
		return nil, true
	}
	changed = lang.Lookups{}
	for _, dir := range c.dirs {
		c.compareFolder(dir, changed)
	}
	guessed := lang.Lookups{}
	for _, change := range d.Changes {
		for _, p := range c.differingParts(change) {
			changed[nameLookup(p.dir, p.name)] = true
			for _, member := range p.members {
				if !token.IsExported(member) {
					guessed[memberLookup(p.dir, member)] = true
				}
			}
		}
	}
	c.spread(changed, func(part) bool { return true })
	maps.Copy(changed, guessed)
	return changed, false
}

// A comparison holds two versions of a project.
type comparison struct {
	lang.Diff
	before, after *linker
	dirs          []string // of the changed files
	// words, unless it is nil, has the names behind all the lookups so far.
	words lang.Vocabulary
}

func newComparison(d lang.Diff) *comparison {
	c := &comparison{Diff: d, before: newLinker(d.Before), after: newLinker(d.After)}
	for _, change := range d.Changes {
		c.dirs = append(c.dirs, path.Dir(change.Path))
	}
	slices.Sort(c.dirs)
	c.dirs = slices.Compact(c.dirs)
	return c
}

// opened returns the folder at dir, or an empty one.
func (l *linker) opened(dir string) *folder {
	d := l.folders[dir]
	if d == nil {
		return &folder{}
	}
	l.open(d)
	return d
}

// changesCycles reports whether a folder on an import cycle imports other folders
// than it did, which may move the place where the cycle is broken.
func (c *comparison) changesCycles() bool {
	imported := func(l *linker, dir string) map[string]bool {
		dirs := map[string]bool{}
		for _, to := range l.opened(dir).imports {
			if to != nil {
				dirs[to.dir] = true
			}
		}
		return dirs
	}
	cyclic := func(l *linker, dir string) bool {
		d := l.folders[dir]
		if d != nil {
			l.breakCycles(d)
		}
		return d != nil && d.visit.cyclic
	}
	moved := slices.DeleteFunc(slices.Clone(c.dirs), func(dir string) bool { return maps.Equal(imported(c.before, dir), imported(c.after, dir)) })
	return slices.ContainsFunc(moved, func(dir string) bool { return cyclic(c.before, dir) || cyclic(c.after, dir) })
}

// compareFolder adds the lookups that concern a folder as a whole.
func (c *comparison) compareFolder(dir string, changed lang.Lookups) {
	before := c.before.opened(dir)
	after := c.after.opened(dir)
	if before.dir != after.dir || before.name != after.name {
		changed[folderLookup(dir)] = true
	}
	for _, f := range after.files {
		if under, external := jobOf(f).underTest(); external && exportsForTests(before, under) != exportsForTests(after, under) {
			changed[externalTestLookup(dir)] = true
		}
	}
}

// A part is a top-level declaration, as a share of what a name means.
type part struct {
	dir, name string // for a method, the name is its type's
	node      ast.Node
	text      string
	members   []string // the fields and methods that it declares
	mentions  lang.Lookups
}

func samePart(a, b part) bool { return a.text == b.text && maps.Equal(a.mentions, b.mentions) }

// A skeleton is what one file declares for others.
type skeleton struct {
	facts
	parts   []part
	folders lang.Lookups // what all the parts depend on
}

// differingParts returns, from both versions of a file, all the parts of the
// names that do not mean the same.
func (c *comparison) differingParts(change lang.Change) (parts []part) {
	before := c.before.skeleton(change.Before)
	after := c.after.skeleton(change.After)
	if before.name != after.name || before.constraint != after.constraint || before.broken || after.broken {
		return slices.Concat(before.parts, after.parts)
	}
	was := before.byName()
	is := after.byName()
	for name := range lang.Differing(was, is, func(a, b []part) bool { return slices.EqualFunc(a, b, samePart) }) {
		parts = slices.Concat(parts, was[name], is[name])
	}
	return parts
}

func (s skeleton) byName() map[string][]part {
	parts := map[string][]part{}
	for _, p := range s.parts {
		parts[p.name] = append(parts[p.name], p)
	}
	return parts
}

// spread adds to changed each name whose declaration mentions one that is there,
// going through the parts that pass a change on.
func (c *comparison) spread(changed lang.Lookups, passes func(part) bool) {
	skeletons := make([]*skeleton, len(c.after.files))
	for fresh := maps.Clone(changed); len(fresh) > 0; {
		askers := c.askers(fresh)
		lang.Each(len(askers), func(i int) {
			if skeletons[askers[i]] == nil {
				skeletons[askers[i]] = new(c.after.skeleton(askers[i]))
			}
		})
		next := lang.Lookups{}
		for _, i := range askers {
			whole := overlap(skeletons[i].folders, fresh)
			for _, p := range skeletons[i].parts {
				if name := nameLookup(p.dir, p.name); !changed[name] && passes(p) && (whole || overlap(p.mentions, fresh)) {
					changed[name] = true
					next[name] = true
					c.note(p.name)
				}
			}
		}
		fresh = next
	}
}

func (c *comparison) note(word string) {
	if c.words != nil {
		c.words[word] = true
	}
}

// askers returns the files that may have made one of the lookups. Those that the
// index does not know are ruled out by their text, where the words are known.
func (c *comparison) askers(lookups lang.Lookups) []int {
	return slices.DeleteFunc(c.Askers(lookups), func(i int) bool {
		if c.words == nil {
			return false
		}
		text, err := c.After.Read(c.After.Files()[i])
		return err == nil && !c.words.In(text)
	})
}

func overlap(few, many lang.Lookups) bool {
	for l := range few {
		if many[l] {
			return true
		}
	}
	return false
}

// skeleton divides a file into parts. An absent one has none.
func (l *linker) skeleton(index int) skeleton {
	if index == lang.Absent {
		return skeleton{}
	}
	f := &l.files[index]
	l.open(f.folder)
	s := l.parse([]byte(f.skeleton))
	ns := l.namespace(f, s.File)
	result := skeleton{facts: f.facts, folders: ns.folders}
	shared := map[ast.Node]part{}
	decls := declarations(s.File)
	for _, d := range decls {
		node := d.node
		switch {
		case d.parent >= 0:
			node = decls[d.parent].node
		case d.kind == lang.Constant: // its place in the group may give it its value
			node = d.top
		}
		p, known := shared[node]
		if !known {
			p = part{dir: ns.dir, node: node, text: s.textOf(node), mentions: lang.Lookups{}}
			ast.Walk(&mentions{namespace: ns, asked: p.mentions}, node)
			shared[node] = p
		}
		result.add(p, d)
	}
	return result
}

// add lists a declaration under the name whose meaning it is part of.
func (s *skeleton) add(p part, d declaration) {
	owner, member, isMember := strings.Cut(d.name, ".")
	if d.parent >= 0 {
		last := &s.parts[len(s.parts)-1]
		last.members = append(last.members, member)
		return
	}
	p.name = owner
	if isMember {
		p.members = []string{member}
	}
	// A method that is declared on an alias belongs to the type behind it.
	if spec, ok := d.node.(*ast.TypeSpec); ok && spec.Assign.IsValid() && isLocalName(spec.Type) {
		behind := part{dir: p.dir, name: typeName(spec.Type).Name, node: spec, text: owner, mentions: lang.Lookups{nameLookup(p.dir, owner): true}}
		s.parts = append(s.parts, behind)
	}
	s.parts = append(s.parts, p)
}

// isLocalName reports whether e names a type that the package itself may declare.
func isLocalName(e ast.Expr) bool {
	name := typeName(e)
	return name != nil && types.Universe.Lookup(name.Name) == nil && (firstName(e) == name || firstName(e) == nil)
}

func (s source) textOf(n ast.Node) string {
	start := s.offset(n.Pos())
	return string(s.text[start:max(start, s.offset(n.End()))])
}
