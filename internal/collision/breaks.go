package collision

import (
	"context"
	"slices"

	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
)

// breaks returns the lines that either side has written and the other's change stops from
// working. What a side breaks all by itself, as in the middle of a rename, is no collision.
func (m meeting) breaks(ctx context.Context, tree func() (graph.Tree, error)) ([]Collision, error) {
	ours, err := m.brokenHere(ctx, tree)
	if err != nil {
		return nil, err
	}
	theirs, err := m.turned().brokenHere(ctx, tree)
	for i := range theirs {
		theirs[i].Theirs = true
	}
	return append(ours, theirs...), err
}

// brokenHere returns those of our lines that their change breaks.
func (m meeting) brokenHere(ctx context.Context, open func() (graph.Tree, error)) (found []Collision, err error) {
	if !mayBreak(m.theirs, m.mine) {
		return nil, nil
	}
	tree, err := open()
	if err != nil {
		return nil, err
	}
	merged, err := m.merged()
	if err != nil {
		return nil, err
	}
	var files []*change.File
	for _, f := range merged {
		files = append(files, f.File)
	}
	report, err := breaks.Find(ctx, tree, files, breaks.Options{})
	for _, b := range report.Breaks {
		f := merged[b.Path]
		if f.conflicts && b.Symbol == b.Path {
			continue // a local name, lost between the halves of a conflict
		}
		if line, ours := f.ownLine(b.Line); ours {
			found = append(found, Collision{Kind: Break, Path: f.own.Path, Symbol: b.Symbol, Line: line, Why: b.Why})
		}
	}
	return found, err
}

// A mergedFile goes from how we have a file to how it is with their change.
type mergedFile struct {
	*change.File
	own       *edit // what we have done to it, if anything
	conflicts bool
}

// merged returns every file that either side changes, by its path in the result.
func (m meeting) merged() (map[string]mergedFile, error) {
	files := map[string]mergedFile{}
	for _, e := range m.theirs {
		files[e.Path] = mergedFile{File: e.File}
	}
	for _, e := range m.mine {
		files[e.Path] = mergedFile{File: &change.File{Path: e.Path, Before: e.After, After: e.After}, own: e}
	}
	for _, p := range m.pairs {
		if p.movedApart() {
			delete(files, p.theirs.Path) // it is one file, and declares nothing twice
		}
		if !graph.Checked(p.origin) || p.wholeConflict() != "" || !p.mine.After.Exists() {
			continue
		}
		result, err := m.merge(p)
		if err != nil {
			return nil, err
		}
		settled := result.Ours
		if p.redeclaredThere() {
			settled = result.Theirs
		}
		f := &change.File{Path: p.mine.Path, Before: p.mine.After, After: change.Of([]byte(settled))}
		if p.theirs.Path != p.origin && p.mine.Path == p.origin {
			files[p.origin] = mergedFile{File: &change.File{Path: p.origin, Before: p.mine.After}}
			f = &change.File{Path: p.theirs.Path, After: f.After}
		}
		files[f.Path] = mergedFile{File: f, own: p.mine, conflicts: len(result.Conflicts) > 0}
	}
	return files, nil
}

// redeclaredThere reports whether they remove a symbol, or change its signature, and we change
// only its body. A conflict over it is then taken to end their way, so that it hides no break.
func (p pair) redeclaredThere() bool {
	return slices.ContainsFunc(p.mine.touches(), func(own change.Touch) bool {
		theirs, _ := touchOf(p.theirs, own.Name)
		return own.How == change.Body && (theirs.How == change.Signature || theirs.How == change.Deletion)
	})
}

// ownLine returns where our file has a line of the result, and whether we wrote it.
func (f mergedFile) ownLine(merged int) (line int, ours bool) {
	if f.own == nil {
		return 0, false
	}
	before, _ := textOf(f.own.Before)
	after, _ := textOf(f.own.After)
	result, _ := textOf(f.After)
	line, inOurs := change.Align(after, result).Origin(merged)
	_, old := change.Align(before, after).Origin(line)
	return line, inOurs && !old
}
