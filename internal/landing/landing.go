// Package landing works out what a change would do to its target: the target's
// tip against the tree that merging the head would give.
//
// The check judges a landing and an approver pins one, and both get it here, so
// that what she signs is what it later sees. The target, its policy and its
// grants come fresh from the base remote. No cache, branch or setting of the
// clone is believed, and nothing of the change is run.
package landing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A Request names a change. Every field but Forge has a default.
type Request struct {
	Forge  permit.Forge
	Remote string // the base remote
	Target string // the remote's default branch
	Head   string // HEAD, or the pull request's head
	Base   string // the target's tip; all zeros for a push that makes the target
	PR     int    // the pull or merge request, if there is one
	// Final is set if the head lands as it is, as a push or a queue's entry does.
	Final bool
	// Fetched is set if the caller has just fetched the targets, so that this clone's copies will do.
	Fetched bool

	// What the change may name its scope grants by, besides its trailers.
	Sources []string
	Tasks   []string
	// Guess takes the branch that Head names for the source, if the base remote
	// has that branch at that commit.
	Guess bool
	// Owner owns the base repository. A merge message that names a branch of
	// anybody else's is about a fork.
	Owner string
}

// A Landing is a change as it would land, or has.
type Landing struct {
	Remote    string // empty if this clone's copies were used
	Target    string
	TargetTip refs.ID
	Base      refs.ID // what the change is measured against; as a rule, TargetTip
	Head      refs.ID
	Tree      refs.ID // as it would land
	Landed    bool    // the target has the head already

	Policy *policy.Policy // that judges it; nil if this change introduces the first
	Next   *policy.Policy // as it would land
	Files  []*change.File

	c       *checkout.Checkout
	request Request
	main    checkout.Target // the default branch, whose policy may govern the target
	graph   *graph.Graph
	judged  *permit.Selection // behind the last verdict
}

// Open fetches what it takes and merges, in memory.
func Open(c *checkout.Checkout, r Request) (*Landing, error) {
	l := &Landing{c: c, request: r, Remote: c.Remote()}
	if !c.Offline {
		l.Remote = cmp.Or(r.Remote, l.Remote)
	}
	for _, step := range []func() error{l.findTarget, l.findHead, l.findBase, l.merge, l.readPolicies} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// Close releases the graph, if one was built.
func (l *Landing) Close() {
	if l.graph != nil {
		l.graph.Close()
	}
}

// ErrContained reports a head that its target has already.
var ErrContained = errors.New("already contains the head")

func (l *Landing) merge() (err error) {
	var common refs.ID
	if l.Base != "" {
		if common, err = l.c.Repo.MergeBase(l.Base, l.Head); err != nil {
			return err
		}
	}
	switch {
	case common == l.Head && !makesBranch(l.request.Base):
		return fmt.Errorf("%s %w %s, so there is nothing to judge; name the change with --head, or what it was pushed onto with --base",
			l.Target, ErrContained, text.Short(string(l.Head)))
	case l.Landed || common == l.Base:
		l.Tree = l.Head
	case common == "":
		return fmt.Errorf("the head %s shares no history with %s; check --target, or fetch the head's history", text.Short(string(l.Head)), l.Target)
	default:
		if l.Tree, err = l.c.Repo.Merge(l.Base, l.Head); err != nil {
			return err
		}
	}
	l.Files, err = l.filesBetween(l.Base, l.Tree)
	return err
}

// filesBetween returns the difference between two commits or trees, if that is all
// that a checkout would change.
func (l *Landing) filesBetween(base, tree refs.ID) ([]*change.File, error) {
	deltas, err := l.c.Repo.Diff(base, tree)
	if err != nil {
		return nil, err
	}
	if err := l.c.Repo.CheckTrees(base, tree); err != nil {
		return nil, fmt.Errorf("%w; make the change again with git add and git commit", err)
	}
	return change.FromDeltas(l.c.Repo.Repo, deltas), nil
}

// ErrNoPolicy reports a target that has no policy, and would have none afterwards.
var ErrNoPolicy = errors.New("has no policy")

// readPolicies takes the target's policy, even in a merge queue, where the base
// holds changes that have not landed. After a push the target's is the change's
// own, so the base's is taken.
func (l *Landing) readPolicies() (err error) {
	judging := l.TargetTip
	if l.Landed || l.TargetTip == "" {
		judging = l.Base
	}
	if l.Policy, err = l.policyAt(judging); err != nil {
		return err
	}
	l.Next = l.Policy
	if judging != l.Base || amends(l.Files) {
		if l.Next, err = l.policyAt(l.Tree); err != nil {
			return err
		}
	}
	switch {
	case l.Policy == nil && l.Next == nil:
		return fmt.Errorf("%s %w (%s); run byleave init, and merge what it writes", l.Target, ErrNoPolicy, policy.ConfigPath)
	case l.Policy != nil && l.Policy.Err() != nil:
		return fmt.Errorf("the policy on %s is invalid, and only a push by someone who may bypass this check can mend it:\n%w", l.Target, l.Policy.Err())
	}
	return nil
}

// policyAt returns the target's policy as it is with the files of a commit or tree.
func (l *Landing) policyAt(treeish refs.ID) (*policy.Policy, error) {
	own, err := policy.At(l.c.Repo.Repo, treeish)
	if err != nil || l.main.Name == l.Target {
		return own, err
	}
	governing, err := policy.At(l.c.Repo.Repo, l.main.Tip)
	return policy.Govern(governing, l.Target, own), err
}

func amends(files []*change.File) bool {
	return slices.ContainsFunc(files, func(f *change.File) bool { return policy.Holds(f.Path) })
}

// Graph returns the symbol graph of the base, so that a change cannot lower a
// rank first.
func (l *Landing) Graph() (g *graph.Graph, err error) {
	if l.graph == nil && l.Base != "" {
		l.graph, _, err = l.c.CommitGraph(l.Base)
	}
	return l.graph, err
}
