package query

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/internal/unseen"
	"github.com/byleave/byleave/refs"
)

// An ImpactResult is what a branch and its work tree have changed, and what that reaches.
type ImpactResult struct {
	Target           string             `json:"target"`
	Base             refs.ID            `json:"base"`
	Files            int                `json:"files"`
	Changed          []ChangedSymbol    `json:"changed"` // the most dangerous first
	Breaks           []breaks.Break     `json:"breaks"`
	PossibleBreaks   []breaks.Break     `json:"possible_breaks"` // where the graph's types cannot tell
	UntouchedCallers []UntouchedCallers `json:"untouched_callers"`
	// Gaps are changed source files that could not be read in full.
	Gaps []graph.Gap `json:"gaps"`
	// Ungraded are files with changes that the graph says nothing about.
	Ungraded []graph.Gap `json:"ungraded"`
	Reach
}

// A ChangedSymbol is a symbol whose tokens differ from the base's.
type ChangedSymbol struct {
	Symbol     string     `json:"symbol"`
	Change     change.How `json:"change"`
	Line       int        `json:"line"`
	HighImpact bool       `json:"high_impact"`
	Test       bool       `json:"test"`
}

// An impactBuilder builds an [ImpactResult].
type impactBuilder struct {
	ImpactResult
	sensitivity lang.Sensitivity
	now, was    *graph.Graph // was is the base's, if anything needs it
	sources     []*change.File
	touches     map[string][]change.Touch // by path
}

// Impact compares the work tree with its merge base with the branch of that name,
// or with its own target if the name is empty.
func Impact(c *checkout.Checkout, target string) (ImpactResult, error) {
	t, err := remote.FindTarget(c, target)
	if err != nil {
		return ImpactResult{}, err
	}
	base, files, err := changedSince(c, t)
	if err != nil {
		return ImpactResult{}, err
	}
	p, _, err := policyOf(c)
	if err != nil {
		return ImpactResult{}, err
	}
	g, report, err := c.WorkGraph()
	if err != nil {
		return ImpactResult{}, err
	}
	a := impactBuilder{sensitivity: p.Sensitivity(), now: g, was: g, touches: map[string][]change.Touch{}, ImpactResult: ImpactResult{
		Target: t.Name, Base: base, Files: len(files),
		Changed: []ChangedSymbol{}, UntouchedCallers: []UntouchedCallers{}, Gaps: []graph.Gap{}, Ungraded: []graph.Gap{},
	}}
	for _, f := range files {
		a.read(f, report)
	}
	// Only the base's graph shows who relied on a deleted symbol.
	if a.needsBase() {
		if a.was, _, err = c.CommitGraph(base); err != nil {
			return ImpactResult{}, err
		}
		defer a.was.Close()
	}
	if err := a.findBreaks(c, files); err != nil {
		return ImpactResult{}, err
	}
	present := a.findDependents(treeOf(c, g, report))
	a.Unread = report.Unread
	a.findTests(c, files, present)
	a.setRiskAndOrder()
	return a.ImpactResult, cmp.Or(a.now.Err(), a.was.Err())
}

// changedSince returns the merge base with a target, and the files that differ
// from it in HEAD or on disk.
func changedSince(c *checkout.Checkout, t checkout.Target) (base refs.ID, files []*change.File, err error) {
	head, err := c.Repo.Ref("HEAD")
	if err != nil {
		return "", nil, err
	}
	if head == "" {
		return "", nil, fmt.Errorf("there is no commit yet to compare with %s; make one first", t.Name)
	}
	if t.Tip == "" {
		return "", nil, fmt.Errorf("there is no branch %q to compare with; name the target with --target", t.Name)
	}
	if base, err = c.Repo.MergeBase(t.Tip, head); err != nil {
		return "", nil, err
	} else if base == "" {
		return "", nil, fmt.Errorf("HEAD and %s share no commit in this clone; if it is shallow, run git fetch --unshallow", t.Name)
	}
	deltas, err := c.Repo.Diff(base, head)
	if err != nil {
		return "", nil, err
	}
	byPath := map[string]*change.File{}
	for _, f := range change.FromDeltas(c.Repo.Repo, deltas) {
		byPath[f.Path] = f
	}
	dirty, err := c.Repo.Dirty()
	if err != nil {
		return "", nil, err
	}
	for _, path := range dirty {
		f := &change.File{Path: path}
		if f.Before, err = c.Stored(base, path); err != nil {
			return "", nil, err
		}
		if f.After, err = c.OnDisk(path); err != nil {
			return "", nil, err
		}
		byPath[path] = f
		if f.After.Is(f.Before.Entry) {
			delete(byPath, path)
		}
	}
	return base, slices.SortedFunc(maps.Values(byPath), func(a, b *change.File) int { return cmp.Compare(a.Path, b.Path) }), nil
}

