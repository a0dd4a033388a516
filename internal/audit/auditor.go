package audit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/receipt"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// An auditor holds all that bears on a target's history.
type auditor struct {
	c      *checkout.Checkout
	target checkout.Target
	*timeline
	url      string // of the remote, in lower case
	log      *grants.Log
	ratified *grants.Log
	revoked  func() (map[string]time.Time, error) // by grant: the date of its first revocation

	receipts  map[int][]claim // by step
	firstUse  map[string]int  // by grant: the last step of the first range that a receipt gives it
	pins      map[string]span // by grant: see landed
	outcomes  map[retrial]outcome
	onDefault func() (map[refs.ID]bool, error) // the default branch's own line
}

// A claim is what a receipt says: that a grant let a span in.
type claim struct {
	grant string
	span
}

// ErrNoHistory reports a target that has never had a policy.
var ErrNoHistory = errors.New("has no policy (" + policy.ConfigPath + "); run byleave init, and merge what it writes")

// open reads a target's history, by this clone's copies.
func open(c *checkout.Checkout, t checkout.Target) (a *auditor, err error) {
	a = &auditor{c: c, target: t, pins: map[string]span{}, outcomes: map[retrial]outcome{}}
	a.revoked = sync.OnceValues(a.readRevocations)
	a.onDefault = sync.OnceValues(a.readDefaultLine)
	if a.timeline, err = readTimeline(c, t); err != nil {
		return nil, err
	}
	if a.log, err = c.Grants(t.Name); err != nil {
		return nil, err
	}
	if a.ratified, err = c.Ratifications(t.Name); err != nil {
		return nil, err
	}
	if remote := c.Repo.Settings().Remote; remote != "" {
		url, _ := c.Repo.RemoteURL(remote) // without it, no merge message's owner is ours
		a.url = strings.ToLower(url)
	}
	receipts, err := receipt.Read(c.Repo, a.steps)
	if err != nil {
		c.Notifyf("cannot read all receipts, so a grant may be missed: %v", err)
	}
	if err := a.straighten(receipts); err != nil {
		return nil, err
	}
	a.spread(receipts)
	return a, nil
}

// spread gives each receipt to the steps of its range. One on a merged commit,
// written before the change landed, goes to the merge.
func (a *auditor) spread(receipts map[refs.ID][]receipt.Receipt) {
	a.receipts = map[int][]claim{}
	a.firstUse = map[string]int{}
	for last, step := range a.steps {
		for _, commit := range step.Brings {
			for _, r := range receipts[commit.ID] {
				if r.Target != a.target.Name {
					continue
				}
				c := claim{grant: r.Grant, span: span{first: last, last: last}}
				if base, onLine := a.place[r.Base]; onLine && commit.ID == step.ID {
					c.first = min(base+1, last)
				}
				for i := c.first; i <= last; i++ {
					a.receipts[i] = append(a.receipts[i], c)
				}
				if _, used := a.firstUse[r.Grant]; !used {
					a.firstUse[r.Grant] = last
				}
			}
		}
	}
}

func (a *auditor) readRevocations() (map[string]time.Time, error) {
	tip, err := a.c.Repo.Tip(grants.LogName(a.target.Name))
	if err != nil {
		return nil, err
	}
	batches, _, err := a.c.Repo.ReadLog(tip, "")
	dates := map[string]time.Time{}
	records, _ := ledger.Records(batches)
	for _, record := range records {
		var r grants.Revocation
		_ = json.Unmarshal(record.Data, &r) // one whose date cannot be read has held from the start
		if first, known := dates[r.Grant]; r.Grant != "" && (!known || r.Issued.Before(first)) {
			dates[r.Grant] = r.Issued
		}
	}
	return dates, err
}

func (a *auditor) readDefaultLine() (map[refs.ID]bool, error) {
	if a.main.Name == a.target.Name || a.main.Tip == "" {
		return nil, nil
	}
	commits, err := a.c.Repo.Commits(refs.Walk{From: a.main.Tip, FirstParent: true})
	line := make(map[refs.ID]bool, len(commits))
	for _, c := range commits {
		line[c.ID] = true
	}
	return line, err
}

// checkApprover refuses a name that would match nothing, so that a slip of the
// hand does not read as a clean record.
func (a *auditor) checkApprover(name string) error {
	if name == "" {
		return nil
	}
	all, err := a.allPolicies()
	var names []string
	for _, p := range all {
		names = append(names, p.Names()...)
	}
	if err != nil || slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(known, name) }) {
		return err
	}
	slices.Sort(names)
	return fmt.Errorf("%s has never had an approver %q; it has had %s", a.target.Name, name, cmp.Or(text.List(slices.Compact(names), "and"), "none"))
}
