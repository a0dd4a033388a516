package golang

import (
	"cmp"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A linker is one call of Link.
type linker struct {
	project lang.Project
	modules modules
	fset    *token.FileSet
	folders map[string]*folder

	cycles  sync.Mutex // guards the search for import cycles
	visited int
	stack   []*folder

	skeletons  sync.Map // *types.Package to *checked
	compatible sync.Map // a pair of conditions to whether one build meets both
}

// Link implements [lang.Language].
func (Language) Link(p lang.Project, dirty []int, emit func(file int, refs []lang.Ref)) {
	l := &linker{project: p, modules: readModules(p), fset: token.NewFileSet(), folders: map[string]*folder{}}
	files := make([]file, len(p.Files()))
	for i, name := range p.Files() {
		dir := path.Dir(name)
		d := l.folders[dir]
		if d == nil {
			d = &folder{dir: dir, module: l.modules.of(dir)}
			l.folders[dir] = d
		}
		files[i] = file{index: i, path: name, folder: d}
		d.files = append(d.files, &files[i])
	}
	var work []*folder
	for _, i := range dirty {
		files[i].dirty = true
		work = append(work, files[i].folder)
	}
	// The largest go first, so that no core is left with one at the end.
	slices.SortFunc(work, func(a, b *folder) int { return cmp.Or(len(b.files)-len(a.files), cmp.Compare(a.dir, b.dir)) })
	work = slices.Compact(work)

	var m *matcher
	if len(dirty) == len(files) {
		m = l.newMatcher(work)
	}
	lang.Each(len(work), func(i int) {
		l.linkFolder(work[i], m)
		for _, f := range work[i].files {
			if f.dirty {
				emit(f.index, f.refs)
				f.refs = nil
			}
		}
	})
}

// A job is one run of the type checker: a package as one build sees it.
type job struct {
	name  string
	build build
	alone *file
}

func jobOf(f *file) job {
	if f.alone {
		return job{name: f.name, build: f.build, alone: f}
	}
	return job{name: f.name, build: f.build}
}

func (j job) includes(f *file) bool {
	return f == j.alone || !f.alone && f.name == j.name && j.build.includes(f.condition)
}

// linkFolder finds the references of the dirty files in d, and with a matcher,
// the interfaces that its tests implement.
func (l *linker) linkFolder(d *folder, m *matcher) {
	l.open(d)
	var jobs []job
	for _, f := range d.files {
		if f.dirty && !f.generated && f.name != "" && !slices.Contains(jobs, jobOf(f)) {
			jobs = append(jobs, jobOf(f))
		}
	}
	// A package sorts before its external tests, which may need it.
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(a.name, b.name) })
	done := map[job]*checked{}
	for _, j := range jobs {
		c := l.checkJob(d, j, done)
		if m != nil {
			m.matchTests(c)
		}
	}
}

func (l *linker) checkJob(d *folder, j job, done map[job]*checked) *checked {
	if c := done[j]; c != nil {
		return c
	}
	var files []*file
	for _, f := range d.files {
		if j.includes(f) {
			files = append(files, f)
		}
	}
	c := &checked{linker: l, folder: d}
	c.run(files, func(f *file) bool { return f.dirty && !f.generated && jobOf(f) == j }, func(importPath string) *types.Package {
		to := l.resolve(d, importPath)
		// An external test also sees what the package's own tests export.
		if name, external := strings.CutSuffix(j.name, "_test"); external && to == d {
			if under := (job{name: name, build: j.build}); exportsForTests(d, under) {
				c.underTest = l.checkJob(d, under, done)
				return c.underTest.types
			}
		}
		return l.importable(to)
	})
	done[j] = c
	return c
}

func exportsForTests(d *folder, j job) bool {
	return slices.ContainsFunc(d.files, func(f *file) bool {
		return f.isTest() && j.includes(f) && slices.ContainsFunc(f.decls, func(decl lang.Decl) bool {
			isTest := decl.Kind == lang.Function && (strings.HasPrefix(decl.Name, "Test") || strings.HasPrefix(decl.Name, "Benchmark"))
			return !isTest && token.IsExported(lastName(decl.Name))
		})
	})
}

func lastName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// importable returns the package in d as its importers see it, or nil. It holds
// the files of every build, and where they disagree the usual build wins.
func (l *linker) importable(d *folder) *types.Package {
	if d == nil {
		return nil
	}
	d.check.Do(func() {
		l.cycles.Lock()
		l.breakCycles(d)
		l.cycles.Unlock()
		d.skeleton = &checked{linker: l, folder: d}
		if len(d.exported) > 0 {
			d.skeleton.run(d.exported, func(*file) bool { return false }, func(importPath string) *types.Package {
				return l.importable(d.imports[importPath])
			})
			l.skeletons.Store(d.skeleton.types, d.skeleton)
		}
	})
	return d.skeleton.types
}
