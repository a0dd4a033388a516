package graph

import (
	"math"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A walk goes breadth first from some roots to all that depends on them.
type walk struct {
	g       *Graph
	reached set
	// levels holds what was reached, by depth. The roots and their members are
	// at depth 0.
	levels [][]step
	// The methods whose virtual callers have been visited, as a set and as a list.
	dispatched set
	opened     []int

	total int // dependents outside tests
	// The walk stops once total reaches enough, or when, past the direct
	// dependents, it has no budget of arcs left.
	enough, budget int
	cut            bool
}

// A set holds symbols, a bit for each.
type set []uint64

func newSet(symbols int) set { return make(set, symbols/64+1) }

func (s set) has(id int) bool { return s[id/64]&(1<<(id%64)) != 0 }
func (s set) flip(id int)     { s[id/64] ^= 1 << (id % 64) }

// A step is the arrival at a dependent.
type step struct {
	arc arc   // to the dependent
	via int32 // from the symbol a level up
}

func (s step) isTest() bool { return s.arc&arcTest != 0 }

func newWalk(g *Graph) *walk {
	return &walk{g: g, reached: newSet(g.count()), dispatched: newSet(g.count()), enough: math.MaxInt, budget: math.MaxInt}
}

// start forgets the last walk and takes new roots.
func (w *walk) start(roots ...int) {
	w.close()
	for depth, level := range w.levels {
		for _, s := range level {
			w.reached.flip(s.arc.end())
		}
		w.levels[depth] = level[:0]
	}
	w.total = 0
	w.cut = false
	for _, root := range roots {
		w.reach(0, root, newArc(root, 0, 0))
		if !w.g.standing(root).is(hasMembers) {
			continue
		}
		_, end := w.g.fileSpan(w.g.symbolWords(root).at(symbolFile))
		for id := root + 1; id < end; id++ {
			if parent := w.g.symbolWords(id).at(symbolParent); parent < id && w.reached.has(parent) {
				w.reach(0, root, newArc(id, 0, 0))
			}
		}
	}
}

// close lets the methods that were dispatched through be opened again.
func (w *walk) close() {
	for _, id := range w.opened {
		w.dispatched.flip(id)
	}
	w.opened = w.opened[:0]
}

// spread follows every arc that is at least so confident, from all that has been
// reached so far.
func (w *walk) spread(least lang.Confidence) {
	w.close()
	for depth := 0; depth < len(w.levels); depth++ {
		for _, s := range w.levels[depth] {
			if s.arc&arcLast == 0 {
				w.follow(s.arc.end(), s.arc.end(), depth+1, least)
			}
			if w.cut {
				return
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
		w.budget--
		if w.total >= w.enough || depth > 1 && w.budget < 0 {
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
	for i := 0; dispatches && !w.cut && i < arcs.len(); i++ {
		a := arc(arcs.at(i))
		if method := a.end(); a&arcDispatch != 0 && a.confidence() >= least && w.add(w.dispatched, method) {
			w.opened = append(w.opened, method)
			w.follow(via, method, depth, least)
		}
	}
}

func (w *walk) reach(depth, via int, a arc) {
	if !w.add(w.reached, a.end()) {
		return
	}
	if depth == len(w.levels) {
		w.levels = append(w.levels, nil)
	}
	w.levels[depth] = append(w.levels[depth], step{a, int32(via)})
	if depth > 0 && a&arcTest == 0 {
		w.total++
	}
}

// add puts a symbol in s, and reports whether it was missing.
func (w *walk) add(s set, id int) bool {
	if id >= w.g.count() {
		w.g.damaged.Store(true)
		return false
	}
	if s.has(id) {
		return false
	}
	s.flip(id)
	return true
}

// countUpTo counts the confirmed and likely dependents of a symbol, tests aside,
// until there are enough.
func (w *walk) countUpTo(id, enough int) int {
	w.enough = enough
	w.start(id)
	w.spread(lang.Likely)
	return w.total
}
