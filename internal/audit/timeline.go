package audit

import (
	"fmt"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// A timeline is a target's own line since the commit that brought its policy, oldest
// first. Nothing was protected before that.
type timeline struct {
	repo  *git.Repo
	name  string
	main  checkout.Target // the default branch, whose policy may govern the target
	steps []history.Step
	place map[refs.ID]int // of each step, and -1 for the commit before the first

	amendments []refs.Commit // to the target's policy, newest first
	governing  []refs.Commit // to the default branch's
	deltas     map[refs.ID][]refs.Delta
	policies   map[string]*policy.Policy // by a digest of their files
}

func readTimeline(c *checkout.Checkout, t checkout.Target) (h *timeline, err error) {
	h = &timeline{repo: c.Repo, name: t.Name, deltas: map[refs.ID][]refs.Delta{}, policies: map[string]*policy.Policy{}}
	if t.Tip == "" {
		return nil, fmt.Errorf("%s %w", t.Name, ErrNoHistory)
	}
	if h.main, err = c.DefaultTarget(); err != nil {
		return nil, err
	}
	if h.amendments, err = c.Repo.Commits(refs.Walk{From: t.Tip, Path: policy.Dir}); err != nil {
		return nil, err
	}
	if h.main.Name != t.Name && h.main.Tip != "" {
		if h.governing, err = c.Repo.Commits(refs.Walk{From: h.main.Tip, Path: policy.Dir, FirstParent: true}); err != nil {
			return nil, err
		}
	}
	var since refs.ID
	if len(h.amendments) > 0 {
		since = h.amendments[len(h.amendments)-1].ID
	} else if p, _ := h.policyAt(t.Tip, c.Now()); p == nil { // what cannot be read governs nothing
		return nil, fmt.Errorf("%s %w", t.Name, ErrNoHistory)
	} else if since, err = c.Repo.MergeBase(h.main.Tip, t.Tip); err != nil {
		return nil, err
	}
	steps, err := history.Steps(c.Repo, since, t.Tip)
	h.setSteps(steps)
	return h, err
}

func (h *timeline) setSteps(steps []history.Step) {
	h.steps = steps
	h.place = make(map[refs.ID]int, len(steps)+1)
	for i, step := range steps {
		h.place[step.ID] = i
	}
	if len(steps) > 0 {
		h.place[h.parent(0)] = -1
	}
}

// parent returns the commit before step i.
func (h *timeline) parent(i int) refs.ID { return history.FirstParent(h.steps[i].Commit) }

// earliest returns the first moment at which step i can have landed. Its parent's
// date bounds how far its author can have set the clock back.
func (h *timeline) earliest(i int) time.Time {
	return slices.MaxFunc([]time.Time{h.steps[i].Time, h.steps[max(i-1, 0)].Time}, time.Time.Compare)
}

// policyAt returns the target's policy as it was with a commit's files at a time,
// or nil. Only its protect entries are kept: ranks would take a graph for each commit.
func (h *timeline) policyAt(commit refs.ID, at time.Time) (*policy.Policy, error) {
	if commit == "" {
		return nil, nil
	}
	var main refs.ID
	if i := slices.IndexFunc(h.governing, func(c refs.Commit) bool { return !c.Time.After(at) }); i >= 0 {
		main = h.governing[i].ID
	}
	files, err := h.repo.Dir(commit, policy.Dir)
	if err != nil {
		return nil, err
	}
	digest := cache.Name(string(main), fmt.Sprint(files))
	if p, known := h.policies[digest]; known {
		return p, nil
	}
	own, err := policy.At(h.repo.Repo, commit)
	if err != nil {
		return nil, err
	}
	governing, err := policy.At(h.repo.Repo, main)
	p := policy.Govern(governing, h.name, own)
	if p != nil {
		p.Rules = nil
		p.Gates = nil
		p.Once = false // see [auditor.spent]
	}
	h.policies[digest] = p
	return p, err
}

// policyFor returns the policy that step i had to satisfy, or nil. Where the
// config was unreadable, the one before it stands in: breaking it hides nothing.
func (h *timeline) policyFor(i int) (*policy.Policy, error) {
	for ; i >= 0; i-- {
		if p, err := h.policyAt(h.parent(i), h.earliest(i)); err != nil || p == nil || p.ID != "" {
			return p, err
		}
	}
	return nil, nil
}

// allPolicies returns the policies that the target has had, newest first.
func (h *timeline) allPolicies() (all []*policy.Policy, err error) {
	own := h.main.Tip
	if len(h.steps) > 0 {
		own = h.steps[len(h.steps)-1].ID
	}
	moments := slices.Concat(h.amendments, h.governing)
	slices.SortStableFunc(moments, func(a, b refs.Commit) int { return b.Time.Compare(a.Time) })
	for _, c := range moments {
		files := c.ID
		if !slices.ContainsFunc(h.amendments, func(a refs.Commit) bool { return a.ID == c.ID }) {
			files = own
		}
		p, err := h.policyAt(files, c.Time)
		if err != nil {
			return nil, err
		}
		if p != nil && !slices.Contains(all, p) {
			all = append(all, p)
		}
	}
	return all, nil
}

// page is how many commits one git process compares with their parents.
const page = 512

// changes returns what step i did to the target.
func (h *timeline) changes(i int) ([]refs.Delta, error) {
	if _, known := h.deltas[h.steps[i].ID]; !known {
		// Pages are counted from the tip, where most questions are.
		end := len(h.steps) - (len(h.steps)-1-i)/page*page
		steps := h.steps[max(0, end-page):end]
		changes, err := history.Changes(h.repo, steps)
		if err != nil {
			return nil, err
		}
		for _, step := range steps {
			h.deltas[step.ID] = changes[step.ID]
		}
	}
	return h.deltas[h.steps[i].ID], nil
}
