package hook

import (
	"errors"
	"os"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/session"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/refs"
)

// A tree is a work tree that the call touches.
type tree struct {
	root string
	*checkout.Checkout
	policy  *policy.Policy // nil where byleave is not set up, or failed to start
	work    *task.Work
	journal session.Journal
}

// tree returns the work tree that holds dir, or nil if it has no policy.
func (c *call) tree(dir string) *tree {
	root, err := refs.Root(dir)
	if err != nil {
		return nil
	}
	var t *tree
	for _, known := range c.trees {
		if known.root == root {
			t = known
		}
	}
	if t == nil {
		t = &tree{root: root}
		c.trees = append(c.trees, t)
		c.attempt(t, func() error { return c.open(t) })
	}
	if t.policy == nil {
		return nil
	}
	return t
}

func (c *call) open(t *tree) (err error) {
	if c.IsDuplicate(os.DirFS(t.root)) {
		return nil
	}
	env := c.env
	env.Dir = t.root
	if t.Checkout, err = checkout.Open(c.ctx, env); err != nil {
		return err
	}
	target, err := t.Target()
	if err != nil {
		return err
	}
	t.policy, err = t.TargetPolicy(target)
	if errors.Is(err, checkout.ErrNoPolicy) {
		return nil
	}
	session.NoteCall(t.Checkout, c.Agent)
	if err != nil {
		t.policy = c.fallBack(t)
	}
	t.work = task.WorkOn(t.Checkout, target, t.policy)
	t.journal = c.session.Journal(t.Checkout)
	if err != nil {
		return err
	}
	for _, problem := range t.policy.Problems {
		c.failOpen(t, problem)
	}
	if c.LacksStartEvent() {
		return c.upkeepIfDue(t)
	}
	return nil
}

// fallBack returns the work tree's copy of the policy, if there is one, to stand in
// for a target's that cannot be read. A partial clone may lack that, so it is fetched.
func (c *call) fallBack(t *tree) *policy.Policy {
	if c.session.FirstTime(t.Repo.CacheDir(), "fetch the policy") {
		c.fetch(t)
	}
	p := policy.OnDisk(t.root)
	if p != nil {
		p.Advise = nil // the agent could have written them
	}
	return p
}