// read finds the symbols that a file's change touches, or says why it cannot.
func (a *impactBuilder) read(f *change.File, report graph.Report) {
	note := func(list *[]graph.Gap, reason string) { *list = append(*list, graph.Gap{Path: f.Path, Reason: reason}) }
	if language, _ := graph.LanguageOf(f.Path); language == "" || !graph.Wanted(f.Path) {
		note(&a.Ungraded, "not in the graph")
		return
	}
	touches, err := f.Touched()
	if err != nil {
		note(&a.Gaps, err.Error())
		return
	}
	gap := slices.IndexFunc(report.Gaps, func(gap graph.Gap) bool { return gap.Path == f.Path })
	switch {
	case gap >= 0:
		a.Gaps = append(a.Gaps, report.Gaps[gap])
	case f.After.Exists() && a.now.Lookup(f.Path, "") == nil:
		note(&a.Gaps, "not indexed, as it is generated, a link, or outside a sparse checkout")
	case len(touches) == 0 && !graph.IsTest(f.Path):
		if within, _ := f.Confined(func(change.Symbol) bool { return true }); !within { // Touched would have returned the same error
			note(&a.Ungraded, "changed outside its symbols, in imports, top-level code or comments")
		}
	}
	a.sources = append(a.sources, f)
	a.touches[f.Path] = slices.DeleteFunc(touches, func(t change.Touch) bool { return t.Remote })
}

func (a *impactBuilder) needsBase() bool {
	return slices.ContainsFunc(a.sources, func(f *change.File) bool {
		return f.Before.Exists() && !f.After.Exists() ||
			slices.ContainsFunc(a.touches[f.Path], func(t change.Touch) bool {
				return t.How == change.Deletion || t.How == change.Unparsed
			})
	})
}

// findDependents lists the changed symbols and finds their dependents. It
// returns those of the symbols that are still there.
func (a *impactBuilder) findDependents(tree unseen.Tree) (present []graph.Symbol) {
	var gone []graph.Symbol
	for _, f := range a.sources {
		if !f.After.Exists() {
			gone = append(gone, a.was.Lookup(f.Path, "")...)
		}
		for _, t := range a.touches[f.Path] {
			now := a.now.Lookup(f.Path, t.Name)
			was := a.was.Lookup(f.Path, t.Name)
			present = append(present, now...)
			if t.How == change.Deletion || t.How == change.Unparsed {
				gone = append(gone, was...)
			}
			high := func(g *graph.Graph, symbols []graph.Symbol) bool {
				return slices.ContainsFunc(symbols, func(s graph.Symbol) bool { return g.HighImpact(s, a.sensitivity) })
			}
			a.Changed = append(a.Changed, ChangedSymbol{
				Symbol:     f.Path + "::" + t.Name,
				Change:     t.How,
				Line:       t.Line,
				HighImpact: t.How != change.Addition && (high(a.now, now) || high(a.was, was)),
				Test:       graph.IsTest(f.Path),
			})
		}
	}
	all := graph.Blast{Risk: graph.Low}
	a.merge(&all, a.now, present)
	a.merge(&all, a.was, gone)
	slices.SortStableFunc(all.Dependents, func(x, y graph.Dependent) int { return x.Depth - y.Depth })
	a.Reach = reachOf(all)
	a.addUnseen(tree, a.notAdded(present), all)
	tree.Graph = a.was
	tree.Source = a.baseSource
	all.Risk = graph.Medium // the dependents have been searched for
	a.addUnseen(tree, gone, all)
	a.doubtZero()
	return present
}

