package permit

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/refs"
)

// An interval is what has happened between two commits.
type interval struct {
	steps    []history.Step
	changes  map[refs.ID][]refs.Delta // by commit
	touched  map[string]bool          // the paths that a step has changed
	versions map[string][]refs.Entry  // by path: each content that one of changes gave it
}

// readWork returns the commits that head has and base lacks, each against its first parent.
func readWork(repo *git.Repo, base, head refs.ID) (*interval, error) {
	steps, err := history.Steps(repo, base, head)
	if err != nil {
		return nil, err
	}
	return newInterval(repo, steps, commitsOf(steps))
}

// readPast returns what a target may have held since it stood at from. It only moves
// forward, so that is the commits which descend from there, whichever parent leads
// back: after a fast-forward to a branch that has merged it in, the second does.
func readPast(repo *git.Repo, from, tip refs.ID) (*interval, error) {
	steps, err := history.Steps(repo, from, tip)
	if err != nil {
		return nil, err
	}
	later := descendants(from, commitsOf(steps))
	steps = history.Straighten(steps, func(step history.Step) bool { return !later[step.Parents[0]] && later[step.Parents[1]] })
	commits := slices.DeleteFunc(commitsOf(steps), func(c refs.Commit) bool { return !later[c.ID] })
	for i, c := range commits {
		commits[i].Parents = slices.DeleteFunc(slices.Clone(c.Parents), func(parent refs.ID) bool { return !later[parent] })
	}
	return newInterval(repo, steps, commits)
}

// descendants returns from, and those of commits that descend from it. An empty
// from is the parent of every root.
func descendants(from refs.ID, commits []refs.Commit) map[refs.ID]bool {
	children := map[refs.ID][]refs.ID{}
	for _, c := range commits {
		if len(c.Parents) == 0 {
			children[""] = append(children[""], c.ID)
		}
		for _, parent := range c.Parents {
			children[parent] = append(children[parent], c.ID)
		}
	}
	found := map[refs.ID]bool{}
	for queue := []refs.ID{from}; len(queue) > 0; queue = queue[1:] {
		if !found[queue[0]] {
			found[queue[0]] = true
			queue = append(queue, children[queue[0]]...)
		}
	}
	return found
}

func commitsOf(steps []history.Step) (commits []refs.Commit) {
	for _, step := range steps {
		commits = append(commits, step.Brings...)
	}
	return commits
}

func newInterval(repo *git.Repo, steps []history.Step, commits []refs.Commit) (v *interval, err error) {
	v = &interval{steps: steps, touched: map[string]bool{}, versions: map[string][]refs.Entry{}}
	if len(commits) == 0 {
		return v, nil
	}
	if v.changes, err = repo.Changes(commits); err != nil {
		return nil, err
	}
	for _, deltas := range v.changes {
		for _, d := range deltas {
			v.versions[d.Path] = append(v.versions[d.Path], d.After)
		}
	}
	for _, step := range steps {
		for _, d := range v.changes[step.ID] {
			v.touched[d.Path] = true
		}
	}
	return v, nil
}

// past is [readPast], done once for each pair of commits.
func (s *Selection) past(from, tip refs.ID) (_ *interval, err error) {
	key := from + ".." + tip
	if s.pasts[key] == nil {
		s.pasts[key], err = readPast(s.Repo, from, tip)
	}
	return s.pasts[key], err
}

// work is [readWork] from the change's base, done once for each head.
func (s *Selection) work(head refs.ID) (_ *interval, err error) {
	if s.works[head] == nil {
		s.works[head], err = readWork(s.Repo, s.Base, cmp.Or(head, s.Base))
	}
	return s.works[head], err
}
