package judge

import (
	"fmt"
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// A demand is something about a file that takes a person's leave.
type demand struct {
	policy.Entry // whose leave, and of how many
	// covers reports whether one person's scope grants, together, give it.
	covers func([]*grants.Grant) (bool, error)
}

// anyone is the entry behind demands that any one approver can meet.
func anyone() policy.Entry { return policy.Entry{Threshold: 1} }

// coveredByOne builds a demand's test from a test of a single grant.
func coveredByOne(test func(*grants.Grant) bool) func([]*grants.Grant) (bool, error) {
	return func(list []*grants.Grant) (bool, error) { return slices.ContainsFunc(list, test), nil }
}

// byPerson groups the grants that an entry's approvers have signed.
func byPerson(p *policy.Policy, e policy.Entry, valid []*grants.Grant) (people [][]*grants.Grant) {
	eligible := p.Eligible(e)
	for _, g := range valid {
		if !g.SignedBy(eligible) {
			continue
		}
		i := slices.IndexFunc(people, func(signed []*grants.Grant) bool {
			return p.Person(signed[0].Approver()) == p.Person(g.Approver())
		})
		if i < 0 {
			i = len(people)
			people = append(people, nil)
		}
		people[i] = append(people[i], g)
	}
	return people
}

// threshold returns how many people must sign for an entry. Under pin: true the
// count is made at the merge, and one grant lets the work begin.
func threshold(e policy.Entry, landing bool) int {
	if e.Pin && !landing {
		return 1
	}
	return e.Threshold
}

// unsigned returns the entry's approvers who are not among the signers.
func unsigned(p *policy.Policy, e policy.Entry, signed []*grants.Grant) []string {
	return slices.DeleteFunc(slices.Clone(p.Eligible(e)), func(name string) bool {
		return slices.ContainsFunc(signed, func(g *grants.Grant) bool { return p.Person(g.Approver()) == p.Person(name) })
	})
}

// require settles a demand with the grants at hand, or else completes the
// finding, whose message so far says what the change does, and records it.
func (t *trial) require(f *change.File, d demand, finding Finding) error {
	finding.Level = policy.Block
	finding.Path = f.Path
	if len(t.Policy.KeyFiles) == 0 {
		finding.Level = policy.Nudge
		finding.Key = fmt.Sprint("keyless ", finding.Needs)
		finding.Message += ". The target branch has no approver's key yet, so nobody could grant it and protection only nudges."
		finding.Needs = nil
		t.find(finding)
		return nil
	}
	permits, signed, err := t.gather(f, d)
	if err != nil || len(signed) >= threshold(d.Entry, t.Landing) {
		return err
	}
	finding.Pin = d.Pin && t.Landing
	finding.Approvers = unsigned(t.Policy, d.Entry, signed)
	finding.Message += ", and " + t.shortfall(d, permits, signed, finding) + "."
	t.find(finding)
	return nil
}

// gather returns one grant for each person who has met a demand, and records
// their use if they are enough.
func (t *trial) gather(f *change.File, d demand) (permits Permits, signed []*grants.Grant, err error) {
	if t.Permits != nil {
		if permits, err = t.Permits(f.Path); err != nil {
			return permits, nil, err
		}
	}
	var used []*grants.Grant
	for _, own := range byPerson(t.Policy, d.Entry, permits.Valid) {
		enough, err := d.enough(own, Pinned(f), t.Landing)
		if err != nil {
			return permits, nil, err
		}
		if len(enough) > 0 {
			signed = append(signed, enough[0])
			used = append(used, enough...)
		}
	}
	if len(signed) >= threshold(d.Entry, t.Landing) {
		for _, g := range used {
			t.Uses = append(t.Uses, Use{f.Path, g})
		}
	}
	return permits, signed, nil
}

// enough returns those of one person's grants that meet the demand, or none.
func (d demand) enough(own []*grants.Grant, landed grants.PinnedFile, landing bool) ([]*grants.Grant, error) {
	if i := slices.IndexFunc(own, func(g *grants.Grant) bool { return g.Pins(landed) }); i >= 0 {
		return own[i : i+1], nil
	}
	if d.Pin && landing {
		return nil, nil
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

// shortfall says why the grants at hand are not enough.
func (t *trial) shortfall(d demand, permits Permits, signed []*grants.Grant, f Finding) string {
	noun := "grant"
	who := text.List(f.Approvers, "or")
	if f.Pin {
		noun = "pinned grant"
	}
	want := "needs a " + noun + " from " + who
	if total := threshold(d.Entry, t.Landing); total > 1 {
		want = fmt.Sprintf("needs %ss from %d approvers: it has %d, and %s can sign", noun, total, len(signed), who)
	}
	for _, r := range slices.Backward(permits.Rejected) {
		if _, pins := r.Entry.Statement.Pin.File(f.Path); pins || !f.Pin && wouldHelp(r.Entry, f.Needs) {
			return r.Error() + ". It " + want
		}
	}
	for _, g := range permits.Valid {
		if !g.SignedBy(t.Policy.Eligible(d.Entry)) && (g.Statement().Pin != nil || g.CoversPath(f.Path)) {
			return fmt.Sprintf("grant %s is signed by %s, who is not one of its approvers. It %s", text.Short(g.ID()), g.Approver(), want)
		}
	}
	return want
}

// wouldHelp reports whether an entry, had it counted, bears on what is needed.
func wouldHelp(e *grants.Entry, needs []scope.Item) bool {
	return slices.ContainsFunc(e.Statement.Scope, func(written string) bool {
		it, err := scope.Parse(written)
		return err == nil && slices.ContainsFunc(needs, func(need scope.Item) bool { return it.Rule == need.Rule && it.Overlaps(need) })
	})
}
