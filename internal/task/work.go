package task

import (
	"slices"
	"sync"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
)

// Work is a work tree's change so far, as the hook, status and the local forms of
// the check all judge it. It reads the task, the grants and the index only when a
// guard asks for them.
type Work struct {
	c *checkout.Checkout
	permit.Work
	current func() (Choice, error)
}

// WorkOn returns the work in a checkout, under a policy for a target.
func WorkOn(c *checkout.Checkout, target checkout.Target, p *policy.Policy) *Work {
	return &Work{
		c:       c,
		Work:    permit.Work{Policy: p, Target: target},
		current: sync.OnceValues(func() (Choice, error) { return Current(c) }),
	}
}

// OwnWork is [WorkOn] for the work tree's own target and policy.
func OwnWork(c *checkout.Checkout) (*Work, error) {
	target, err := c.Target()
	if err != nil {
		return nil, err
	}
	p, err := c.TargetPolicy(target)
	return WorkOn(c, target, p), err
}

// Current is [Current], asked once.
func (w *Work) Current() (Choice, error) { return w.current() }

// Grants returns the grants that the work may use.
func (w *Work) Grants() (*permit.Selection, error) {
	work := w.Work
	if choice, _ := w.current(); choice.ID != "" { // grants hold without the board
		work.Names = work.Names.Join(permit.Names{Tasks: []string{choice.ID}})
	}
	return permit.ForWork(w.c, forge.Any, work)
}

// Case returns the case for some of the work's files. They count as they are
// given, whatever the disk has.
func (w *Work) Case(stage judge.Stage, files []*change.File) judge.Case {
	planned := *w
	known := permit.Among(files)
	planned.State = func(path string) (change.State, error) {
		if f, _ := known(path); f != nil {
			return f.After, nil
		}
		if w.State != nil {
			return w.State(path)
		}
		return w.c.OnDisk(path)
	}
	selection := sync.OnceValues(planned.Grants)
	permits := func(path string) (judge.Permits, error) {
		s, err := selection()
		if err != nil {
			return judge.Permits{}, err
		}
		return s.Permits(path)
	}
	bots := func(path string) ([]string, error) {
		s, err := selection()
		if err != nil {
			return nil, err
		}
		return s.Bots(path)
	}
	soFar := func() ([]*change.File, error) {
		tree, err := w.c.Repo.Unstaged()
		if err != nil {
			return nil, err
		}
		return w.changeTo(tree)
	}
	return judge.Case{
		Policy:   w.Policy,
		Files:    files,
		Stage:    stage,
		SoFar:    soFar,
		Paths:    func() ([]string, error) { return w.c.Paths(w.Target.Tip) },
		Bots:     bots,
		Permits:  permits,
		Ranks:    w.c.CachedGraph,
		Declared: w.Declared,
	}
}

// changeTo returns how a tree differs from the commit at which the work began.
func (w *Work) changeTo(tree refs.ID) ([]*change.File, error) {
	base, err := w.c.Base(w.Target)
	if err != nil {
		return nil, err
	}
	deltas, err := w.c.Repo.Diff(base, tree)
	return change.FromDeltas(w.c.Repo.Repo, deltas), err
}

// Declared returns the current task's scope, and the other open tasks' claims on
// the file at path.
func (w *Work) Declared(path string) (own []scope.Item, others []board.Claim, err error) {
	choice, err := w.current()
	if err != nil {
		return nil, nil, err
	}
	b, err := w.c.Board()
	if err != nil {
		return nil, nil, err
	}
	if choice.Task != nil {
		own = choice.Task.Scope()
	}
	others, err = b.Claims(path, w.c.Now())
	return own, slices.DeleteFunc(others, func(claim board.Claim) bool { return claim.Task == choice.ID }), err
}

// Judge returns the verdict on finished work, as it stands in a tree. A file that
// is as one of the settled commits has it is not the work's to answer for.
func (w *Work) Judge(tree refs.ID, settled ...refs.ID) (judge.Verdict, error) {
	base, err := w.c.Base(w.Target)
	if err != nil {
		return judge.Verdict{}, err
	}
	deltas, err := w.c.Repo.Diff(base, tree)
	if err != nil {
		return judge.Verdict{}, err
	}
	for _, commit := range append(settled, w.Target.Tip) {
		if commit == base || commit == "" {
			continue
		}
		deltas = slices.DeleteFunc(deltas, func(d refs.Delta) bool {
			e, err := w.c.Repo.Entry(commit, d.Path)
			return err == nil && e == d.After
		})
	}
	finished := *w
	finished.State = func(path string) (change.State, error) { return w.c.Stored(tree, path) }
	k := finished.Case(judge.Finishing, change.FromDeltas(w.c.Repo.Repo, deltas))
	k.SoFar = func() ([]*change.File, error) { return w.changeTo(tree) }
	k.Declared = nil
	k.Ranks = nil
	if w.Policy.GateBlocks() {
		k.Ranks = func() (*graph.Graph, error) { return ranks(w.c) }
	}
	v := judge.Judge(k)
	return v, v.Err()
}

// ranks returns the index that the hook would use, and builds one if there is none.
func ranks(c *checkout.Checkout) (*graph.Graph, error) {
	g, err := c.CachedGraph()
	if (g == nil || err != nil) && !c.ReadOnly {
		g, _, err = c.WorkGraph()
	}
	return g, err
}
