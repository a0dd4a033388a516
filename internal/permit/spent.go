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
	ends    []refs.ID // the steps that bear a receipt for the grant: its own last, and later landings'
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
	names, err := s.AllNames()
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
	past, err := s.past(signedOn, tip)
	if err != nil {
		return first, false, err
	}
	receipts, _ := receipt.Read(s.Repo, past.steps) // history is evidence too
	for _, step := range past.steps {
		r, receipted := receiptFor(g, step, receipts)
		// A push's receipt is on its last commit, so the search goes on.
		if !found {
			first = use{step: step, at: step.Time}
			found = receipted
		}
		if !found {
			if found, err = s.shownByHistory(g, step, past.changes[step.ID]); err != nil {
				return first, false, err
			}
		}
		if receipted && len(first.ends) == 0 {
			first.at = slices.MaxFunc([]time.Time{r.Time, step.Time}, time.Time.Compare)
			first.stacked = r.Stacked
		}
		if receipted {
			first.ends = append(first.ends, step.ID)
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
		squashed, err := s.copies(step, deltas)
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

// copies reports whether a step is the change itself, squashed or rebased. It is not
// if the change has merged that content in, or was built on whoever made it.
func (s *Selection) copies(step history.Step, landed []refs.Delta) (bool, error) {
	own, err := s.work(s.Head)
	if err != nil {
		return false, err
	}
	made := func(c refs.Commit) bool { return len(c.Parents) < 2 && shareContent(own.changes[c.ID], landed) }
	if !slices.ContainsFunc(commitsOf(own.steps), made) {
		return false, nil
	}
	ahead, err := s.wasAhead(own, step.Time.Add(-time.Second), step.ID)
	return !ahead, err
}

func shareContent(a, b []refs.Delta) bool {
	after := make(map[string]refs.Entry, len(a))
	for _, d := range a {
		after[d.Path] = d.After
	}
	return slices.ContainsFunc(b, func(d refs.Delta) bool {
		e, changed := after[d.Path]
		return changed && e == d.After
	})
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