// notAdded leaves out the new symbols, on which nothing can have relied.
func (a *impactBuilder) notAdded(symbols []graph.Symbol) []graph.Symbol {
	return slices.DeleteFunc(slices.Clone(symbols), func(s graph.Symbol) bool {
		return slices.ContainsFunc(a.touches[s.Path], func(t change.Touch) bool { return t.Name == s.Name && t.How == change.Addition })
	})
}

func (a *impactBuilder) baseSource(path string) []byte {
	i := slices.IndexFunc(a.sources, func(f *change.File) bool { return f.Path == path })
	src, _ := a.sources[i].Before.Content() // it was read to find its symbols
	return src
}

func (a *impactBuilder) findTests(c *checkout.Checkout, files []*change.File, present []graph.Symbol) {
	target := testTarget{symbols: present, whole: true}
	for _, f := range files {
		target.files = append(target.files, f.Path)
	}
	a.chooseTests(c, a.now, target)
}

// merge adds the blast radius of roots in g, leaving out symbols that are themselves changed or deleted.
func (a *impactBuilder) merge(all *graph.Blast, g *graph.Graph, roots []graph.Symbol) {
	if len(roots) == 0 {
		return
	}
	b := g.Blast(roots...)
	all.Risk = worse(all.Risk, b.Risk)
	all.LowerBound = cmp.Or(all.LowerBound, b.LowerBound)
	seen := map[string]bool{}
	for _, c := range a.Changed {
		seen[c.Symbol] = true
	}
	for _, d := range all.Dependents {
		seen[d.String()] = true
	}
	for _, d := range b.Dependents {
		if !seen[d.String()] && (g == a.now || a.now.Lookup(d.Path, d.Name) != nil) {
			all.Dependents = append(all.Dependents, d)
		}
	}
}

func worse(a, b graph.Risk) graph.Risk {
	if a == graph.High || b == graph.Low {
		return a
	}
	return b
}

func (a *impactBuilder) setRiskAndOrder() {
	if len(a.Gaps) > 0 {
		a.addBounds(text.Count(len(a.Gaps), "changed file") + " could not be read in full")
	}
	hidden := slices.DeleteFunc(slices.Clone(a.Ungraded), func(gap graph.Gap) bool { return !graph.HidesDependents(gap.Path) })
	if len(hidden) > 0 {
		a.addBounds("the language of " + text.Count(len(hidden), "changed file") + " is not read")
	}
	if len(a.Breaks) > 0 {
		a.Risk = graph.High
	}
	order := []change.How{change.Unparsed, change.Deletion, change.Signature, change.Body, change.Context, change.Addition}
	priority := func(c ChangedSymbol) int {
		i := slices.Index(order, c.Change)
		switch {
		case c.HighImpact:
			return i - len(order)
		case c.Test:
			return i + len(order)
		}
		return i
	}
	slices.SortStableFunc(a.Changed, func(x, y ChangedSymbol) int { return priority(x) - priority(y) })
}

// Show writes the result as text.
func (e ImpactResult) Show(w io.Writer, s Style) {
	since := fmt.Sprintf("since %s, the merge base with %s", text.Short(string(e.Base)), text.Line(e.Target))
	if e.Files == 0 {
		fmt.Fprintf(w, "Nothing has changed %s.\n", since)
		return
	}
	fmt.Fprintf(w, "%s changed in %s %s.\n", text.Count(len(e.Changed), "symbol"), text.Count(e.Files, "file"), since)
	if len(e.Changed)+len(e.Dependents) > 0 || e.LowerBound != "" {
		e.showSummary(w, s)
	} else {
		showUnread(w, e.Unread)
	}
	section(w, s, "Could not be read in full", e.Gaps, 10, gapLine)
	showBreaks(w, s, "Broken references", e.Breaks)
	showBreaks(w, s, "May be broken", e.PossibleBreaks)
	section(w, s, "Changed", e.Changed, 25, func(c ChangedSymbol) string {
		line := fmt.Sprintf("%-9s  %s", c.Change, text.Line(c.Symbol))
		if c.HighImpact {
			line += "  " + s.Yellow("high-impact")
		}
		return line
	})
	section(w, s, "Not graded", e.Ungraded, 10, gapLine)
	e.showDependents(w, s)
}
