package checkout

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/binding"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/refs"
)

// A Target is the branch that work will be merged into, as this clone knows it.
type Target struct {
	Name string
	Tip  refs.ID // of the remote-tracking ref if there is one; empty before the first commit
}

// Target returns the work tree's target: the one chosen with --target, else git
// config byleave.target, else the policy's branch that HEAD was cut from. The
// board has no say in it.
func (c *Checkout) Target() (Target, error) {
	return c.target.get(func() (Target, error) {
		// Without the bindings, the default is still the right thing to guard.
		if b, _, err := c.Binding(); err == nil && b.Target != "" {
			return c.TargetNamed(b.Target)
		}
		if name := c.Repo.Settings().Target; name != "" {
			if err := refs.CheckBranch(name); err != nil {
				return Target{}, fmt.Errorf("git config byleave.target: %w", err)
			}
			return c.TargetNamed(name)
		}
		return c.cutFrom()
	})
}

// DefaultTarget returns the first of [Checkout.DefaultNames] that exists.
func (c *Checkout) DefaultTarget() (Target, error) {
	return c.defaultTarget.get(func() (Target, error) {
		names, err := c.DefaultNames()
		if err != nil {
			return Target{}, err
		}
		for _, name := range names {
			if t, err := c.TargetNamed(name); err != nil || t.Tip != "" {
				return t, err
			}
		}
		// Before the first commit, or in a clone of one other branch.
		if branch, err := c.Repo.Branch(); err != nil || branch == "master" {
			return Target{Name: branch}, err
		}
		return Target{Name: "main"}, nil
	})
}

// DefaultNames returns what the default branch may be called, best first: the branch
// of the remote's HEAD as last seen, or of a server's own, then main and master.
func (c *Checkout) DefaultNames() ([]string, error) {
	head, err := c.Repo.DefaultBranch(c.Repo.Settings().Remote)
	if c.Repo.IsServer() {
		head, err = c.Repo.HeadBranch()
	}
	if head == "" {
		return []string{"main", "master"}, err
	}
	return []string{head, "main", "master"}, err
}

// Targets returns the default target, and then the branches that its policy governs.
func (c *Checkout) Targets() ([]Target, error) {
	main, err := c.DefaultTarget()
	if err != nil {
		return nil, err
	}
	targets := []Target{main}
	p := c.defaultPolicy()
	if len(p.Targets) == 0 {
		return targets, nil
	}
	prefix := "refs/heads/"
	if remote := c.Repo.Settings().Remote; remote != "" {
		prefix = "refs/remotes/" + remote + "/"
	}
	tips, err := c.Repo.List(prefix)
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		if name != main.Name && name != "HEAD" && p.Governs(name) {
			targets = append(targets, Target{Name: name, Tip: tips[name]})
		}
	}
	return targets, err
}

// cutFrom returns the target that lacks the fewest of HEAD's commits.
func (c *Checkout) cutFrom() (Target, error) {
	main, err := c.DefaultTarget()
	p := c.defaultPolicy()
	if err != nil || len(p.Targets) == 0 {
		return main, err
	}
	branch, err := c.Repo.Branch()
	if err != nil || branch == main.Name {
		return main, err
	}
	if branch != "" && p.Governs(branch) {
		return c.TargetNamed(branch)
	}
	head, err := c.Repo.Ref("HEAD")
	if err != nil || head == "" {
		return main, err
	}
	name, err := cache.Remember(c.Repo.CachePath(c.Repo.Name(), "cut"), branch+" "+string(head+main.Tip), func() (string, error) {
		return c.NearestTarget(branch, head)
	})
	if err != nil {
		return main, err
	}
	return c.TargetNamed(name)
}

// NearestTarget returns the target that lacks the fewest of a branch's commits. It
// settles a tie by where git says that the branch was made, and else in favour of the default branch.
func (c *Checkout) NearestTarget(branch string, head refs.ID) (string, error) {
	targets, err := c.Targets()
	if err != nil {
		return "", err
	}
	startPoint := c.Repo.StartPoint(branch)
	nearest := targets[0].Name
	least := math.MaxInt
	for _, t := range targets {
		ahead, err := c.Repo.CountAhead(head, t.Tip)
		if err != nil {
			return "", err
		}
		if ahead < least || ahead == least && strings.HasSuffix("/"+startPoint, "/"+t.Name) {
			nearest = t.Name
			least = ahead
		}
	}
	return nearest, nil
}

// TargetNamed returns the target with this branch name. Its tip is empty if this
// clone has no such branch.
func (c *Checkout) TargetNamed(name string) (t Target, err error) {
	t.Name = name
	if err := refs.CheckBranch(name); err != nil {
		return t, err
	}
	if remote := c.Repo.Settings().Remote; remote != "" {
		if t.Tip, err = c.Repo.Ref("refs/remotes/" + remote + "/" + name); t.Tip != "" || err != nil {
			return t, err
		}
	}
	t.Tip, err = c.Repo.Ref("refs/heads/" + name)
	return t, err
}

// WorkBranch returns the checked-out branch, or "" if that is a target or the
// given one. A target is never a task's branch.
func (c *Checkout) WorkBranch(target string) (string, error) {
	branch, err := c.Repo.Branch()
	if err != nil || branch == "" || branch == target || branch == c.Repo.Settings().Target {
		return "", err
	}
	main, err := c.DefaultTarget()
	if err != nil || branch == main.Name || c.defaultPolicy().Governs(branch) {
		return "", err
	}
	return branch, nil
}

// Binding returns the task and the target that were chosen for where HEAD is,
// and whether they were chosen for this very branch.
func (c *Checkout) Binding() (b binding.Binding, own bool, err error) {
	if c.Repo.Bare() {
		return b, false, nil // any that is here was pushed
	}
	table, err := c.bindings.get(func() (*binding.Table, error) { return binding.Load(c.Repo.Repo) })
	if err != nil {
		return b, false, fmt.Errorf("cannot read this work tree's task: %w; byleave task start sets it anew", err)
	}
	if table.Tree == (binding.Binding{}) && len(table.Branches) == 0 {
		return b, false, nil
	}
	branch, err := c.WorkBranch(table.Tree.Target)
	b, own = table.For(branch)
	return b, own, err
}
