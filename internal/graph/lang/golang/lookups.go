package golang

import (
	"go/ast"
	"go/token"

	"github.com/byleave/byleave/internal/graph/lang"
)

// The type checker does not say what it looks up, so a file's lookups are taken
// from its text: every name, in each package where it could be declared. What the
// checker reaches through those is left for [Language.Affected] to follow.

// nameLookup asks for a package-level name. A type stands for its methods too.
func nameLookup(dir, name string) lang.Lookup { return lang.LookupOf('n', dir, name) }

// memberLookup asks for the fields and methods of a name: in one folder if it is
// not exported, and else in all.
func memberLookup(dir, name string) lang.Lookup {
	if token.IsExported(name) {
		dir = ""
	}
	return lang.LookupOf('m', dir, name)
}

// interfaceLookup is made by an interface that has a method of that name.
func interfaceLookup(method string) lang.Lookup { return lang.LookupOf('i', "", method) }

// folderLookup asks whether a folder has Go files, and the name of its package.
func folderLookup(dir string) lang.Lookup { return lang.LookupOf('d', dir, "") }

// externalTestLookup asks whether a folder's tests add to what its external tests import.
func externalTestLookup(dir string) lang.Lookup { return lang.LookupOf('t', dir, "") }

// A namespace says where the names in one file may be declared.
type namespace struct {
	dir        string
	qualifiers map[string][]string // folders, or the paths of foreign packages
	dotted     []string            // the folders whose names need no qualifier, besides dir
	folders    lang.Lookups        // what it took to find those
}

func (l *linker) namespace(f *file, syntax *ast.File) namespace {
	ns := namespace{dir: f.folder.dir, qualifiers: map[string][]string{}, folders: lang.Lookups{folderLookup(f.folder.dir): true}}
	if _, external := jobOf(f).underTest(); external {
		ns.folders[externalTestLookup(ns.dir)] = true
	}
	for _, spec := range syntax.Imports {
		home := importPath(spec)
		name := importName(spec)
		for _, dir := range l.candidates(f.folder, home) {
			ns.folders[folderLookup(dir)] = true
			if to := l.folders[dir]; to != nil {
				home = dir
				l.open(to)
				if spec.Name == nil && to.name != name {
					ns.qualifiers[to.name] = append(ns.qualifiers[to.name], home)
				}
				break
			}
		}
		if name == "." {
			ns.dotted = append(ns.dotted, home)
		}
		ns.qualifiers[name] = append(ns.qualifiers[name], home)
	}
	return ns
}

// lookups returns those that checking a file may make.
func (l *linker) lookups(f *file, syntax *ast.File) lang.Lookups {
	ns := l.namespace(f, syntax)
	asked := ns.folders
	for _, top := range syntax.Decls {
		ast.Walk(&mentions{namespace: ns, asked: asked}, top)
	}
	return asked
}

// mentions is an [ast.Visitor] that collects the lookups for the names in some code.
type mentions struct {
	namespace
	asked lang.Lookups
}

// Visit implements [ast.Visitor].
func (m *mentions) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case *ast.Ident:
		m.asked[nameLookup(m.dir, n.Name)] = true
		for _, dir := range m.dotted {
			m.asked[nameLookup(dir, n.Name)] = true
		}
		return nil
	case *ast.SelectorExpr:
		if qualifier, ok := n.X.(*ast.Ident); ok {
			for _, home := range m.qualifiers[qualifier.Name] {
				m.asked[nameLookup(home, n.Sel.Name)] = true
			}
		}
		m.asked[memberLookup(m.dir, n.Sel.Name)] = true
		ast.Walk(m, n.X)
		return nil
	case *ast.KeyValueExpr:
		if key, ok := n.Key.(*ast.Ident); ok {
			m.asked[memberLookup(m.dir, key.Name)] = true
		}
	case *ast.InterfaceType:
		for _, method := range n.Methods.List {
			for _, id := range method.Names {
				m.asked[interfaceLookup(id.Name)] = true
			}
		}
	case *ast.Field: // its own names are no lookups
		if n.Type != nil {
			ast.Walk(m, n.Type)
		}
		return nil
	}
	return m
}
