package script

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A Dialect is what [Link] must know of a language and a project's layout. Its
// functions are called from several goroutines at once.
type Dialect struct {
	// Resolve returns the path of the module that a file imports as spec,
	// [PreludePath], or "" for one outside the project. A path that is not a
	// source file stands for a module without content. It adds to asked the
	// [PathLookup] of each file and folder that it tries.
	Resolve func(from, spec string, asked lang.Lookups) string
	// Submodule, if not nil, returns the path of a module that is a member of
	// another by where it lies, or "".
	Submodule func(parent, name string, asked lang.Lookups) string
	// Hidden reports whether a star import leaves a name out.
	Hidden func(name string) bool
	// Prelude returns the parsed declarations of the built-in types.
	Prelude func() lang.Unit
	// Common lists the names that the platform has, as members or globals,
	// separated by white space. They are never sought by name alone.
	Common string
	// Supplied, if not empty, starts the names of the members that a framework
	// hands out by name at run time. It may hand out another, so whatever is
	// reached through one is only likely.
	Supplied string
	// HasGlobals says that a file may declare names for all others.
	HasGlobals bool
	// Ambient, if not nil, returns what a file has in scope with no import, or nil.
	// Files that have the same get the same pointer.
	Ambient func(from string) *Ambient
	// Namesakes returns the files that a name given to [Builder.Registered] may stand for.
	Namesakes func(from, name string) []string

	// The rest is for [Check].

	// Sites translates a file with a Builder that is Checking, or returns nil.
	Sites func(path string, src []byte) *Builder
	// ModulePath returns a slash and the end of the path, less its extension, of the
	// file that a specifier would name if there were one.
	ModulePath func(from, spec string) string
	// Builtins lists the globals of the platform, separated by white space.
	Builtins string
	// Universal lists the members that every object has.
	Universal []string
	// SpareArguments says that a method may take fewer than the one it overrides.
	SpareArguments bool
	// ChecksClasses says that a class which lacks a required member is an error in
	// itself, and not just abstract.
	ChecksClasses bool
}

// PreludePath is the path of the prelude.
const PreludePath = "/prelude"

// maxCandidates is the most declarations that a member may be guessed to be.
// Past that a name says too little.
const maxCandidates = 5

// Link implements the method of that name in [lang.Language].
func Link(p lang.Project, d Dialect, dirty []int, emit func(file int, refs []lang.Ref)) {
	l := newLinker(p, d)
	recorder, _ := p.(lang.Recorder)
	evaluators := sync.Pool{New: func() any { return newEvaluator(l) }}
	lang.Each(len(dirty), func(i int) {
		ev := evaluators.Get().(*evaluator)
		defer evaluators.Put(ev)
		emit(dirty[i], ev.link(l.open(l.paths[dirty[i]])))
		if recorder != nil {
			recorder.RecordLookups(dirty[i], ev.asked)
		}
	})
}

func newLinker(p lang.Project, d Dialect) *linker {
	l := &linker{Dialect: d, project: p, paths: p.Files(), common: wordSet(d.Common)}
	l.byName = sync.OnceValue(l.indexNames)
	l.registries = sync.OnceValue(l.indexRegistries)
	return l
}

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// A linker holds what all files of one call to Link share. None of it depends
// on the order in which they are linked.
type linker struct {
	Dialect
	project    lang.Project
	paths      []string
	files      sync.Map // path → *file
	imports    sync.Map // *Expr → importResult
	ambients   sync.Map // *Ambient → its index
	common     map[string]bool
	builtins   map[string]bool // for a check
	byName     func() nameIndex
	registries func() []*file
	checking   bool // for faults, and not for references
}

// A file is a module with its public Exprs decoded.
type file struct {
	path             string
	index            int // in the project, or -1
	once             sync.Once
	exports, globals *Expr
	rest             reader
	findAmbient      sync.Once
	ambient          *Ambient
}

func (l *linker) open(path string) *file {
	known, ok := l.files.Load(path)
	if !ok {
		known, _ = l.files.LoadOrStore(path, &file{path: path, index: -1})
	}
	f := known.(*file)
	f.once.Do(func() {
		var facts string
		if i, ok := slices.BinarySearch(l.paths, path); ok {
			f.index = i
			facts = l.project.Unit(i).Facts
		} else if path == PreludePath {
			facts = l.Prelude().Facts
		}
		f.decode(facts)
	})
	return f
}

func (f *file) decode(facts string) {
	f.rest = reader{Decoder: *cache.NewDecoder(facts), file: f, limit: len(facts)}
	f.rest.table(&f.rest.public)
	f.exports = &Expr{Op: Module, file: f}
	f.globals = &Expr{Op: Object, file: f}
	if public := f.rest.public; len(public) >= 2 {
		f.exports = &public[0]
		f.globals = &public[1]
	}
}

// An importResult is where an Import leads, and what was looked up on the way.
type importResult struct {
	file  *file
	asked []lang.Lookup
}

