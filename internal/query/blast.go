package query

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/session"
	"github.com/byleave/byleave/internal/text"
)

// A BlastResult is all that a change to one symbol or file may break.
type BlastResult struct {
	Symbol     string    `json:"symbol"`
	Kind       lang.Kind `json:"kind"`
	Line       int       `json:"line"`
	Percentile float64   `json:"percentile"`
	HighImpact bool      `json:"high_impact"` // for a file: any of its symbols is
	Reach

	graph *graph.Graph
	roots []graph.Symbol
}

// A Reach is what depends on some symbols. Its counts include confirmed and
// likely dependents outside tests.
type Reach struct {
	Risk       graph.Risk   `json:"risk"`
	Total      int          `json:"total"`
	Direct     int          `json:"direct"`
	LowerBound string       `json:"lower_bound,omitempty"` // why dependents may be missing
	Tests      []string     `json:"tests"`                 // files, nearest first
	Unread     graph.Unread `json:"unread"`
	// PossibleTests are those of Tests from which the graph has no path to the code.
	PossibleTests []PossibleTest `json:"possible_tests"`
	Dependents    []Dependent    `json:"dependents"` // by depth, then confidence, then rank
}

// A Dependent is a [graph.Dependent] as it is reported.
type Dependent struct {
	Symbol     string          `json:"symbol"`
	Line       int             `json:"line"`
	Depth      int             `json:"depth"`
	Confidence lang.Confidence `json:"confidence"`
	Test       bool            `json:"test"`
	Via        string          `json:"via"` // what it depends on directly
	Relation   lang.Relation   `json:"relation"`
	Unseen     string          `json:"unseen,omitempty"` // what hides it from the graph, if a search by name found it

	path string
}

// Counts reports whether d is confirmed or likely, and no test.
func (d Dependent) Counts() bool { return !d.Test && d.Confidence != lang.Potential }

// Blast returns the radius of a symbol or file, and records that it has been
// seen, so that the hook does not nudge with it again. It is valid until c is closed.
func Blast(c *checkout.Checkout, typed string) (BlastResult, error) {
	g, roots, err := resolve(c, typed)
	if err != nil {
		return BlastResult{}, err
	}
	p, _, err := policyOf(c)
	if err != nil {
		return BlastResult{}, err
	}
	root := roots[0]
	if root.Name == "" {
		roots = g.File(root.Path)
	}
	reach, err := ReachOf(c, roots)
	if err != nil {
		return BlastResult{}, err
	}
	r := BlastResult{Symbol: root.String(), Kind: cmp.Or(root.Kind, "file"), Line: root.Line, Reach: reach, graph: g, roots: roots}
	r.chooseTests(c, g, testTarget{files: []string{root.Path}, symbols: roots, whole: root.Name == ""})
	var gated []string
	for _, s := range roots {
		r.Percentile = max(r.Percentile, s.Percentile)
		r.HighImpact = r.HighImpact || g.HighImpact(s, p.Sensitivity())
		if g.HighImpact(s, lang.Strict) { // the gate never stops at a symbol below this
			gated = append(gated, s.String())
		}
	}
	if err := g.Err(); err != nil {
		return BlastResult{}, err
	}
	if len(gated) > 0 {
		session.NoteAsked(c, gated...)
	}
	return r, nil
}

func reachOf(b graph.Blast) Reach {
	r := Reach{Risk: b.Risk, LowerBound: b.LowerBound, Dependents: make([]Dependent, len(b.Dependents))}
	for i, d := range b.Dependents {
		r.Dependents[i] = Dependent{
			Symbol:     d.String(),
			Line:       d.Line,
			Depth:      d.Depth,
			Confidence: d.Confidence,
			Test:       d.Test,
			Via:        d.Via.String(),
			Relation:   d.Relation,
			path:       d.Path,
		}
	}
	r.count()
	return r
}

func (r *Reach) count() {
	r.Total = 0
	r.Direct = 0
	for _, d := range r.Dependents {
		if d.Counts() {
			r.Total++
			if d.Depth == 1 {
				r.Direct++
			}
		}
	}
}

// Mermaid draws the radius as a flowchart.
func (r BlastResult) Mermaid() string {
	blast := r.graph.Blast(r.roots...)
	blast.LowerBound = r.LowerBound
	return flowchart(blast, r.roots)
}

// Show writes the radius as text.
func (r BlastResult) Show(w io.Writer, s Style) {
	about := string(r.Kind)
	if r.roots[0].Name != "" {
		about += fmt.Sprintf(", line %d", r.Line)
	}
	if r.HighImpact {
		about += ", high-impact"
	}
	fmt.Fprintf(w, "%s (%s)\n", s.Bold(text.Line(r.Symbol)), about)
	r.showSummary(w, s)
	r.showDependents(w, s)
}

