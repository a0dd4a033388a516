package graph

import (
	"fmt"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// gone is the number of a symbol that the new index lacks.
const gone = -1

// number gives each file its range of symbols, and each symbol of the last index
// its new number.
func (x *indexer) number() error {
	if x.old != nil {
		x.renumber = slices.Repeat([]int32{gone}, x.old.count())
	}
	next := 0
	for _, f := range x.files {
		if x.old != nil {
			f.oldFirst, f.oldEnd = x.old.span(f.path)
		}
		f.first = next
		f.count = f.oldEnd - f.oldFirst
		if f.edited() {
			f.count = len(f.symbols)
		}
		x.follow(f)
		next += f.count
	}
	if next > maxSymbols {
		return fmt.Errorf("the repository has %d symbols, and the index holds at most %d", next, maxSymbols)
	}
	return nil
}

// follow finds the symbols that f had in the last index among those that it has now.
func (x *indexer) follow(f *file) {
	if f.surface == f.was.surface {
		for i := range f.oldEnd - f.oldFirst {
			x.renumber[f.oldFirst+i] = int32(f.first + i)
		}
		return
	}
	was := make(map[identity]int, f.oldEnd-f.oldFirst)
	for id := f.oldFirst; id < f.oldEnd; id++ {
		was[identify(x.old.declaration(id, f.oldFirst))] = id
	}
	for i, s := range f.symbols {
		if id, ok := was[identify(s)]; ok {
			x.renumber[id] = int32(f.first + i)
		}
	}
}

// A linking is a project whose references are going into the index. It is a
// [lang.Recorder] and a [lang.GapReporter].
type linking struct{ *project }

// link finds the references of every file in one language.
func (x *indexer) link(l *language, indexed []*file) {
	p := linking{x.project(l, x.files)}
	before := x.project(l, indexed)
	for _, i := range p.affectedSince(before) {
		p.sources[i].stale = true
	}
	var dirty []int
	for i, f := range p.sources {
		if f.dirty() {
			dirty = append(dirty, i)
			f.linkGap = ""
		}
	}
	x.linked += len(dirty)
	x.progress.add(len(p.files) - len(dirty))
	if len(dirty) > 0 {
		parser(l.name).Link(p, dirty, func(file int, refs []lang.Ref) {
			p.add(file, refs, 0)
			x.progress.add(1)
		})
	}
	relater, relates := parser(l.name).(lang.Relater)
	relatesAgain := relates && len(p.sources) > 0 && p.summariesDiffer(before)
	lang.Each(len(p.sources), func(i int) { x.carry(p.sources[i], !relatesAgain) })
	if relatesAgain {
		p.relate(relater)
	}
}

// summariesDiffer reports whether something that implicit references follow from has changed.
func (p linking) summariesDiffer(before *project) bool {
	changes, comparable := p.changesSince(before)
	rewritten := slices.ContainsFunc(p.sources, func(f *file) bool { return f.summary != f.was.summary })
	removed := slices.ContainsFunc(changes, func(c lang.Change) bool { return c.After == lang.Absent && before.sources[c.Before].summary != "" })
	return !comparable || rewritten || removed
}

// relate adds the implicit references.
func (p linking) relate(relater lang.Relater) {
	summaries := make([]string, len(p.sources))
	for i, f := range p.sources {
		summaries[i] = f.summary
	}
	relater.Relate(p.project, summaries, func(file int, refs []lang.Ref) { p.add(file, refs, arcImplicit) })
}

// carry copies from the last index the references of f that were not resolved again,
// the implicit ones only if asked.
func (x *indexer) carry(f *file, implicit bool) {
	if f.oldFirst == f.oldEnd {
		return
	}
	explicit := !f.dirty()
	f.refs = slices.Grow(f.refs, x.old.countDependencies(f.oldFirst, f.oldEnd))
	for id := f.oldFirst; id < f.oldEnd; id++ {
		from := int(x.renumber[id])
		arcs := x.old.dependencies(id)
		lines := x.old.lines(id)
		for i := range arcs.len() {
			a := arc(arcs.at(i))
			wanted := explicit
			if a&arcImplicit != 0 {
				wanted = implicit
			}
			if to := int(x.renumber[a.end()]); wanted && from != gone && to != gone {
				f.refs = append(f.refs, reference{link: newLink(from, a.to(to)), line: int32(lines.at(i))})
			}
		}
	}
	f.refs = distinct(f.refs)
}

// add gives a file more references. Generated files have no symbols, so
// references from and to them fall away here.
func (p linking) add(file int, refs []lang.Ref, flag arc) {
	if len(refs) == 0 {
		return
	}
	f := p.sources[file]
	all := slices.Grow(f.refs, len(refs))
	for _, r := range refs {
		from := p.number(file, r.From)
		to := p.number(r.File, r.To)
		if from >= 0 && to >= 0 && from != to {
			all = append(all, reference{link: newLink(from, newArc(to, r.Relation, r.Confidence)|flag), line: int32(r.Line)})
		}
	}
	f.refs = slices.Clone(distinct(all))
}

// number returns the number in the new index of a declaration, or -1.
func (p linking) number(file, decl int) int {
	if file < 0 || file >= len(p.sources) {
		return -1
	}
	f := p.sources[file]
	p.indexer.unitOf(f)
	f.list.Do(f.listSymbols)
	s := f.symbol(decl)
	if s < 0 || s >= f.count {
		return -1
	}
	return f.first + s
}

func (p linking) ReportGap(file int, reason string)      { p.sources[file].linkGap = reason }
func (p linking) NeedsSummary(file int) bool             { return p.sources[file].stale }
func (p linking) RecordSummary(file int, summary string) { p.sources[file].summary = summary }

func (p linking) RecordLookups(file int, asked lang.Lookups) {
	p.sources[file].lookups = encodeLookups(asked)
}
