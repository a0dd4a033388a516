package graph

import (
	"math"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A walk goes breadth first from some roots to all that depends on them.
type walk struct {
	g     *Graph
	marks []mark // by symbol
	// levels holds what was reached, by depth. The roots and their members are
	// at depth 0.
	levels [][]step
	opened []int // the methods marked as dispatched

	total int // dependents outside tests
	// The walk stops once total reaches enough, or when, past the direct
	// dependents, it has no budget of arcs left.
	enough, budget int
	cut            bool
}

type mark uint8

const (
	reached    mark = 1 << iota
	dispatched      // the method's virtual callers have been visited
)

// A step is the arrival at a dependent.
type step struct {
	arc arc   // to the dependent
	via int32 // from the symbol a level up
}

func newWalk(g *Graph) *walk {
	return &walk{g: g, marks: make([]mark, g.count()), enough: math.MaxInt, budget: math.MaxInt}
}

// start forgets the last walk and takes new roots.
func (w *walk) start(roots ...int) {
	w.close()
	for depth, level := range w.levels {
		for _, s := range level {
			w.marks[s.arc.end()] = 0
		}
		w.levels[depth] = level[:0]
	}
	w.total, w.cut = 0, false
	for _, root := range roots {
		w.reach(0, root, newArc(root, 0, 0))
		if !w.g.standing(root).is(hasMembers) {
			continue
		}
		_, end := w.g.fileSpan(w.g.symbolWords(root).at(symbolFile))
		for id := root + 1; id < end; id++ {
			if parent := w.g.symbolWords(id).at(symbolParent); parent < id && w.marks[parent]&reached != 0 {
				w.reach(0, root, newArc(id, 0, 0))
			}
		}
	}
}

// close lets the methods that were dispatched through be opened again.
func (w *walk) close() {
	for _, id := range w.opened {
		w.marks[id] &^= dispatched
	}
	w.opened = w.opened[:0]
}

// spread follows every arc that is at least so confident, from all that has been
// reached so far.
func (w *walk) spread(least lang.Confidence) {
	w.close()
	for depth := 0; depth < len(w.levels); depth++ {
		for _, s := range w.levels[depth] {
			id := s.arc.end()
			if w.cut = w.total >= w.enough || depth > 0 && w.budget < 0; w.cut {
				return
			}
			// That a file imports another says little about one symbol in it.
			if depth == 0 || !w.g.standing(id).is(isFile) {
				w.follow(id, id, depth+1, least)
			}
		}
	}
}

// follow reaches the dependents of via that name target: either via itself, or a
// method that it implements.
func (w *walk) follow(via, target, depth int, least lang.Confidence) {
	arcs := w.g.dependents(target)
	dispatches := false
	for i := range arcs.len() {
		if w.budget--; w.total >= w.enough || depth > 1 && w.budget < 0 {
			w.cut = true
			return
		}
		switch a := arc(arcs.at(i)); {
		case a.confidence() < least:
		case a&arcDispatch != 0:
			dispatches = least < lang.Confirmed
		case via == target || a&arcVirtual != 0:
			w.reach(depth, via, a)
		}
	}
	for i := 0; dispatches && i < arcs.len(); i++ {
		a := arc(arcs.at(i))
		if method := a.end(); a&arcDispatch != 0 && a.confidence() >= least && w.mark(method, dispatched) {
			w.opened = append(w.opened, method)
			w.follow(via, method, depth, least)
		}
	}
}

func (w *walk) reach(depth, via int, a arc) {
	if !w.mark(a.end(), reached) {
		return
	}
	if depth == len(w.levels) {
		w.levels = append(w.levels, nil)
	}
	w.levels[depth] = append(w.levels[depth], step{a, int32(via)})
	if depth > 0 && !w.g.standing(a.end()).is(isTest) {
		w.total++
	}
}

// mark sets m on a symbol, and reports whether that is news.
func (w *walk) mark(id int, m mark) bool {
	if id >= len(w.marks) {
		w.g.damaged.Store(true)
		return false
	}
	news := w.marks[id]&m == 0
	w.marks[id] |= m
	return news
}

func (w *walk) has(id int) bool { return w.marks[id]&reached != 0 }

// countUpTo counts the confirmed and likely dependents of a symbol, tests aside,
// until there are enough.
func (w *walk) countUpTo(id, enough int) int {
	w.enough = enough
	w.start(id)
	w.spread(lang.Likely)
	return w.total
}
