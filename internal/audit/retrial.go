package audit

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/refs"
)

// A retrial is a span that is judged on behalf of one of its steps.
type retrial struct {
	step int
	span
}

// A ruling is how one protected file of a step got in.
type ruling struct {
	file    *change.File
	demands []judge.Finding // what it took, without any grant
	lacks   []judge.Finding // what it still lacks; empty if it was granted or ratified
	grants  []*grants.Grant
	bot     string // whose signed commits let it in
	last    int    // the end of the span that was granted
	interim bool   // the span left other content than the step did
}

// rule judges the wanted, protected files of step i.
func (a *auditor) rule(i int, wanted func(path string) bool) (rulings []ruling, err error) {
	changes, err := a.changes(i)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(slices.Clone(changes), func(d refs.Delta) bool { return !wanted(d.Path) })
	if len(changes) == 0 {
		return nil, nil
	}
	all, err := a.filesOf(span{first: i, last: i})
	if err != nil {
		return nil, err
	}
	demands, err := a.judge(span{first: i, last: i}, all, nil)
	if err != nil {
		return nil, err
	}
	byPath := findingsByPath(demands)
	for _, f := range all {
		if len(byPath[f.Path]) == 0 || !wanted(f.Path) {
			continue
		}
		r, err := a.ruleOn(i, f)
		if err != nil {
			return nil, err
		}
		r.demands = byPath[f.Path]
		rulings = append(rulings, r)
	}
	// A branch starts with the default branch's commits, which are that one's to answer for.
	if slices.ContainsFunc(rulings, ruling.ungranted) {
		line, err := a.onDefault()
		if err != nil || line[a.steps[i].ID] {
			return slices.DeleteFunc(rulings, ruling.ungranted), err
		}
	}
	return rulings, nil
}

func (r ruling) ungranted() bool { return len(r.lacks) > 0 }

func findingsByPath(v judge.Verdict) map[string][]judge.Finding {
	byPath := map[string][]judge.Finding{}
	for _, f := range v.Findings {
		byPath[f.Path] = append(byPath[f.Path], f)
	}
	return byPath
}

// ruleOn tries a file with each span around its step, until one passes.
func (a *auditor) ruleOn(i int, f *change.File) (ruling, error) {
	r := ruling{file: f}
	spans, err := a.spansAround(i, f.Path)
	if err != nil {
		return r, err
	}
	for _, s := range spans {
		o, err := a.retry(retrial{step: i, span: s})
		if err != nil {
			return r, err
		}
		if len(o.lacks[f.Path]) == 0 && (len(o.uses[f.Path]) > 0 || o.bots[f.Path] != "") {
			return ruling{file: f, grants: o.uses[f.Path], bot: o.bots[f.Path], last: s.last, interim: o.after[f.Path] != f.After.Entry}, nil
		}
		if r.lacks == nil {
			r.lacks = o.lacks[f.Path]
		}
	}
	return r, nil
}

// An outcome is a retrial's verdict, by path.
type outcome struct {
	lacks map[string][]judge.Finding
	uses  map[string][]*grants.Grant
	bots  map[string]string
	after map[string]refs.Entry
}

// retry judges a span with the grants that it could use.
func (a *auditor) retry(r retrial) (outcome, error) {
	if o, known := a.outcomes[r]; known {
		return o, nil
	}
	o := outcome{uses: map[string][]*grants.Grant{}, bots: map[string]string{}, after: map[string]refs.Entry{}}
	files, err := a.filesOf(r.span)
	if err != nil {
		return o, err
	}
	selection, err := a.selection(r, files)
	if selection == nil {
		return o, err
	}
	v, err := a.judge(r.span, files, selection)
	o.lacks = findingsByPath(v)
	for _, use := range v.Uses {
		if !slices.Contains(o.uses[use.Path], use.Grant) {
			o.uses[use.Path] = append(o.uses[use.Path], use.Grant)
		}
	}
	for _, use := range v.BotUses {
		o.bots[use.Path] = use.Bot
	}
	for _, f := range files {
		o.after[f.Path] = f.After.Entry
	}
	a.outcomes[r] = o
	return o, err
}

func (a *auditor) filesOf(s span) ([]*change.File, error) {
	deltas, err := a.changes(s.last)
	if s.first != s.last {
		deltas, err = a.repo.Diff(a.parent(s.first), a.steps[s.last].ID)
	}
	return change.FromDeltas(a.repo.Repo, deltas), err
}

// selection returns the grants of a retrial, or nil if it had no policy.
func (a *auditor) selection(r retrial, files []*change.File) (*permit.Selection, error) {
	first, err := a.policyFor(r.first)
	if first == nil {
		return nil, err
	}
	own, err := a.policyFor(r.step)
	if own == nil {
		return nil, err
	}
	names, err := a.namesOf(r.step)
	if err != nil {
		return nil, err
	}
	verify := func(e *grants.Entry) (*grants.Grant, error) {
		// A span must not bring back a key that was gone by the time of the step.
		g, err := a.verify(own, e, a.earliest(r.last))
		if err == nil && first != own {
			g, err = a.verify(first, e, a.earliest(r.last))
		}
		if err == nil && a.link(r.step, names, g) == "" {
			return nil, &grants.Rejection{Entry: e, Cause: "was for another landing"}
		}
		return g, err
	}
	c := permit.Change{
		Repo:   a.repo,
		Forge:  forge.Any,
		Policy: first,
		Log:    a.log,
		Verify: verify,
		Base:   a.parent(r.first),
		Remote: a.c.Remote(),
		Names:  names.all(),
		File:   permit.Among(files),
	}
	if r.first == r.last {
		c.Ratified, err = permit.Ratifications(a.ratified, permit.Trust(own, a.target.Name, a.c.Now()), a.steps[r.step].ID)
	}
	return permit.Select(c), err
}

// judge returns the verdict on a span's files, with only the findings that lack a grant.
func (a *auditor) judge(s span, files []*change.File, selection *permit.Selection) (judge.Verdict, error) {
	p, err := a.policyFor(s.first)
	if p == nil {
		return judge.Verdict{}, err
	}
	k := judge.Case{Policy: p, Files: files, Stage: judge.Landing}
	k.Paths = func() ([]string, error) { return a.c.Paths(a.parent(s.first)) }
	if k.Next, err = a.policyAt(a.steps[s.last].ID, a.earliest(s.first)); err != nil {
		return judge.Verdict{}, err
	}
	if selection != nil {
		k.Bots = func(path string) ([]string, error) { return a.botsBehind(s, selection.Change, path) }
		k.Permits = func(path string) (judge.Permits, error) {
			permits, err := selection.Permits(path)
			// Of two grants that would do, the one that needs no caveat comes first.
			slices.SortStableFunc(permits.Scopes, func(x, y *grants.Grant) int { return cmp.Compare(a.lateness(x, s.last), a.lateness(y, s.last)) })
			return permits, err
		}
	}
	v := judge.Judge(k)
	v.Findings = slices.DeleteFunc(v.Findings, func(f judge.Finding) bool { return f.Guard != judge.Protection || !f.Blocks() })
	return v, v.Err()
}
