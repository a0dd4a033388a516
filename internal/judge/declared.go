package judge

import (
	"fmt"
	"slices"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// maxNeighbours is how many other tasks are named for one file.
const maxNeighbours = 3

// overlap warns of code that another open task has declared.
func (t *trial) overlap(f *change.File) error {
	if t.Declared == nil {
		return nil
	}
	_, others, err := t.Declared(f.Path)
	if err != nil {
		return err
	}
	var named []board.Claim
	for _, c := range others {
		if len(named) == maxNeighbours || slices.ContainsFunc(named, func(n board.Claim) bool { return n.Task == c.Task }) {
			continue
		}
		if c.Item.Symbol != "" {
			touches, err := f.Touched()
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(touches, func(touch change.Touch) bool { return within(touch, f.Path, c.Item) }) {
				continue
			}
		}
		named = append(named, c)
		// The board is anyone's to write, so its text is quoted and kept short.
		t.find(Finding{
			Level: policy.Nudge, Guard: Overlap, Path: f.Path, Key: "task " + c.Task + " " + c.Item.String(),
			Message: fmt.Sprintf("Another task is working on %s: %s has declared %s for task %s, %q. Your changes may collide.",
				text.Line(f.Path), text.Line(text.Cut(c.Owner, 80)), c.Item, text.Short(c.Task), text.Cut(c.Title, 120)),
		})
	}
	return nil
}

func within(touch change.Touch, path string, it scope.Item) bool {
	return slices.ContainsFunc(touch.Within, func(s change.Symbol) bool { return it.Names(path, s.Name, string(s.Kind)) })
}

// scope notes an edit outside what the task has declared, if it has declared anything.
func (t *trial) scope(f *change.File) error {
	if t.Declared == nil || t.Policy.ScopeLevel == policy.Off {
		return nil
	}
	own, _, err := t.Declared(f.Path)
	if err != nil || len(own) == 0 {
		return err
	}
	here := slices.DeleteFunc(slices.Clone(own), func(it scope.Item) bool { return !it.Reaches(f.Path) })
	if slices.ContainsFunc(here, func(it scope.Item) bool { return it.Symbol == "" }) {
		return nil
	}
	// A block has its own way forward, and a second command would only blur it.
	if slices.ContainsFunc(t.Findings[t.first:], func(o Finding) bool { return o.Level == policy.Block }) {
		return nil
	}
	outside := scope.ForPath(f.Path)
	if len(here) > 0 {
		touches, err := f.Touched()
		i := slices.IndexFunc(touches, func(touch change.Touch) bool {
			return !touch.Remote && !slices.ContainsFunc(here, func(it scope.Item) bool { return within(touch, f.Path, it) })
		})
		if i < 0 {
			return err
		}
		outside = scope.Item{Path: f.Path, Symbol: touches[i].Name}
	}
	t.find(Finding{
		Level: t.Policy.ScopeLevel, Guard: Scope, Path: f.Path, Key: "scope " + outside.String(), Needs: []scope.Item{outside},
		Message: outside.String() + " is outside your task's declaration.",
	})
	return nil
}

// NeedsTrailer returns the nudge for a commit that relies on the grants in uses,
// if the check would not know to look for them. branches holds the commit's.
func NeedsTrailer(uses []Use, branches []string) (Finding, bool) {
	for _, use := range uses {
		if s := use.Grant.Statement(); s.Task != "" && !slices.Contains(branches, s.Branch) {
			return Finding{
				Level: policy.Nudge, Guard: Trailer, Path: use.Path, Key: "trailer " + s.Task,
				Message: fmt.Sprintf("The change to %s relies on grant %s, which does not name this branch, so CI will not find it. "+
					"Add this to git commit: --trailer %s", text.Line(use.Path), text.Short(use.Grant.ID()), text.Shell(TaskTrailer+": "+s.Task)),
			}, true
		}
	}
	return Finding{}, false
}

// TaskTrailer is the key of the commit trailer that names a task.
const TaskTrailer = "Byleave-Task"
