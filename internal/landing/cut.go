package landing

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// cutPoint returns the base of a push that makes a target: its merge base with
// whichever other target lacks the fewest of its commits.
func (l *Landing) cutPoint() (refs.ID, error) {
	others, err := l.otherTargets()
	if err != nil {
		return "", err
	}
	var nearest refs.ID
	least := math.MaxInt
	for _, tip := range append([]refs.ID{l.main.Tip}, others...) {
		ahead, err := l.c.Repo.CountAhead(l.Head, tip)
		if err != nil {
			return "", err
		}
		if ahead < least {
			nearest = tip
			least = ahead
		}
	}
	return l.c.Repo.MergeBase(nearest, l.Head)
}

// otherTargets returns the tips of the branches that the default one governs,
// apart from the landing's own.
func (l *Landing) otherTargets() (tips []refs.ID, err error) {
	governing, err := policy.At(l.c.Repo.Repo, l.main.Tip)
	if err != nil || governing == nil || len(governing.Targets) == 0 {
		return nil, err
	}
	branches, err := l.c.Repo.RefsOf(l.Remote, branchPrefix)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(branches)), func(ref string) bool {
		name := strings.TrimPrefix(ref, branchPrefix)
		return name == l.Target || !governing.Governs(name)
	})
	if l.Remote != "" {
		if branches, err = l.c.Repo.Fetch(l.Remote, names...); err != nil {
			return nil, unreachable(err)
		}
	}
	for _, ref := range names {
		if branches[ref] == "" {
			continue
		}
		own, err := policy.At(l.c.Repo.Repo, branches[ref])
		if err != nil {
			return nil, err
		}
		// One with another id has been judged by other people's keys.
		if p := policy.Govern(governing, strings.TrimPrefix(ref, branchPrefix), own); p.Governed {
			tips = append(tips, branches[ref])
		}
	}
	return tips, nil
}
