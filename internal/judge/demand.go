package judge

import (
	"fmt"
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// A demand is something about a file that takes a grant.
type demand struct {
	policy.Entry // whose grant, and how many people's
	// covers reports whether one person's scope grants, together, meet it.
	covers func([]*grants.Grant) (bool, error)
	// seenIn reports whether an approver who was shown that change of the file has
	// seen all that the demand is about. If it is nil, she always has.
	seenIn func(shown *change.File) (bool, error)
}

// anyone is the entry behind demands that any one approver can meet.
func anyone() policy.Entry { return policy.Entry{Threshold: 1} }

// coveredByOne builds a demand's test from a test of a single grant.
func coveredByOne(test func(*grants.Grant) bool) func([]*grants.Grant) (bool, error) {
	return func(list []*grants.Grant) (bool, error) { return slices.ContainsFunc(list, test), nil }
}

// require settles a demand with the grants at hand, or else completes the finding
// with what is missing, and records it.
func (t *trial) require(f *change.File, d demand, finding Finding) error {
	if signed, err := t.signedByBot(d.Entry, f); signed || err != nil {
		return err
	}
	finding.Path = f.Path
	if len(t.Policy.KeyFiles) == 0 {
		finding.Level = policy.Nudge
		finding.Key = fmt.Sprint("keyless ", finding.Needs)
		finding.Needs = nil
		finding.Shortfall.NoKeys = true
		t.find(finding)
		return nil
	}
	s, err := t.gather(f, d)
	if err != nil {
		return err
	}
	if s.enough {
		t.remindOfPins(f, d, s)
		return nil
	}
	finding.Level = policy.Block
	finding.Pin = d.Pin && t.Stage == Landing
	finding.Approvers = unsigned(t.Policy, d.Entry, s.signed)
	finding.Shortfall = t.shortfall(d, s, finding)
	t.find(finding)
	return nil
}

// signatures is how far the grants at hand go toward a demand.
type signatures struct {
	Permits
	signed []*grants.Grant // one for each person who has met it
	pinned []*grants.Grant // those of them that are pins
	enough bool
}

// gather counts the people who have met a demand, and records the use of their
// grants if they are enough.
func (t *trial) gather(f *change.File, d demand) (s signatures, err error) {
	if t.Permits != nil {
		if s.Permits, err = t.Permits(f.Path); err != nil {
			return s, err
		}
	}
	candidates, err := d.pinsAmong(s.Pins)
	if err != nil {
		return s, err
	}
	if !d.Pin || t.Stage != Landing {
		candidates = append(candidates, s.Scopes...)
	}
	var used []*grants.Grant
	for _, own := range byPerson(t.Policy, d.Entry, candidates) {
		needed, err := d.metBy(own)
		if err != nil {
			return s, err
		}
		if len(needed) == 0 {
			continue
		}
		used = append(used, needed...)
		s.signed = append(s.signed, needed[0])
		if isPin(needed[0]) {
			s.pinned = append(s.pinned, needed[0])
		}
	}
	s.enough = len(s.signed) >= threshold(d.Entry, t.Stage)
	if s.enough {
		for _, g := range used {
			t.Uses = append(t.Uses, Use{Path: f.Path, Grant: g})
		}
	}
	return s, nil
}

// pinsAmong returns the pins whose approvers have seen what the demand is about.
func (d demand) pinsAmong(pins []Pin) (seen []*grants.Grant, err error) {
	for _, pin := range pins {
		ok := true
		if pin.Shown != nil && d.seenIn != nil {
			if ok, err = d.seenIn(pin.Shown); err != nil {
				return nil, err
			}
		}
		if ok {
			seen = append(seen, pin.Grant)
		}
	}
	return seen, nil
}

// metBy returns as few of one person's grants as meet the demand, or none. Her
// pins come first in own.
func (d demand) metBy(own []*grants.Grant) ([]*grants.Grant, error) {
	if isPin(own[0]) {
		return own[:1], nil
	}
	for i := range own {
		if ok, err := d.covers(own[i : i+1]); ok || err != nil {
			return own[i : i+1], err
		}
	}
	if ok, err := d.covers(own); !ok {
		return nil, err
	}
	return own, nil
}

func isPin(g *grants.Grant) bool { return g.Statement().Pin != nil }

// remindOfPins says, once for a file, that the grants which let its work go on
// will not let it merge.
func (t *trial) remindOfPins(f *change.File, d demand, s signatures) {
	if t.Stage != Finishing || !d.Pin || len(s.pinned) >= d.Threshold {
		return
	}
	if slices.ContainsFunc(t.Findings[t.first:], func(o Finding) bool { return o.Guard == Pins }) {
		return
	}
	t.find(Finding{
		Level:     policy.Nudge,
		Guard:     Pins,
		Path:      f.Path,
		Detail:    MissingPin{},
		Approvers: unsigned(t.Policy, d.Entry, s.pinned),
		Pin:       true,
		Shortfall: Shortfall{Have: len(s.pinned), Wanted: d.Threshold},
		Key:       "pin " + f.Path,
	})
}

// shortfall finds out why the grants at hand are not enough.
func (t *trial) shortfall(d demand, s signatures, f Finding) Shortfall {
	short := Shortfall{Have: len(s.signed), Wanted: threshold(d.Entry, t.Stage), Rejected: s.rejectedFor(f)}
	eligible := t.Policy.Eligible(d.Entry)
	for _, pin := range s.Pins {
		if !pin.SignedBy(eligible) {
			short.Outsider = pin.Grant
		}
	}
	_, wholeFile := f.Detail.(ProtectedPath)
	for _, g := range s.Scopes {
		switch {
		case !g.SignedBy(eligible) && g.CoversPath(f.Path):
			short.Outsider = g
		case wholeFile && !f.Pin && g.SignedBy(f.Approvers) && namesSymbolIn(g, f.Path):
			short.Narrow = g
		}
	}
	return short
}

// rejectedFor returns the most telling of the grants that would have borne on a
// finding, had they counted.
func (p Permits) rejectedFor(f Finding) *grants.Rejection {
	needed := func(it scope.Item) bool {
		return slices.ContainsFunc(f.Needs, func(need scope.Item) bool { return it.Rule == need.Rule && it.Overlaps(need) })
	}
	for _, r := range slices.Backward(p.Rejected) {
		s := r.Entry.Statement
		if s.Pin != nil || !f.Pin && slices.ContainsFunc(itemsOf(s), needed) {
			return r
		}
	}
	return nil
}

func namesSymbolIn(g *grants.Grant, path string) bool {
	return slices.ContainsFunc(itemsOf(g.Statement()), func(it scope.Item) bool { return it.Symbol != "" && it.Reaches(path) })
}

func itemsOf(s grants.Statement) (items []scope.Item) {
	for _, written := range s.Scope {
		if it, err := scope.Parse(written); err == nil {
			items = append(items, it)
		}
	}
	return items
}
