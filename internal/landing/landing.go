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

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A Request names a change. Every field has a default.
type Request struct {
	Remote string // the base remote
	Target string // the remote's default branch
	Head   string // HEAD, or the pull request's head
	Base   string // the target's tip
	PR     int    // the pull or merge request, if there is one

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
	graph   *graph.Graph
	touched map[refs.ID][]string
}

// Open fetches what it takes and merges, in memory.
func Open(c *checkout.Checkout, r Request) (*Landing, error) {
	l := &Landing{c: c, request: r, Remote: c.Remote(), touched: map[refs.ID][]string{}}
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

func (l *Landing) findTarget() (err error) {
	l.Target = l.request.Target
	if l.Remote == "" {
		t, err := l.c.TargetOr(l.Target)
		l.Target = t.Name
		l.TargetTip = t.Tip
		if err == nil && t.Tip == "" {
			err = fmt.Errorf("there is no branch %q; name the target with --target", t.Name)
		}
		return err
	}
	if l.Target == "" {
		if l.Target, err = l.c.Repo.RemoteHead(l.Remote); err != nil {
			return unreachable(err)
		}
	}
	candidates := []string{"refs/heads/main", "refs/heads/master"}
	if l.Target != "" {
		if err := refs.CheckBranch(l.Target); err != nil {
			return err
		}
		candidates = []string{"refs/heads/" + l.Target}
	}
	tips, err := l.c.Repo.Fetch(l.Remote, candidates...)
	if err != nil {
		return unreachable(err)
	}
	for _, name := range candidates {
		l.TargetTip = tips[name]
		if l.TargetTip != "" {
			l.Target = name[len("refs/heads/"):]
			return nil
		}
	}
	return fmt.Errorf("%s has no branch %q; name the target with --target", l.Remote, cmp.Or(l.Target, "main"))
}

func unreachable(err error) error {
	return fmt.Errorf("%w\nCheck the remote and your credentials; --offline uses this clone's copies, which may be stale", err)
}

func (l *Landing) findHead() (err error) {
	if l.request.Head == "" && l.request.PR > 0 {
		if l.Head, err = l.fetchPR(l.request.PR); err == nil && l.Head == "" {
			err = fmt.Errorf("%s has no pull or merge request %d; check the number", l.Remote, l.request.PR)
		}
	} else if l.request.Head != "" {
		l.Head, err = l.resolve(l.request.Head)
	} else if l.Head, err = l.c.Repo.Ref("HEAD"); err == nil && l.Head == "" {
		err = errors.New("this branch has no commit yet; name the change with --head")
	}
	if err != nil || l.Remote == "" {
		return err
	}
	return l.c.Repo.Deepen(l.Remote, l.Target)
}

// resolve finds a revision in this clone, and failing that on the remote.
func (l *Landing) resolve(rev string) (refs.ID, error) {
	id, missing := l.c.Repo.Resolve(rev)
	if missing == nil || l.Remote == "" {
		return id, missing
	}
	if l.request.PR > 0 {
		_, _ = l.fetchPR(l.request.PR) // one of three places where it may be
		if id, err := l.c.Repo.Resolve(rev); err == nil {
			return id, nil
		}
	}
	if len(rev) == len(l.TargetTip) && l.c.Repo.FetchCommit(l.Remote, refs.ID(rev)) == nil {
		return l.c.Repo.Resolve(rev)
	}
	if name := "refs/heads/" + l.branchIn(rev); refs.CheckBranch(rev) == nil {
		if tips, err := l.c.Repo.Fetch(l.Remote, name); err != nil || tips[name] != "" {
			return tips[name], err
		}
	}
	return "", missing
}

// fetchPR returns the head of a pull or merge request, or "".
func (l *Landing) fetchPR(number int) (refs.ID, error) {
	if l.Remote == "" {
		return "", fmt.Errorf("request %d is on a remote, and none is in use; name its head commit instead", number)
	}
	pull := fmt.Sprintf("refs/pull/%d/head", number)
	merge := fmt.Sprintf("refs/merge-requests/%d/head", number)
	tips, err := l.c.Repo.Fetch(l.Remote, pull, merge)
	return cmp.Or(tips[pull], tips[merge]), err
}

func (l *Landing) findBase() (err error) {
	l.Base = l.TargetTip
	if l.request.Base == "" {
		return nil
	}
	common, err := l.c.Repo.MergeBase(l.TargetTip, l.Head)
	if err != nil {
		return err
	}
	l.Landed = common == l.Head
	if l.request.Base == NoCommit {
		l.Base, _ = l.c.Repo.Resolve(string(l.Head) + "^") // a first commit has none
		return nil
	}
	l.Base, err = l.resolve(l.request.Base)
	return err
}

// NoCommit is the base that a forge gives for the push that makes a branch.
const NoCommit = "0000000000000000000000000000000000000000"

func (l *Landing) merge() (err error) {
	var common refs.ID
	if l.Base != "" {
		if common, err = l.c.Repo.MergeBase(l.Base, l.Head); err != nil {
			return err
		}
	}
	switch {
	case common == l.Head:
		return fmt.Errorf("%s already contains the head %s, so there is nothing to judge; name the change with --head, or what it was pushed onto with --base",
			l.Target, text.Short(string(l.Head)))
	case l.Landed || common == l.Base:
		l.Tree = l.Head
	case common == "":
		return fmt.Errorf("the head %s shares no history with %s; check --target, or fetch the head's history", text.Short(string(l.Head)), l.Target)
	default:
		if l.Tree, err = l.c.Repo.Merge(l.Base, l.Head); err != nil {
			return err
		}
	}
	deltas, err := l.c.Repo.Diff(l.Base, l.Tree)
	l.Files = change.FromDeltas(l.c.Repo, deltas)
	return err
}

// readPolicies takes the target's policy, even in a merge queue, where the base
// holds changes that have not landed. After a push the target's is the change's
// own, so the base's is taken.
func (l *Landing) readPolicies() (err error) {
	judging := l.TargetTip
	if l.Landed {
		judging = l.Base
	}
	if l.Policy, err = policy.At(l.c.Repo, judging); err != nil {
		return err
	}
	l.Next = l.Policy
	if judging != l.Base || l.amends() {
		if l.Next, err = policy.At(l.c.Repo, l.Tree); err != nil {
			return err
		}
	}
	switch {
	case l.Policy == nil && l.Next == nil:
		return fmt.Errorf("%s has no policy (%s); run byleave init, and merge what it writes", l.Target, policy.ConfigPath)
	case l.Policy != nil && l.Policy.Err() != nil:
		return fmt.Errorf("the policy on %s is invalid, and only a push by someone who may bypass this check can mend it:\n%w", l.Target, l.Policy.Err())
	}
	return nil
}

func (l *Landing) amends() bool {
	for _, f := range l.Files {
		if policy.Holds(f.Path) {
			return true
		}
	}
	return false
}

// Graph returns the symbol graph of the base, so that a change cannot lower a
// rank first.
func (l *Landing) Graph() (g *graph.Graph, err error) {
	if l.graph == nil && l.Base != "" {
		l.graph, _, err = l.c.GraphAt(l.Base)
	}
	return l.graph, err
}
