package graph

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A Dependent is a symbol that a change to a root may break.
type Dependent struct {
	Symbol
	// Depth is the length of its shortest path to a root. A path with a
	// potential edge counts only if there is no other.
	Depth int
	// Confidence is the weakest link of its surest path.
	Confidence lang.Confidence
	Via        Symbol        // the next step on the shortest path; at depth 1, a root
	Relation   lang.Relation // how it depends on Via
}

// Counts reports whether d is among the dependents that are counted: the
// confirmed and likely ones outside tests.
func (d Dependent) Counts() bool { return !d.Test && d.Confidence != lang.Potential }

// Risk grades a change by what depends on it.
type Risk string

// The grades count confirmed and likely dependents outside tests.
const (
	Low    Risk = "low"    // fewer than 3 dependents, and the graph is complete
	Medium Risk = "medium" // 3 or more, or the count is a lower bound
	High   Risk = "high"   // 10 or more direct ones, or a root is high-impact when [lang.Balanced] and 3 other files use it
)

// The counts at which a grade begins.
const (
	someDependents = 3
	manyDirect     = 10
	manyFiles      = 3
)

// A Blast is all that depends on some roots.
type Blast struct {
	Dependents []Dependent // by depth, then confidence, then rank
	Risk       Risk
	LowerBound string // why dependents may be missing, or ""
}

// A Use is a dependent, with the line on which it names its Via.
type Use struct {
	Dependent
	At int
}

// A Summary is a [Blast] in brief. It counts confirmed and likely dependents.
type Summary struct {
	Direct, Total int // tests aside
	Tests         int // dependents that are tests
	Top           []Use
	TestFiles     []string // the nearest few
	Risk          Risk
	LowerBound    string
}

const (
	// summaryBudget is how many edges a summary follows. Direct dependents are
	// counted in full even so.
	summaryBudget = 3000
	nearestTests  = 3
)

// Blast returns all that depends on any of roots. What depends on a member of a
// class, or on a declaration in a file, depends on that class or file.
func (g *Graph) Blast(roots ...Symbol) Blast {
	r := g.survey(roots, math.MaxInt)
	var b Blast
	b.Risk, b.LowerBound = r.grade()
	r.counted = slices.Clone(r.all.reached)
	r.all.spread(lang.Potential)
	for depth := 1; depth < len(r.all.levels); depth++ {
		level := r.all.levels[depth]
		slices.SortFunc(level, r.compare)
		b.Dependents = slices.Grow(b.Dependents, len(level))
		for _, s := range level {
			b.Dependents = append(b.Dependents, r.dependent(s, depth))
		}
	}
	return b
}

// Summarize counts the dependents of s and names the first top of them outside
// tests: the nearest first, and of those, the ones in other files, which whoever
// edits s has not got in view. Its work is bounded: where there are very
// many, Total and Tests are lower bounds, and LowerBound says so.
func (g *Graph) Summarize(s Symbol, top int) Summary {
	r := g.survey([]Symbol{s}, summaryBudget)
	sum := Summary{Direct: r.direct(), Total: r.all.total, TestFiles: r.testFiles(nearestTests)}
	sum.Risk, sum.LowerBound = r.grade()
	sum.Tests = -sum.Total
	for depth := 1; depth < len(r.all.levels); depth++ {
		sum.Tests += len(r.all.levels[depth])
		for _, s := range r.best(depth, top-len(sum.Top)) {
			d := r.dependent(s, depth)
			sum.Top = append(sum.Top, Use{Dependent: d, At: g.ReferenceLine(d)})
		}
	}
	return sum
}

// A radius is the outcome of the walks from some roots.
type radius struct {
	g         *Graph
	roots     []Symbol
	confirmed *walk // over confirmed edges
	all       *walk // over confirmed and likely edges, and in the end perhaps the rest
	counted   set   // what all had reached before it took potential edges
}

func (g *Graph) survey(roots []Symbol, budget int) *radius {
	var ids []int
	for _, s := range roots {
		if s.id > 0 {
			ids = append(ids, s.id-1)
		}
	}
	from := func(least lang.Confidence) *walk {
		w := newWalk(g)
		w.budget = budget
		w.start(ids...)
		w.spread(least)
		return w
	}
	r := &radius{g: g, roots: roots, confirmed: from(lang.Confirmed), all: from(lang.Likely)}
	r.counted = r.all.reached
	return r
}

func (r *radius) confidence(id int) lang.Confidence {
	switch {
	case r.confirmed.reached.has(id):
		return lang.Confirmed
	case r.counted.has(id):
		return lang.Likely
	}
	return lang.Potential
}

func (r *radius) compare(a, b step) int {
	x := a.arc.end()
	y := b.arc.end()
	if c := cmp.Compare(r.confidence(y), r.confidence(x)); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(r.g.standing(y).percentile(), r.g.standing(x).percentile()), x-y)
}

