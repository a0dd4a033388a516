package permit

import (
	"slices"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/refs"
)

// stackedOn reports whether the change was built on the work that used a grant,
// before that landed. A branch that has landed is not, whatever it gains later.
func (s *Selection) stackedOn(u use, g *grants.Grant, names Names) (bool, error) {
	// After a second landing, the list does not say which of its branches that was.
	if len(u.ends) == 1 && slices.ContainsFunc(names.Branches, func(branch string) bool { return slices.Contains(u.stacked, branch) }) {
		return true, nil
	}
	if slices.Contains(names.Branches, g.Statement().Branch) {
		return false, nil
	}
	heads := []refs.ID{s.Head}
	if s.Origin != nil && len(s.Origin.heads) > 0 {
		heads = s.Origin.heads // a squash keeps neither the commits nor their dates
	}
	for _, head := range heads {
		if stacked, err := s.headStackedOn(u, head); stacked || err != nil {
			return stacked, err
		}
	}
	return false, nil
}

func (s *Selection) headStackedOn(u use, head refs.ID) (bool, error) {
	own, err := s.work(head)
	if err != nil || len(own.steps) == 0 {
		return false, err
	}
	landed, err := s.Repo.Diff(history.FirstParent(u.step.Commit), u.step.ID)
	if err != nil {
		return false, err
	}
	copied := func(step history.Step) bool {
		catchesUp := len(step.Parents) > 1 && len(step.Brings) == 1
		return !catchesUp && shareContent(own.changes[step.ID], landed)
	}
	fork := history.FirstParent(own.steps[0].Commit)
	until := u.at
	switch {
	case slices.ContainsFunc(own.steps, copied):
	case slices.ContainsFunc(u.step.Brings[1:], func(c refs.Commit) bool { return c.ID == fork }):
	case s.Repo.Contains(fork, u.step.ID):
		// A branch that is cut from the target after a fast-forward looks the same, and
		// only the time tells them apart.
		until = until.Add(-time.Second)
	default:
		return false, nil
	}
	return s.wasAhead(own, until, append([]refs.ID{u.step.ID}, u.ends...)...)
}

// wasAhead reports whether a branch had work by some time that has not landed: with
// none of some commits of the target, nor since.
func (s *Selection) wasAhead(own *interval, until time.Time, landings ...refs.ID) (bool, error) {
	for _, step := range slices.Backward(own.steps) {
		written, err := s.Repo.AuthorTime(step.ID)
		if err != nil {
			return false, err
		}
		if !written.After(until) {
			holds := func(landing refs.ID) bool { return s.Repo.Absorbs(landing, step.ID) }
			return !slices.ContainsFunc(slices.Compact(append(landings, s.Base)), holds), nil
		}
	}
	return false, nil
}
