package golang

import (
	"go/ast"
	"go/token"
	"slices"
)

// A nameSet holds the package-level names and methods that a package has so far.
type nameSet map[string]bool

// dropRedeclared takes from a file what the package has already, and adds the rest
// to the set. The checker would keep the first of each name too, but only after
// checking them all, and in a package such as syscall nine in ten are another build's.
func (declared nameSet) dropRedeclared(file *ast.File) {
	file.Decls = slices.DeleteFunc(file.Decls, func(top ast.Decl) bool {
		switch top := top.(type) {
		case *ast.FuncDecl:
			return declared.repeats(ownerOf(top) + top.Name.Name)
		case *ast.GenDecl:
			if !countsPlaces(top) {
				top.Specs = slices.DeleteFunc(top.Specs, declared.repeatsSpec)
			}
			return len(top.Specs) == 0
		}
		return false
	})
}

// repeats adds a name, and reports whether it was there.
func (declared nameSet) repeats(name string) bool {
	if declared[name] {
		return true
	}
	declared[name] = true
	return false
}

func (declared nameSet) repeatsSpec(spec ast.Spec) bool {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		return declared.repeats(spec.Name.Name)
	case *ast.ValueSpec:
		all := true
		for _, id := range spec.Names {
			all = declared.repeats(id.Name) && all
		}
		return all
	}
	return false
}

// countsPlaces reports whether a constant takes its type or value from its place in group.
func countsPlaces(group *ast.GenDecl) bool {
	if group.Tok != token.CONST {
		return false
	}
	found := false
	ast.Inspect(group, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ValueSpec:
			found = found || len(n.Values) == 0
		case *ast.Ident:
			found = found || n.Name == "iota"
		}
		return !found
	})
	return found
}
