package ci

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// breaksTime is how long the check looks for broken references.
const breaksTime = 20 * time.Second

// adviseOfBreaks adds an advisory for each symbol whose references would stop working.
// Being advice, it never fails the check: what goes wrong is a remark.
func (r *Report) adviseOfBreaks(c *checkout.Checkout, find func(context.Context) (breaks.Report, error)) {
	ctx, cancel := context.WithTimeoutCause(c.Context(), breaksTime, fmt.Errorf("it ran out of its %v", breaksTime))
	defer cancel()
	report, err := find(ctx)
	if err != nil {
		r.remark("the search for broken references did not finish, so some may be missing: " + err.Error())
	}
	for _, f := range judge.BreakFindings(report, policy.Advisory) {
		first := f.Detail.(judge.Broken).Breaks[0] // a forge shows a finding at its line
		r.Findings = append(r.Findings, Finding{
			Level: string(f.Level), Guard: string(f.Guard), Path: first.Path, Line: first.Line, Symbol: f.Symbol, Message: f.Message(),
		})
	}
}

// landingBreaks finds what the change breaks of the target's, and what the target
// has since broken of the change's.
func landingBreaks(ctx context.Context, c *checkout.Checkout, l *landing.Landing) (breaks.Report, error) {
	if l.Base == "" || !breaks.Concerns(l.Files) {
		return breaks.Report{}, nil
	}
	tree := func() (graph.Tree, error) { return c.CommitTree(l.Tree) }
	ours, err := breaksIn(ctx, tree, l.Files)
	if err != nil || l.Tree == l.Head {
		return ours, err
	}
	deltas, err := c.Repo.Diff(l.Head, l.Tree)
	if err != nil {
		return ours, err
	}
	theirs, err := breaksIn(ctx, tree, change.FromDeltas(c.Repo.Repo, deltas))
	// What the target has broken of its own is not this change's to answer for.
	theirs.Breaks = slices.DeleteFunc(theirs.Breaks, func(b breaks.Break) bool {
		return !slices.ContainsFunc(l.Files, func(f *change.File) bool { return f.Path == b.Path })
	})
	return breaks.Merge(ours, theirs), err
}

// workBreaks finds what the work tree, which is stored as tree, breaks of a base's.
func workBreaks(ctx context.Context, c *checkout.Checkout, base, tree refs.ID) (breaks.Report, error) {
	deltas, err := c.Repo.Diff(base, tree)
	if err != nil {
		return breaks.Report{}, err
	}
	return breaksIn(ctx, c.WorkTree, change.FromDeltas(c.Repo.Repo, deltas))
}

// breaksIn finds the breaks in files, if they alter a declaration.
func breaksIn(ctx context.Context, open func() (graph.Tree, error), files []*change.File) (breaks.Report, error) {
	if !breaks.AltersDeclarations(files) {
		return breaks.Report{}, nil
	}
	tree, err := open()
	if err != nil {
		return breaks.Report{}, err
	}
	return breaks.Find(ctx, tree, files, breaks.Options{})
}
