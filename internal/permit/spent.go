package permit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/receipt"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A use is a landing that relied on a scope grant.
type use struct {
	step    history.Step
	at      time.Time // when it landed, as nearly as that is known
	stacked []string  // the branches that its receipt found stacked on it
}

// spender returns the commit whose landing spent a scope grant, or "" if the change
// may still use it. The hook asks on every granted edit, so the answer is remembered.
func (s *Selection) spender(g *grants.Grant) (refs.ID, error) {
	tip := cmp.Or(s.SpentBy, s.Base)
	if tip == "" || tip == g.Statement().Base {
		return "", nil
	}
	notes, err := s.Repo.Ref(refname.RemoteNotes(s.Repo.LogPrefix()))
	if err != nil {
		return "", err
	}
	names, err := s.names()
	if err != nil {
		return "", err
	}
	question := cache.Name(g.ID(), string(tip), string(s.Head), string(notes), strings.Join(names.Branches, " "))
	answer, err := cache.Remember(s.Repo.CachePath("spent", cache.Name(g.ID(), string(s.Head))[:2]), question, func() (string, error) {
		first, used, err := s.firstUse(g, tip)
		if err != nil || !used {
			return "", err
		}
		if stacked, err := s.stackedOn(first, g, names); stacked || err != nil {
			return "", err
		}
		return string(first.step.ID), nil
	})
	return refs.ID(answer), err
}

// firstUse finds the first landing up to tip that relied on a grant. Its evidence
// is anybody's to write, which does no harm, since it only restricts.
func (s *Selection) firstUse(g *grants.Grant, tip refs.ID) (first use, found bool, err error) {
	signedOn := g.Statement().Base
	if signedOn == "" || !s.Repo.Contains(tip, signedOn) {
		if signedOn, err = s.Repo.TipAt(tip, g.Statement().Issued); err != nil {
			return first, false, err
		}
	}
	past, err := s.interval(signedOn, tip)
	if err != nil {
		return first, false, err
	}
	receipts, _ := receipt.Read(s.Repo, past.steps) // history is evidence too
	for _, step := range past.steps {
		if r, ok := receiptFor(g, step, receipts); ok {
			if !found {
				first.step = step
			}
			first.at = slices.MaxFunc([]time.Time{r.Time, step.Time}, time.Time.Compare)
			first.stacked = r.Stacked
			return first, true, nil
		}
		// A push's receipt is on its last commit, so the search goes on.
		if !found {
			first = use{step: step, at: step.Time}
			if found, err = s.shownByHistory(g, step, past.changes[step.ID]); err != nil {
				return first, false, err
			}
		}
	}
	return first, found, nil
}

// receiptFor returns the receipt for a grant on a step, or on a commit that it merges.
func receiptFor(g *grants.Grant, step history.Step, receipts map[refs.ID][]receipt.Receipt) (receipt.Receipt, bool) {
	for _, c := range step.Brings {
		for _, r := range receipts[c.ID] {
			if r.Grant == g.ID() {
				return r, true
			}
		}
	}
	return receipt.Receipt{}, false
}

// shownByHistory reports whether a step came from the work that a grant is for,
// and changed something that took the grant.
func (s *Selection) shownByHistory(g *grants.Grant, step history.Step, deltas []refs.Delta) (bool, error) {
	deltas = slices.DeleteFunc(slices.Clone(deltas), func(d refs.Delta) bool { return !mentions(g, d.Path) })
	if len(deltas) == 0 {
		return false, nil
	}
	signed := g.Statement()
	named := slices.ContainsFunc(TrailersOf(step.Brings), func(prefix string) bool { return strings.HasPrefix(signed.Task, prefix) })
	if _, branch := MergedBranch(s.Forge, step.Commit); branch != "" && branch == signed.Branch {
		named = true
	}
	if !named {
		squashed, err := s.copies(deltas)
		if err != nil || !squashed && !s.bringsBranch(step, signed.Branch) {
			return false, err
		}
	}
	v := judge.Judge(judge.Case{Policy: s.Policy, Files: change.FromDeltas(s.Repo.Repo, deltas)})
	return slices.ContainsFunc(v.Blocks(), func(f judge.Finding) bool {
		return slices.ContainsFunc(f.Needs, func(need scope.Item) bool { return g.Contains(need.String()) })
	}), nil
}

