package graph

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/markup"
)

// A bar is what a symbol must clear to be high-impact.
type bar struct {
	at           lang.Sensitivity
	top          int // the share of symbols, in percent, that it must rank among
	floor        int // how many dependents it must have
	high, blocks standing
}

// Each bar is higher than the one before.
var bars = [...]bar{
	{at: lang.Strict, top: 30, floor: 2, high: highWhenStrict, blocks: blocksWhenStrict},
	{at: lang.Balanced, top: 15, floor: 3, high: highWhenBalanced, blocks: blocksWhenBalanced},
	{at: lang.Lenient, top: 5, floor: 5, high: highWhenLenient, blocks: blocksWhenLenient},
}

// ParseSensitivity returns the sensitivity with that name, in any letter case.
func ParseSensitivity(name string) (lang.Sensitivity, error) {
	for _, b := range bars {
		if strings.EqualFold(name, string(b.at)) {
			return b.at, nil
		}
	}
	return "", fmt.Errorf("unknown sensitivity %q: use strict, balanced or lenient", name)
}

// HighImpact reports whether s clears both the rank cut and the floor of
// dependents at that sensitivity.
func (g *Graph) HighImpact(s Symbol, at lang.Sensitivity) bool { return g.stands(s, barAt(at).high) }

// Blocks is [Graph.HighImpact] for a gate that demands a grant. It leaves Vue, Svelte
// and Astro files out of the graph, so that binaries which do not read them agree.
func (g *Graph) Blocks(s Symbol, at lang.Sensitivity) bool { return g.stands(s, barAt(at).blocks) }

func (g *Graph) stands(s Symbol, flag standing) bool { return s.id > 0 && g.standing(s.id-1).is(flag) }

func barAt(at lang.Sensitivity) bar {
	for _, b := range bars {
		if b.at == at {
			return b
		}
	}
	return bar{}
}

// rank completes the standings of a graph that is not yet sealed.
func (g *Graph) rank() {
	standings := words(g.whole(secStandings))
	places := g.places(newSet(g.count()))
	for _, p := range places {
		s := g.standing(p.id) | standing(p.percentile)<<16
		for _, b := range bars[:p.clears] {
			s |= b.high
		}
		standings.set(p.id, int(s))
	}
	if components, found := g.symbolsOfFiles(isComponent); found {
		places = g.places(components)
	}
	for _, p := range places {
		for _, b := range bars[:p.clears] {
			standings.set(p.id, int(g.standing(p.id)|b.blocks))
		}
	}
}

// A place is where a symbol ranks.
type place struct {
	id         int
	percentile int // in hundredths
	clears     int // how many of the bars
}

// places ranks the symbols, as if some were not there.
func (g *Graph) places(without set) []place {
	ranked := g.ranked(without)
	n := len(ranked)
	places := make([]place, 0, n)
	w := newWalk(g)
	copy(w.reached, without) // so it goes to none of them
	for lower := 0; lower < n; {
		end := lower + 1
		for end < n && ranked[end].score() == ranked[lower].score() {
			end++
		}
		for _, tied := range ranked[lower:end] {
			places = append(places, place{id: tied.id(), percentile: 10000 * lower / max(n-1, 1), clears: w.clears(tied.id(), n-end, n)})
		}
		lower = end
	}
	return places
}

// clears returns how many bars a symbol clears, given how many of the n rank higher.
func (w *walk) clears(id, higher, n int) (cleared int) {
	dependents := -1
	for _, b := range bars {
		if 100*higher >= b.top*n {
			break
		}
		if dependents < 0 {
			dependents = w.countUpTo(id, bars[len(bars)-1].floor)
		}
		if dependents >= b.floor {
			cleared++
		}
	}
	return cleared
}

// A scored is a symbol below the bits of its score, and so sorts by that. Rounding
// to 32 bits makes ties of sums that differ only by their order.
type scored uint64

func (s scored) id() int       { return int(uint32(s)) }
func (s scored) score() uint32 { return uint32(s >> 32) }

