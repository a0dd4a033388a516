package judge

import (
	"slices"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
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
		t.find(Finding{Level: policy.Nudge, Guard: Overlap, Path: f.Path, Detail: Claimed{Claim: c}, Key: "task " + c.Task + " " + c.Item.String()})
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
	if slices.ContainsFunc(t.Findings[t.first:], Finding.Blocks) {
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
		outside = scope.ForSymbol(f.Path, touches[i].Name)
	}
	t.find(Finding{
		Level: t.Policy.ScopeLevel, Guard: Scope, Path: f.Path, Key: "scope " + outside.String(), Needs: []scope.Item{outside},
		Detail: Undeclared{Item: outside},
	})
	return nil
}
