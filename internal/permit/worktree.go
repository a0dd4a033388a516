package permit

import (
	"strings"
	"sync"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
)

// ForTask returns the scope grants of a task and its branch, either of which may
// be empty, by this clone's copies.
func ForTask(c *checkout.Checkout, forge Forge, target checkout.Target, task, branch string) (*Selection, error) {
	p, err := c.TargetPolicy(target)
	if err != nil {
		return nil, err
	}
	work, err := local(c, forge, p, target)
	work.Names = namesOf(task, branch)
	return Select(work), err
}

// Work is the work in a work tree, committed or not.
type Work struct {
	Policy *policy.Policy
	Target checkout.Target
	Names  Names // besides the checked-out branch and the trailers of its commits
	// State returns a file as the work has it. If it is nil, the disk is read.
	State func(path string) (change.State, error)
}

// ForWork returns the grants of the work in a work tree: those that the check
// would find if it were committed and pushed.
func ForWork(c *checkout.Checkout, forge Forge, w Work) (*Selection, error) {
	work, err := local(c, forge, w.Policy, w.Target)
	if err != nil {
		return nil, err
	}
	branch, err := c.WorkBranch(w.Target.Name)
	if err != nil {
		return nil, err
	}
	if work.Head, err = c.Repo.Ref("HEAD"); err != nil {
		return nil, err
	}
	work.Names = w.Names.Join(namesOf("", branch))
	if w.State == nil {
		w.State = c.OnDisk
	}
	work.File = func(path string) (*change.File, error) { return w.landing(c, path) }
	return Select(work), nil
}

func namesOf(task, branch string) Names {
	return Names{Tasks: strings.Fields(task), Branches: strings.Fields(branch)}
}

func local(c *checkout.Checkout, forge Forge, p *policy.Policy, target checkout.Target) (Change, error) {
	log, err := c.Grants(target.Name)
	// Most edits verify nothing, and reading the keys is most of the cost.
	trust := sync.OnceValue(func() grants.Trust { return Trust(p, target.Name, c.Now()) })
	verify := func(e *grants.Entry) (*grants.Grant, error) { return trust().Verify(e) }
	return Change{Repo: c.Repo, Forge: forge, Policy: p, Log: log, Verify: verify, Now: c.Now(), Base: target.Tip}, err
}

// landing returns what the work would do to a path of the target, or nil.
func (w Work) landing(c *checkout.Checkout, path string) (*change.File, error) {
	base, err := c.Base(w.Target)
	if err != nil {
		return nil, err
	}
	started, err := c.EntryAt(base, path)
	if err != nil {
		return nil, err
	}
	now, err := w.State(path)
	if err != nil || isContent(now, grants.Content(started)) {
		return nil, err
	}
	onTarget, err := c.EntryAt(w.Target.Tip, path)
	if err != nil {
		return nil, err
	}
	f := &change.File{Path: path, Before: change.Stored(c.Repo.Repo, onTarget), After: now}
	if onTarget == started {
		return f, nil
	}
	// Both have changed the file. Where the merge is not plain, no pin will match.
	own := change.File{Before: change.Stored(c.Repo.Repo, started), After: now}
	patch, ok := own.Patch()
	theirs, readable := f.Before.Text()
	if merged, fits := patch.Apply(theirs); ok && readable && fits {
		f.After = now.With([]byte(merged))
	}
	return f, nil
}
