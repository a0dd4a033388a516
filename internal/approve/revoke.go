package approve

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/advise"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
)

// A Held is a grant as some target's log holds it.
type Held struct {
	*grants.Entry
	Target string // of the log, whatever the statement says
}

// Find returns the grant or ratification whose id starts with prefix, in any target's log.
func (a *Approver) Find(prefix string) (Held, error) {
	found := map[string]Held{}
	for folder, open := range map[string]func(string) (*grants.Log, error){refname.Grants(""): a.c.Grants, refname.Landed(""): a.c.Ratifications} {
		logs, err := a.c.Repo.List(a.c.Repo.LogPrefix() + "/" + folder)
		if err != nil {
			return Held{}, err
		}
		for name := range logs {
			target, err := url.PathUnescape(name)
			if err != nil {
				continue
			}
			log, err := open(target)
			if err != nil {
				return Held{}, err
			}
			if err := collect(found, log, target, strings.ToLower(prefix)); err != nil {
				return Held{}, err
			}
		}
	}
	id, err := ledger.Pick(slices.Collect(maps.Keys(found)), prefix, "grant", "byleave log --grants")
	return found[id], err
}

// collect adds the entries of a target's log whose ids start with prefix.
func collect(found map[string]Held, log *grants.Log, target, prefix string) error {
	ids, err := log.IDs()
	for _, id := range ids {
		if !strings.HasPrefix(id, prefix) {
			continue
		}
		e, err := log.Entry(id)
		if err != nil {
			return err
		}
		// A copy in another target's log must not draw the revocation away.
		if found[id].Entry == nil || e.Statement.Target == target {
			found[id] = Held{Entry: e, Target: target}
		}
	}
	return err
}

// Describe puts the grant in a line.
func (h Held) Describe() string {
	s := h.Statement
	said := fmt.Sprintf("grant %s for %s into %s", text.Short(h.ID), text.Cut(strings.Join(covered(s), ", "), 400), h.Target)
	if s.Title != "" {
		said += " (" + s.Title + ")"
	}
	return text.Line(said)
}

// Revoke signs a revocation, publishes it, and announces it. It returns the pull
// requests whose checks are running again, since a green one would still let them merge.
func (a *Approver) Revoke(h Held) (rechecked []int, err error) {
	c := a.c
	s := h.Statement
	if !h.Revoked {
		r := grants.Revocation{Policy: s.Policy, Target: h.Target, Grant: h.ID, Reason: a.Reason, Issued: c.Now()}
		if err := grants.Revoke(c.Context(), c.Repo.Repo, a.signer, r); err != nil {
			return nil, err
		}
	}
	if _, err := remote.Publish(c, ""); err != nil {
		return nil, err
	}
	if s.Landed == "" {
		prs, err := a.pulls.relyingOn(h)
		a.pulls.reportUnlisted(err)
		rechecked = a.pulls.recheck(prs...)
	}
	if h.Revoked {
		return rechecked, nil
	}
	advise.Announce(c, advise.Announcement{
		Event:    policy.AtDecision,
		Decision: "revoked",
		Grant:    h.ID,
		Task:     s.Task,
		Title:    s.Title,
		By:       c.Author(),
		Reason:   a.Reason,
		Target:   h.Target,
		Branch:   s.Branch,
		Scope:    covered(s),
	})
	return rechecked, nil
}
