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
		if !f.edited() && !f.stale {
			x.carry(f, 0)
			continue
		}
		dirty = append(dirty, i)
		f.linkGap = ""
	}
	x.linked += len(dirty)
	x.progress.add(len(p.files) - len(dirty))
	if len(dirty) > 0 {
		parser(l.name).Link(p, dirty, func(file int, refs []lang.Ref) {
			p.add(file, refs, 0)
			x.progress.add(1)
		})
	}
	if relater, ok := parser(l.name).(lang.Relater); ok && len(p.sources) > 0 {
		p.relate(relater, before)
	}
}

// relate adds the implicit references, which are those of the last index unless
// something that they follow from has changed.
func (p linking) relate(relater lang.Relater, before *project) {
	changes, comparable := p.changesSince(before)
	rewritten := slices.ContainsFunc(p.sources, func(f *file) bool { return f.summary != f.was.summary })
	removed := slices.ContainsFunc(changes, func(c lang.Change) bool { return c.After == lang.Absent && before.sources[c.Before].summary != "" })
	if comparable && !rewritten && !removed {
		for _, f := range p.sources {
			p.indexer.carry(f, arcImplicit)
		}
		return
	}
	summaries := make([]string, len(p.sources))
	for i, f := range p.sources {
		summaries[i] = f.summary
	}
	relater.Relate(p.project, summaries, func(file int, refs []lang.Ref) { p.add(file, refs, arcImplicit) })
}

// carry copies from the last index the references of f that have the given flag,
// which is arcImplicit or none.
func (x *indexer) carry(f *file, flag arc) {
	for id := f.oldFirst; id < f.oldEnd; id++ {
		from := int(x.renumber[id])
		arcs := x.old.dependencies(id)
		lines := x.old.lines(id)
		for i := range arcs.len() {
			a := arc(arcs.at(i))
			if to := int(x.renumber[a.end()]); a&arcImplicit == flag && from != gone && to != gone {
				f.refs = append(f.refs, reference{link: newLink(from, a.to(to)), line: int32(lines.at(i))})
			}
		}
	}
	f.refs = distinct(f.refs)
}

// add gives a file more references. Generated files have no symbols, so
// references from and to them fall away here.
func (p linking) add(file int, refs []lang.Ref, flag arc) {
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
