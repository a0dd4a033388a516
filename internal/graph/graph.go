// Package graph knows a repository's symbols, what depends on each, and which
// of them matter most.
//
// [Update] brings an index up to date. Each language in package lang parses the
// files that changed and resolves their references, and those of the files that
// looked up something that changed; the edges of the rest are carried over.
// The symbols are then ranked, and all is written as one file that
// [Open] maps into memory, so the hook pays only for the parts that it reads.
// [Build] makes the same graph in memory, trusting nothing on disk. [Outline]
// reads one file and needs no index.
//
// Every edge has a confidence. Only confirmed and likely edges count toward a
// rank or a number of dependents, and where files could not be read an answer
// says that it is a lower bound.
package graph

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A Graph is an index, ready for queries, which may run at once. A query that
// meets damage finds nothing, so check [Graph.Err] before trusting an answer.
type Graph struct {
	*image
	overview overview
	release  func() error
}

// A Symbol is a declaration, or with no Name, a file as such.
type Symbol struct {
	Path, Name    string
	Kind          lang.Kind // empty for a file
	Line, EndLine int
	Test          bool
	// Percentile is the share of symbols that rank lower, from 0 to 100. Tests
	// and files have no rank.
	Percentile float64

	id int // the index plus one, so that the zero Symbol is none
}

// String returns "path::Name", or the path of a file.
func (s Symbol) String() string {
	if s.Name == "" {
		return s.Path
	}
	return s.Path + "::" + s.Name
}

// An Edge says that From depends directly on To.
type Edge struct {
	From, To   Symbol
	Relation   lang.Relation
	Confidence lang.Confidence
	Line       int // the first in From's file that says so
}

// kinds numbers the kinds for storage.
var kinds = [...]lang.Kind{
	"", lang.Function, lang.Method, lang.Class, lang.Interface, lang.Type, lang.Field, lang.Variable, lang.Constant, lang.Module,
	lang.Resource, lang.Block, lang.Component,
}

// Open returns the index that [Update] last wrote at indexPath, in a time that
// does not depend on its size. If this build wrote none, the error is [fs.ErrNotExist].
func Open(indexPath string) (*Graph, error) {
	data, release, err := mapFile(indexPath)
	if err != nil {
		return nil, err
	}
	g, err := load(data)
	if err != nil {
		_ = release() // the damage is the error to report
		return nil, fmt.Errorf("%s: %w", indexPath, err)
	}
	g.release = release
	return g, nil
}

func load(data []byte) (*Graph, error) {
	m, err := openImage(data)
	if err != nil {
		return nil, err
	}
	o, err := decodeOverview(m.whole(secOverview))
	if err != nil {
		return nil, ErrDamaged
	}
	return &Graph{image: m, overview: o}, nil
}

// Close releases the index. Symbols that it gave stay valid. No query may be
// running, and later ones fail as if they met damage.
func (g *Graph) Close() error {
	release := g.release
	if release == nil {
		return nil
	}
	g.release = nil
	g.damaged.Store(true)
	return release()
}

// Err returns [ErrDamaged] if any query so far has met damage.
func (g *Graph) Err() error {
	if g.damaged.Load() {
		return ErrDamaged
	}
	return nil
}

// File returns the file at path itself, followed by its declarations in source
// order, or nothing if it is not indexed.
func (g *Graph) File(path string) []Symbol {
	first, end := g.span(path)
	return slices.Collect(g.symbolsIn(first, end))
}

// Lookup returns the symbols of that name in the file at path: several only if
// their kinds differ. The empty name gives the file itself.
func (g *Graph) Lookup(path, name string) []Symbol {
	var found []Symbol
	for id, end := g.span(path); id < end; id++ {
		if string(g.name(id)) == name {
			found = append(found, g.symbol(id))
		}
	}
	return found
}

// Symbols yields every file and declaration, by path and then in source order.
func (g *Graph) Symbols() iter.Seq[Symbol] { return g.symbolsIn(0, g.count()) }

// Edges yields every edge, in the order of From and then of To.
func (g *Graph) Edges() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		for s := range g.Symbols() {
			for _, e := range g.Dependencies(s) {
				if !yield(e) {
					return
				}
			}
		}
	}
}

// Dependencies returns the edges that leave s.
func (g *Graph) Dependencies(s Symbol) []Edge {
	if s.id == 0 {
		return nil
	}
	arcs := g.dependencies(s.id - 1)
	lines := g.lines(s.id - 1)
	edges := make([]Edge, arcs.len())
	for i := range edges {
		a := arc(arcs.at(i))
		edges[i] = Edge{From: s, To: g.symbol(a.end()), Relation: a.relation(), Confidence: a.confidence(), Line: cmp.Or(lines.at(i), s.Line)}
	}
	return edges
}