func (r Reach) showSummary(w io.Writer, s Style) {
	var likely, potential, tests int
	for _, d := range r.Dependents {
		switch {
		case d.Confidence == lang.Potential:
			potential++
		case d.Test:
			tests++
		case d.Confidence == lang.Likely:
			likely++
		}
	}
	summary := text.Count(r.Total, "dependent")
	if r.LowerBound != "" {
		summary = "at least " + summary
	}
	if r.Total > 0 {
		summary += fmt.Sprintf(" (%d direct; %d confirmed, %d likely)", r.Direct, r.Total-likely, likely)
	} else if r.LowerBound != "" {
		summary = "no dependents that the graph can see"
	}
	if tests > 0 {
		summary += fmt.Sprintf(", plus %d in tests", tests)
	}
	if potential > 0 {
		summary += fmt.Sprintf(", plus %d by name only", potential)
	}
	fmt.Fprintf(w, "%s: %s\n", s.risk(r.Risk), summary)
	if r.LowerBound != "" {
		fmt.Fprintf(w, "This is a lower bound: %s.\n", text.Line(r.LowerBound))
	} else if r.Total == 0 {
		fmt.Fprintln(w, "Use by reflection, or from outside this repository, is not seen.")
	}
	showUnread(w, r.Unread)
}

func (r Reach) showDependents(w io.Writer, s Style) {
	var potential []Dependent
	t := tree{style: s, below: map[string][]Dependent{}, shown: map[string]bool{}}
	for _, d := range r.Dependents {
		switch {
		case s.All || d.Counts():
			t.add(d)
		case !d.Test && (d.Depth == 1 || d.Unseen != ""):
			potential = append(potential, d)
		}
	}
	if len(t.top) > 0 {
		fmt.Fprintf(w, "\n%s\n", s.Bold("Dependents:"))
		t.choose()
		t.draw(w, t.top, "")
	}
	section(w, s, "Potential, by name only", potential, 8, s.dependent)
	r.showTests(w, s)
	if len(t.shown) < r.Total {
		fmt.Fprintln(w, s.Dim(fmt.Sprintf("\nShown: %d of %d dependents. --all lists everything.", len(t.shown), r.Total)))
	}
}

func (s Style) dependent(d Dependent) string {
	notes := []string{d.Relation.String(), fmt.Sprint("line ", d.Line)}
	if d.Confidence != lang.Confirmed {
		notes = append(notes, d.Confidence.String())
	}
	if d.Unseen != "" {
		notes = append(notes, d.Unseen)
	}
	if d.Test {
		notes = append(notes, "test")
	}
	return text.Line(d.Symbol) + "  " + s.Dim("("+strings.Join(notes, ", ")+")")
}

// A tree puts each dependent under the one through which it was reached.
type tree struct {
	style Style
	top   []Dependent
	below map[string][]Dependent // by the symbol above
	shown map[string]bool
}

// The limits of a tree. Direct dependents break first, so they get the most room.
const (
	maxTop      = 20
	maxBranches = 3
	maxNodes    = 32
)

// add takes dependents in the order of their depth. One whose path to the root
// leads through a symbol that is not in the tree goes to the top.
func (t *tree) add(d Dependent) {
	if _, known := t.below[d.Symbol]; known {
		return // one name with two kinds
	}
	if siblings, known := t.below[d.Via]; known && d.Depth > 1 {
		t.below[d.Via] = append(siblings, d)
	} else {
		t.top = append(t.top, d)
	}
	t.below[d.Symbol] = nil
}

// choose marks the dependents that fit within the limits, nearest first.
func (t *tree) choose() {
	queue, _ := truncate(t.style, t.top, maxTop)
	for queue = slices.Clone(queue); len(queue) > 0 && (t.style.All || len(t.shown) < maxNodes); queue = queue[1:] {
		t.shown[queue[0].Symbol] = true
		branches, _ := truncate(t.style, t.below[queue[0].Symbol], maxBranches)
		queue = append(queue, branches...)
	}
}

func (t *tree) size(list []Dependent) int {
	n := len(list)
	for _, d := range list {
		n += t.size(t.below[d.Symbol])
	}
	return n
}

func (t *tree) draw(w io.Writer, list []Dependent, indent string) {
	for i, d := range list {
		if !t.shown[d.Symbol] {
			fmt.Fprintf(w, "%s└─ %s\n", indent, t.style.more(t.size(list[i:])))
			return
		}
		branch := "├─ "
		trunk := "│  "
		if i == len(list)-1 {
			branch = "└─ "
			trunk = "   "
		}
		line := t.style.dependent(d)
		below := t.below[d.Symbol]
		if len(below) > 0 && !t.shown[below[0].Symbol] {
			line += t.style.Dim(fmt.Sprintf(" +%d", t.size(below)))
			below = nil
		}
		fmt.Fprintln(w, indent+branch+line)
		t.draw(w, below, indent+trunk)
	}
}
