package golang

import (
	"go/build/constraint"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A folder is the Go files of one directory: a package, its tests, and perhaps
// some programs that are run by name.
type folder struct {
	dir    string
	module *module
	files  []*file

	read     sync.Once
	name     string             // of the package that an importer sees, if any
	exported []*file            // what an importer sees, those of the usual build first
	imports  map[string]*folder // of exported, less any that close a cycle
	twins    map[twinKey][]target

	visit componentVisit

	check    sync.Once
	skeleton *checked
}

// A file is one Go file of the project.
type file struct {
	index  int
	path   string
	folder *folder
	dirty  bool

	// These are set once the folder is read.
	facts
	decls     []lang.Decl
	condition constraint.Expr
	build     build // the one in which its references are resolved
	// alone marks a file that no build includes, such as a generator.
	alone bool

	refs  []lang.Ref
	sites []lang.Site
}

func (f *file) isTest() bool { return strings.HasSuffix(f.path, "_test.go") }

// A target is a declaration of the project.
type target struct {
	file *file
	decl int
}

// A twinKey is shared by the declarations of one name for different builds.
type twinKey struct{ pkg, name string }

// open reads the facts of a folder's files.
func (l *linker) open(d *folder) {
	d.read.Do(func() {
		var others []*file
		for _, f := range d.files {
			unit := l.project.Unit(f.index)
			f.facts = decodeFacts(unit.Facts)
			f.decls = unit.Decls
			f.condition = conditionOf(f.path, f.constraint)
			b, ok := satisfy(f.condition)
			f.build = b
			if !ok || b.has("ignore") || strings.ContainsAny(path.Base(f.path)[:1], "._") {
				f.build = build{platform: b.platform}
				f.alone = true
			}
			switch {
			case f.alone, f.isTest(), f.name == "":
			case f.build == build{}:
				d.exported = append(d.exported, f)
			default:
				others = append(others, f)
			}
			d.addTwins(f)
		}
		d.exported = append(d.exported, others...)
		if i := slices.IndexFunc(d.exported, func(f *file) bool { return f.name != "main" }); i >= 0 {
			name := d.exported[i].name
			d.exported = slices.DeleteFunc(d.exported, func(f *file) bool { return f.name != name })
		}
		if len(d.exported) > 0 {
			d.name = d.exported[0].name
		}
		d.imports = map[string]*folder{}
		for _, f := range d.exported {
			for _, importPath := range f.imports {
				if _, known := d.imports[importPath]; !known {
					d.imports[importPath] = l.resolve(d, importPath)
				}
			}
		}
	})
}

func (d *folder) addTwins(f *file) {
	if f.condition == nil || f.alone || f.generated {
		return
	}
	if d.twins == nil {
		d.twins = map[twinKey][]target{}
	}
	for i, decl := range f.decls {
		key := twinKey{f.name, decl.Name}
		d.twins[key] = append(d.twins[key], target{f, i})
	}
}

// resolve returns the folder that an import in d names, or nil.
func (l *linker) resolve(d *folder, importPath string) *folder {
	for _, dir := range l.candidates(d, importPath) {
		if to := l.folders[dir]; to != nil {
			return to
		}
	}
	return nil
}

// candidates returns where an import in d may lead, in order of preference.
func (l *linker) candidates(d *folder, importPath string) []string {
	if strings.HasPrefix(importPath, ".") {
		return []string{path.Join(d.dir, importPath)}
	}
	return l.modules.folders(d.module, importPath)
}

// componentVisit is a folder's state in Tarjan's search for import cycles.
type componentVisit struct {
	order, low int
	done       bool
	cyclic     bool // it is part of a cycle
}

// breakCycles opens all that d imports, and drops the imports in a cycle that do
// not lead to a later folder by name. Which those are does not depend on where the
// search starts. The caller holds l.cycles.
func (l *linker) breakCycles(d *folder) {
	if d.visit.order != 0 {
		return
	}
	l.open(d)
	l.visited++
	d.visit.order = l.visited
	d.visit.low = l.visited
	depth := len(l.stack)
	l.stack = append(l.stack, d)
	for _, to := range d.imports {
		if to == nil {
			continue
		}
		l.breakCycles(to)
		if !to.visit.done {
			d.visit.low = min(d.visit.low, to.visit.low)
		}
	}
	if d.visit.low < d.visit.order {
		return
	}
	component := l.stack[depth:]
	for _, from := range component {
		for importPath, to := range from.imports {
			if to != nil && !to.visit.done && to.dir <= from.dir {
				from.imports[importPath] = nil
			}
		}
	}
	for _, member := range component {
		member.visit.done = true
		member.visit.cyclic = len(component) > 1
	}
	l.stack = l.stack[:depth]
}
