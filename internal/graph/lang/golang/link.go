package golang

import (
	"cmp"
	"go/ast"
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
	files   []file
	folders map[string]*folder
	// visit is called for each dirty file, once its package has been checked.
	visit    func(*checked, tree, *types.Info)
	checking bool            // for faults, and not for references
	words    lang.Vocabulary // if checking, one of which a function must have
	recorder lang.Recorder   // may be nil

	cycles  sync.Mutex // guards the search for import cycles
	visited int
	stack   []*folder

	skeletons  sync.Map // *types.Package to *checked
	compatible sync.Map // a pair of conditions to whether one build meets both
}

func newLinker(p lang.Project) *linker {
	l := &linker{project: p, modules: readModules(p), fset: token.NewFileSet(), folders: map[string]*folder{}}
	l.files = make([]file, len(p.Files()))
	for i, name := range p.Files() {
		dir := path.Dir(name)
		d := l.folders[dir]
		if d == nil {
			d = &folder{dir: dir, module: l.modules.of(dir)}
			l.folders[dir] = d
		}
		l.files[i] = file{index: i, path: name, folder: d}
		d.files = append(d.files, &l.files[i])
	}
	return l
}

// Link implements [lang.Language].
func (Language) Link(p lang.Project, dirty []int, emit func(file int, refs []lang.Ref)) {
	l := newLinker(p)
	l.recorder, _ = p.(lang.Recorder)
	l.visit = (*checked).collect
	l.each(dirty, func(f *file) {
		emit(f.index, f.refs)
		f.refs = nil
	})
}

// each checks the dirty files, and calls done for each.
func (l *linker) each(dirty []int, done func(*file)) {
	var work []*folder
	for _, i := range dirty {
		l.files[i].dirty = true
		work = append(work, l.files[i].folder)
	}
	// The largest go first, so that no core is left with one at the end.
	slices.SortFunc(work, func(a, b *folder) int { return cmp.Or(len(b.files)-len(a.files), cmp.Compare(a.dir, b.dir)) })
	work = slices.Compact(work)
	lang.Each(len(work), func(i int) {
		l.checkFolder(work[i])
		for _, f := range work[i].files {
			if f.dirty {
				done(f)
			}
		}
	})
}

// A job is one run of the type checker: a package as one build sees it.
type job struct {
	name  string
	build build
	alone *file
	// again asks for the dirty files of the usual build, as this one sees them.
	again bool
}

func jobOf(f *file) job {
	if f.alone {
		return job{name: f.name, build: f.build, alone: f}
	}
	return job{name: f.name, build: f.build}
}

// underTest returns the package that j tests, if j is an external test.
func (j job) underTest() (under job, external bool) {
	name, external := strings.CutSuffix(j.name, "_test")
	return job{name: name, build: j.build}, external
}

func (j job) includes(f *file) bool {
	return f == j.alone || !f.alone && f.name == j.name && j.build.includes(f.condition)
}

// A session is what the jobs of one folder share. There may be one for each platform.
type session struct {
	folder    *folder
	done      map[job]*checked
	skeletons map[*file]*ast.File
}

// checkFolder checks the dirty files in d.
func (l *linker) checkFolder(d *folder) {
	l.open(d)
	var jobs []job
	for _, f := range d.files {
		if f.dirty && !f.generated && f.name != "" && !slices.Contains(jobs, jobOf(f)) {
			jobs = append(jobs, jobOf(f))
		}
	}
	jobs = append(jobs, l.otherBuilds(d)...)
	// A package sorts before its external tests, which may need it.
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(a.name, b.name) })
	s := &session{folder: d, done: map[job]*checked{}, skeletons: map[*file]*ast.File{}}
	for _, j := range jobs {
		l.checkJob(s, j)
	}
	for _, f := range d.files {
		if f.dirty && l.recorder != nil {
			l.record(f, s.done[jobOf(f)])
		}
	}
}

// record tells the recorder of a dirty file. c is its package, if that was checked.
func (l *linker) record(f *file, c *checked) {
	if f.generated || f.name == "" { // its bodies are not read, but others depend on its skeleton
		l.recorder.RecordLookups(f.index, l.lookups(f, l.parse([]byte(f.skeleton)).File))
	}
	if !l.recorder.NeedsSummary(f.index) {
		return
	}
	var sets []*methodSet
	switch {
	case !slices.ContainsFunc(f.decls, isType):
	case slices.Contains(f.folder.exported, f):
		l.importable(f.folder)
		sets = f.folder.skeleton.methodSets(f)
	case f.isTest() && !f.generated && c != nil:
		sets = c.methodSets(f)
	}
	l.recorder.RecordSummary(f.index, summarize(f, sets))
}

func isType(d lang.Decl) bool { return d.Kind == lang.Type || d.Kind == lang.Interface }

func (l *linker) checkJob(s *session, j job) *checked {
	if c := s.done[j]; c != nil {
		return c
	}
	d := s.folder
	var files []*file
	for _, f := range d.files {
		if j.includes(f) {
			files = append(files, f)
		}
	}
	reads := j
	if j.again {
		reads = job{name: j.name}
	}
	full := func(f *file) bool { return f.dirty && !f.generated && jobOf(f) == reads }
	skeleton := func(f *file) *ast.File {
		if s.skeletons[f] == nil {
			s.skeletons[f] = l.parse([]byte(f.skeleton)).File
		}
		return s.skeletons[f]
	}
	c := &checked{linker: l, folder: d, again: j.again}
	c.run(files, full, skeleton, func(importPath string) *types.Package {
		to := l.resolve(d, importPath)
		// An external test also sees what the package's own tests export.
		if under, external := j.underTest(); external && to == d && exportsForTests(d, under) {
			c.underTest = l.checkJob(s, under)
			return c.underTest.types
		}
		return l.importable(to)
	})
	s.done[j] = c
	return c
}

func exportsForTests(d *folder, j job) bool {
	return slices.ContainsFunc(d.files, func(f *file) bool {
		return f.isTest() && j.includes(f) && slices.ContainsFunc(f.decls, func(decl lang.Decl) bool {
			isTest := decl.Kind == lang.Function && (strings.HasPrefix(decl.Name, "Test") || strings.HasPrefix(decl.Name, "Benchmark"))
			return !isTest && token.IsExported(lang.LastName(decl.Name))
		})
	})
}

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
		// The checker would ask for these one at a time, and only after d was parsed.
		var ahead sync.WaitGroup
		defer ahead.Wait()
		for _, to := range d.imports {
			ahead.Go(func() { l.importable(to) })
		}
		d.skeleton = &checked{linker: l, folder: d}
		if len(d.exported) == 0 {
			return
		}
		declared := declaredNames{}
		skeleton := func(f *file) *ast.File {
			syntax := l.parse([]byte(f.skeleton)).File
			declared.dropRedeclared(syntax)
			return syntax
		}
		d.skeleton.run(d.exported, func(*file) bool { return false }, skeleton, func(importPath string) *types.Package {
			return l.importable(d.imports[importPath])
		})
		l.skeletons.Store(d.skeleton.types, d.skeleton)
	})
	return d.skeleton.types
}
