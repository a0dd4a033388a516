package graph

import (
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A draft is an index whose sections are being filled.
type draft struct {
	sections [sectionCount][]byte
	nodes    []node
	links    []link // sorted
}

// A node is what it takes to tell what a symbol's links mean.
type node struct {
	standing standing
	kind     uint8
	parent   int32
}

// usualNameSize is more than the mean length of a name, with its share of a path.
const usualNameSize = 48

// assemble lays out and ranks the graph of the linked files.
func (x *indexer) assemble() *Graph {
	d := &draft{}
	o := overview{off: x.off, gaps: make([]int, len(languages))}
	records := make([]record, len(x.files))
	symbols := 0
	links := 0
	for _, f := range x.files {
		symbols += f.count
		links += len(f.refs)
	}
	d.nodes = make([]node, 0, symbols)
	d.links = make([]link, 0, links)
	d.sections[secSymbols] = make([]byte, 0, 4*symbolWords*symbols)
	d.sections[secOutLines] = make([]byte, 0, 4*links)
	d.sections[secStandings] = make([]byte, 0, 4*symbols)
	d.sections[secText] = make([]byte, 0, usualNameSize*symbols)
	for i, f := range x.files {
		records[i] = f.record
		if f.moved.Load() {
			records[i] = record{path: f.path}
		}
		if f.gap() != "" {
			o.gaps[f.language.index()]++
		}
		if f.count > 0 {
			d.addFile(f, x.old)
		}
	}
	d.sections[secRecords] = encodeRecords(records)
	d.sections[secOverview] = o.encode()
	d.sections[secOutStart], d.sections[secOut] = tabulate(symbols, d.links)
	d.sections[secInStart], d.sections[secIn] = tabulate(symbols, d.reversed())
	for _, n := range d.nodes {
		d.sections[secStandings] = appendWords(d.sections[secStandings], int(n.standing))
	}

	g := &Graph{image: join(&d.sections), overview: o}
	g.rank()
	g.seal()
	return g
}

func (d *draft) addFile(f *file, old *Graph) {
	file := len(d.sections[secFiles]) / (4 * fileWords)
	d.sections[secFiles] = appendWords(d.sections[secFiles], d.addText(f.path), len(f.path), f.first, f.first+f.count)
	for i := range f.count {
		var s lang.Decl
		if f.edited() {
			s = f.symbols[i]
		} else {
			s = old.declaration(f.oldFirst+i, f.oldFirst)
		}
		n := node{kind: uint8(max(slices.Index(kinds[:], s.Kind), 0)), parent: int32(f.first + s.Parent)}
		if s.Test {
			n.standing |= isTest
		}
		if i == 0 {
			n.standing |= isFile
		} else {
			d.nodes[n.parent].standing |= hasMembers
		}
		d.nodes = append(d.nodes, n)
		d.sections[secSymbols] = appendWords(d.sections[secSymbols],
			file, d.addText(s.Name), len(s.Name), int(n.kind), int(n.parent), s.Line, s.EndLine)
	}
	for _, r := range f.refs {
		d.links = append(d.links, r.link)
		d.sections[secOutLines] = appendWords(d.sections[secOutLines], int(r.line))
	}
}

// declaration returns a symbol as it was given to [draft.addFile].
func (g *Graph) declaration(id, fileFirst int) lang.Decl {
	w := g.symbolWords(id)
	return lang.Decl{
		Name: string(g.name(id)), Kind: kinds[w.at(symbolKind)], Parent: w.at(symbolParent) - fileFirst,
		Line: w.at(symbolLine), EndLine: w.at(symbolEndLine), Test: g.standing(id).is(isTest),
	}
}

func (d *draft) addText(s string) (offset int) {
	offset = len(d.sections[secText])
	d.sections[secText] = append(d.sections[secText], s...)
	return offset
}

// reversed returns the links as they are walked: from each symbol to its
// dependents, and from each method to those that it implements.
func (d *draft) reversed() []link {
	back := make([]link, 0, len(d.links))
	// usedBy holds, for each symbol, one more than the last file seen to use it.
	// Going backwards meets a file's imports after the uses that explain them.
	usedBy := make([]int32, len(d.nodes))
	for _, l := range slices.Backward(d.links) {
		from := l.from()
		a := l.arc() &^ arcImplicit
		to := a.end()
		file := d.fileOf(from) + 1
		switch a.relation() {
		case lang.Imports:
			if usedBy[to] == file {
				continue // the file would be counted twice
			}
		case lang.Implements:
			mock := d.nodes[from].standing.is(isTest) && !d.nodes[to].standing.is(isTest)
			if d.isMember(from) && d.isMember(to) && !mock {
				back = append(back, newLink(from, a|arcDispatch))
			}
		case lang.Calls, lang.Uses:
			if d.isMember(to) && !d.callsSuper(from, to) {
				a |= arcVirtual
			}
		}
		if a.confidence() > lang.Potential {
			usedBy[to] = file
		}
		back = append(back, newLink(to, a.to(from)))
	}
	slices.Reverse(back)

	leadsOn := make([]bool, len(d.nodes))
	for _, l := range back {
		// That one file imports another says little about a symbol that the other uses.
		leadsOn[l.from()] = !d.nodes[l.from()].standing.is(isFile)
	}
	for i, l := range back {
		if d.nodes[l.arc().end()].standing.is(isTest) {
			back[i] |= link(arcTest)
		}
		if !leadsOn[l.arc().end()] {
			back[i] |= link(arcLast)
		}
	}
	return back
}

func (d *draft) fileOf(id int) int32 {
	for !d.nodes[id].standing.is(isFile) {
		id = int(d.nodes[id].parent)
	}
	return int32(id)
}

// isMember reports whether a symbol is of a kind that can be overridden.
func (d *draft) isMember(id int) bool {
	kind := kinds[d.nodes[id].kind]
	return kind == lang.Method || kind == lang.Field || kind == lang.Function
}

// callsSuper reports whether from overrides the class method that it calls. Such
// a call is taken to be for the inherited code, which no sibling can replace.
func (d *draft) callsSuper(from, to int) bool {
	if kinds[d.nodes[d.nodes[to].parent].kind] != lang.Class {
		return false
	}
	override := newLink(from, newArc(to, lang.Implements, lang.Potential))
	i, _ := slices.BinarySearch(d.links, override)
	return i < len(d.links) && d.links[i].repeats(override)
}

// tabulate groups the arcs of links by the symbol that they leave, keeping their order.
func tabulate(symbols int, links []link) (starts, arcs words) {
	next := make([]int32, symbols+1)
	for _, l := range links {
		next[l.from()+1]++
	}
	starts = make(words, 4*len(next))
	arcs = make(words, 4*len(links))
	for id := range symbols {
		next[id+1] += next[id]
		starts.set(id+1, int(next[id+1]))
	}
	for _, l := range links {
		arcs.set(int(next[l.from()]), int(l.arc()))
		next[l.from()]++
	}
	return starts, arcs
}
