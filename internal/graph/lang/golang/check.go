package golang

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A checked is a type-checked package, with the way back from its objects to
// the project's declarations.
type checked struct {
	linker    *linker
	folder    *folder
	types     *types.Package
	targets   map[token.Pos]target // by the position of the declared name
	underTest *checked             // the package that this one tests, if not its skeleton
}

// A tree is a file as it was given to the type checker.
type tree struct {
	file   *file
	syntax *ast.File
	decls  []declaration
	index  []int // for each of decls, its index in file.decls
}

// run checks files as one package. Those that are full are read whole, and get
// their references; of the rest it takes the skeletons.
func (c *checked) run(files []*file, full func(*file) bool, imports importer) {
	c.types = types.NewPackage(c.folder.dir, files[0].name)
	c.targets = map[token.Pos]target{}
	var whole []tree
	var syntax []*ast.File
	size := 0
	for _, f := range files {
		var text []byte
		if full(f) {
			// If the file has just gone, its skeleton serves until the next update.
			text, _ = c.linker.project.Read(f.path)
			size += len(text)
		}
		if text == nil {
			text = []byte(f.skeleton)
		}
		t := c.add(f, text)
		if syntax = append(syntax, t.syntax); full(f) {
			whole = append(whole, t)
		}
	}

	// The checker is built for code that compiles, and this code need not.
	defer func() {
		if r := recover(); r != nil {
			c.types.MarkComplete()
			if reporter, ok := c.linker.project.(lang.GapReporter); ok {
				for _, t := range whole {
					reporter.ReportGap(t.file.index, fmt.Sprint("the type checker failed: ", r))
				}
			}
		}
	}()
	info := &types.Info{}
	if whole != nil {
		const bytesPerUse = 20
		info.Uses = make(map[*ast.Ident]types.Object, size/bytesPerUse)
	}
	config := &types.Config{
		Importer: imports, FakeImportC: true, DisableUnusedImportCheck: true,
		IgnoreFuncBodies: whole == nil, Error: func(error) {},
	}
	_ = types.NewChecker(config, c.linker.fset, c.types, info).Files(syntax) // errors are expected
	for _, t := range whole {
		c.collect(t, info.Uses)
	}
}

// add parses one file and notes where it declares what.
func (c *checked) add(f *file, text []byte) tree {
	t := tree{file: f, syntax: parse(c.linker.fset, text, 0).File}
	t.decls = declarations(t.syntax)
	t.index = make([]int, len(t.decls))
	for i, d := range t.decls {
		t.index[i] = i
		if i >= len(f.decls) || f.decls[i].Name != d.name { // saved again since it was parsed
			t.index[i] = slices.IndexFunc(f.decls, func(known lang.Decl) bool { return known.Name == d.name })
		}
		if t.index[i] >= 0 {
			c.targets[d.ident.Pos()] = target{f, t.index[i]}
		}
	}
	return t
}

// target returns the declaration of obj, if it has one in the project.
func (c *checked) target(obj types.Object) (target, bool) {
	owner := c
	switch pkg := obj.Pkg(); {
	case pkg == c.types:
	case c.underTest != nil && pkg == c.underTest.types:
		owner = c.underTest
	default:
		skeleton, ok := c.linker.skeletons.Load(pkg)
		if !ok {
			return target{}, false
		}
		owner = skeleton.(*checked)
	}
	t, ok := owner.targets[obj.Pos()]
	return t, ok
}

// An importer returns the project's package at an import path, or nil.
type importer func(importPath string) *types.Package

var errForeign = errors.New("not in this repository")

// Import implements [types.Importer]. Given a package along with an error, the
// checker takes its name and is silent about all that is missing from it.
func (find importer) Import(importPath string) (*types.Package, error) {
	if importPath == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg := find(importPath); pkg != nil {
		return pkg, nil
	}
	pkg := types.NewPackage(importPath, likelyName(importPath))
	pkg.MarkComplete()
	return pkg, errForeign
}
