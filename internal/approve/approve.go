// Package approve is the approver's side of byleave: what she is asked, what she
// is shown, and the signing of it.
//
// The [Inbox] lists what waits, from remembered verdicts. Nothing is signed on the
// strength of those: each item is judged again as it becomes a proposal.
//
// A [Proposal] holds a finished statement. Its screen is drawn from that
// statement, and signing adds only the times, so what is signed is what was shown
// whatever happens to the board meanwhile.
package approve

import (
	"fmt"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/signing"
)

// A Refusal is an error that is byleave saying no, and not a fault.
type Refusal struct{ Message string }

func (r Refusal) Error() string { return r.Message }

// defaultTTL is how long a grant lasts unless the approver says otherwise.
const defaultTTL = 7 * text.Day

// An Approver is the user, at her inbox, with her git key. The inbox's Target is
// also that of whatever she names.
type Approver struct {
	*Inbox
	signer signing.Settings
	key    *signing.Key

	TTL    time.Duration // of the grants that she signs; 0 is the default
	Reason string        // her own, in place of the requester's
	Keep   bool          // her scope grants outlive their first landing
}

// New returns the user as an approver. It refuses under a coding agent, which is
// a speed bump and no boundary: only a key that the agent cannot use is one.
func New(c *checkout.Checkout) (*Approver, error) {
	if name := agent.UnderAgent(c.Getenv); name != "" {
		return nil, Refusal{fmt.Sprintf("this runs under a coding agent (%s), and only a person may answer a request; run it in a terminal of your own", name)}
	}
	signer, err := c.Signer()
	if err != nil {
		return nil, err
	}
	return &Approver{Inbox: NewInbox(c), signer: signer}, nil
}

// names returns what a target's policy calls the approver. It finds out before
// she is asked anything that her signature would not count.
func (a *Approver) names(p *policy.Policy, target string) (names []string, err error) {
	if err := p.Err(); err != nil {
		return nil, err
	}
	if a.key == nil {
		if a.key, err = a.signer.PublicKey(a.c.Context()); err != nil {
			return nil, err
		}
	}
	names = permit.Trust(p, target, a.c.Now()).Holders(a.key)
	if len(names) == 0 {
		return nil, Refusal{fmt.Sprintf("your key %s is an unknown key to the policy on %s, so a grant from it would not count; "+
			"add it with byleave key add NAME, and get that merged", a.key.Fingerprint(), target)}
	}
	if err := a.key.Check(a.c.Now()); err != nil {
		return nil, Refusal{fmt.Sprintf("your key cannot sign: %v; renew or replace it, then run byleave key add %s", err, names[0])}
	}
	return names, nil
}

// propose begins a proposal for a target.
func (a *Approver) propose(p *policy.Policy, target string) (*Proposal, error) {
	names, err := a.names(p, target)
	if err != nil {
		return nil, err
	}
	ttl := min(defaultTTL, p.MaxTTL)
	if a.TTL > p.MaxTTL {
		return nil, fmt.Errorf("--ttl is longer than the policy's max_ttl of %s; give a shorter one", text.Span(p.MaxTTL))
	} else if a.TTL > 0 {
		ttl = a.TTL
	}
	statement := grants.Statement{Policy: p.ID, Target: target, Reason: a.Reason}
	return &Proposal{approver: a, policy: p, names: names, ttl: ttl, statement: statement}, nil
}
