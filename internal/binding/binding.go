// Package binding remembers which task and target were chosen for a work tree
// and for each of its branches. It is this clone's own state, and is never pushed.
package binding

import (
	"encoding/json"
	"maps"

	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/refs"
)

// A Binding is the task and the target that were chosen for a place to work in.
type Binding struct {
	Task   string `json:"task,omitempty"`
	Target string `json:"target,omitempty"`
}

// A Table is all the bindings of one work tree.
type Table struct {
	Version int `json:"version"`
	// Tree holds on the target branch and on a detached HEAD.
	Tree Binding `json:"tree"`
	// Branches lists every branch that existed when Tree was set, and every one
	// that has been given a task since. Any other is new, and inherits Tree.
	Branches map[string]Binding `json:"branches"`
}

func docName(repo *refs.Repo) string { return "worktrees/" + repo.Name() }

func decode(data []byte) (*Table, error) {
	t := &Table{Version: ledger.Version, Branches: map[string]Binding{}}
	if data == nil {
		return t, nil
	}
	return t, json.Unmarshal(data, t)
}

// Load returns the work tree's bindings.
func Load(repo *refs.Repo) (*Table, error) {
	data, err := repo.Local(docName(repo))
	if err != nil {
		return nil, err
	}
	return decode(data)
}

// For returns the binding that holds on a branch, and whether that is the
// branch's own. The empty branch stands for the work tree.
func (t *Table) For(branch string) (b Binding, own bool) {
	if b, listed := t.Branches[branch]; listed {
		return b, true
	}
	return t.Tree, false
}

// Set makes b hold on branch or, if that is empty, for the work tree.
func Set(repo *refs.Repo, branch string, b Binding) error {
	_, err := swap(repo, branch, b, func(Binding) bool { return true })
	return err
}

// Swap is [Set], unless another process has replaced the binding that the caller
// saw there. It returns the binding that holds afterwards.
func Swap(repo *refs.Repo, branch string, seen, b Binding) (Binding, error) {
	return swap(repo, branch, b, func(old Binding) bool { return old == seen || old.Task == "" })
}

func swap(repo *refs.Repo, branch string, b Binding, replaces func(old Binding) bool) (holds Binding, err error) {
	existing, err := repo.List("refs/heads/")
	if err != nil {
		return holds, err
	}
	err = update(repo, func(t *Table) {
		holds, _ = t.For(branch)
		if !replaces(holds) {
			return
		}
		holds = b
		maps.DeleteFunc(t.Branches, func(name string, _ Binding) bool { return existing[name] == "" })
		if branch != "" {
			t.Branches[branch] = b
			return
		}
		for name := range existing {
			t.Branches[name], _ = t.For(name)
		}
		t.Tree = b
	})
	return holds, err
}

// Release forgets a task wherever it holds.
func Release(repo *refs.Repo, task string) error {
	return update(repo, func(t *Table) {
		if t.Tree.Task == task {
			t.Tree = Binding{}
		}
		for name, b := range t.Branches {
			if b.Task == task {
				t.Branches[name] = Binding{Target: b.Target}
			}
		}
	})
}

func update(repo *refs.Repo, change func(*Table)) error {
	return repo.UpdateLocal(docName(repo), func(data []byte) []byte {
		t, err := decode(data)
		if err != nil || t.Branches == nil {
			t, _ = decode(nil) // a damaged table starts afresh
		}
		change(t)
		data, _ = json.Marshal(t) // strings and maps of them always encode
		return data
	})
}
