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
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
)

// A Held is a grant as some target's log holds it.
type Held struct {
	*grants.Entry
	Target string // of the log, whatever the statement says
}

// Find returns the grant whose id starts with prefix, in any target's log.
func (a *Approver) Find(prefix string) (Held, error) {
	logs, err := a.c.Repo.List(a.c.Repo.LogPrefix() + "/" + grants.LogName(""))
	if err != nil {
		return Held{}, err
	}
	found := map[string]Held{}
	for name := range logs {
		target, err := url.PathUnescape(name)
		if err != nil {
			continue
		}
		log, err := a.c.Grants(target)
		if err != nil {
			return Held{}, err
		}
		ids, err := log.IDs()
		if err != nil {
			return Held{}, err
		}
		for _, id := range ids {
			if !strings.HasPrefix(id, strings.ToLower(prefix)) {
				continue
			}
			e, err := log.Entry(id)
			if err != nil {
				return Held{}, err
			}
			// A copy in another target's log must not draw the revocation away.
			if found[id].Entry == nil || e.Statement.Target == target {
				found[id] = Held{e, target}
			}
		}
	}
	id, err := ledger.Pick(slices.Collect(maps.Keys(found)), prefix, "grant", "byleave task show ID")
	return found[id], err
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

// Revoke signs a revocation, publishes it, and announces it.
func (a *Approver) Revoke(h Held) error {
	c := a.c
	s := h.Statement
	if h.Revoked {
		_, err := remote.Publish(c, "")
		return err
	}
	r := grants.Revocation{Policy: s.Policy, Target: h.Target, Grant: h.ID, Reason: a.Reason, Issued: c.Now()}
	if err := grants.Revoke(c.Context(), c.Repo.Repo, a.signer, r); err != nil {
		return err
	}
	if _, err := remote.Publish(c, ""); err != nil {
		return err
	}
	advise.Announce(c, advise.Announcement{Event: policy.AtDecision, Decision: "revoked", Grant: h.ID, Task: s.Task, Title: s.Title, By: c.Author(),
		Reason: a.Reason, Target: h.Target, Branch: s.Branch, Scope: covered(s)})
	return nil
}
