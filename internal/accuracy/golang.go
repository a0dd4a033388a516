package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"

	"golang.org/x/tools/go/packages"
)

// A goOracle reads references off the packages that the go command loads, with
// their tests and all their dependencies. It shares no code with the graph.
type goOracle struct {
	*truth
	dir   string
	fset  *token.FileSet
	decls map[token.Pos]id // by the position of the name
	// named holds each package-level type, once for each variant of its package.
	named map[id][]*types.Named
}

func consultGo(dir string) (*truth, error) {
	o := &goOracle{truth: newTruth(), dir: dir, fset: token.NewFileSet(), decls: map[token.Pos]id{}, named: map[id][]*types.Named{}}
	o.bySymbol = true
	o.implements = o.satisfies
	pkgs, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax, Dir: dir, Fset: o.fset, Tests: true}, "./...")
	if err != nil {
		return nil, err
	}
	for _, p := range pkgs {
		if len(p.Errors) > 0 {
			fmt.Fprintf(os.Stderr, "accuracy: %s does not compile, so the oracle may be wrong: %v\n", p.ID, p.Errors[0])
		}
	}
	o.eachFile(pkgs, o.declare)
	o.eachFile(pkgs, o.refer)
	return o.truth, nil
}

func (o *goOracle) eachFile(pkgs []*packages.Package, visit func(path string, file *ast.File, info *types.Info)) {
	packages.Visit(pkgs, nil, func(p *packages.Package) {
		for _, file := range p.Syntax {
			if path, err := filepath.Rel(o.dir, o.fset.File(file.FileStart).Name()); err == nil && filepath.IsLocal(path) {
				visit(filepath.ToSlash(path), file, p.TypesInfo)
			}
		}
	})
}

// declare adds the package-level names of a file, and the members of its types.
func (o *goOracle) declare(path string, file *ast.File, info *types.Info) {
	o.files[path] = true
	add := func(owner string, names ...*ast.Ident) {
		for _, name := range names {
			if name.Name != "_" {
				o.decls[name.Pos()] = id{path, owner + name.Name}
				o.universe[o.decls[name.Pos()]] = true
			}
		}
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			add(receiver(n), n.Name)
		case *ast.ValueSpec:
			add("", n.Names...)
		case *ast.TypeSpec:
			add("", n.Name)
			if obj := info.Defs[n.Name]; obj != nil {
				if t, ok := obj.Type().(*types.Named); ok {
					o.named[id{path, n.Name.Name}] = append(o.named[id{path, n.Name.Name}], t)
				}
			}
			var members *ast.FieldList
			switch t := n.Type.(type) {
			case *ast.StructType:
				members = t.Fields
			case *ast.InterfaceType:
				members = t.Methods
			default:
				return false
			}
			for _, member := range members.List {
				add(n.Name.Name+".", member.Names...)
			}
		}
		return false
	})
}

// receiver returns "T." for a method of T.
func receiver(fn *ast.FuncDecl) string {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		for n := range ast.Preorder(fn.Recv.List[0].Type) {
			if name, ok := n.(*ast.Ident); ok {
				return name.Name + "."
			}
		}
	}
	return ""
}

// refer adds each use in a file, from the innermost declaration around it.
func (o *goOracle) refer(path string, file *ast.File, info *types.Info) {
	ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
		name, ok := n.(*ast.Ident)
		if !ok || info.Uses[name] == nil {
			return true
		}
		if decl, ok := o.decls[info.Uses[name].Pos()]; ok {
			for _, user := range o.enclosing(path, stack) {
				o.uses[pair{user, decl}] = true
			}
		}
		return true
	})
}

func (o *goOracle) enclosing(path string, stack []ast.Node) []id {
	var users []id
	for i := len(stack) - 1; i >= 0 && users == nil; i-- {
		var names []*ast.Ident
		switch n := stack[i].(type) {
		case *ast.FuncDecl:
			names = append(names, n.Name)
		case *ast.TypeSpec:
			names = append(names, n.Name)
		case *ast.ValueSpec:
			names = n.Names
		case *ast.Field:
			names = n.Names
		}
		for _, name := range names {
			if user, ok := o.decls[name.Pos()]; ok {
				users = append(users, user)
			}
		}
	}
	if users == nil {
		return []id{{path: path}}
	}
	return users
}

// satisfies judges whether one named type implements another. Generic types do so
// only once instantiated, and are not judged.
func (o *goOracle) satisfies(p pair) (holds, known bool) {
	for _, t := range o.named[p.user] {
		for _, i := range o.named[p.decl] {
			if iface, ok := i.Underlying().(*types.Interface); ok && t.TypeParams().Len()+i.TypeParams().Len() == 0 {
				known = true
				holds = holds || types.Implements(types.NewPointer(t), iface)
			}
		}
	}
	return holds, known
}
