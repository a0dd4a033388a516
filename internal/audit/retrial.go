package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/permit"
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
	var names stepNames
	for _, f := range change.FromDeltas(a.repo.Repo, changes) {
		demanded, err := a.judge(span{i, i}, f, nil)
		if err != nil {
			return nil, err
		}
		if len(demanded.Findings) == 0 {
			continue
		}
		if len(entries) == 0 {
			if names, err = a.namesOf(i); err != nil {
				return nil, err
			}
		}
		answers, err := a.explain(i, f, names)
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
	k := judge.Case{Policy: p, Files: []*change.File{f}, Stage: judge.Landing}
	if k.Next, err = a.policyAfter(s.last); err != nil {
		return judge.Verdict{}, err
	}
	k.SoFar = func() ([]*change.File, error) {
		deltas, err := a.repo.Diff(a.steps[s.first-1].ID, a.steps[s.last].ID)
		return change.FromDeltas(a.repo.Repo, deltas), err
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
func (a *auditor) explain(i int, f *change.File, names stepNames) ([]Entry, error) {
	spans, err := a.spansAround(i, f.Path)
	if err != nil {
		return nil, err
	}
	var detail string
	for _, s := range spans {
		whole, v, err := a.retry(i, s, f.Path, names)
		if err != nil {
			return nil, err
		}
		if len(v.Findings) > 0 {
			detail = cmp.Or(detail, v.Findings[0].Message())
			continue
		}
		var entries []Entry
		for _, use := range v.Uses {
			if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Grant == use.Grant.ID() }) {
				entries = append(entries, a.describe(i, s, use.Grant, names, whole.After.Entry != f.After.Entry))
			}
		}
		if len(entries) > 0 {
			return entries, nil
		}
	}
	return []Entry{{Status: Ungranted, Detail: detail}}, nil
}

// spansAround returns step i by itself, and then each push that a pin of path implies.
func (a *auditor) spansAround(i int, path string) ([]span, error) {
	pins, err := a.log.Pinning(path)
	if err != nil {
		return nil, err
	}
	spans := []span{{first: i, last: i}}
	for _, e := range pins {
		s, err := a.landed(e)
		if err != nil {
			return nil, err
		}
		if s.first <= i && i <= s.last && !slices.Contains(spans, s) {
			spans = append(spans, s)
		}
	}
	return spans, nil
}

// retry judges what a span around step i did to a file, with the grants that it could use.
func (a *auditor) retry(i int, s span, path string, names stepNames) (whole *change.File, v judge.Verdict, err error) {
	selection, err := a.selection(i, s, names)
	if selection == nil {
		return nil, v, err
	}
	if whole, err = selection.File(path); whole == nil {
		return nil, v, err
	}
	permits, err := selection.Permits(path)
	if err != nil {
		return nil, v, err
	}
	permits.Scopes = slices.DeleteFunc(permits.Scopes, func(g *grants.Grant) bool {
		return names.link(g.Statement(), g.ID(), a.lateness(g.Statement(), i) > 0) == ""
	})
	// Of two grants that would do, the one that needs no caveat comes first.
	slices.SortStableFunc(permits.Scopes, func(x, y *grants.Grant) int {
		return cmp.Compare(a.lateness(x.Statement(), i), a.lateness(y.Statement(), i))
	})
	v, err = a.judge(s, whole, &permits)
	return whole, v, err
}

// selection returns the grants of a span around step i, or nil if it had no policy.
func (a *auditor) selection(i int, s span, names stepNames) (*permit.Selection, error) {
	if known := a.selections[[2]span{s, {first: i}}]; known != nil {
		return known, nil
	}
	first, err := a.policyFor(s.first)
	if first == nil {
		return nil, err
	}
	own, err := a.policyFor(i)
	if own == nil {
		return nil, err
	}
	deltas, err := a.repo.Diff(a.steps[s.first-1].ID, a.steps[s.last].ID)
	if err != nil {
		return nil, err
	}
	// A span must not bring back a key that was gone by the time of this step.
	verify := func(e *grants.Entry) (*grants.Grant, error) {
		if _, err := a.verify(permit.Trust(own, a.target, time.Time{}), e, s.last); err != nil {
			return nil, err
		}
		return a.verify(permit.Trust(first, a.target, time.Time{}), e, s.last)
	}
	selection := permit.Select(permit.Change{
		Repo:   a.repo,
		Forge:  forge.Any,
		Policy: first,
		Log:    a.log,
		Verify: verify,
		Base:   a.steps[s.first-1].ID,
		Names:  names.all(),
		File:   permit.Among(change.FromDeltas(a.repo.Repo, deltas)),
	})
	a.selections[[2]span{s, {first: i}}] = selection
	return selection, nil
}

func (a *auditor) describe(i int, s span, g *grants.Grant, names stepNames, passing bool) Entry {
	signed := g.Statement()
	e := Entry{Status: Granted, Grant: g.ID(), Approver: g.Approver(), Reason: cmp.Or(signed.Reason, signed.Title), Task: signed.Task}
	late := a.lateness(signed, i)
	e.Link = names.link(signed, g.ID(), late > 0)
	switch {
	case passing:
		e.Status = Interim
		e.Detail = "The approver saw the content as " + text.Short(string(a.steps[s.last].ID)) + " left it, not this."
	case late > 0 && e.Link != ByPin: // a pin names the tip that it was signed on, and so came first
		e.Status = Late
		e.Detail = fmt.Sprintf("The grant is %s younger than the commit, and history does not show when that was pushed.", text.Span(late))
	}
	var since string
	if at, revoked := a.revoked[g.ID()]; revoked {
		since = "The grant was revoked later, on " + at.UTC().Format(time.DateOnly) + "."
	} else if slices.ContainsFunc(a.current.Revoked, func(id string) bool { return strings.HasPrefix(g.ID(), id) }) {
		since = "The grant was revoked later, in the policy."
	}
	e.Detail = strings.TrimSpace(e.Detail + " " + since)
	if since != "" && e.Status == Granted {
		e.Status = Revoked
	}
	return e
}
