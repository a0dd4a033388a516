// Package approve is the approver's side of byleave: what she is asked, what she
// is shown, and the signing of it.
//
// A [Proposal] holds a finished statement. Its screen is drawn from that
// statement, and signing adds only the times, so what is signed is what was shown
// whatever happens to the board meanwhile.
package approve

import (
	"fmt"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/advise"
	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/signing"
)

// A Refusal is an error that is byleave saying no, and not a fault.
type Refusal struct{ Message string }

func (r Refusal) Error() string { return r.Message }

// defaultTTL is how long a grant lasts unless the approver says otherwise.
const defaultTTL = 7 * text.Day

// An Approver is the user, at a checkout, with her git key.
type Approver struct {
	c      *checkout.Checkout
	signer signing.Settings
	key    *signing.Key

	TTL    time.Duration // of the grants that she signs; 0 is the default
	Reason string        // her own, in place of the requester's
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
	return &Approver{c: c, signer: signer}, nil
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
		return nil, Refusal{fmt.Sprintf("your key %s is an unknown key to the policy on %s, so a grant from it would not count; add it with byleave key add NAME, and get that merged",
			a.key.Fingerprint(), target)}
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
	return &Proposal{approver: a, policy: p, names: names, ttl: ttl, statement: grants.Statement{Policy: p.ID, Target: target, Reason: a.Reason}}, nil
}

// A Signed is a grant that has just been made.
type Signed struct {
	ID       string    `json:"id"`
	Approver string    `json:"approver"`
	Target   string    `json:"target"`
	Task     string    `json:"task,omitempty"`
	Scope    []string  `json:"scope"` // of a pin, its paths
	Pinned   bool      `json:"pinned"`
	Expires  time.Time `json:"expires"`
}

// Sign signs the proposal, stores it and publishes it. With an
// [*remote.UnpublishedError] the grant has still been made.
func (p *Proposal) Sign() (*Signed, error) {
	c := p.approver.c
	s := p.statement
	s.Issued = c.Now().Truncate(time.Second)
	s.Expires = s.Issued.Add(p.ttl)
	entry, err := grants.Sign(c.Context(), p.approver.signer, s)
	if err != nil {
		return nil, err
	}
	// A passphrase may take longer to type than a short grant lasts.
	at := c.Now()
	if !at.Before(entry.Statement.Expires) {
		at = entry.Statement.Expires.Add(-time.Nanosecond)
	}
	g, err := permit.Trust(p.policy, s.Target, at).Verify(entry)
	if err != nil {
		return nil, Refusal{fmt.Sprintf("nothing was stored, because the new %v; byleave doctor checks your key", err)}
	}
	if err := grants.Store(c.Repo.Repo, s.Target, c.Now(), entry); err != nil {
		return nil, err
	}
	signed := &Signed{
		ID:       g.ID(),
		Approver: g.Approver(),
		Target:   s.Target,
		Task:     s.Task,
		Scope:    covered(s),
		Pinned:   s.Pin != nil,
		Expires:  entry.Statement.Expires,
	}
	if _, err := remote.Publish(c, p.fallback); err != nil {
		return signed, err
	}
	advise.Announce(c, advise.Announcement{Event: policy.AtDecision, Decision: "granted", Grant: g.ID(), Task: s.Task, Title: s.Title, By: g.Approver(),
		Reason: s.Reason, Target: s.Target, Branch: s.Branch, Scope: signed.Scope, Head: string(p.head), PR: p.pr})
	return signed, nil
}

// covered returns a statement's scope, or the paths of its pin.
func covered(s grants.Statement) []string {
	if s.Pin == nil {
		return s.Scope
	}
	var paths []string
	for _, f := range s.Pin.Files {
		paths = append(paths, f.Path)
	}
	return paths
}
