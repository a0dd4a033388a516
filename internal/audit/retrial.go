package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// entries returns what there is to say about the wanted paths of step i.
func (a *auditor) entries(i int, wanted func(path string) bool) (entries []Entry, err error) {
	changes, err := a.changes(i)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(slices.Clone(changes), func(d refs.Delta) bool { return !wanted(d.Path) })
	var leads []lead
	for _, f := range change.FromDeltas(a.repo, changes) {
		demanded, err := a.judge(span{i, i}, f, nil)
		if err != nil {
			return nil, err
		}
		if len(demanded.Findings) == 0 {
			continue
		}
		if len(entries) == 0 {
			if leads, err = a.leads(i); err != nil {
				return nil, err
			}
		}
		answers, err := a.explain(i, f, leads)
		if err != nil {
			return nil, err
		}
		for _, answer := range answers {
			at := slices.IndexFunc(entries, func(e Entry) bool { return e.Grant == answer.Grant && e.Status == answer.Status })
			if at < 0 {
				s := a.steps[i]
				answer.Commit = s.ID
				answer.Time = s.Time
				answer.Author = s.Author
				answer.Subject = s.Subject()
				at = len(entries)
				entries = append(entries, answer)
			}
			e := &entries[at]
			e.Paths = append(e.Paths, f.Path)
			for _, finding := range demanded.Findings {
				if finding.Symbol != "" && !slices.Contains(e.Symbols, finding.Symbol) {
					e.Symbols = append(e.Symbols, finding.Symbol)
				}
			}
		}
	}
	return entries, nil
}

// judge returns the verdict on one file of a span, with only the findings that
// lack a grant.
func (a *auditor) judge(s span, f *change.File, permits *judge.Permits) (judge.Verdict, error) {
	p, err := a.policyFor(s.first)
	if p == nil {
		return judge.Verdict{}, err
	}
	k := judge.Case{Policy: p, Files: []*change.File{f}, Landing: true}
	if k.Next, err = a.policyAfter(s.last); err != nil {
		return judge.Verdict{}, err
	}
	if permits != nil {
		k.Permits = func(string) (judge.Permits, error) { return *permits, nil }
	}
	v := judge.Judge(k)
	v.Findings = slices.DeleteFunc(v.Findings, func(f judge.Finding) bool { return f.Guard != judge.Protection || f.Level != policy.Block })
	return v, v.Err()
}

// explain returns an entry, still without commit and paths, for each grant that
// let a protected file of step i in, or a single one to say that none did.
func (a *auditor) explain(i int, f *change.File, leads []lead) ([]Entry, error) {
	pins, err := a.log.Pinning(f.Path)
	if err != nil {
		return nil, err
	}
	// The step is tried by itself, and then as part of each push that a pin implies.
	spans := []span{{i, i}}
	all := slices.DeleteFunc(slices.Clone(leads), func(l lead) bool { return !l.Mentions(f.Path) })
	for _, e := range pins {
		s, err := a.landed(e)
		if err != nil {
			return nil, err
		}
		if s.first <= i && i <= s.last {
			all = append(all, lead{e, ByPin})
			if !slices.Contains(spans, s) {
				spans = append(spans, s)
			}
		}
	}
	// Of two grants that would do, the one that needs no caveat comes first.
	slices.SortStableFunc(all, func(x, y lead) int { return cmp.Compare(a.lateness(x.Entry, i), a.lateness(y.Entry, i)) })
	var detail string
	for _, s := range spans {
		whole, v, err := a.retry(i, s, f, all)
		if err != nil {
			return nil, err
		}
		if len(v.Findings) > 0 {
			detail = cmp.Or(detail, v.Findings[0].Message)
			continue
		}
		var entries []Entry
		for _, use := range v.Uses {
			if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Grant == use.Grant.ID() }) {
				l := all[slices.IndexFunc(all, func(l lead) bool { return l.ID == use.Grant.ID() })]
				entries = append(entries, a.describe(i, s, use.Grant, l, whole.After.Entry != f.After.Entry))
			}
		}
		if len(entries) > 0 {
			return entries, nil
		}
	}
	return []Entry{{Status: Ungranted, Detail: detail}}, nil
}

// retry judges what a span around step i did to a file, with the leads that verify.
func (a *auditor) retry(i int, s span, f *change.File, leads []lead) (whole *change.File, v judge.Verdict, err error) {
	whole = f
	if s.first != s.last {
		whole = &change.File{Path: f.Path}
		if whole.Before, err = a.stateAfter(s.first-1, f.Path); err == nil {
			whole.After, err = a.stateAfter(s.last, f.Path)
		}
		if err != nil {
			return nil, v, err
		}
	}
	var permits judge.Permits
	for _, l := range leads {
		// A span must not bring back a key that was gone by the time of this step.
		var g *grants.Grant
		for _, at := range slices.Compact([]int{i, s.first}) {
			p, unread := a.policyFor(at)
			if p == nil {
				return whole, v, unread
			}
			if g, err = a.verify(checkout.Trust(p, a.target, time.Time{}), l.Entry, max(s.last, a.pins[l.ID].last)); err != nil {
				break
			}
		}
		if rejection := new(grants.Rejection); errors.As(err, &rejection) {
			permits.Rejected = append(permits.Rejected, rejection)
		} else {
			permits.Valid = append(permits.Valid, g)
		}
	}
	v, err = a.judge(s, whole, &permits)
	return whole, v, err
}

func (a *auditor) describe(i int, s span, g *grants.Grant, l lead, passing bool) Entry {
	signed := g.Statement()
	e := Entry{Status: Granted, Grant: g.ID(), Approver: g.Approver(), Reason: cmp.Or(signed.Reason, signed.Title), Task: signed.Task, Link: l.link}
	switch late := a.lateness(l.Entry, i); {
	case passing:
		e.Status = Interim
		e.Detail = "The approver saw the content as " + text.Short(string(a.steps[s.last].ID)) + " left it, not this."
	case late > 0 && l.link != ByPin: // a pin names the tip that it was signed on, and so came first
		e.Status = Late
		e.Detail = fmt.Sprintf("The grant is %s younger than the commit, and history does not show when that was pushed.", text.Span(late))
	}
	var since string
	if l.Revoked {
		since = "The grant was revoked later, on " + a.revoked[l.ID].UTC().Format(time.DateOnly) + "."
	} else if slices.ContainsFunc(a.current.Revoked, func(id string) bool { return strings.HasPrefix(l.ID, id) }) {
		since = "The grant was revoked later, in the policy."
	}
	e.Detail = strings.TrimSpace(e.Detail + " " + since)
	if since != "" && e.Status == Granted {
		e.Status = Revoked
	}
	return e
}
