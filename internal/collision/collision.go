// Package collision compares a work tree with its neighbours: the clone's other work
// trees, uncommitted work included, and the fetched branches that have moved lately.
//
// Each side's work is the files that it has changed since it left the target, less
// what has landed and what both sides share. Two works collide where they change one
// symbol, where git could not merge them, and where one changes a declaration so that
// a line which the other has written stops working.
//
// A neighbour is only read. Nothing is written there, and nothing that it has set up is run.
//
// [Find] takes the time that it needs, and leaves a survey behind. The hook reads only
// that, through [Last], [Touched] and [Breaks].
package collision

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// The limits. A report says when one was hit.
const (
	MaxNeighbours = 40
	MaxFiles      = 1000 // of one side
	MaxTime       = 20 * time.Second
)

// maxQuiet is how long after its last commit a fetched branch is still a neighbour.
const maxQuiet = 14 * 24 * time.Hour

// A Kind is a way to collide.
type Kind string

// The kinds, worst first.
const (
	Break      Kind = "break"       // git merges the two, and a reference stops working
	Conflict   Kind = "conflict"    // git cannot merge the two
	SameSymbol Kind = "same-symbol" // both change one symbol, each in its own way
)

// A Collision is one place at which this work tree and a neighbour get in each other's way.
type Collision struct {
	Kind   Kind   `json:"kind"`
	With   string `json:"with"` // the neighbour's name
	Path   string `json:"path"`
	Symbol string `json:"symbol"` // written path::Name; of a break, what changed. A conflict may have none
	Line   int    `json:"line"`   // 0 for the file as a whole
	// Theirs is set if Path and Line are the neighbour's: this work tree breaks a line that it has written.
	Theirs bool   `json:"theirs"`
	Why    string `json:"why"`
}

// String puts a collision on one line, without its neighbour.
func (c Collision) String() string {
	place := c.Path
	if c.Line > 0 {
		place = fmt.Sprintf("%s:%d", c.Path, c.Line)
	}
	said := fmt.Sprintf("%s: %s: %s", c.Kind, place, c.Why)
	_, name, _ := strings.Cut(c.Symbol, "::")
	switch {
	case c.Kind == Break && c.Theirs:
		said = fmt.Sprintf("%s: your change to %s breaks their %s: %s", c.Kind, c.Symbol, place, c.Why)
	case c.Kind == Break:
		said = fmt.Sprintf("%s: their change to %s breaks your %s: %s", c.Kind, c.Symbol, place, c.Why)
	case name != "":
		said = fmt.Sprintf("%s: %s, %s: %s", c.Kind, place, name, c.Why)
	}
	return text.Line(said)
}

// A Neighbour is another work tree, or a fetched branch.
type Neighbour struct {
	Name     string `json:"name"`                // its branch, or its folder if it is on none
	WorkTree string `json:"work_tree,omitempty"` // empty for a fetched branch
	Files    int    `json:"files"`               // how many it has changed
}

// String names a neighbour to a reader.
func (n Neighbour) String() string {
	switch n.WorkTree {
	case "":
		return "the branch " + text.Line(n.Name)
	case n.Name:
		return "the work tree " + text.Line(n.WorkTree)
	}
	return fmt.Sprintf("the work tree %s (%s)", text.Line(n.WorkTree), text.Line(n.Name))
}

// A Report is what [Find] found.
type Report struct {
	Collisions []Collision `json:"collisions"`
	Neighbours []Neighbour `json:"neighbours"` // those that have work of their own
	// Incomplete says what was not compared, and why. Collisions may be missing then.
	Incomplete []string `json:"incomplete"`
}

// Find compares the work tree with each of its neighbours, for at most limit.
func Find(c *checkout.Checkout, limit time.Duration) (Report, error) {
	ctx, cancel := context.WithTimeout(c.Context(), limit)
	defer cancel()
	h, err := look(c)
	if err != nil {
		return Report{}, err
	}
	h.limit = limit
	found := survey{At: c.Now(), Report: Report{Collisions: []Collision{}, Neighbours: []Neighbour{}, Incomplete: []string{}}}
	if len(h.others) > 0 {
		if err := h.compareAll(ctx, &found); err != nil {
			return Report{}, err
		}
	}
	found.store(c)
	return found.Report, nil
}

func (h *neighbourhood) compareAll(ctx context.Context, s *survey) error {
	if h.leftOut > 0 {
		s.omit("%s past the limit of %d: the branches that moved least lately", text.Count(h.leftOut, "neighbour"), MaxNeighbours)
	}
	// A checkout's context cannot be changed, so the time limit needs a second checkout.
	timed, err := checkout.Open(ctx, h.c.Env)
	if err != nil && ctx.Err() != nil {
		h.ranOut(s, h.others)
		return nil
	}
	if err != nil {
		return err
	}
	defer timed.Close()
	h.c = timed
	sides := append([]*side{h.self}, h.others...)
	// Some time is kept for comparing those that could be read.
	deadline, _ := ctx.Deadline()
	reading, cancel := context.WithTimeout(ctx, time.Until(deadline)*2/3)
	defer cancel()
	lang.Each(len(sides), func(i int) {
		sides[i].err = h.read(reading, sides[i])
		sides[i].late = sides[i].err != nil && reading.Err() != nil
	})
	if h.self.err != nil && !h.self.late {
		return h.self.err
	}
	s.Self = record(h.self.Neighbour, h.self.work)
	var unfinished []*side
	for _, other := range h.others {
		err := cmp.Or(ctx.Err(), h.self.err, other.err)
		if err == nil {
			err = h.compare(ctx, other, s)
		}
		switch {
		case err != nil && (ctx.Err() != nil || h.self.late || other.late):
			unfinished = append(unfinished, other)
		case err != nil:
			s.omit("%s: %v", other, err)
		}
	}
	if unfinished != nil {
		h.ranOut(s, unfinished)
	}
	for _, side := range sides {
		if side.leftOut > 0 {
			s.omit("%s that %s has changed, past the limit of %d", text.Count(side.leftOut, "file"), side, MaxFiles)
		}
	}
	return nil
}

// ranOut says in a survey which neighbours there was no time for.
func (h *neighbourhood) ranOut(s *survey, unfinished []*side) {
	var names []string
	for _, other := range unfinished {
		names = append(names, other.Name)
	}
	s.omit("%s: the limit of %s was reached", text.List(names, "and"), text.Span(h.limit))
}

// compare adds one neighbour to a survey.
func (h *neighbourhood) compare(ctx context.Context, other *side, s *survey) error {
	mine, theirs, err := h.apart(other)
	if err != nil || len(theirs) == 0 {
		return err
	}
	seen := record(other.Neighbour, theirs)
	seen.markTouches(h.c, theirs)
	s.Others = append(s.Others, seen)
	s.Neighbours = append(s.Neighbours, seen.Neighbour)

	m := meet(h.c.Repo, mine, theirs)
	found := m.sameSymbols()
	conflicts, conflictsErr := m.conflicts()
	broken, breaksErr := m.breaks(ctx, h.tree)
	found = slices.Concat(broken, conflicts, found)
	for i := range found {
		found[i].With = other.Name
	}
	s.Collisions = append(s.Collisions, found...)
	return cmp.Or(conflictsErr, breaksErr)
}

// indexedTree returns the work tree to lay changes over. Without an index, each search would read all of it.
func indexedTree(c *checkout.Checkout) (graph.Tree, error) {
	if g, _ := c.CachedGraph(); g == nil && !c.ReadOnly {
		if _, _, err := c.WorkGraph(); err != nil {
			return graph.Tree{}, err
		}
	}
	return c.WorkTree()
}
