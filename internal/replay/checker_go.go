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
	"regexp"
	"runtime"
	"slices"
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
	g.runs++
	maps.DeleteFunc(g.done, func(_ packageKey, p *checkedPackage) bool { return p.lastRun < g.runs-keptRuns })
	settings, err := goBuilds(s)
	if err != nil {
		return nil, err
	}
	for _, setting := range settings {
		found, err := g.checkBuild(s, setting)
		if err != nil {
			return nil, err
		}
		faults = append(faults, found...)
	}
	return faults, nil
}

// platforms are those that are checked beside this one, if a constraint names them.
var platforms = []string{"linux", "darwin", "windows"}

// goBuilds returns a setting of the environment for the default build, and one for
// each platform and each of the repository's own tags that its constraints name.
func goBuilds(s *scratch) ([]string, error) {
	ports, err := output(exec.Command("go", "tool", "dist", "list"))
	if err != nil {
		return nil, err
	}
	word := regexp.MustCompile(`[\w.]+`)
	reserved := word.FindAllString(string(ports)+" go build ignore unix cgo gc gccgo race", -1)
	constraints, _ := s.git("grep", "-h", "--untracked", "^//go:build ", "--", "*.go") // it fails if there are none
	settings := []string{"GOOS=" + runtime.GOOS}
	for _, tag := range word.FindAllString(string(constraints), -1) {
		switch {
		case slices.Contains(platforms, tag):
			settings = append(settings, "GOOS="+tag)
		case !slices.Contains(reserved, tag) && !strings.HasPrefix(tag, "go1."):
			settings = append(settings, "GOFLAGS=-tags="+tag)
		}
	}
	slices.Sort(settings)
	return slices.Compact(settings), nil
}

func (g *goChecker) checkBuild(s *scratch, setting string) (faults []fault, err error) {
	list := exec.Command("go", "list", "-e", "-test", "-deps", "-buildvcs=false", "-json=ImportPath,Dir,GoFiles,Imports,ImportMap", "./...")
	list.Dir = s.dir
	list.Env = append(os.Environ(), "CGO_ENABLED=0", setting)
	out, err := output(list)
	if err != nil {
		return nil, err
	}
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
