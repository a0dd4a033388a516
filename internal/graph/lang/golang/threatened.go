package golang

import (
	"bytes"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strconv"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Threatened implements [lang.Narrower]. An addition breaks only a declaration of its
// name, and most other changes only the code that names them. Just where a type's identity or
// the interfaces that it meets are at stake does all that reaches it count.
func (Language) Threatened(d lang.Diff) lang.Suspects {
	c := newComparison(d)
	c.words = lang.Vocabulary{}
	t := threat{comparison: c, named: lang.Lookups{}, reached: lang.Lookups{}}
	for _, dir := range c.dirs {
		if before := c.before.opened(dir); before.name != "" && before.name != c.after.opened(dir).name {
			t.reached[folderLookup(dir)] = true
			c.words = nil
		}
	}
	before := map[partKey][]part{}
	after := map[partKey][]part{}
	for _, change := range d.Changes {
		c.before.skeleton(change.Before).addTo(before, change.Path)
		c.after.skeleton(change.After).addTo(after, change.Path)
	}
	for key := range lang.Differing(before, after, func(a, b []part) bool { return slices.EqualFunc(a, b, samePart) }) {
		for _, was := range before[key] {
			t.add(was, after[key])
		}
	}
	c.spread(t.reached, func(part) bool { return true })
	c.spread(t.named, func(p part) bool { // these take their types from what they name
		switch n := p.node.(type) {
		case *ast.ValueSpec, *ast.GenDecl:
			return true
		case *ast.TypeSpec:
			_, isStruct := n.Type.(*ast.StructType)
			return !isStruct && typeName(n.Type) != nil
		}
		return false
	})
	maps.Copy(t.named, t.reached)
	files := c.rivalled()
	if len(t.named) > 0 {
		files = append(files, c.askers(t.named)...)
	}
	slices.Sort(files)
	return lang.Suspects{Files: slices.Compact(files), Words: c.words}
}

// A partKey is the same for a part wherever it moves in its package and build.
type partKey struct{ dir, pkg, build, name, method string }

func (s skeleton) addTo(parts map[partKey][]part, path string) {
	for _, p := range s.parts {
		key := partKey{dir: p.dir, pkg: s.name, name: p.name}
		if condition := conditionOf(path, s.constraint); condition != nil {
			key.build = condition.String()
		}
		if (&file{path: path}).isTest() {
			key.build += " test"
		}
		if _, isFunc := p.node.(*ast.FuncDecl); isFunc && len(p.members) > 0 {
			key.method = p.members[0]
		}
		parts[key] = append(parts[key], p)
	}
}

// A threat collects the lookups that a change may break.
type threat struct {
	*comparison
	named   lang.Lookups // in the code that names them
	reached lang.Lookups // in all the code that reaches them
}

// add takes a part that is gone, or is now one of some others.
func (t threat) add(was part, now []part) {
	name := nameLookup(was.dir, was.name)
	member := func(name string) {
		t.named[memberLookup(was.dir, name)] = true
		t.note(name)
	}
	switch n := was.node.(type) {
	case *ast.FuncDecl:
		if len(was.members) == 0 {
			break
		}
		member(n.Name.Name)
		if !t.inInterface(n.Name.Name) {
			return
		}
		t.reached[name] = true
	case *ast.TypeSpec:
		var successor part
		if len(now) == 1 {
			successor = now[0]
		}
		before, wasStruct := fieldsOf(was)
		after, isStruct := fieldsOf(successor)
		if !wasStruct || !isStruct || before[embedded] != after[embedded] {
			t.reached[name] = true
		}
		for field := range before {
			if before[field] != after[field] {
				member(field)
			}
		}
	}
	t.named[name] = true
	t.note(was.name)
}

// embedded stands among the names of a struct's fields for those that have none,
// and for its type parameters.
const embedded = ""

// fieldsOf returns the type of each field, if p is a struct.
func fieldsOf(p part) (fields map[string]string, isStruct bool) {
	spec, ok := p.node.(*ast.TypeSpec)
	if !ok {
		return nil, false
	}
	_, isStruct = spec.Type.(*ast.StructType)
	fields = map[string]string{embedded: strconv.Itoa(spec.TypeParams.NumFields())}
	for _, f := range members(spec) {
		if len(f.Names) == 0 {
			fields[embedded] += " " + types.ExprString(f.Type)
		}
		for _, id := range f.Names {
			fields[id.Name] = types.ExprString(f.Type)
		}
	}
	return fields, isStruct
}

// inInterface reports whether an interface that the checker can see has a method of that name.
func (t threat) inInterface(method string) bool {
	wanted := interfaceLookup(method)
	return method == "Error" || checkingLibrary().requires(method) || slices.ContainsFunc(t.Askers(lang.Lookups{wanted: true}), func(i int) bool {
		// Not every file that may have asked has.
		text, err := t.After.Read(t.After.Files()[i])
		if err != nil || !bytes.Contains(text, []byte("interface")) || !bytes.Contains(text, []byte(method+"(")) {
			return false
		}
		t.after.open(t.after.files[i].folder)
		return t.after.lookups(&t.after.files[i], t.after.parse(text).File)[wanted]
	})
}
