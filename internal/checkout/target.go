package checkout

import (
	"cmp"
	"fmt"

	"github.com/byleave/byleave/refs"
)

// A Target is the branch that work will be merged into, as this clone knows it.
type Target struct {
	Name string
	Tip  refs.ID // of the remote-tracking ref if there is one; empty before the first commit
}

// Target returns the work tree's target: what task new --target set, else git
// config byleave.target, else the remote's default branch, else main or master.
// The board has no say in it.
func (c *Checkout) Target() (Target, error) {
	return c.target.get(func() (Target, error) {
		name, err := c.defaultTarget()
		if err != nil {
			return Target{}, err
		}
		// Without the local state, the default is still the right thing to guard.
		if b, _, err := c.binding(); err == nil {
			name = cmp.Or(b.Target, name)
		}
		return c.TargetNamed(name)
	})
}

func (c *Checkout) defaultTarget() (string, error) {
	settings := c.Repo.Settings()
	if settings.Target != "" {
		if err := refs.CheckBranch(settings.Target); err != nil {
			return "", fmt.Errorf("git config byleave.target: %w", err)
		}
		return settings.Target, nil
	}
	name, err := c.Repo.DefaultBranch(settings.Remote)
	if err != nil {
		return "", err
	}
	for _, name := range []string{name, "main", "master"} {
		if name == "" {
			continue
		}
		if t, err := c.TargetNamed(name); err != nil || t.Tip != "" {
			return name, err
		}
	}
	// Before the first commit, or in a clone of one other branch.
	if branch, err := c.Repo.Branch(); err != nil || branch == "master" {
		return branch, err
	}
	return "main", nil
}

// TargetNamed returns the target with this branch name.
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

// TargetOr returns the target with this name, or the work tree's if it is empty.
// A named one must exist.
func (c *Checkout) TargetOr(name string) (Target, error) {
	if name == "" {
		return c.Target()
	}
	t, err := c.TargetNamed(name)
	if err == nil && t.Tip == "" {
		c.FetchTarget(name)
		if t, err = c.TargetNamed(name); err == nil && t.Tip == "" {
			err = fmt.Errorf("there is no branch %q; check the name, or fetch it", name)
		}
	}
	return t, err
}

// targetPaths returns the sorted paths of a target's files.
func (c *Checkout) targetPaths(t Target) ([]string, error) {
	if paths, ok := c.paths[t.Name]; ok || t.Tip == "" {
		return paths, nil
	}
	files, err := c.Repo.Files(t.Tip)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	c.paths[t.Name] = paths
	return paths, nil
}
