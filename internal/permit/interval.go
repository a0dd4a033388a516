package permit

import (
	"cmp"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/refs"
)

// An interval is what has happened on the target between two of its commits.
type interval struct {
	steps    []history.Step
	changes  map[refs.ID][]refs.Delta // by commit, against its first parent
	touched  map[string]bool          // the paths that a step has changed
	versions map[string][]refs.Entry  // by path: each content that any commit gave it
}

func readInterval(repo *git.Repo, from, to refs.ID) (*interval, error) {
	steps, err := history.Steps(repo, from, to)
	past := &interval{steps: steps, touched: map[string]bool{}, versions: map[string][]refs.Entry{}}
	if err != nil || len(steps) == 0 {
		return past, err
	}
	var commits []refs.Commit
	for _, step := range steps {
		commits = append(commits, step.Brings...)
	}
	if past.changes, err = repo.Changes(commits); err != nil {
		return nil, err
	}
	for _, deltas := range past.changes {
		for _, d := range deltas {
			past.versions[d.Path] = append(past.versions[d.Path], d.After)
		}
	}
	for _, step := range steps {
		for _, d := range past.changes[step.ID] {
			past.touched[d.Path] = true
		}
	}
	return past, nil
}

// interval is [readInterval], done once for each pair of commits.
func (s *Selection) interval(from, to refs.ID) (*interval, error) {
	key := from + ".." + to
	if s.since[key] == nil {
		past, err := readInterval(s.Repo, from, to)
		if err != nil {
			return nil, err
		}
		s.since[key] = past
	}
	return s.since[key], nil
}

// own returns the commits that the change has and its target lacks.
func (s *Selection) own() (*interval, error) { return s.interval(s.Base, cmp.Or(s.Head, s.Base)) }
