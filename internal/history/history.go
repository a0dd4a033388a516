// Package history reads a target as the series of steps by which it moved.
package history

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/refs"
)

// A Step is a commit on the target's own line. Its first parent is the step before.
type Step struct {
	refs.Commit
	Brings []refs.Commit // itself, and what it merges
}

// Steps returns the first-parent line from since to tip, oldest first. An empty
// since is the start of history.
func Steps(repo *git.Repo, since, tip refs.ID) ([]Step, error) {
	if since == tip {
		return nil, nil
	}
	commits, err := repo.Commits(refs.Walk{From: tip, Exclude: since})
	return line(commits, tip), err
}

func line(commits []refs.Commit, tip refs.ID) (steps []Step) {
	unclaimed := make(map[refs.ID]refs.Commit, len(commits))
	for _, c := range commits {
		unclaimed[c.ID] = c
	}
	for c, ok := unclaimed[tip]; ok; c, ok = unclaimed[FirstParent(c)] {
		steps = append(steps, Step{Commit: c})
	}
	slices.Reverse(steps)
	for i := range steps {
		for queue := []refs.ID{steps[i].ID}; len(queue) > 0; queue = queue[1:] {
			if c, ok := unclaimed[queue[0]]; ok {
				delete(unclaimed, c.ID)
				steps[i].Brings = append(steps[i].Brings, c)
				queue = append(queue, c.Parents...)
			}
		}
	}
	return steps
}

// Straighten puts the line back where the target really went. When a branch has
// merged the target in, and the target is then fast-forwarded to it, the target's
// own commits become that merge's second parent. mergesTarget recognises such a step.
func Straighten(steps []Step, mergesTarget func(Step) bool) []Step {
	turned := map[refs.ID]bool{}
	for len(steps) > 0 {
		var commits []refs.Commit
		before := len(turned)
		for _, step := range steps {
			own := step.Commit
			if len(own.Parents) == 2 && len(step.Brings) > 1 && !turned[own.ID] && mergesTarget(step) {
				own.Parents = []refs.ID{own.Parents[1], own.Parents[0]}
				turned[own.ID] = true
			}
			commits = append(commits, own)
			commits = append(commits, step.Brings[1:]...)
		}
		if len(turned) == before {
			break
		}
		steps = line(commits, steps[len(steps)-1].ID)
	}
	return steps
}

// FirstParent returns a commit's first parent, or "".
func FirstParent(c refs.Commit) refs.ID { return cmp.Or(c.Parents...) }

// Changes returns what each step did to the target, by the step's id.
func Changes(repo *git.Repo, steps []Step) (map[refs.ID][]refs.Delta, error) {
	if len(steps) == 0 {
		return nil, nil
	}
	commits := make([]refs.Commit, len(steps))
	for i, s := range steps {
		commits[i] = s.Commit
	}
	return repo.Changes(commits)
}
