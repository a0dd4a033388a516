package terraform

import (
	"path"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
)

// facts is what Link needs of one declaration.
type facts struct {
	uses   []reference
	source string // the folder that a module call leads to, from the file's own
}

func putFacts(e *cache.Encoder, f facts) {
	cache.PutList(e, f.uses, func(e *cache.Encoder, r reference) {
		e.Text(r.address)
		e.Text(r.attribute)
	})
	e.Text(f.source)
}

func getFacts(d *cache.Decoder) facts {
	uses := cache.GetList(d, func(d *cache.Decoder) reference { return reference{address: d.Text(), attribute: d.Text()} })
	return facts{uses: uses, source: d.Text()}
}

func factsOf(b *block) (f facts) {
	for _, traversal := range b.uses {
		if r := resolve(traversal); r.address != "" {
			f.uses = append(f.uses, r)
		}
	}
	if b.kind() == lang.Resource && len(b.labels) > 0 {
		provider, _, _ := strings.Cut(b.labels[0], "_")
		f.uses = append(f.uses, reference{address: join([]string{"provider", provider})})
	}
	if b.keyword != "module" {
		return f
	}
	if source := literal(b.attributes["source"]); strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") {
		f.source = source
	}
	return f
}

// Parse implements [lang.Language].
func (Language) Parse(file string, src []byte) lang.Unit {
	decls, err := read(file, src)
	if err != nil {
		return lang.Unit{Gap: err.Error()}
	}
	var unit lang.Unit
	var all []facts
	var surface []string
	for _, d := range decls {
		if d.actsOnState() { // it is no part of what the address stands for
			continue
		}
		f := factsOf(d.block)
		all = append(all, f)
		unit.Decls = append(unit.Decls, d.Decl)
		surface = append(surface, d.Name, string(d.Kind), f.source)
	}
	var e cache.Encoder
	cache.PutList(&e, all, putFacts)
	unit.Facts = e.String()
	unit.Surface = lang.Digest(surface...)
	return unit
}

// A module is the declarations of one folder. With override files, an address may
// have several.
type module struct {
	all       []symbol
	byAddress map[string][]symbol
}

type symbol struct {
	file, decl int
	facts
}

// A linker reads each module when it is first needed.
type linker struct {
	project lang.Project
	files   map[string][]int // by folder
	modules map[string]*module
}

// Link implements [lang.Language].
func (Language) Link(p lang.Project, dirty []int, emit func(int, []lang.Ref)) {
	l := linker{project: p, files: map[string][]int{}, modules: map[string]*module{}}
	for i, file := range p.Files() {
		l.files[path.Dir(file)] = append(l.files[path.Dir(file)], i)
	}
	for _, file := range dirty {
		var refs []lang.Ref
		for from, f := range l.factsIn(file) {
			for _, to := range l.dependencies(path.Dir(p.Files()[file]), f) {
				refs = append(refs, lang.Ref{From: from, File: to.file, To: to.decl, Relation: lang.Uses, Confidence: lang.Confirmed})
			}
		}
		emit(file, refs)
	}
}

// dependencies returns what a declaration in a folder refers to. A module call
// depends on all that the module declares.
func (l *linker) dependencies(folder string, f facts) (found []symbol) {
	if f.source != "" {
		found = append(found, l.module(path.Join(folder, f.source)).all...)
	}
	for _, r := range f.uses {
		for _, to := range l.module(folder).byAddress[r.address] {
			found = append(found, to)
			if to.source != "" {
				found = append(found, l.module(path.Join(folder, to.source)).byAddress[join([]string{"output", r.attribute})]...)
			}
		}
	}
	return found
}

func (l *linker) factsIn(file int) []facts {
	if len(l.project.Unit(file).Decls) == 0 {
		return nil
	}
	return cache.GetList(cache.NewDecoder(l.project.Unit(file).Facts), getFacts)
}

func (l *linker) module(folder string) *module {
	if l.modules[folder] != nil {
		return l.modules[folder]
	}
	m := &module{byAddress: map[string][]symbol{}}
	l.modules[folder] = m
	for _, file := range l.files[folder] {
		for decl, f := range l.factsIn(file) {
			s := symbol{file: file, decl: decl, facts: f}
			name := l.project.Unit(file).Decls[decl].Name
			m.all = append(m.all, s)
			m.byAddress[name] = append(m.byAddress[name], s)
		}
	}
	return m
}
