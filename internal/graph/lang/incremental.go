package lang

import "iter"

// An Incremental is a [Language] that can tell which files a change concerns.
// In any other, a change to one Surface has every file linked again.
//
// Link tells a [Recorder] what it looked up for each file, found or not. After a
// change, Affected says which lookups may have another answer, and only the files
// that made one of those are linked again.
type Incremental interface {
	// Affected returns the lookups whose answers may differ across d, or
	// reports that it cannot narrow them down.
	Affected(d Diff) (changed Lookups, all bool)
}

// A Diff is two versions of a project that have the same manifests.
type Diff struct {
	Before, After Project
	// Changes lists the files that were added or removed, or whose Surface differs.
	Changes []Change
	// Askers returns the files of After that may have made one of the lookups.
	// Those that were edited always may have.
	Askers func(Lookups) []int
}

// Absent stands in a [Change] for a file that one version lacks.
const Absent = -1

// A Change is one file of a [Diff].
type Change struct {
	Path          string
	Before, After int // its index in each version's Files, or Absent
}

// AddsOrRemoves reports whether only one version has the file.
func (c Change) AddsOrRemoves() bool { return c.Before == Absent || c.After == Absent }

// A Lookup is the hash of a question, such as "what does this file export as
// that name". Two that collide only have a file linked in vain.
type Lookup uint32

// LookupOf returns the Lookup for a name of some kind, in a scope that may be empty.
func LookupOf(kind byte, scope, name string) Lookup {
	const offset, prime = 2166136261, 16777619 // of FNV-1a
	hash := (offset ^ uint32(kind)) * prime
	for _, text := range [...]string{scope, "\x00", name} {
		for i := range len(text) {
			hash = (hash ^ uint32(text[i])) * prime
		}
	}
	return Lookup(hash)
}

// Lookups is a set of lookups.
type Lookups map[Lookup]bool

// A Recorder is a [Project] that keeps what Link tells it for the next update.
type Recorder interface {
	// RecordLookups notes all that a dirty file's references and summary depend
	// on, besides its own text. It does not keep the set.
	RecordLookups(file int, asked Lookups)
	// NeedsSummary reports whether a dirty file's summary may be out of date.
	NeedsSummary(file int) bool
	// RecordSummary keeps what a [Relater] needs of a file. That must follow from
	// the Surfaces alone.
	RecordSummary(file int, summary string)
}

// A Relater is a [Language] with relations that no text states, as when a Go type
// satisfies an interface. Any two files may be so related, so these are found
// anew from all the summaries whenever one of those changes.
type Relater interface {
	// Relate is given a summary for each of p.Files. It calls emit at most once
	// for each file.
	Relate(p Project, summaries []string, emit func(file int, refs []Ref))
}

// Differing yields, in no order, the keys that only one of the maps has and those
// whose values are not equal.
func Differing[K comparable, V any](before, after map[K]V, equal func(a, b V) bool) iter.Seq[K] {
	return func(yield func(K) bool) {
		for key, was := range before {
			if is, ok := after[key]; (!ok || !equal(was, is)) && !yield(key) {
				return
			}
		}
		for key := range after {
			if _, ok := before[key]; !ok && !yield(key) {
				return
			}
		}
	}
}
