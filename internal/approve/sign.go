package approve

import (
	"fmt"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/advise"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/refs"
)

// A Signed is a grant that has just been made.
type Signed struct {
	ID        string    `json:"id"`
	Approver  string    `json:"approver"`
	Target    string    `json:"target"`
	Task      string    `json:"task,omitempty"`
	Scope     []string  `json:"scope"` // of a pin, its paths
	Pinned    bool      `json:"pinned"`
	Expires   time.Time `json:"expires,omitzero"`    // a ratification never does
	Landed    refs.ID   `json:"landed,omitempty"`    // the commit that it ratifies
	Missing   []string  `json:"missing,omitempty"`   // who can give the signatures that it still takes
	Rechecked []int     `json:"rechecked,omitempty"` // the pull requests whose checks are running again
}

// Sign signs the proposal, stores it, publishes it, and has the forge run the check
// again. With an [*remote.UnpublishedError] the grant has still been made.
func (p *Proposal) Sign() (*Signed, error) {
	c := p.approver.c
	s := p.statement
	s.Issued = c.Now().Truncate(time.Second)
	s.Expires = s.Issued.Add(p.ttl)
	entry, err := grants.Sign(c.Context(), p.approver.signer, s)
	if err != nil {
		return nil, err
	}
	g, err := p.verify(entry)
	if err != nil {
		return nil, Refusal{fmt.Sprintf("nothing was stored, because the new %v; byleave doctor checks your key", err)}
	}
	if err := p.keepContent(); err != nil {
		return nil, err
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
		Landed:   s.Landed,
		Missing:  p.others,
	}
	if _, err := remote.Publish(c, p.fallback); err != nil {
		return signed, err
	}
	signed.Rechecked = p.recheck(Held{Entry: entry, Target: s.Target})
	p.announce(signed)
	return signed, nil
}

func (p *Proposal) verify(e *grants.Entry) (*grants.Grant, error) {
	s := e.Statement
	trust := permit.Trust(p.policy, s.Target, p.approver.c.Now())
	if s.Landed != "" {
		return trust.VerifyLanded(e, s.Landed)
	}
	// A passphrase may take longer to type than a short grant lasts.
	if !trust.Now.Before(s.Expires) {
		trust.Now = s.Expires.Add(-time.Nanosecond)
	}
	return trust.Verify(e)
}

// keepContent stores what a pin names, where the check will need it to follow the
// change after its commit has been overwritten.
func (p *Proposal) keepContent() error {
	if !p.policy.Follow || p.change == nil {
		return nil
	}
	var blobs []refs.ID
	for _, f := range p.files {
		if f.Before.Mode.IsFile() && f.After.Mode.IsFile() && !policy.Holds(f.Path) {
			blobs = append(blobs, f.After.ID)
		}
	}
	return p.approver.c.Repo.KeepBlobs(p.approver.c.Now(), blobs...)
}

// recheck runs the checks that a new grant bears on.
func (p *Proposal) recheck(h Held) []int {
	a := p.approver
	switch {
	case p.landed != nil || a.c.Remote() == "":
		return nil
	case p.change != nil && p.change.PR > 0:
		return a.pulls.recheck(p.change.pull)
	}
	a.pulls.forget() // one may have been opened while she was reading
	prs, err := a.pulls.relyingOn(h)
	if worthSaying(err) && p.isPushed() {
		a.pulls.reportUnlisted(err)
	}
	return a.pulls.recheck(prs...)
}

// isPushed reports whether the work has come far enough to have a pull request.
func (p *Proposal) isPushed() bool {
	if p.change != nil {
		return true
	}
	tip, _ := remote.BranchesOf(p.approver.c).Tip(p.statement.Branch) // what is no branch has no tip
	return tip != ""
}

func (p *Proposal) announce(signed *Signed) {
	s := p.statement
	a := advise.Announcement{
		Event:    policy.AtDecision,
		Decision: "granted",
		Grant:    signed.ID,
		Task:     s.Task,
		Title:    s.Title,
		By:       signed.Approver,
		Reason:   s.Reason,
		Target:   s.Target,
		Branch:   s.Branch,
		Scope:    signed.Scope,
		Head:     string(s.Landed),
	}
	if p.change != nil {
		a.Head = string(p.change.Head)
		a.PR = p.change.PR
	}
	if s.Landed != "" {
		a.Decision = "ratified"
	}
	advise.Announce(p.approver.c, a)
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
