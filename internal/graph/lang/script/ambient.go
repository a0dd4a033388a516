package script

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// An Ambient is what a framework puts in the scope of some files, with no import.
// It may depend on the manifests, and on which files there are.
type Ambient struct {
	Modules  []string          // whose exports are in scope; the first to have a name wins
	Defaults map[string]string // by name, the module whose default export it stands for
	Library  string            // the namespace of the prelude that has the framework's own names
}

// The flags of a [Global]. That one of these is missing is no fault.
const (
	registered = iota + 1 // it names something that is registered at run time
	uncertain             // more may be in its scope than can be seen
)

// Uncertain is [Builder.Global] for a name that something out of sight may declare.
func (b *Builder) Uncertain(name string, within *Expr) *Expr {
	e := b.Global(name, within)
	e.N = uncertain
	return e
}

// Registered records a call of something that a framework finds by name, and
// returns it. Unless it is ambient, it is likely to be what some file registers, or
// else a file of that name.
func (b *Builder) Registered(name string, at Place) *Expr {
	e := b.Global(name, nil)
	e.N = registered
	b.note(use{expr: e, relation: lang.Calls, guess: true}, at)
	return e
}

// registryPrefix starts the names under which a file's globals hold what it registers.
const registryPrefix = "<registered>"

// Register notes that the file gives a value the name by which a framework finds it.
func (b *Builder) Register(name string, value *Expr) {
	b.Globals.Add(b.Entry(Field, registryPrefix+name, value))
}

// Fills is [Builder.Match] for a member whose absence is no fault.
func (b *Builder) Fills(object *Expr, name string, at Place) *Expr {
	if object == nil {
		return nil
	}
	member := b.Member(object, name)
	b.note(use{expr: member, relation: lang.Uses}, at)
	return member
}

// ambient looks up a [Global] among what its file has with no import.
func (ev *evaluator) ambient(e *Expr) (found lookup) {
	if ev.Ambient == nil || !isOurs(e) {
		return found
	}
	a := ev.ambientOf(e.file)
	if a == nil {
		return found
	}
	ev.asked[AnyPath()] = true
	ev.asked[anyExportLookup(e.Name)] = true
	ev.asked[anyExportLookup(starImports)] = true
	index := ev.ambientIndex(a)
	for _, module := range slices.Concat(index[e.Name], index[starImports]) {
		if found = ev.member(thing{expr: module.exports}, e.Name); len(found.targets) > 0 {
			return found
		}
	}
	if path, ok := a.Defaults[e.Name]; ok {
		return ev.member(thing{expr: ev.open(path).exports}, "default")
	}
	for _, library := range ev.valueOf(ev.member(thing{expr: ev.open(PreludePath).exports}, a.Library)) {
		found = ev.member(library, e.Name)
	}
	return found
}

func (l *linker) ambientOf(f *file) *Ambient {
	f.findAmbient.Do(func() { f.ambient = l.Ambient(f.path) })
	return f.ambient
}

// ambientIndex returns the modules that export each name.
func (l *linker) ambientIndex(a *Ambient) map[string][]*file {
	if known, ok := l.ambients.Load(a); ok {
		return known.(map[string][]*file)
	}
	index := map[string][]*file{}
	for _, path := range a.Modules {
		module := l.open(path)
		for name := range (version{file: module}).exported() {
			index[name] = append(index[name], module)
		}
	}
	l.ambients.Store(a, index)
	return index
}

// indexRegistries returns the files that register anything.
func (l *linker) indexRegistries() (files []*file) {
	for i, path := range l.paths {
		if strings.Contains(l.project.Unit(i).Facts, registryPrefix) { // which spares decoding the others
			files = append(files, l.open(path))
		}
	}
	return files
}

// appendRegistered adds what a name that is found at run time may stand for.
func (ev *evaluator) appendRegistered(refs []lang.Ref, u use) []lang.Ref {
	candidates := ev.registrations(u.expr.Name)
	if len(candidates) == 0 {
		candidates = ev.namesakes(u.expr)
	}
	first := len(refs)
	for _, c := range candidates {
		refs = appendRefs(refs, u, c.targets)
	}
	for i := first; i < len(refs); i++ {
		refs[i].Confidence = lang.Potential
		if len(candidates) == 1 {
			refs[i].Confidence = lang.Likely
		}
	}
	return refs
}

func (ev *evaluator) registrations(name string) (all []lookup) {
	ev.asked[globalLookup(registryPrefix+name)] = true
	for _, f := range ev.registries() {
		if found, ok := ev.entries(f.globals, Field, registryPrefix+name, nil); ok {
			all = append(all, found)
		}
	}
	return all
}

func (ev *evaluator) namesakes(e *Expr) (all []lookup) {
	ev.asked[AnyPath()] = true
	paths := ev.Namesakes(e.file.path, e.Name)
	if len(paths) > maxCandidates {
		return nil
	}
	for _, path := range paths {
		all = append(all, ev.member(thing{expr: ev.open(path).exports}, "default"))
	}
	return all
}