// imported returns the file that an Import names, or nil if it is foreign.
func (ev *evaluator) imported(e *Expr) *file {
	known, ok := ev.imports.Load(e)
	if !ok {
		var result importResult
		asked := lang.Lookups{}
		if path := ev.Resolve(e.file.path, e.Name, asked); path != "" {
			result.file = ev.open(path)
		}
		result.asked = slices.Collect(maps.Keys(asked))
		known, _ = ev.imports.LoadOrStore(e, result)
	}
	result := known.(importResult)
	for _, lookup := range result.asked {
		ev.asked[lookup] = true
	}
	return result.file
}

// A nameIndex finds declarations by name alone. It takes every unit's Decls, so
// it is built only when a file has a name that nothing else explains.
type nameIndex struct {
	members  map[string][]candidate
	topLevel map[string][]int // files
}

type candidate struct {
	file, decl int
	method     bool
}

func (l *linker) indexNames() nameIndex {
	index := nameIndex{map[string][]candidate{}, map[string][]int{}}
	for f := range l.paths {
		decls := l.project.Unit(f).Decls
		for i, d := range decls {
			dot := strings.LastIndexByte(d.Name, '.')
			if dot < 0 {
				index.topLevel[d.Name] = append(index.topLevel[d.Name], f)
				continue
			}
			name := d.Name[dot+1:]
			same := index.members[name]
			overload := func(c candidate) bool { return c.file == f && decls[c.decl].Name == d.Name }
			if len(same) <= maxCandidates && !slices.ContainsFunc(same, overload) {
				index.members[name] = append(same, candidate{file: f, decl: i, method: d.Kind == lang.Method})
			}
		}
	}
	return index
}

// link returns the references of one file. It starts afresh, because what an
// evaluation that met a cycle or a limit leaves behind depends on where it began.
func (ev *evaluator) link(f *file) []lang.Ref {
	ev.reset()
	var refs []lang.Ref
	for _, u := range f.rest.uses() {
		ev.steps = maxSteps
		found := ev.resolve(u.expr, nil)
		first := len(refs)
		refs = appendRefs(refs, u, found.targets)
		switch {
		case len(found.targets) == 0 && u.guess && u.expr.is(Member):
			refs = ev.appendGuesses(refs, u, found.doubt)
		case len(found.targets) == 0 && u.expr.is(Global) && u.expr.N == registered:
			refs = ev.appendRegistered(refs, u)
		case u.relation == lang.Calls:
			for _, t := range ev.eval(u.expr, nil) {
				if t.static {
					refs = appendRefs(refs, u, ev.member(t, Init).targets)
				}
			}
		}
		if steps := maxTrace; len(refs) > first && ev.Supplied != "" && ev.supplied(u.expr, &steps) {
			for i := first; i < len(refs); i++ {
				refs[i].Confidence = min(refs[i].Confidence, lang.Likely)
			}
		}
	}
	return refs
}

// maxTrace bounds the search for where a receiver comes from.
const maxTrace = 64

// supplied reports whether e is, or is reached through, a supplied member.
func (l *linker) supplied(e *Expr, steps *int) bool {
	*steps--
	if e == nil || *steps < 0 {
		return false
	}
	switch e.Op {
	case Member, Call, Await:
		return strings.HasPrefix(e.Name, l.Supplied) || l.supplied(e.first(), steps)
	case Binding, Union:
		return slices.ContainsFunc(e.Args, func(arg *Expr) bool { return l.supplied(arg, steps) })
	}
	return false
}

func appendRefs(refs []lang.Ref, u use, targets []target) []lang.Ref {
	for _, t := range targets {
		if !t.expr.is(Decl) && !t.expr.is(Module) || t.expr.file.index < 0 {
			continue
		}
		ref := lang.Ref{From: int(u.from), File: t.expr.file.index, To: int(t.expr.N), Relation: u.relation, Confidence: lang.Confirmed, Line: int(u.line)}
		if t.expr.Op == Module {
			ref.To = lang.WholeFile
			if u.relation != lang.Imports {
				continue // the import has said so, and the member will say more
			}
		}
		refs = append(refs, ref)
	}
	return refs
}

// appendGuesses adds the declarations that a member may be, going by its name.
func (ev *evaluator) appendGuesses(refs []lang.Ref, u use, doubt doubt) []lang.Ref {
	if doubt == settled || ev.common[u.expr.Name] {
		return refs
	}
	ev.asked[guessLookup(u.expr.Name)] = true
	candidates := ev.byName().members[u.expr.Name]
	if len(candidates) > maxCandidates {
		return refs
	}
	for _, c := range candidates {
		ref := lang.Ref{From: int(u.from), File: c.file, To: c.decl, Relation: u.relation, Confidence: lang.Potential, Line: int(u.line)}
		if len(candidates) == 1 && doubt == open && c.method && u.relation == lang.Calls {
			ref.Confidence = lang.Likely
		}
		refs = append(refs, ref)
	}
	return refs
}
