package query

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// The weight of a word of the task, by where it is found.
const (
	inName  = 3.0
	inOwner = 1.2 // the name of the enclosing type
	inPath  = 1.2
	inDoc   = 1.2
	inBody  = 0.4
)

const (
	maxScanned = 8 << 20 // bytes of source searched for words; names and paths are searched in full
	seeds      = 3       // how many of the best matches boost their neighbours
)

// A match is a symbol and how well it fits a task.
type match struct {
	graph.Symbol
	hits  []float64 // for each term
	focus float64   // the share of its name's words that are terms
	score float64
	why   string // its relation to a better match, if that raised its score
}

// A search ranks a work tree's files and symbols for a task.
type search struct {
	g                *graph.Graph
	root             string
	terms, compounds []string
	files            []*candidate
	byPath           map[string]*candidate
	all              []*match
	matches          map[graph.Symbol]*match
}

// newSearch weighs the evidence for a task, which names some symbols outright.
func newSearch(g *graph.Graph, root, task string, named []graph.Symbol, p past) *search {
	s := &search{
		g: g, root: root, terms: terms(task), compounds: compounds(task),
		byPath: map[string]*candidate{}, matches: map[graph.Symbol]*match{},
	}
	s.matchNames()
	s.matchPaths()
	s.matchPast(p)
	for _, symbol := range named {
		if f := s.byPath[symbol.Path]; f != nil {
			f.named = true
		}
	}
	s.score()
	s.weighFiles()
	s.matchSource()
	s.score()
	s.weighFiles()
	s.raiseNeighbours()
	return s
}

// rank returns the relevant symbols, best first, starting with those in named.
func (s *search) rank(named []graph.Symbol) []*match {
	all := s.all
	byScore := func(a, b *match) int { return cmp.Compare(b.score, a.score) }
	best := math.SmallestNonzeroFloat32
	for _, m := range all {
		m.score *= math.Sqrt(s.byPath[m.Path].chance / s.files[0].chance)
		best = max(best, m.score)
	}
	for _, symbol := range named {
		if m := s.matches[symbol]; m != nil {
			m.score += 2 * best
		}
	}
	slices.SortStableFunc(all, byScore)
	for _, seed := range all[:min(len(all), seeds)] {
		s.boostNeighbours(seed, min(seed.score, 2*best)/4)
	}
	slices.SortStableFunc(all, byScore)
	if weak := slices.IndexFunc(all, func(m *match) bool { return m.score == 0 || m.score < min(best, all[0].score)/5 }); weak >= 0 {
		return all[:weak]
	}
	return all
}

func (s *search) matchNames() {
	var place []string
	for symbol := range s.g.Symbols() {
		if symbol.Name == "" {
			place = words(strings.TrimSuffix(symbol.Path, filepath.Ext(symbol.Path)))
			s.byPath[symbol.Path] = &candidate{Symbol: symbol}
			s.files = append(s.files, s.byPath[symbol.Path])
			continue
		}
		dot := strings.LastIndexByte(symbol.Name, '.') + 1
		owner := words(symbol.Name[:dot])
		name := words(symbol.Name[dot:])
		m := &match{Symbol: symbol, hits: make([]float64, len(s.terms))}
		for i, term := range s.terms {
			switch {
			case slices.Contains(name, term):
				m.hits[i] = inName
				m.focus += 1 / float64(len(name))
			case slices.Contains(owner, term):
				m.hits[i] = inOwner
			case slices.Contains(place, term):
				m.hits[i] = inPath
			}
		}
		s.matches[symbol] = m
		s.all = append(s.all, m)
		f := s.byPath[symbol.Path]
		f.matches = append(f.matches, m)
	}
}

// matchSource searches comments and bodies, in the most promising files first.
func (s *search) matchSource() {
	scanned := 0
	for _, f := range s.files {
		source, err := readSource(s.root, f.Path)
		scanned += len(source)
		if scanned > maxScanned {
			return
		} else if err != nil {
			continue // its names still count
		}
		source = strings.ToLower(source)
		f.terms = countEach(source, s.terms)
		f.compounds = countEach(source, s.compounds)
		s.matchBodies(f.matches, strings.Split(source, "\n"))
	}
}

func countEach(source string, words []string) []int {
	counts := make([]int, len(words))
	for i, word := range words {
		counts[i] = strings.Count(source, word)
	}
	return counts
}

func (s *search) matchBodies(file []*match, lines []string) {
	for i, m := range file {
		first, last := extent(lines, m.Symbol)
		if i+1 < len(file) && file[i+1].Line > m.Line {
			last = min(last, file[i+1].Line) // a member's words do not count for its class
		}
		line := min(m.Line, last)
		doc := strings.Join(lines[first-1:line], "\n")
		body := strings.Join(lines[line:min(last, line+80)], "\n")
		if parts := strings.SplitN(body, `"""`, 3); len(parts) == 3 { // a Python docstring is inside the body
			summary, _, _ := strings.Cut(parts[1], "\n\n")
			doc += summary
		}
		for i, term := range s.terms {
			if strings.Contains(doc, term) {
				m.hits[i] = max(m.hits[i], inDoc)
			} else if strings.Contains(body, term) {
				m.hits[i] = max(m.hits[i], inBody)
			}
		}
	}
}

func readSource(root, path string) (string, error) {
	data, err := os.ReadFile(filepath.Join(root, path))
	return text.Clean(data), err
}

// extent returns a symbol's first and last line, counting the comments and
// decorators above it.
func extent(lines []string, s graph.Symbol) (first, last int) {
	last = min(max(s.EndLine, s.Line, 1), len(lines))
	for first = min(max(s.Line, 1), last); first > 1; first-- {
		if above := strings.TrimSpace(lines[first-2]); above == "" || !strings.ContainsAny(above[:1], "/*#@[") {
			break
		}
	}
	return first, last
}

// score weighs each hit by the rarity of its word, and favours symbols that are
// central, that match many of the words, and that are neither one line nor a
// class too long to show.
func (s *search) score() {
	all := s.all
	found := make([]float64, len(s.terms))
	for _, m := range all {
		for i, hit := range m.hits {
			found[i] += min(hit, 1)
		}
	}
	for _, m := range all {
		sum := 0.0
		covered := 0.0
		for i, hit := range m.hits {
			if hit > 0 {
				sum += hit * math.Log(1+float64(len(all))/found[i])
				covered++
			}
		}
		m.score = sum * math.Sqrt(covered) * (1 + m.focus/2) * (1 + m.Percentile/250)
		switch lines := m.EndLine - m.Line + 1; {
		case m.Test:
			m.score *= 0.4
		case lines == 1, lines > 60 && m.Kind == lang.Class:
			m.score *= 0.6
		}
	}
}

func (s *search) boostNeighbours(seed *match, boost float64) {
	raise := func(symbol graph.Symbol, why string) {
		if m := s.matches[symbol]; m != nil && m != seed && m.why == "" && m.score < seed.score {
			m.score += boost
			m.why = why
			if m.EndLine == m.Line {
				m.score -= boost / 2
			}
		}
	}
	for _, e := range s.g.Dependencies(seed.Symbol) {
		if e.Confidence != lang.Potential {
			raise(e.To, "used by "+seed.Name)
		}
	}
	for _, d := range s.g.Summarize(seed.Symbol, 4).Top {
		if d.Depth == 1 {
			raise(d.Symbol, "uses "+seed.Name)
		}
	}
}
