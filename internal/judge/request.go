package judge

import (
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// A Forecast works out which grants a declared scope would take, before any work.
type Forecast struct {
	Policy *policy.Policy
	// Paths returns the sorted paths of the target's files.
	Paths func() ([]string, error)
	// IsLink reports whether a path is a symlink or a submodule. It may be nil.
	IsLink func(path string) (bool, error)
	// Ranks returns the symbol graph, or nil if there is none.
	Ranks func() (*graph.Graph, error)
}

// A Request is the answer for one scope item.
type Request struct {
	Protected bool
	NoKeys    bool            // it would be, if the target had an approver
	Reasons   []string        // why it is protected
	Missing   int             // how many more people must sign
	Approvers []string        // who can
	Eligible  []string        // they, and those who already have or need not
	Grants    []*grants.Grant // those that count toward it
	Pin       bool            // merging will take pinned grants as well
}

// Request says whether an item reaches protected code, and how far the valid
// grants go toward opening the hook for all of it. valid may be nil.
func (p Forecast) Request(it scope.Item, valid func() ([]*grants.Grant, error)) (r Request, err error) {
	entries, err := p.reached(it)
	if err != nil || len(entries) == 0 {
		return r, err
	}
	if len(p.Policy.KeyFiles) == 0 {
		return Request{NoKeys: true}, nil
	}
	var held []*grants.Grant
	if valid != nil {
		if held, err = valid(); err != nil {
			return r, err
		}
	}
	held = slices.DeleteFunc(slices.Clone(held), func(g *grants.Grant) bool { return !g.Contains(it.String()) })
	r.Protected = true
	for _, e := range entries {
		var signed []*grants.Grant
		for _, own := range byPerson(p.Policy, e, held) {
			signed = append(signed, own[len(own)-1])
		}
		if missing := threshold(e, Editing) - len(signed); missing > 0 {
			r.Missing = max(r.Missing, missing)
			r.Approvers = merge(r.Approvers, unsigned(p.Policy, e, signed)...)
		}
		r.Eligible = merge(r.Eligible, p.Policy.Eligible(e)...)
		r.Grants = merge(r.Grants, signed...)
		r.Pin = r.Pin || e.Pin
		if e.Reason != "" {
			r.Reasons = merge(r.Reasons, e.Reason)
		}
	}
	return r, nil
}

func merge[T comparable](list []T, more ...T) []T {
	for _, v := range more {
		if !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}
