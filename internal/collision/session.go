package collision

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/session"
)

// maxCatchUp is how far back [Breaks] reads other sessions' journals. It cannot tell
// what of those has landed.
const maxCatchUp = 15 * time.Minute

// Breaks returns the breaks between a session's changes and the neighbours'. It asks git about
// no neighbour. It takes the files that [Find] last saw changed, and those that other
// sessions have begun to change since, as they are now.
func Breaks(ctx context.Context, c *checkout.Checkout, files []*change.File) (found []judge.Collided, err error) {
	if !breaks.Concerns(files) {
		return nil, nil
	}
	var mine work
	for _, f := range files {
		mine = append(mine, &edit{File: f})
	}
	tree := sync.OnceValues(c.WorkTree)
	last, _ := ownSurvey(c)
	for _, other := range last.recall(c) {
		if !mayBreak(mine, other.work) && !mayBreak(other.work, mine) {
			continue
		}
		collisions, err := meet(c.Repo, mine, other.work).breaks(ctx, tree)
		found = append(found, grouped(other.Neighbour, collisions)...)
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

// recall returns the neighbours with their work, as well as it can be known without asking git.
func (s survey) recall(c *checkout.Checkout) (others []*side) {
	for _, seen := range s.Others {
		others = append(others, &side{Neighbour: seen.Neighbour, work: seen.work(c)})
	}
	var begun map[string][]*change.File
	if c.Repo.HasLinkedWorkTrees() {
		begun = session.Elsewhere(c, slices.MaxFunc([]time.Time{s.At, c.Now().Add(-maxCatchUp)}, time.Time.Compare))
	}
	for _, root := range slices.Sorted(maps.Keys(begun)) {
		i := slices.IndexFunc(others, func(s *side) bool { return s.WorkTree == root })
		if i < 0 {
			i = len(others)
			others = append(others, workTreeSide(root, "", ""))
		}
		for _, f := range begun[root] {
			if others[i].work.at(f.Path) == nil && !same(f.Before, f.After) {
				others[i].work = append(others[i].work, &edit{File: f})
			}
		}
	}
	return slices.DeleteFunc(others, func(s *side) bool { return len(s.work) == 0 || !s.isThere(c) })
}

// work returns a sighting's files as they are now. It reads none that is as it was.
func (s sighting) work(c *checkout.Checkout) (w work) {
	for _, seen := range s.Edits {
		e := &edit{File: &change.File{Path: seen.Path, After: change.Stored(c.Repo.Repo, seen.After)}, words: &seen.Words}
		switch {
		case stampOf(s.WorkTree, seen.Path) != seen.Stamp:
			e = onDisk(s.WorkTree, seen.Path)
		case seen.After.ID == "" && e.After.Exists():
			e.After = onDisk(s.WorkTree, seen.Path).After
		}
		e.Before = change.Stored(c.Repo.Repo, seen.Before)
		w = append(w, e)
	}
	return w
}

// grouped gathers the breaks with one neighbour by their symbol, and by whose lines they are.
func grouped(n Neighbour, collisions []Collision) (groups []judge.Collided) {
	for _, found := range collisions {
		i := slices.IndexFunc(groups, func(g judge.Collided) bool { return g.Theirs == found.Theirs && g.Breaks[0].Symbol == found.Symbol })
		if i < 0 {
			i = len(groups)
			groups = append(groups, judge.Collided{Neighbour: n.String(), Theirs: found.Theirs})
		}
		groups[i].Breaks = append(groups[i].Breaks, breaks.Break{Symbol: found.Symbol, Path: found.Path, Line: found.Line, Why: found.Why})
	}
	return groups
}