// FileDependents returns the other files that have a confirmed or likely edge to
// anything in the file at path. Unlike [Graph.Blast], it counts every import.
func (g *Graph) FileDependents(path string) []string {
	var files []int
	first, end := g.span(path)
	for id := first; id < end; id++ {
		arcs := g.dependents(id)
		for i := range arcs.len() {
			a := arc(arcs.at(i))
			if a.confidence() > lang.Potential && a&arcDispatch == 0 && (a.end() < first || a.end() >= end) {
				files = append(files, g.symbolWords(a.end()).at(symbolFile))
			}
		}
	}
	slices.Sort(files)
	var paths []string
	for _, file := range slices.Compact(files) {
		paths = append(paths, string(g.path(file)))
	}
	return paths
}

// ReferenceLine returns the first line on which d names its Via, a member of
// that, or a method that it implements. If there is none, it returns d's own.
func (g *Graph) ReferenceLine(d Dependent) int {
	name := func(s Symbol) string { return s.Name[strings.LastIndexByte(s.Name, '.')+1:] }
	var direct, indirect []int
	for _, e := range g.Dependencies(d.Symbol) {
		inside := e.To.Path == d.Via.Path && (d.Via.Name == "" || strings.HasPrefix(e.To.Name, d.Via.Name+"."))
		switch {
		case e.To.id == d.Via.id || inside:
			direct = append(direct, e.Line)
		case name(e.To) == name(d.Via):
			indirect = append(indirect, e.Line)
		}
	}
	switch {
	case direct != nil:
		return slices.Min(direct)
	case indirect != nil:
		return slices.Min(indirect)
	}
	return d.Line
}

func (g *Graph) count() int { return g.size(secStandings) / 4 }

func (g *Graph) symbolsIn(first, end int) iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) {
		for id := first; id < end; id++ {
			if s := g.symbol(id); g.Err() != nil || !yield(s) {
				return
			}
		}
	}
}

func (g *Graph) symbol(id int) Symbol {
	w := g.symbolWords(id)
	standing := g.standing(id)
	return Symbol{
		Path:       string(g.path(w.at(symbolFile))),
		Name:       string(g.name(id)),
		Kind:       kinds[w.at(symbolKind)%len(kinds)],
		Line:       w.at(symbolLine),
		EndLine:    w.at(symbolEndLine),
		Test:       standing.is(isTest),
		Percentile: standing.percentile(),
		id:         id + 1,
	}
}

// span returns the range of the symbols of the file at path.
func (g *Graph) span(path string) (first, end int) {
	n := g.size(secFiles) / (4 * fileWords)
	file := sort.Search(n, func(i int) bool { return string(g.path(i)) >= path })
	if file == n || string(g.path(file)) != path {
		return 0, 0
	}
	return g.fileSpan(file)
}

func (g *Graph) fileSpan(file int) (first, end int) {
	w := g.words(secFiles, file*fileWords, fileWords)
	return w.at(fileFirst), min(w.at(fileEnd), g.count())
}

func (g *Graph) path(file int) []byte {
	w := g.words(secFiles, file*fileWords, fileWords)
	return g.bytes(secText, w.at(filePath), w.at(filePathLen))
}

func (g *Graph) name(id int) []byte {
	w := g.symbolWords(id)
	return g.bytes(secText, w.at(symbolName), w.at(symbolNameLen))
}

func (g *Graph) symbolWords(id int) words { return g.words(secSymbols, id*symbolWords, symbolWords) }
func (g *Graph) standing(id int) standing { return standing(g.words(secStandings, id, 1).at(0)) }
func (g *Graph) dependents(id int) words  { return g.arcs(secInStart, secIn, id) }
func (g *Graph) dependencies(id int) words {
	return g.arcs(secOutStart, secOut, id)
}

func (g *Graph) lines(id int) words { return g.arcs(secOutStart, secOutLines, id) }

// countDependencies returns how many arcs leave a range of symbols.
func (g *Graph) countDependencies(first, end int) int {
	starts := g.words(secOutStart, first, end-first+1)
	return starts.at(end-first) - starts.at(0)
}

func (g *Graph) arcs(starts, arcs section, id int) words {
	w := g.words(starts, id, 2)
	return g.words(arcs, w.at(0), w.at(1)-w.at(0))
}
