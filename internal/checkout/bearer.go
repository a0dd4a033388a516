package checkout

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// Grants returns this clone's copy of a target's grant log.
func (c *Checkout) Grants(target string) (*grants.Log, error) {
	if log := c.logs[target]; log != nil {
		return log, nil
	}
	log, err := grants.Open(c.Repo, target)
	if err != nil {
		return nil, err
	}
	c.logs[target] = log
	c.reportSkipped(grants.LogName(target), log.Skipped)
	return log, nil
}

// Trust returns what a target's policy says about grants at a time.
func Trust(p *policy.Policy, target string, now time.Time) grants.Trust {
	t := grants.Trust{Policy: p.ID, Target: target, MaxTTL: p.MaxTTL, Revoked: p.Revoked, Now: now}
	for _, a := range p.Approvers() {
		t.Approvers = append(t.Approvers, grants.Approver{Name: a.Name, Keys: a.Keys})
	}
	return t
}

// A Bearer is a change as it presents itself to a grant log. It finds and
// verifies the grants that are the change's to use.
type Bearer struct {
	Log   *grants.Log
	Trust grants.Trust
	Tasks []string // that the change names
	// Branches is its source branch, if known. A push may bring several.
	Branches []string
	// Exclusive keeps out the branch's grants that name some other task. A work
	// tree is on one task at a time; a merge may bring several.
	Exclusive bool
	// Stale says why a pin no longer holds for path, or "". If it is nil, pins
	// are left out.
	Stale func(pin *grants.Pin, path string) (string, error)

	named    lazy[[]*grants.Entry]
	verified map[string]*lazy[*grants.Grant]
}

// Named returns the scope grants that the change names, verified or not.
func (b *Bearer) Named() ([]*grants.Entry, error) {
	return b.named.get(func() (named []*grants.Entry, err error) {
		for _, branch := range b.Branches {
			entries, err := b.Log.ForBranch(branch)
			if err != nil {
				return nil, err
			}
			named = append(named, entries...)
		}
		named = slices.DeleteFunc(named, func(e *grants.Entry) bool {
			task := e.Statement.Task
			return slices.Contains(b.Tasks, task) || b.Exclusive && len(b.Tasks) > 0 && task != ""
		})
		for _, task := range b.Tasks {
			entries, err := b.Log.ForTask(task)
			if err != nil {
				return nil, err
			}
			named = append(named, entries...)
		}
		return named, nil
	})
}

// Verify is the trust's, done once for each entry.
func (b *Bearer) Verify(e *grants.Entry) (*grants.Grant, error) {
	if b.verified == nil {
		b.verified = map[string]*lazy[*grants.Grant]{}
	}
	if b.verified[e.ID] == nil {
		b.verified[e.ID] = new(lazy[*grants.Grant])
	}
	return b.verified[e.ID].get(func() (*grants.Grant, error) { return b.Trust.Verify(e) })
}

// valid returns all the scope grants that the change names and that count.
func (b *Bearer) valid() ([]*grants.Grant, error) {
	named, err := b.Named()
	var p judge.Permits
	for _, e := range named {
		b.admit(&p, e)
	}
	return p.Valid, err
}

// Permits returns what the log holds for the file at path.
func (b *Bearer) Permits(path string) (p judge.Permits, err error) {
	named, err := b.Named()
	if err != nil {
		return p, err
	}
	for _, e := range named {
		if e.Mentions(path) {
			b.admit(&p, e)
		}
	}
	if err := b.addPins(&p, path); err != nil || len(p.Valid)+len(p.Rejected) > 0 {
		return p, err
	}
	near, err := b.Log.Near(path)
	for _, e := range near {
		if s := e.Statement; !e.Revoked && b.Trust.Now.Before(s.Expires) {
			cause := "is for another task, " + text.Short(s.Task)
			if s.Task == "" {
				cause = "is for another branch, " + text.Line(s.Branch)
			} else if len(b.Tasks) == 0 {
				cause = fmt.Sprintf("is for another task, %s, which this change does not name", text.Short(s.Task))
			}
			p.Rejected = append(p.Rejected, &grants.Rejection{Entry: e, Cause: cause})
		}
	}
	return p, err
}

func (b *Bearer) addPins(p *judge.Permits, path string) error {
	if b.Stale == nil {
		return nil
	}
	pins, err := b.Log.Pinning(path)
	for _, e := range pins {
		cause := ""
		if _, rejected := b.Verify(e); rejected == nil {
			if cause, err = b.Stale(e.Statement.Pin, path); err != nil {
				return err
			}
		}
		if cause == "" {
			b.admit(p, e)
		} else {
			p.Rejected = append(p.Rejected, &grants.Rejection{Entry: e, Cause: cause})
		}
	}
	return err
}

func (b *Bearer) admit(p *judge.Permits, e *grants.Entry) {
	var rejection *grants.Rejection
	if g, err := b.Verify(e); errors.As(err, &rejection) {
		p.Rejected = append(p.Rejected, rejection)
	} else {
		p.Valid = append(p.Valid, g)
	}
}

// BearerOf returns the bearer for a task and its branch, either of which may be empty.
func (c *Checkout) BearerOf(t Target, task, branch string) (*Bearer, error) {
	p, err := c.PolicyOf(t)
	if err != nil {
		return nil, err
	}
	log, err := c.Grants(t.Name)
	if err != nil {
		return nil, err
	}
	b := &Bearer{Log: log, Trust: Trust(p, t.Name, c.Now()), Exclusive: true}
	if branch != "" {
		b.Branches = []string{branch}
	}
	if task != "" {
		b.Tasks = []string{task}
	}
	return b, nil
}

// Bearer returns the bearer for the work in this work tree.
func (c *Checkout) Bearer() (*Bearer, error) {
	t, err := c.Target()
	if err != nil {
		return nil, err
	}
	branch, err := c.workBranch(t.Name)
	if err != nil {
		return nil, err
	}
	return c.BearerOf(t, c.TaskID(), branch)
}

// Case returns a case, still without files, that judges by this work tree's
// policy, task, grants and last index. It reads none of them until asked.
func (c *Checkout) Case(p *policy.Policy) judge.Case {
	var bearer lazy[*Bearer]
	return judge.Case{
		Policy: p, Ranks: c.LastGraph, Declared: c.declared,
		Permits: func(path string) (judge.Permits, error) {
			b, err := bearer.get(c.Bearer)
			if err != nil {
				return judge.Permits{}, err
			}
			return b.Permits(path)
		},
	}
}
