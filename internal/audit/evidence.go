package audit

import (
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// A span is the steps from first to last, taken as one change.
type span struct{ first, last int }

// stepNames is what a step calls its scope grants by, for each kind of link.
type stepNames struct{ trailer, merge, receipt permit.Names }

func (a *auditor) namesOf(i int) (n stepNames, err error) {
	if n.trailer.Tasks, err = permit.FullTaskIDs(a.log, permit.TrailersOf(a.steps[i].Brings)); err != nil {
		return n, err
	}
	if owner, branch := permit.MergedBranch(forge.Any, a.steps[i].Commit); branch != "" && a.owns(owner) {
		n.merge.Branches = []string{branch}
	}
	for _, c := range a.receipts[i] {
		n.receipt.Grants = append(n.receipt.Grants, c.grant)
	}
	return n, nil
}

func (n stepNames) all() permit.Names { return n.trailer.Join(n.merge).Join(n.receipt) }

// link returns the strongest tie between step i and a grant, or "".
func (a *auditor) link(i int, n stepNames, g *grants.Grant) Link {
	switch s := g.Statement(); {
	case s.Landed != "":
		return ByCommit
	case s.Pin != nil:
		return ByPin
	case a.spent(g, i):
		return ""
	case slices.Contains(n.trailer.Tasks, s.Task):
		return ByTrailer
	case slices.Contains(n.merge.Branches, s.Branch) && a.lateness(g, i) == 0: // branch names come round again
		return ByMerge
	case slices.Contains(n.receipt.Grants, g.ID()):
		return ByReceipt
	}
	return ""
}

// spent reports whether a grant that was signed for one landing had had it before
// step i. History does not show where a push began, or what was stacked on it, so
// here only receipts tell.
func (a *auditor) spent(g *grants.Grant, i int) bool {
	first, used := a.firstUse[g.ID()]
	once := g.Statement().Base != "" && !g.Statement().Keep
	return once && used && first < i && !slices.ContainsFunc(a.receipts[i], func(c claim) bool { return c.grant == g.ID() })
}

// owns reports whether a merge message's owner is the base repository's, and no fork's.
func (a *auditor) owns(owner string) bool {
	return owner == "" || strings.Contains(strings.ReplaceAll(a.url, ":", "/"), "/"+strings.ToLower(owner)+"/")
}

// lateness returns how long after step i a grant was issued, or 0 if two clocks
// could differ by as much.
func (a *auditor) lateness(g *grants.Grant, i int) time.Duration {
	const skew = 5 * time.Minute
	if d := g.Statement().Issued.Sub(a.earliest(i)); d > skew {
		return d
	}
	return 0
}

// verify holds an entry against a policy as of a time, or as of its own issue if
// that was later: a commit is often older than its push.
func (a *auditor) verify(p *policy.Policy, e *grants.Entry, at time.Time) (*grants.Grant, error) {
	at = slices.MaxFunc([]time.Time{at, e.Statement.Issued}, time.Time.Compare)
	then := *e
	if e.Revoked {
		revoked, err := a.revoked()
		if err != nil {
			return nil, err
		}
		then.Revoked = revoked[e.ID].Before(at)
	}
	return permit.Trust(p, a.target.Name, at).Verify(&then)
}

// spansAround returns step i by itself, and then each push around it that a receipt
// or a pin of path implies.
func (a *auditor) spansAround(i int, path string) ([]span, error) {
	pins, err := a.log.Pinning(path)
	if err != nil {
		return nil, err
	}
	spans := []span{{first: i, last: i}}
	add := func(s span) {
		if s.first <= i && i <= s.last && !slices.Contains(spans, s) {
			spans = append(spans, s)
		}
	}
	for _, e := range pins {
		s, err := a.landed(e)
		if err != nil {
			return nil, err
		}
		add(s)
		for _, c := range a.receipts[i] {
			if c.grant == e.ID {
				add(c.span)
			}
		}
	}
	return spans, nil
}

// never is the span of a pin that has not landed.
var never = span{first: 0, last: -1}

// landed returns the steps by which a pin's content reached the target: from the
// first after its signing that touches one of its files, until all are as pinned.
func (a *auditor) landed(e *grants.Entry) (span, error) {
	if s, known := a.pins[e.ID]; known {
		return s, nil
	}
	a.pins[e.ID] = never
	signed, onLine := a.place[e.Statement.Pin.Commit]
	if !onLine {
		return never, nil
	}
	wanted := map[string]refs.Entry{}
	for _, f := range e.Statement.Pin.Files {
		wanted[f.Path] = refs.Entry(f.After)
	}
	first := len(a.steps)
	reached := map[string]bool{}
	for i := signed + 1; i < len(a.steps); i++ {
		changes, err := a.changes(i)
		if err != nil {
			return never, err
		}
		for _, d := range changes {
			after, pinned := wanted[d.Path]
			if !pinned {
				continue
			}
			first = min(first, i)
			delete(reached, d.Path)
			if after == d.After {
				reached[d.Path] = true
			}
		}
		if len(reached) == len(wanted) {
			a.pins[e.ID] = span{first: first, last: i}
			break
		}
	}
	return a.pins[e.ID], nil
}

// botsBehind returns the bots whose signed commits account for a span's change to a
// path. After a squash, finding those takes the network, so a find is remembered.
func (a *auditor) botsBehind(s span, c permit.Change, path string) ([]string, error) {
	c.Head = a.steps[s.last].ID
	c.Now = a.earliest(s.last)
	question := cache.Name(string(c.Base), string(c.Head), path)
	file := a.repo.CachePath("bots", question)
	if names, ok := cache.Load(file, question); ok {
		return strings.Fields(names), nil
	}
	later, err := a.versionsAfter(s.last, path)
	if err != nil {
		return nil, err
	}
	c.Origin = &permit.Origin{Target: a.target.Name, Landed: true, Later: later}
	names, err := permit.Select(c).Bots(path)
	if len(names) > 0 {
		_ = cache.Store(file, question, strings.Join(names, " ")) // it can be found again
	}
	return names, err
}

// versionsAfter returns what the steps that may have landed together with step i
// made of a path.
func (a *auditor) versionsAfter(i int, path string) (versions []refs.Entry, err error) {
	const longestRebase = 20
	for j := i + 1; j < min(i+longestRebase, len(a.steps)); j++ {
		changes, err := a.changes(j)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(changes, func(d refs.Delta) bool { return d.Path == path }); at >= 0 {
			versions = append(versions, changes[at].After)
		}
	}
	return versions, nil
}
