package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/refs"
)

// stepNames is what a step calls its scope grants by, for each kind of link.
type stepNames struct{ trailer, merge, receipt permit.Names }

func (a *auditor) namesOf(i int) (n stepNames, err error) {
	if n.trailer.Tasks, err = permit.FullTaskIDs(a.log, permit.TrailersOf(a.steps[i].brings)); err != nil {
		return n, err
	}
	if owner, branch := permit.MergedBranch(forge.Any, a.steps[i].Commit); branch != "" && a.owns(owner) {
		n.merge.Branches = []string{branch}
	}
	n.receipt.Grants = a.receipts[i]
	return n, nil
}

func (n stepNames) all() permit.Names { return n.trailer.Join(n.merge).Join(n.receipt) }

// link returns the strongest tie between the step and one of its grants.
func (n stepNames) link(s grants.Statement, id string, late bool) Link {
	switch {
	case s.Pin != nil:
		return ByPin
	case slices.Contains(n.trailer.Tasks, s.Task):
		return ByTrailer
	case slices.Contains(n.merge.Branches, s.Branch) && !late: // branch names come round again
		return ByMerge
	case slices.Contains(n.receipt.Grants, id):
		return ByReceipt
	}
	return ""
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
func (a *auditor) lateness(s grants.Statement, i int) time.Duration {
	const skew = 5 * time.Minute
	if d := s.Issued.Sub(a.earliest(i)); d > skew {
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