// ranked returns the symbols that have a rank, the lowest first.
func (g *Graph) ranked(without set) []scored {
	scores := pageRank(g.flows(without))
	infrastructure, _ := g.symbolsOfFiles(isInfrastructure)
	ranked := make([]scored, 0, g.count())
	for id := range g.count() {
		if !g.standing(id).is(isTest|isFile) && !without.has(id) && !infrastructure.has(id) {
			ranked = append(ranked, scored(math.Float32bits(float32(scores[id])))<<32|scored(id))
		}
	}
	slices.Sort(ranked)
	return ranked
}

// symbolsOfFiles returns the symbols of the files that match, and whether there are any.
func (g *Graph) symbolsOfFiles(match func(path string) bool) (symbols set, found bool) {
	symbols = newSet(g.count())
	for id := 0; id < g.count(); {
		file := g.symbolWords(id).at(symbolFile)
		_, end := g.fileSpan(file)
		if match(string(g.path(file))) {
			found = true
			for ; id < end; id++ {
				symbols.flip(id)
			}
		}
		id = end
	}
	return symbols, found
}

// isComponent reports whether a file is Vue's, Svelte's or Astro's.
func isComponent(path string) bool { return markup.FrameworkOf(path) != "" }

// isInfrastructure reports whether a file is Terraform's. Its symbols have no rank, so
// the gate never stops at one, and they leave the ranks of code as they are.
func isInfrastructure(path string) bool { return lang.Of(path) == "terraform" }

// A flow carries rank from a dependent to what it depends on.
type flow struct{ from, to int32 }

// flows returns the graph that is ranked: one flow for each pair of symbols
// outside tests with a confirmed or likely edge. Past the symbols, there is a hub
// for each method that has implementations. It takes a share from the method's
// virtual callers and divides it, which spares a flow for each pair of the two.
func (g *Graph) flows(without set) (symbols, nodes int, flows []flow) {
	symbols = g.count()
	nodes = g.count()
	counted := func(visit func(id int32, a arc)) {
		for id := range symbols {
			if g.standing(id).is(isTest) || without.has(id) {
				continue
			}
			arcs := g.dependents(id)
			for i := range arcs.len() {
				if a := arc(arcs.at(i)); a.confidence() > lang.Potential && a&arcTest == 0 && !without.has(a.end()) {
					visit(int32(id), a)
				}
			}
		}
	}
	hubs := make([]int32, symbols)
	counted(func(_ int32, a arc) {
		if a&arcDispatch != 0 && hubs[a.end()] == 0 {
			hubs[a.end()] = int32(nodes)
			nodes++
		}
	})
	flows = make([]flow, 0, g.size(secIn)/4)
	var lastDirect, lastVirtual flow // a pair's arcs are adjacent
	counted(func(id int32, a arc) {
		from := int32(a.end())
		if a&arcDispatch != 0 {
			from = hubs[from]
		}
		if f := (flow{from, id}); f != lastDirect {
			flows = append(flows, f)
			lastDirect = f
		}
		if f := (flow{from, hubs[id]}); f.to != 0 && a&(arcVirtual|arcDispatch) != 0 && f != lastVirtual {
			flows = append(flows, f)
			lastVirtual = f
		}
	})
	return symbols, nodes, flows
}

// pageRank returns a score for each node, proportional to its PageRank. Nodes
// past the symbols only pass on what they get, undamped.
func pageRank(symbols, nodes int, flows []flow) []float64 {
	const (
		damping   = 0.85
		tolerance = 1e-6 // of the mean change in a round
		maxRounds = 100
	)
	degree := make([]float64, nodes)
	for _, f := range flows {
		degree[f.from]++
	}
	scores := make([]float64, nodes)
	next := make([]float64, nodes)
	share := make([]float64, nodes)
	for range maxRounds {
		for id, score := range scores {
			share[id] = score / max(degree[id], 1)
			next[id] = 0
			if id < symbols {
				share[id] = damping * share[id]
				next[id] = 1 - damping
			}
		}
		for _, f := range flows {
			next[f.to] += share[f.from]
		}
		change := 0.0
		for id := range scores {
			change += math.Abs(next[id] - scores[id])
		}
		scores, next = next, scores
		if change <= tolerance*float64(nodes) {
			break
		}
	}
	return scores
}
