package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/refs"
)

// A lead is a grant that may have let a step in.
type lead struct {
	*grants.Entry
	link Link
}

// leads returns the scope grants that step i names, or that its receipts do.
func (a *auditor) leads(i int) (leads []lead, err error) {
	add := func(link Link, entries ...*grants.Entry) {
		for _, e := range entries {
			if e != nil && e.Statement.Pin == nil && !slices.ContainsFunc(leads, func(l lead) bool { return l.ID == e.ID }) {
				leads = append(leads, lead{e, link})
			}
		}
	}
	var trailers []string
	for _, c := range a.steps[i].brings {
		trailers = append(trailers, checkout.TrailersIn(c.Message)...)
	}
	tasks, err := landing.FullTaskIDs(a.log, trailers)
	if err != nil {
		return nil, err
	}
	for _, task := range tasks {
		entries, err := a.log.ForTask(task)
		if err != nil {
			return nil, err
		}
		add(ByTrailer, entries...)
	}
	if owner, branch := landing.MergedBranch(a.steps[i].Commit); branch != "" && a.owns(owner) {
		entries, err := a.log.ForBranch(branch)
		if err != nil {
			return nil, err
		}
		// Branch names come round again, so a later grant is for other work.
		add(ByMerge, slices.DeleteFunc(entries, func(e *grants.Entry) bool { return a.lateness(e, i) > 0 })...)
	}
	for _, id := range a.receipts[i] {
		e, err := a.log.Entry(id)
		if err != nil {
			return nil, err
		}
		add(ByReceipt, e)
	}
	return leads, nil
}

// owns reports whether a merge message's owner is the base repository's, and no fork's.
func (a *auditor) owns(owner string) bool {
	return owner == "" || strings.Contains(strings.ReplaceAll(a.url, ":", "/"), "/"+strings.ToLower(owner)+"/")
}

// earliest returns the first moment at which step i can have landed. Its parent's
// date bounds how far its author can have set the clock back.
func (a *auditor) earliest(i int) time.Time {
	return slices.MaxFunc([]time.Time{a.steps[i].Time, a.steps[i-1].Time}, time.Time.Compare)
}

// lateness returns how long after step i a grant was issued, or 0 if two clocks
// could differ by as much.
func (a *auditor) lateness(e *grants.Entry, i int) time.Duration {
	const skew = 5 * time.Minute
	if d := e.Statement.Issued.Sub(a.earliest(i)); d > skew {
		return d
	}
	return 0
}

// verify holds an entry against a policy's trust as of step i, or as of its own
// issue if that was later: a commit is often older than its push.
func (a *auditor) verify(trust grants.Trust, e *grants.Entry, i int) (*grants.Grant, error) {
	trust.Now = slices.MaxFunc([]time.Time{a.earliest(i), e.Statement.Issued}, time.Time.Compare)
	then := *e
	then.Revoked = e.Revoked && a.revoked[e.ID].Before(trust.Now)
	return trust.Verify(&then)
}

// landed returns the steps by which a pin's content reached the target: from the
// first after its signing that touches one of its files, until all are as pinned.
// The span is empty if that never happened.
func (a *auditor) landed(e *grants.Entry) (span, error) {
	pin := e.Statement.Pin
	signed, onLine := a.place[pin.Commit]
	if s, known := a.pins[e.ID]; known || !onLine {
		return s, nil
	}
	a.pins[e.ID] = span{}
	first := 0
	reached := map[string]bool{}
	for i := signed + 1; i < len(a.steps); i++ {
		changes, err := a.changes(i)
		if err != nil {
			return span{}, err
		}
		for _, d := range changes {
			if f, pinned := pin.File(d.Path); pinned {
				first = cmp.Or(first, i)
				reached[d.Path] = true
				if refs.Entry(f.After) != d.After {
					delete(reached, d.Path)
				}
			}
		}
		if len(reached) == len(pin.Files) {
			a.pins[e.ID] = span{first, i}
			break
		}
	}
	return a.pins[e.ID], nil
}