func mentions(g *grants.Grant, path string) bool {
	return slices.ContainsFunc(g.Statement().Scope, func(written string) bool {
		it, err := scope.Parse(written)
		return err == nil && it.Reaches(path)
	})
}

// bringsBranch reports whether a step merges a branch that this clone still knows.
// A fast-forward shows nothing: a branch without commits stands on a step as well.
func (s *Selection) bringsBranch(step history.Step, branch string) bool {
	if branch == "" {
		return false
	}
	tips := s.Repo.BranchTips(branch)
	return slices.ContainsFunc(step.Brings[1:], func(c refs.Commit) bool { return slices.Contains(tips, c.ID) })
}

// copies reports whether the change's own commits hold content that has landed in
// other commits, as a squash or a rebase leaves them.
func (s *Selection) copies(landed []refs.Delta) (bool, error) {
	own, err := s.own()
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(landed, func(d refs.Delta) bool { return slices.Contains(own.versions[d.Path], d.After) }), nil
}

// stackedOn reports whether the change was built on the work that used a grant,
// before that landed. The landed branch itself is not, whatever it gains later.
func (s *Selection) stackedOn(u use, g *grants.Grant, names Names) (bool, error) {
	if slices.ContainsFunc(names.Branches, func(branch string) bool { return slices.Contains(u.stacked, branch) }) {
		return true, nil
	}
	own, err := s.own()
	if err != nil || len(own.steps) == 0 || slices.Contains(names.Branches, g.Statement().Branch) {
		return false, err
	}
	next, merged, err := s.firstAbove(u.step, own)
	if err != nil || next == "" {
		return false, err
	}
	written, err := s.Repo.AuthorTime(next)
	// A branch that is cut from the target after a fast-forward looks the same, and
	// only the time tells them apart.
	return written.Before(u.at) || merged && written.Equal(u.at), err
}

// firstAbove returns the change's first commit on top of the work that a step
// landed, or "". merged is false if that work is on the target's own line.
func (s *Selection) firstAbove(step history.Step, own *interval) (next refs.ID, merged bool, err error) {
	landed, err := s.Repo.Diff(history.FirstParent(step.Commit), step.ID)
	if err != nil {
		return "", false, err
	}
	for i, commit := range own.steps[:len(own.steps)-1] {
		if slices.ContainsFunc(own.changes[commit.ID], func(d refs.Delta) bool {
			return slices.ContainsFunc(landed, func(l refs.Delta) bool { return l.Path == d.Path && l.After == d.After })
		}) {
			return own.steps[i+1].ID, true, nil
		}
	}
	first := own.steps[0]
	fork := history.FirstParent(first.Commit)
	if slices.ContainsFunc(step.Brings[1:], func(c refs.Commit) bool { return c.ID == fork }) {
		return first.ID, true, nil
	}
	if s.Repo.Contains(fork, step.ID) {
		return first.ID, false, nil
	}
	return "", false, nil
}

// Exhausted says why a grant that is otherwise valid can let nothing more into
// Base, or "". landed is set if that is because it has been used.
func (s *Selection) Exhausted(g *grants.Grant) (cause string, landed bool, err error) {
	signed := g.Statement()
	if signed.Pin != nil {
		return s.landedBefore(signed)
	}
	if !s.Policy.Once || signed.Keep {
		return "", false, nil
	}
	spender, err := s.spender(g)
	if spender == "" {
		return "", false, err
	}
	return "was spent when " + text.Short(string(spender)) + " landed", true, nil
}
