package approve

import (
	"errors"
	"iter"
	"slices"

	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

// Proposals come one at a time, each drawn up when the last has been answered.
type Proposals = iter.Seq2[*Proposal, error]

// Each returns a proposal for each of some things, or its error.
func Each[T any](things []T, propose func(T) (*Proposal, error)) Proposals {
	return func(yield func(*Proposal, error) bool) {
		for _, thing := range things {
			if !yield(propose(thing)) {
				return
			}
		}
	}
}

// One returns a single proposal, or its error.
func One(p *Proposal, err error) Proposals {
	return func(yield func(*Proposal, error) bool) { yield(p, err) }
}

// Walk returns the proposals for those of the inbox's items that wait for this approver.
// Each is judged afresh, so one that an earlier answer has settled is passed over.
func (a *Approver) Walk(items []Item) Proposals {
	return func(yield func(*Proposal, error) bool) {
		items, err := a.hers(items)
		if err != nil {
			yield(nil, err)
			return
		}
		for i, it := range items {
			p, err := a.proposalFor(it)
			// Anyone can make an item, and must not close her inbox that way.
			if err != nil && !errors.As(err, new(Refusal)) && !errors.Is(err, landing.ErrContained) {
				a.c.Notifyf("passed over %s, for %s: %v", it.Name(), text.Line(it.Target), err)
			}
			if err != nil || !p.wanted {
				continue
			}
			p.behind = len(items) - 1 - i
			if !yield(p, nil) {
				return
			}
		}
	}
}

// hers drops the items of her own target that wait only for others. It is an error
// if her signature would not count there. Other policies may call her otherwise.
func (a *Approver) hers(items []Item) ([]Item, error) {
	home, err := a.c.Target()
	if a.Target != "" {
		home, err = a.c.TargetNamed(a.Target)
	}
	atHome := func(it Item) bool { return it.Target == home.Name && it.Kind != LandedItem }
	if err != nil || !slices.ContainsFunc(items, atHome) {
		return items, err
	}
	p, err := a.forTarget(home.Name)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(items), func(it Item) bool { return atHome(it) && !p.isAmong(it.Missing) }), nil
}

func (a *Approver) proposalFor(it Item) (*Proposal, error) {
	switch it.Kind {
	case ScopeItem:
		return a.request(it)
	case LandedItem:
		target, err := a.c.TargetNamed(it.Target)
		if err != nil {
			return nil, err
		}
		return a.ratify(target, it.Commit)
	}
	return a.pinItem(it)
}

func (a *Approver) pinItem(it Item) (p *Proposal, err error) {
	o := offered{Offer: task.Offer{Target: it.Target, Head: it.Commit, Branch: it.Branch, PR: it.PR}}
	if it.PR > 0 {
		if o.pull, err = a.pulls.numbered(it.PR); err != nil {
			return nil, err
		}
	}
	if o.ask, _, err = o.Records(a.c); err != nil {
		return nil, err
	}
	l, err := landing.Open(a.c, o.Request())
	if err != nil {
		return nil, err
	}
	defer l.Close()
	return a.pin(o, l, "")
}

// Name returns what an approver would call the item by.
func (it Item) Name() string {
	switch {
	case it.Kind == ScopeItem:
		return "task " + text.Short(it.Task)
	case it.PR > 0:
		return pullName(it.PR)
	case it.Branch != "":
		return "branch " + text.Line(it.Branch)
	}
	return "commit " + text.Short(string(it.Commit))
}
