package grants

import (
	"fmt"
	"time"

	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// TrustAt returns what verifies target's grants at the time now, by the policy in
// the commit tip. A policy that is missing or invalid is an error.
//
// Whoever wrote tip chose the approvers, so take it from the protected branch on
// the team's remote, and never from the change that is being judged. For a branch
// that the policy lists in targets, that is the default branch, which has the keys.
func TrustAt(repo *refs.Repo, target string, tip refs.ID, now time.Time) (Trust, error) {
	if tip == "" {
		return Trust{}, fmt.Errorf("no commit was given for %s; see that the branch exists and is fetched", target)
	}
	where := target + " at " + text.Short(string(tip))
	p, err := policy.At(repo, tip)
	if err != nil {
		return Trust{}, fmt.Errorf("cannot read the policy of %s: %w", where, err)
	}
	if p == nil {
		return Trust{}, fmt.Errorf("%s has no policy; byleave init writes one", where)
	}
	if err := p.Err(); err != nil {
		return Trust{}, fmt.Errorf("the policy of %s is invalid: %w", where, err)
	}
	trust := Trust{Policy: p.ID, Target: target, MaxTTL: p.MaxTTL, Revoked: p.Revoked, Now: now}
	for _, a := range p.Approvers() {
		trust.Approvers = append(trust.Approvers, Approver{Name: a.Name, Keys: a.Keys})
	}
	return trust, nil
}
