package graph

import (
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// indexed returns the files of the last index, sharing those that are still the
// same. One that differs has a unit only if the store still holds it.
func (x *indexer) indexed() []*file {
	files := make([]*file, 0, len(x.records))
	for _, r := range x.records {
		f := findFile(x.files, r.path)
		if f == nil || f.key != r.key {
			f = &file{record: r}
			f.language, f.manifest = classify(r.path)
			f.load.Do(func() {
				if u, ok := x.store.get(r.key); ok {
					f.unit = u
				}
			})
			f.lost = f.unit == nil && !f.manifest
		}
		files = append(files, f)
	}
	return files
}

// changesSince returns the sources that p and an earlier version do not share the
// surface of. It reports whether those are all that there is to compare.
func (p *project) changesSince(before *project) (changes []lang.Change, comparable bool) {
	comparable = slices.EqualFunc(p.manifests, before.manifests, func(a, b string) bool {
		return a == b && findFile(p.files, a).key == findFile(before.files, b).key
	})
	for i, f := range before.sources {
		j, kept := slices.BinarySearch(p.paths, f.path)
		if kept && p.sources[j].surface == f.surface {
			continue
		}
		if !kept {
			j = lang.Absent
		}
		changes = append(changes, lang.Change{Path: f.path, Before: i, After: j})
		// References to a generated file are dropped, though what they looked up may not change.
		if f.lost || kept && p.indexer.unitOf(f).generated != p.indexer.unitOf(p.sources[j]).generated {
			comparable = false
		}
	}
	for j, path := range p.paths {
		if _, had := slices.BinarySearch(before.paths, path); !had {
			changes = append(changes, lang.Change{Path: path, Before: lang.Absent, After: j})
		}
	}
	return changes, comparable
}

// affectedSince returns the sources whose references may differ from those in an
// earlier version, apart from any that were edited within their surface.
func (p *project) affectedSince(before *project) []int {
	changes, comparable := p.changesSince(before)
	if comparable && len(changes) == 0 {
		return nil
	}
	language, incremental := parser(p.language.name).(lang.Incremental)
	// Past a point, it takes longer to work out what a change affects than to link it all.
	const most = 2
	if !comparable || !incremental || len(changes) > max(len(p.sources)/most, tiny) {
		return p.everyFile()
	}
	changed, all := language.Affected(lang.Diff{Before: before, After: p, Changes: changes, Askers: p.askers})
	if all {
		return p.everyFile()
	}
	return p.askers(changed)
}

func (p *project) everyFile() []int {
	all := make([]int, len(p.sources))
	for i := range all {
		all[i] = i
	}
	return all
}

// askers returns the sources that may have made one of the lookups.
func (p *project) askers(wanted lang.Lookups) (files []int) {
	s := newSieve(wanted)
	for i, f := range p.sources {
		if f.dirty() || s.catches(f.was.lookups) {
			files = append(files, i)
		}
	}
	return files
}
