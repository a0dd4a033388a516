package judge

import (
	"maps"
	"path"
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// A wholeChange is all that differs from the base once a case's files are applied.
type wholeChange struct {
	byPath   map[string]*change.File
	byFolder map[string][]*change.File
	searched []folderMoves
}

// A symbolAt is a symbol in one file.
type symbolAt struct {
	path string
	change.Symbol
}

type folderMoves struct {
	entry  policy.Entry
	folder string
	moved  map[symbolAt]bool // both ends of each move of an unchanged symbol
	gone   map[string]bool   // the names of the other symbols that leave
}

// whole returns the whole change, which it works out on first use.
func (t *trial) whole() (*wholeChange, error) {
	if t.wholeChange != nil {
		return t.wholeChange, nil
	}
	var earlier []*change.File
	if t.SoFar != nil {
		var err error
		if earlier, err = t.SoFar(); err != nil {
			return nil, err
		}
	}
	w := &wholeChange{byPath: map[string]*change.File{}, byFolder: map[string][]*change.File{}}
	for _, f := range earlier {
		w.byPath[f.Path] = f
	}
	for _, f := range t.Files {
		if old := w.byPath[f.Path]; old != nil {
			f = &change.File{Path: f.Path, Before: old.Before, After: f.After, Vague: f.Vague}
		}
		w.byPath[f.Path] = f
	}
	for _, p := range slices.Sorted(maps.Keys(w.byPath)) {
		w.byFolder[path.Dir(p)] = append(w.byFolder[path.Dir(p)], w.byPath[p])
	}
	t.wholeChange = w
	return w, nil
}

// hasTwin reports whether a new file is, on macOS or Windows, one that the base
// has and the change keeps.
func (t *trial) hasTwin(p string) (bool, error) {
	if t.Paths == nil {
		return false, nil
	}
	if t.basePaths == nil {
		paths, err := t.Paths()
		if err != nil {
			return false, err
		}
		t.basePaths = scope.NewPathSet(paths)
	}
	twins := slices.DeleteFunc(slices.Clone(t.basePaths.Same(p)), func(twin string) bool { return twin == p })
	if len(twins) == 0 {
		return false, nil
	}
	w, err := t.whole()
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(twins, func(twin string) bool { return w.byPath[twin] == nil || w.byPath[twin].After.Exists() }), nil
}

// moves returns what becomes of an entry's symbols that leave their files, in the
// folder of the file at p.
func (w *wholeChange) moves(e policy.Entry, p string) (folderMoves, error) {
	folder := path.Dir(p)
	if i := slices.IndexFunc(w.searched, func(m folderMoves) bool { return m.folder == folder && m.entry.Equal(e) }); i >= 0 {
		return w.searched[i], nil
	}
	var departures []symbolAt
	arrivals := map[change.Symbol][]*change.File{}
	for _, f := range w.byFolder[folder] {
		items := symbolsIn(e, f.Path)
		touches, err := protectedTouches(items, f)
		if err != nil {
			return folderMoves{}, err
		}
		// Another spelling of a path only protects more: to Go, a_Test.go holds no tests.
		asWritten := slices.DeleteFunc(items, func(it scope.Item) bool { return !it.Reaches(f.Path) && !besideProtected(it, f.Path) })
		for _, touch := range touches {
			switch {
			case f.Unreadable(), actsOnBlock(f.Path, touch):
			case touch.How == change.Deletion:
				departures = append(departures, symbolAt{path: f.Path, Symbol: touch.Symbol})
			case touch.How == change.Addition && takesIn(asWritten, touch.Within...):
				arrivals[touch.Symbol] = append(arrivals[touch.Symbol], f)
			}
		}
	}
	moved, err := w.pair(departures, arrivals)
	if err != nil {
		return folderMoves{}, err
	}
	found := folderMoves{entry: e, folder: folder, moved: moved, gone: map[string]bool{}}
	for _, departure := range departures {
		if !moved[departure] {
			found.gone[departure.Name] = true
		}
	}
	w.searched = append(w.searched, found)
	return found, nil
}

// pair matches each departure with at most one arrival of the same symbol, so
// that a copy is an addition, and two that become one are a deletion.
func (w *wholeChange) pair(departures []symbolAt, arrivals map[change.Symbol][]*change.File) (map[symbolAt]bool, error) {
	type route struct{ from, to string }
	altered := map[route]map[change.Symbol]bool{}
	moved := map[symbolAt]bool{}
	for _, departure := range departures {
		for _, to := range arrivals[departure.Symbol] {
			arrival := symbolAt{path: to.Path, Symbol: departure.Symbol}
			if moved[departure] || moved[arrival] || lang.Of(departure.path) != lang.Of(to.Path) {
				continue
			}
			r := route{from: departure.path, to: to.Path}
			if altered[r] == nil {
				var err error
				if altered[r], err = alteredBetween(w.byPath[r.from], to); err != nil {
					return nil, err
				}
			}
			if !altered[r][departure.Symbol] {
				moved[departure] = true
				moved[arrival] = true
			}
		}
	}
	return moved, nil
}

// alteredBetween returns the symbols that differ, with all that is in them,
// between one file as it was and another as it will be.
func alteredBetween(from, to *change.File) (map[change.Symbol]bool, error) {
	touches, err := (&change.File{Path: to.Path, Before: from.Before, After: to.After}).Touched()
	altered := map[change.Symbol]bool{}
	for _, touch := range touches {
		for _, s := range touch.Within {
			altered[s] = true
		}
	}
	return altered, err
}
