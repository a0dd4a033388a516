package approve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Ratify returns the proposal for a commit that has landed without a grant. It goes
// by the policy before that commit, so that the commit cannot name its own approvers.
func (a *Approver) Ratify(rev string) (*Proposal, error) {
	commit, err := a.resolve(rev)
	if err != nil {
		return nil, err
	}
	target, err := a.targetHolding(commit)
	if err != nil {
		return nil, err
	}
	audit.FetchReceipts(a.c)
	return a.ratify(target, commit)
}

func (a *Approver) resolve(rev string) (refs.ID, error) {
	if gitcmd.IsID(rev) {
		return a.c.Repo.Peel(refs.ID(rev))
	}
	return a.c.Repo.Resolve(rev)
}

// targetHolding returns the target that she has named, or else the one that has a commit.
func (a *Approver) targetHolding(commit refs.ID) (checkout.Target, error) {
	named, err := remote.FindTarget(a.c, a.Target)
	if err != nil || a.Target != "" || a.c.Repo.Contains(named.Tip, commit) {
		return named, err
	}
	targets, err := a.c.Targets()
	if i := slices.IndexFunc(targets, func(t checkout.Target) bool { return a.c.Repo.Contains(t.Tip, commit) }); i >= 0 {
		return targets[i], nil
	}
	return named, err
}

func (a *Approver) ratify(target checkout.Target, commit refs.ID) (*Proposal, error) {
	l, err := audit.LandedAt(a.c, target, commit)
	if err != nil {
		return nil, err
	}
	short := text.Short(string(commit))
	if len(l.Files) == 0 || l.Policy == nil {
		return nil, Refusal{fmt.Sprintf("%s lacks no signature, so there is nothing to ratify", short)}
	}
	p, err := a.propose(l.Policy, target.Name)
	if err != nil {
		return nil, err
	}
	p.landed = &l
	p.statement.Landed = commit
	p.statement.Title = text.Cut(l.Subject, maxTitle)
	p.statement.Reason = cmp.Or(p.statement.Reason, p.statement.Title)
	err = p.pinFiles(l.Parent, l.Files, l.Findings, l.Findings)
	if err != nil && p.isAmong(l.RatifiedBy) {
		return nil, Refusal{fmt.Sprintf("%s has ratified %s already; byleave inbox says whom it waits for", p.names[0], short)}
	}
	return p, err
}
