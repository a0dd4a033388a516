package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A goChecker runs go/types over the packages that the go command lists, with their
// tests and dependencies. Unlike go vet it goes on past a package that fails, and
// compiles nothing. It shares no code with the graph.
type goChecker struct {
	fset *token.FileSet
	done map[packageKey]*checkedPackage
	runs int
}

// A packageKey is a digest of a package's files, and of the keys of its imports.
type packageKey [sha256.Size]byte

type checkedPackage struct {
	key     packageKey
	types   *types.Package
	faults  []fault
	lastRun int
}

// A listedPackage is as go list describes it.
type listedPackage struct {
	ImportPath, Dir  string
	GoFiles, Imports []string
	ImportMap        map[string]string
}

func newGoChecker() *goChecker {
	return &goChecker{fset: token.NewFileSet(), done: map[packageKey]*checkedPackage{}}
}

func (g *goChecker) check(s *scratch) (faults []fault, err error) {
	const keptRuns = 3
	list := exec.Command("go", "list", "-e", "-test", "-deps", "-buildvcs=false", "-json=ImportPath,Dir,GoFiles,Imports,ImportMap", "./...")
	list.Dir = s.dir
	list.Env = append(os.Environ(), "CGO_ENABLED=0")
	out, err := output(list)
	if err != nil {
		return nil, err
	}
	g.runs++
	maps.DeleteFunc(g.done, func(_ packageKey, p *checkedPackage) bool { return p.lastRun < g.runs-keptRuns })
	packages := map[string]*checkedPackage{"unsafe": {types: types.Unsafe}}
	for d := json.NewDecoder(bytes.NewReader(out)); d.More(); {
		var listed listedPackage
		if err := d.Decode(&listed); err != nil {
			return nil, err
		}
		if listed.ImportPath == "unsafe" || listed.GoFiles == nil || strings.HasSuffix(listed.ImportPath, ".test") {
			continue
		}
		p, err := g.load(s.dir, listed, packages)
		if err != nil {
			return nil, err
		}
		p.lastRun = g.runs
		packages[listed.ImportPath] = p
		faults = append(faults, p.faults...)
	}
	return faults, nil
}

// load checks a package, unless neither it nor its imports have changed.
func (g *goChecker) load(root string, listed listedPackage, packages map[string]*checkedPackage) (*checkedPackage, error) {
	ours := strings.HasPrefix(listed.Dir, root)
	digest := sha256.New()
	fmt.Fprintln(digest, listed.ImportPath, listed.Dir, listed.GoFiles)
	for _, path := range listed.Imports {
		if imported := packages[path]; imported != nil {
			digest.Write(imported.key[:])
		}
	}
	for _, name := range listed.GoFiles {
		if !ours {
			break // the folder's name has the version
		}
		content, err := os.ReadFile(filepath.Join(listed.Dir, name))
		if err != nil {
			return nil, err
		}
		digest.Write(content)
	}
	key := packageKey(digest.Sum(nil))
	if g.done[key] == nil {
		g.done[key] = g.typeCheck(root, listed, importer{listed: listed, packages: packages}, ours)
		g.done[key].key = key
	}
	return g.done[key], nil
}

func (g *goChecker) typeCheck(root string, listed listedPackage, from importer, bodies bool) *checkedPackage {
	p := new(checkedPackage)
	report := func(at token.Position, message string) {
		path, _ := filepath.Rel(root, at.Filename) // both are absolute
		p.faults = append(p.faults, fault{Path: filepath.ToSlash(path), Line: at.Line, Message: message})
	}
	var files []*ast.File
	for _, name := range listed.GoFiles {
		file, err := parser.ParseFile(g.fset, filepath.Join(listed.Dir, name), nil, parser.SkipObjectResolution)
		if syntax, ok := errors.AsType[scanner.ErrorList](err); ok {
			report(syntax[0].Pos, syntax[0].Msg)
		}
		if file != nil {
			files = append(files, file)
		}
	}
	config := types.Config{Importer: from, IgnoreFuncBodies: !bodies, Error: func(err error) {
		// What is left unused is no broken reference.
		if e, ok := errors.AsType[types.Error](err); ok && !strings.HasSuffix(e.Msg, "and not used") && !strings.HasPrefix(e.Msg, "\t") {
			report(g.fset.Position(e.Pos), e.Msg)
		}
	}}
	path, _, _ := strings.Cut(listed.ImportPath, " ")
	p.types, _ = config.Check(path, g.fset, files, nil) // each error has been reported
	return p
}

// An importer serves one package's imports.
type importer struct {
	listed   listedPackage
	packages map[string]*checkedPackage
}

func (i importer) Import(path string) (*types.Package, error) {
	if p := i.packages[cmp.Or(i.listed.ImportMap[path], path)]; p != nil {
		return p.types, nil
	}
	return nil, errors.New("no such package")
}
