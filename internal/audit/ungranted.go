package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Window is how far back the inbox and status look for what landed without a grant.
const Window = 30 * text.Day

// A Landed is a commit of a target with protected changes that nobody has signed for.
type Landed struct {
	Commit, Parent  refs.ID
	Subject, Author string
	Time            time.Time
	Policy          *policy.Policy  // before the commit
	Files           []*change.File  // those that lack a signature
	Findings        []judge.Finding // what they lack, and whose
	RatifiedBy      []string        // who has signed for the commit so far
}

// Unsigned returns the commits since a time whose changes lack a grant and have not
// been ratified, oldest first, by this clone's copies. A change that has been taken
// back since is left out, and so is the commit that took it back.
func Unsigned(c *checkout.Checkout, t checkout.Target, since time.Time) ([]Landed, error) {
	if t.Tip == "" {
		return nil, nil
	}
	// Most of the time there is none, and finding that out takes a dozen processes.
	path := c.Repo.CachePath("clean", cache.Name(t.Name))
	stamp, err := evidenceStamp(c, t)
	if err != nil {
		return nil, err
	}
	if cleanSince, ok := cache.Load(path, stamp); ok && cleanSince <= since.UTC().Format(time.RFC3339) {
		return nil, nil
	}
	a, err := open(c, t)
	if errors.Is(err, ErrNoHistory) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	all, err := a.unsigned(since)
	if err == nil && len(all) == 0 {
		_ = cache.Store(path, stamp, since.UTC().Format(time.RFC3339)) // it can be worked out again
	}
	return all, err
}

// evidenceStamp changes whenever anything that the audit reads does.
func evidenceStamp(c *checkout.Checkout, t checkout.Target) (string, error) {
	main, err := c.DefaultTarget()
	stamp := string(t.Tip + main.Tip)
	for _, ref := range []string{refname.Notes, refs.LogPrefix + "/" + refname.Grants(t.Name), refs.LogPrefix + "/" + refname.Landed(t.Name)} {
		tip, unread := c.Repo.Ref(ref)
		stamp += " " + string(tip)
		err = cmp.Or(err, unread)
	}
	return stamp, err
}

func (a *auditor) unsigned(since time.Time) (all []Landed, err error) {
	first := len(a.steps)
	for first > 0 && !a.earliest(first-1).Before(since) {
		first--
	}
	undoneUntil := map[string]int{} // by path
	for i := first; i < len(a.steps); i++ {
		rulings, err := a.rule(i, func(path string) bool { return undoneUntil[path] <= i })
		if err != nil {
			return nil, err
		}
		var standing []ruling
		for _, r := range slices.DeleteFunc(rulings, func(r ruling) bool { return !r.ungranted() }) {
			if undoneUntil[r.file.Path], err = a.undone(i, r.file); err != nil {
				return nil, err
			}
			if undoneUntil[r.file.Path] == 0 {
				standing = append(standing, r)
			}
		}
		if len(standing) > 0 {
			landed, err := a.landedOf(i, standing)
			if err != nil {
				return nil, err
			}
			all = append(all, landed)
		}
	}
	return all, nil
}

// undone returns the step after the one that gives a file back what it had before
// step i, or 0.
func (a *auditor) undone(i int, f *change.File) (int, error) {
	for j := i + 1; j < len(a.steps); j++ {
		changes, err := a.changes(j)
		if err != nil {
			return 0, err
		}
		if slices.ContainsFunc(changes, func(d refs.Delta) bool { return d.Path == f.Path && d.After == f.Before.Entry }) {
			return j + 1, nil
		}
	}
	return 0, nil
}

// LandedAt returns what one commit of a target lacks, however old it is. That has
// no files if it lacks nothing.
func LandedAt(c *checkout.Checkout, t checkout.Target, commit refs.ID) (Landed, error) {
	a, err := open(c, t)
	if err != nil {
		return Landed{}, err
	}
	i := slices.IndexFunc(a.steps, func(step history.Step) bool {
		return slices.ContainsFunc(step.Brings, func(c refs.Commit) bool { return c.ID == commit })
	})
	if i < 0 {
		return Landed{}, fmt.Errorf("%s has not landed on %s under its policy; check the id and --target", text.Short(string(commit)), t.Name)
	}
	if merge := a.steps[i].ID; merge != commit {
		return Landed{}, fmt.Errorf("%s landed on %s with the merge %s; name that one", text.Short(string(commit)), t.Name, text.Short(string(merge)))
	}
	rulings, err := a.rule(i, func(string) bool { return true })
	if err != nil {
		return Landed{}, err
	}
	return a.landedOf(i, slices.DeleteFunc(rulings, func(r ruling) bool { return !r.ungranted() }))
}

func (a *auditor) landedOf(i int, rulings []ruling) (l Landed, err error) {
	step := a.steps[i]
	l = Landed{Commit: step.ID, Parent: a.parent(i), Subject: step.Subject(), Author: step.Author, Time: step.Time}
	for _, r := range rulings {
		l.Files = append(l.Files, r.file)
		l.Findings = append(l.Findings, r.lacks...)
	}
	if l.Policy, err = a.policyFor(i); l.Policy == nil {
		return l, err
	}
	signed, err := permit.Ratifications(a.ratified, permit.Trust(l.Policy, a.target.Name, a.c.Now()), step.ID)
	for _, g := range signed {
		l.RatifiedBy = append(l.RatifiedBy, g.Approver())
	}
	return l, err
}
