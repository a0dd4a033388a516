package judge

import (
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/policy"
)

// threshold returns how many people must sign for an entry. Under pin: true the
// count is made at the merge, and one grant lets the work begin.
func threshold(e policy.Entry, stage Stage) int {
	if e.Pin && stage != Landing {
		return 1
	}
	return e.Threshold
}

// byPerson groups the grants that an entry's approvers have signed, and keeps
// their order.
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
			people = append(people, []*grants.Grant{g})
		} else {
			people[i] = append(people[i], g)
		}
	}
	return people
}

// unsigned returns the entry's approvers who are not among the signers.
func unsigned(p *policy.Policy, e policy.Entry, signed []*grants.Grant) []string {
	return slices.DeleteFunc(slices.Clone(p.Eligible(e)), func(name string) bool {
		return slices.ContainsFunc(signed, func(g *grants.Grant) bool { return p.Person(g.Approver()) == p.Person(name) })
	})
}
