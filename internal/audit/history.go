package audit

import (
	"slices"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// A step is a commit on the target's first-parent line.
type step struct {
	refs.Commit
	brings []refs.Commit // itself, and what it merges
	epoch  int           // the last step, up to this one, that changed the policy
	deltas []refs.Delta
	loaded bool
}

// A history is the target's first-parent line, oldest first, from the commit that
// introduced the policy. Nothing was protected before that.
type history struct {
	repo     *git.Repo
	steps    []step
	place    map[refs.ID]int // of each commit on the line
	policies map[int]*policy.Policy
}

// readHistory returns a history without steps if tip has never had a policy.
func readHistory(repo *git.Repo, tip refs.ID) (*history, error) {
	h := &history{repo: repo, place: map[refs.ID]int{}, policies: map[int]*policy.Policy{}}
	amendments, err := repo.Commits(refs.Walk{From: tip, Path: policy.Dir, FirstParent: true})
	if err != nil || len(amendments) == 0 {
		return h, err
	}
	first := amendments[len(amendments)-1]
	commits, err := repo.Commits(refs.Walk{From: tip, Exclude: first.ID})
	if err != nil {
		return nil, err
	}
	unclaimed := make(map[refs.ID]refs.Commit, len(commits))
	for _, c := range commits {
		unclaimed[c.ID] = c
	}
	for c := unclaimed[tip]; len(c.Parents) > 0; c = unclaimed[c.Parents[0]] {
		h.steps = append(h.steps, step{Commit: c})
	}
	h.steps = append(h.steps, step{Commit: first})
	slices.Reverse(h.steps)
	for i := range h.steps {
		s := &h.steps[i]
		h.place[s.ID] = i
		if len(amendments) > 0 && s.ID == amendments[len(amendments)-1].ID {
			s.epoch = i
			amendments = amendments[:len(amendments)-1]
		} else {
			s.epoch = h.steps[i-1].epoch
		}
		for queue := []refs.ID{s.ID}; len(queue) > 0; queue = queue[1:] {
			if c, ok := unclaimed[queue[0]]; ok {
				delete(unclaimed, c.ID)
				s.brings = append(s.brings, c)
				queue = append(queue, c.Parents...)
			}
		}
	}
	return h, nil
}

// policyAfter returns the policy as step i left it, or nil if there was none.
// Only its protect entries are kept: ranks would take a graph for each commit.
func (h *history) policyAfter(i int) (*policy.Policy, error) {
	epoch := h.steps[i].epoch
	p, known := h.policies[epoch]
	if !known {
		var err error
		if p, err = policy.At(h.repo.Repo, h.steps[epoch].ID); err != nil {
			return nil, err
		}
		h.policies[epoch] = p
		if p != nil {
			p.Rules = nil
			p.Gates = nil
		}
	}
	return p, nil
}

// policyFor returns the policy that step i had to satisfy, or nil. Where the
// config was unreadable, the one before it stands in: breaking it hides nothing.
func (h *history) policyFor(i int) (*policy.Policy, error) {
	for ; i > 0; i = h.steps[i-1].epoch {
		if p, err := h.policyAfter(i - 1); err != nil || p == nil || p.ID != "" {
			return p, err
		}
	}
	return nil, nil
}

// page is how many commits one git process compares with their parents.
const page = 512

// changes returns what step i did to the target.
func (h *history) changes(i int) ([]refs.Delta, error) {
	if !h.steps[i].loaded {
		// Pages are counted from the tip, where most questions are.
		end := len(h.steps) - (len(h.steps)-1-i)/page*page
		steps := h.steps[max(1, end-page):end]
		commits := make([]refs.Commit, len(steps))
		for j, s := range steps {
			commits[j] = s.Commit
		}
		changes, err := h.repo.Changes(commits)
		if err != nil {
			return nil, err
		}
		for j := range steps {
			steps[j].deltas = changes[steps[j].ID]
			steps[j].loaded = true
		}
	}
	return h.steps[i].deltas, nil
}

// A span is the steps from first to last, taken as one change.
type span struct{ first, last int }
