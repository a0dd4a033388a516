package golang

import (
	"go/parser"
	"go/token"
	"path"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Packages tells which folders import which, under any build constraints. It
// reads a file's imports only once it is asked about its folder.
type Packages struct {
	sources lang.Sources
	modules modules
	files   map[string][]string // by folder
	imports map[string][]string // folders, by file
}

// NewPackages returns the packages of some sources.
func NewPackages(sources lang.Sources) *Packages {
	p := &Packages{sources: sources, modules: readModules(sources), files: map[string][]string{}, imports: map[string][]string{}}
	for _, file := range sources.Files() {
		p.files[path.Dir(file)] = append(p.files[path.Dir(file)], file)
	}
	return p
}

// Of returns the folder of a file's package.
func (p *Packages) Of(file string) string { return path.Dir(file) }

// Uses returns the folders that a package imports, with its tests or without.
func (p *Packages) Uses(dir string, tests bool) (dirs []string) {
	for _, file := range p.files[dir] {
		if tests || !strings.HasSuffix(file, "_test.go") {
			dirs = append(dirs, p.ImportedBy(file)...)
		}
	}
	return dirs
}

// ImportedBy returns the folders to which a file's imports may lead.
func (p *Packages) ImportedBy(file string) []string {
	dirs, known := p.imports[file]
	if known {
		return dirs
	}
	src, _ := p.sources.Read(file) // the graph reports a file that cannot be read or parsed
	parsed, _ := parser.ParseFile(token.NewFileSet(), file, append([]byte{}, src...), parser.ImportsOnly)
	for _, spec := range parsed.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		dirs = append(dirs, p.modules.folders(p.modules.of(path.Dir(file)), importPath)...)
	}
	p.imports[file] = dirs
	return dirs
}