// best returns the first n dependents at one depth, tests aside, without sorting
// them all.
func (r *radius) best(depth, n int) []step {
	if n <= 0 {
		return nil
	}
	first, end := r.g.span(r.roots[0].Path)
	atHome := func(s step) int {
		if id := s.arc.end(); first <= id && id < end {
			return 1
		}
		return 0
	}
	compare := func(a, b step) int { return cmp.Or(atHome(a)-atHome(b), r.compare(a, b)) }
	var best []step
	for _, s := range r.all.levels[depth] {
		if s.isTest() || len(best) == n && compare(s, best[n-1]) > 0 {
			continue
		}
		i, _ := slices.BinarySearchFunc(best, s, compare)
		best = slices.Insert(best[:min(len(best), n-1)], i, s)
	}
	return best
}

func (r *radius) dependent(s step, depth int) Dependent {
	via := int(s.via)
	if depth == 1 {
		via = r.rootOf(via)
	}
	return Dependent{
		Symbol: r.g.symbol(s.arc.end()), Depth: depth, Confidence: r.confidence(s.arc.end()),
		Via: r.g.symbol(via), Relation: s.arc.relation(),
	}
}

// rootOf returns the nearest root that is, or encloses, a symbol at depth 0.
func (r *radius) rootOf(id int) int {
	for !slices.ContainsFunc(r.roots, func(root Symbol) bool { return root.id == id+1 }) {
		parent := r.g.symbolWords(id).at(symbolParent)
		if parent >= id {
			break
		}
		id = parent
	}
	return id
}

func (r *radius) direct() int {
	n := 0
	if len(r.all.levels) > 1 {
		for _, s := range r.all.levels[1] {
			if !s.isTest() {
				n++
			}
		}
	}
	return n
}

// testFiles returns the files of the nearest tests, n at most. Those that only
// support tests come last, since running one runs nothing.
func (r *radius) testFiles(n int) []string {
	var paths, support []string
	seen := map[int]bool{}
	for depth := 1; depth < len(r.all.levels); depth++ {
		for _, s := range r.all.levels[depth] {
			if !s.isTest() {
				continue
			}
			if file := r.g.symbolWords(s.arc.end()).at(symbolFile); !seen[file] {
				seen[file] = true
				if name := string(r.g.path(file)); SupportsTests(name) {
					support = append(support, name)
				} else if paths = append(paths, name); len(paths) == n {
					return paths
				}
			}
		}
	}
	return append(paths, support[:min(len(support), n-len(paths))]...)
}

func (r *radius) grade() (risk Risk, lowerBound string) {
	lowerBound = r.lowerBound()
	central := slices.ContainsFunc(r.roots, func(s Symbol) bool { return r.g.HighImpact(s, lang.Balanced) })
	switch {
	case r.direct() >= manyDirect || central && r.otherFiles() >= manyFiles:
		return High, lowerBound
	case r.all.total >= someDependents || lowerBound != "":
		return Medium, lowerBound
	}
	return Low, ""
}

// otherFiles counts the files that depend directly on a root in another, tests aside.
func (r *radius) otherFiles() int {
	fileOf := func(id int) int { return r.g.symbolWords(id).at(symbolFile) }
	files := map[int]bool{}
	if len(r.all.levels) > 1 {
		for _, s := range r.all.levels[1] {
			if file := fileOf(s.arc.end()); !s.isTest() && file != fileOf(int(s.via)) {
				files[file] = true
			}
		}
	}
	return len(files)
}

func (r *radius) lowerBound() string {
	var reasons []string
	// No edge crosses between languages, so a gap in another hides nothing.
	gaps := 0
	for i, n := range r.g.overview.gaps {
		inLanguage := func(s Symbol) bool { return sourceLanguage(s.Path) == &languages[i] }
		if len(r.roots) == 0 || slices.ContainsFunc(r.roots, inLanguage) {
			gaps += n
		}
	}
	if gaps == 1 {
		reasons = append(reasons, "1 file could not be read in full")
	} else if gaps > 1 {
		reasons = append(reasons, fmt.Sprint(gaps, " files could not be read in full"))
	}
	if off := r.g.overview.off; len(off) > 0 {
		reasons = append(reasons, "this build cannot read "+strings.Join(off, ", "))
	}
	if slices.ContainsFunc(r.roots, func(s Symbol) bool { return s.id == 0 }) {
		reasons = append(reasons, "a symbol is not in the index")
	}
	if r.all.cut {
		reasons = append(reasons, "counting stopped early")
	}
	if r.g.Err() != nil {
		reasons = append(reasons, "the index is damaged")
	}
	return strings.Join(reasons, "; ")
}
