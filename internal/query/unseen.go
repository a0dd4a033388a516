package query

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/unseen"
)

// ReachOf returns what depends on some symbols of the work tree's graph, with the
// callers that only a search by name finds. It chooses no tests.
func ReachOf(c *checkout.Checkout, roots []graph.Symbol) (Reach, error) {
	g, report, err := c.WorkGraph()
	if err != nil {
		return Reach{}, err
	}
	blast := g.Blast(roots...)
	r := reachOf(blast)
	r.Unread = report.Unread
	r.addUnseen(treeOf(c, g, report), roots, blast)
	r.doubtZero()
	return r, g.Err()
}

func treeOf(c *checkout.Checkout, g *graph.Graph, report graph.Report) unseen.Tree {
	return unseen.Tree{Root: c.Repo.Root(), Paths: c.WorkPaths(), Generated: report.Generated, Gaps: report.Gaps, Graph: g}
}

// addUnseen adds, as potential, the callers of roots that their blast lacks. Any
// one of them makes the count a lower bound.
func (r *Reach) addUnseen(tree unseen.Tree, roots []graph.Symbol, blast graph.Blast) {
	depths := map[graph.Symbol]int{}
	known := map[string]bool{}
	for _, root := range roots {
		known[root.String()] = true
	}
	// Of a whole file, the members' names are too many and too common to tell anything.
	sought := slices.DeleteFunc(slices.Clone(roots), func(s graph.Symbol) bool { return strings.Contains(s.Name, ".") && known[s.Path] })
	if i := slices.IndexFunc(sought, unseen.Implied); i >= 0 {
		r.addBounds("code can call " + sought[i].Name + " without naming it")
	}
	for _, d := range blast.Dependents {
		known[d.String()] = known[d.String()] || d.Confidence != lang.Potential
		// A low grade also says that nothing much depends on the few dependents.
		if blast.Risk == graph.Low && d.Counts() && d.Name != "" {
			sought = append(sought, d.Symbol)
			depths[d.Symbol] = d.Depth
		}
	}
	callers := slices.DeleteFunc(unseen.Search(tree, sought), func(c unseen.Caller) bool { return known[c.From.String()] })
	if len(callers) == 0 {
		return
	}
	var found []Dependent
	added := map[string]bool{}
	for _, c := range callers {
		if !added[c.From.String()] {
			added[c.From.String()] = true
			found = append(found, Dependent{
				Symbol: c.From.String(), Line: c.Line, Depth: depths[c.To] + 1, Confidence: lang.Potential, Test: c.From.Test,
				Via: c.To.String(), Relation: lang.Uses, Unseen: c.Where, path: c.From.Path,
			})
		}
	}
	r.Dependents = slices.DeleteFunc(r.Dependents, func(d Dependent) bool { return added[d.Symbol] && d.Confidence == lang.Potential })
	r.Dependents = append(r.Dependents, found...)
	slices.SortStableFunc(r.Dependents, func(a, b Dependent) int { return a.Depth - b.Depth })
	// Tests are left out of every count, so one that is out of sight lowers none.
	r.addBounds(unseen.Summary(slices.DeleteFunc(callers, func(c unseen.Caller) bool { return c.From.Test }))...)
}

// doubtZero keeps "no dependents" from being certain while the graph has a guess at one.
func (r *Reach) doubtZero() {
	if r.Total == 0 && r.LowerBound == "" && slices.ContainsFunc(r.Dependents, func(d Dependent) bool { return !d.Test && d.Depth == 1 }) {
		r.addBounds("its name is used on a value whose type is unknown")
	}
}

// addBounds notes reasons why dependents may be missing.
func (r *Reach) addBounds(reasons ...string) {
	if len(reasons) == 0 {
		return
	}
	if r.LowerBound != "" {
		reasons = slices.Insert(reasons, 0, r.LowerBound)
	}
	r.LowerBound = strings.Join(reasons, "; ")
	r.Risk = worse(r.Risk, graph.Medium)
}

func showUnread(w io.Writer, unread graph.Unread) {
	if len(unread) > 0 {
		fmt.Fprintf(w, "Not read: %s.\n", unread)
	}
}
