package collision

import (
	"slices"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/refs"
)

// maxTried bounds the commits of a branch, and the steps of a target, that are merged to see if one has landed.
const maxTried = 8

// baseOf returns the last of a side's commits that the target holds, in whatever
// style it came, or "" if the two share no history.
func (h *neighbourhood) baseOf(s *side) (refs.ID, error) {
	if s.head == h.target.Tip {
		return s.head, nil
	}
	repo := h.c.Repo
	question := string(h.target.Tip + s.head)
	base, err := cache.Remember(repo.CachePath("landed", cache.Name(s.Name)[:2]), question, func() (string, error) {
		fork, err := repo.MergeBase(h.target.Tip, s.head)
		if err != nil || fork == "" || fork == s.head || fork == h.target.Tip {
			return string(fork), err
		}
		base, err := h.lastLanded(s, fork)
		return string(base), err
	})
	return refs.ID(base), err
}

// lastLanded looks for a side's commits among the squashed and rebased ones that the target has gained since a fork.
func (h *neighbourhood) lastLanded(s *side, fork refs.ID) (refs.ID, error) {
	since := gains{repo: h.c.Repo, tip: h.target.Tip}
	own, err := history.Steps(since.repo, fork, s.head)
	if err != nil {
		return "", err
	}
	if since.steps, err = history.Steps(since.repo, fork, since.tip); err != nil {
		return "", err
	}
	if since.changes, err = history.Changes(since.repo, since.steps); err != nil {
		return "", err
	}
	for _, commit := range slices.Backward(own[max(len(own)-maxTried, 0):]) {
		deltas, err := since.repo.Diff(fork, commit.ID)
		if err != nil {
			return "", err
		}
		if since.absorb(commit.ID, deltas) || since.name(commit, deltas) {
			return commit.ID, nil
		}
	}
	return fork, h.c.Context().Err() // a merge that was cut short says nothing
}

// gains is what a target has gained since a branch left it.
type gains struct {
	repo    *git.Repo
	tip     refs.ID
	steps   []history.Step
	changes map[refs.ID][]refs.Delta
}

// completing returns the steps that change one of deltas' files, from the one by which all have been changed.
func (g gains) completing(deltas []refs.Delta) (steps []history.Step) {
	wanted := map[string]bool{}
	for _, d := range deltas {
		wanted[d.Path] = true
	}
	changed := map[string]bool{}
	for _, step := range g.steps {
		touches := false
		for _, d := range g.changes[step.ID] {
			if wanted[d.Path] {
				touches = true
				changed[d.Path] = true
			}
		}
		if touches && len(changed) == len(wanted) {
			steps = append(steps, step)
		}
	}
	return steps
}

// absorb reports whether the target has, or once had, all that a commit changes.
func (g gains) absorb(commit refs.ID, deltas []refs.Delta) bool {
	steps := g.completing(deltas)
	for i, step := range steps {
		alike := slices.ContainsFunc(g.changes[step.ID], func(landed refs.Delta) bool {
			return slices.ContainsFunc(deltas, func(d refs.Delta) bool { return d.Path == landed.Path && d.After == landed.After })
		})
		if (alike || i < maxTried || i == len(steps)-1) && g.repo.Absorbs(step.ID, commit) {
			return true
		}
	}
	return false
}

// name reports whether a step after a commit bears its task's trailer, and changes its
// files. That tells a landing which was edited on the way.
func (g gains) name(commit history.Step, deltas []refs.Delta) bool {
	tasks := permit.TrailersOf(commit.Brings[:1])
	return slices.ContainsFunc(g.completing(deltas), func(step history.Step) bool {
		named := slices.ContainsFunc(permit.TrailersOf(step.Brings), func(task string) bool { return slices.Contains(tasks, task) })
		return named && step.Time.After(commit.Time)
	})
}
