package checkout

import (
	"encoding/json"
	"fmt"

	"github.com/byleave/byleave/internal/ledger"
)

// A binding is the task and the target that were chosen for a place to work in.
type binding struct {
	Task   string `json:"task,omitempty"`
	Target string `json:"target,omitempty"`
}

// local is a work tree's own state. It is never pushed.
type local struct {
	Version int `json:"version"`
	// Tree holds on the target branch and on a detached HEAD.
	Tree binding `json:"tree"`
	// Branches lists every branch that existed when Tree was set, and every one
	// that has been given a task since. Any other is new, and inherits Tree.
	Branches map[string]binding `json:"branches"`
}

func (c *Checkout) localName() string { return "worktrees/" + c.Repo.Name() }

func decodeLocal(data []byte) (*local, error) {
	l := &local{Version: ledger.Version, Branches: map[string]binding{}}
	if data == nil {
		return l, nil
	}
	return l, json.Unmarshal(data, l)
}

// binding returns the binding that holds now, and whether it is only inherited.
func (c *Checkout) binding() (b binding, inherited bool, err error) {
	l, err := c.local.get(func() (*local, error) {
		data, err := c.Repo.Local(c.localName())
		if err != nil {
			return nil, err
		}
		return decodeLocal(data)
	})
	if err != nil {
		return b, false, fmt.Errorf("cannot read this work tree's task: %w; byleave task start sets it anew", err)
	}
	if l.Tree == (binding{}) && len(l.Branches) == 0 {
		return b, false, nil
	}
	branch, err := c.workBranch(l.Tree.Target)
	if own, listed := l.Branches[branch]; listed {
		return own, false, err
	}
	return l.Tree, branch != "", err
}

// workBranch returns the checked-out branch, or "" if it is the default target
// or the given one. A target is never a task's branch.
func (c *Checkout) workBranch(target string) (string, error) {
	branch, err := c.Repo.Branch()
	if err != nil || branch == target {
		return "", err
	}
	if name, err := c.defaultTarget(); err != nil || branch == name {
		return "", err
	}
	return branch, nil
}

// bind makes b hold on branch or, if that is empty, for the work tree.
func (c *Checkout) bind(branch string, b binding) error {
	existing, err := c.Repo.List("refs/heads/")
	if err != nil {
		return err
	}
	return c.updateLocal(func(l *local) {
		for name := range l.Branches {
			if existing[name] == "" {
				delete(l.Branches, name)
			}
		}
		if branch != "" {
			l.Branches[branch] = b
			return
		}
		for name := range existing {
			if _, listed := l.Branches[name]; !listed {
				l.Branches[name] = l.Tree
			}
		}
		l.Tree = b
	})
}

// unbind forgets a task wherever it holds.
func (c *Checkout) unbind(task string) error {
	return c.updateLocal(func(l *local) {
		if l.Tree.Task == task {
			l.Tree = binding{}
		}
		for name, b := range l.Branches {
			if b.Task == task {
				l.Branches[name] = binding{Target: b.Target}
			}
		}
	})
}

func (c *Checkout) updateLocal(update func(*local)) error {
	defer c.forget()
	return c.Repo.UpdateLocal(c.localName(), func(data []byte) []byte {
		l, err := decodeLocal(data)
		if err != nil || l.Branches == nil {
			l, _ = decodeLocal(nil)
		}
		update(l)
		data, _ = json.Marshal(l) // strings and maps of them always encode
		return data
	})
}
