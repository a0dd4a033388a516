package golang

import (
	"go/ast"
	"go/token"
	"slices"
)

// The checker's time goes by the declarations that it is given, so skeletons are
// trimmed of those that cannot matter.

// declaredNames holds the package-level names and methods that a package has so far.
type declaredNames map[string]bool

// dropRedeclared takes from a file what the package has already, and adds the rest
// to the set. The checker would keep the first of each name too, but only after
// checking them all, and in a package such as syscall nine in ten are another build's.
func (declared declaredNames) dropRedeclared(file *ast.File) {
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
func (declared declaredNames) repeats(name string) bool {
	if declared[name] {
		return true
	}
	declared[name] = true
	return false
}

func (declared declaredNames) repeatsSpec(spec ast.Spec) bool {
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

// usedNames holds the names that the files of one check mention.
type usedNames map[string]bool

// addAll adds every name in some code.
func (used usedNames) addAll(code ast.Node) {
	for n := range ast.Preorder(code) {
		if id, ok := n.(*ast.Ident); ok {
			used[id.Name] = true
		}
	}
}

// addValues adds the names in a skeleton that may stand for a function, a variable
// or a constant. Those are in its values and in the lengths of its arrays, or clash
// with one of its types.
func (used usedNames) addValues(skeleton *ast.File) {
	ast.Inspect(skeleton, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ValueSpec:
			for _, value := range n.Values {
				used.addAll(value)
			}
		case *ast.TypeSpec:
			used[n.Name.Name] = true
		case *ast.ArrayType:
			if n.Len != nil {
				used.addAll(n.Len)
			}
		}
		return true
	})
}

// withoutUnused returns a copy of a skeleton, less the functions, variables and
// constants that are neither used nor exported.
func (used usedNames) withoutUnused(skeleton *ast.File) *ast.File {
	wanted := func(id *ast.Ident) bool { return id.IsExported() || used[id.Name] }
	wantedSpec := func(spec ast.Spec) bool {
		value, ok := spec.(*ast.ValueSpec)
		return !ok || slices.ContainsFunc(value.Names, wanted)
	}
	trimmed := *skeleton
	trimmed.Decls = slices.DeleteFunc(slices.Clone(skeleton.Decls), func(top ast.Decl) bool {
		switch top := top.(type) {
		case *ast.FuncDecl:
			return top.Recv == nil && !wanted(top.Name)
		case *ast.GenDecl:
			return !slices.ContainsFunc(top.Specs, wantedSpec)
		}
		return false
	})
	return &trimmed
}
