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
	members   map[string][]target  // by their own names; made on first use
	errors    []types.Error        // if the linker is checking
	underTest *checked             // the package that this one tests, if not its skeleton
	again     bool                 // see [job]
}

// A tree is a file as it was given to the type checker.
type tree struct {
	file   *file
	syntax *ast.File
	source source // if it was read whole
	decls  []declaration
	index  []int // for each of decls, its index in file.decls
}

// run checks files as one package. Those that are full are read whole, and get
// their references; of the rest it takes the skeletons, and does not change them.
func (c *checked) run(files []*file, full func(*file) bool, skeleton func(*file) *ast.File, find finder) {
	c.types = types.NewPackage(c.folder.dir, files[0].name)
	c.targets = map[token.Pos]target{}
	var whole []tree
	syntax := make([]*ast.File, len(files))
	size := 0
	used := usedNames{}
	partial := slices.ContainsFunc(files, func(f *file) bool { return !full(f) })
	for i, f := range files {
		if !full(f) {
			syntax[i] = skeleton(f)
			used.addValues(syntax[i])
			continue
		}
		t := c.addWhole(f)
		syntax[i] = t.syntax
		size += len(t.source.text)
		whole = append(whole, t)
		if partial {
			used.addAll(t.syntax)
		}
	}
	for i, f := range files {
		if !full(f) {
			syntax[i] = used.withoutUnused(syntax[i])
			c.add(f, syntax[i])
		}
	}

	// The checker is built for code that compiles, and this code need not.
	defer func() {
		if r := recover(); r != nil {
			// What it left half made would fail whoever used it.
			c.types = types.NewPackage(c.types.Path(), c.types.Name())
			c.types.MarkComplete()
			for _, t := range whole {
				c.linker.reportGap(t.file, fmt.Sprint("the type checker failed: ", r))
			}
		}
	}()
	info := &types.Info{}
	if whole != nil {
		const bytesPerUse = 20
		info.Uses = make(map[*ast.Ident]types.Object, size/bytesPerUse)
	}
	config := &types.Config{
		Importer: importer{find: find, library: c.linker.library()}, FakeImportC: true, DisableUnusedImportCheck: true,
		IgnoreFuncBodies: whole == nil, Error: func(error) {},
	}
	if whole != nil && c.linker.checking {
		info.Types = map[ast.Expr]types.TypeAndValue{}
		info.Defs = map[*ast.Ident]types.Object{}
		config.Error = c.keepError
	}
	_ = types.NewChecker(config, c.linker.fset, c.types, info).Files(syntax) // errors are expected
	for _, t := range whole {
		c.linker.visit(c, t, info)
	}
}

func (l *linker) library() library {
	if l.checking {
		return checkingLibrary()
	}
	return linkingLibrary()
}

func (c *checked) keepError(err error) {
	if typeErr, ok := errors.AsType[types.Error](err); ok {
		c.errors = append(c.errors, typeErr)
	}
}

func (l *linker) parse(text []byte) source { return parse(l.fset, hollow{text: text}, 0) }

// parseWhole parses a file with its bodies. Any that has a syntax error is left
// out, lest it swallow declarations that the skeleton has.
func (l *linker) parseWhole(f *file) source {
	text, err := l.project.Read(f.path)
	if err != nil { // it has just gone, and its skeleton serves until the next update
		text = []byte(f.skeleton)
	}
	s := l.parse(text)
	if s.gap == "" || f.broken {
		return s
	}
	l.reportGap(f, s.gap)
	faulty := slices.DeleteFunc(bodies(text), func(b extent) bool {
		parses := func(prefix string) bool {
			return l.parse(slices.Concat([]byte(prefix), text[b.start:b.end+1])).gap == ""
		}
		return parses("package p; func f() {") || parses("package p; var v = T{")
	})
	s = parse(l.fset, hollowOut(text, faulty), 0)
	if s.gap != "" {
		return l.parse([]byte(f.skeleton))
	}
	return s
}

func (l *linker) reportGap(f *file, reason string) {
	if reporter, ok := l.project.(lang.GapReporter); ok {
		reporter.ReportGap(f.index, reason)
	}
}

// addWhole reads a file with its bodies, and adds it.
func (c *checked) addWhole(f *file) tree {
	s := c.linker.parseWhole(f)
	if recorder := c.linker.recorder; recorder != nil {
		recorder.RecordLookups(f.index, c.linker.lookups(f, s.File))
	}
	dropInnocent(s, c.linker.words)
	loosenAssertions(s)
	t := c.add(f, s.File)
	t.source = s
	return t
}

// add notes where one file declares what.
func (c *checked) add(f *file, syntax *ast.File) tree {
	t := tree{file: f, syntax: syntax}
	t.decls = declarations(t.syntax)
	t.index = make([]int, len(t.decls))
	next := 0
	for i, d := range t.decls {
		if crowded(d) {
			strip(d)
		}
		t.index[i] = f.find(d, next)
		if t.index[i] >= 0 {
			c.targets[d.ident.Pos()] = target{f, t.index[i]}
			next = t.index[i] + 1
		}
	}
	return t
}

// find returns the index of d in f.decls, or -1. It is at from, unless some
// declarations were dropped or the file was saved again since it was parsed.
func (f *file) find(d declaration, from int) int {
	for n := range f.decls {
		if i := (from + n) % len(f.decls); f.decls[i].Name == d.name {
			return i
		}
	}
	return -1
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
