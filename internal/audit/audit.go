// Package audit answers who let each protected change into a target.
//
// The check writes a receipt for each grant that a change used. [Log] does not
// believe them. It walks the target's first-parent history and puts each commit
// before the judge again, with the policy and the keys that its parent had and
// the clock set to the commit's date. So the answer outlives the grant and the
// key. A receipt only adds a grant to those that are tried, beside the ones that
// pins, trailers and merge messages point to.
package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/receipt"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/refs"
)

// A Status says how a protected change got in.
type Status string

// The statuses.
const (
	Granted   Status = "granted"
	Revoked   Status = "revoked"   // granted, and the grant was revoked afterwards
	Late      Status = "late"      // the scope grant is younger than the commit, and may be younger than its push
	Interim   Status = "interim"   // content on the way to what was pinned, which the approver did not see
	Ungranted Status = "ungranted" // no grant can be shown to cover it
)

// A Link is what ties a grant to a commit.
type Link string

// The links, strongest first.
const (
	ByPin     Link = "pin"
	ByTrailer Link = "trailer"
	ByMerge   Link = "merge" // the merge's message names the grant's branch
	ByReceipt Link = "receipt"
)

// An Entry is the protected paths of one commit that one grant let in, or that none did.
type Entry struct {
	Commit   refs.ID   `json:"commit"`
	Time     time.Time `json:"time"` // when it was committed
	Author   string    `json:"author"`
	Subject  string    `json:"subject"`
	Status   Status    `json:"status"`
	Grant    string    `json:"grant"`
	Approver string    `json:"approver"`
	Reason   string    `json:"reason"`
	Task     string    `json:"task,omitempty"`
	Link     Link      `json:"link,omitempty"`
	Paths    []string  `json:"paths"`
	Symbols  []string  `json:"symbols,omitempty"`
	Detail   string    `json:"detail,omitempty"` // why the status is not granted
}

// A Query selects from a target's history.
type Query struct {
	Target string // the work tree's if empty
	Path   string // a file or folder, from the root; all if empty
	Limit  int    // at most so many commits that have entries, if positive
}

// A Report is the answer to a query.
type Report struct {
	Target  string  `json:"target"`
	Tip     refs.ID `json:"tip"`
	Entries []Entry `json:"entries"` // newest first
	More    bool    `json:"more"`    // the limit left some out
}

// An auditor holds all that bears on a target's history.
type auditor struct {
	*history
	target     string
	url        string // of the remote, in lower case
	log        *grants.Log
	revoked    map[string]time.Time // by grant: the date of its first revocation
	current    *policy.Policy
	receipts   map[int][]string // by step: the grants that receipts point to
	selections map[[2]span]*permit.Selection
	pins       map[string]span // by grant: see landed
}

// Log returns the protected changes that have landed on a target.
func Log(c *checkout.Checkout, q Query) (*Report, error) {
	t, err := fetchTarget(c, q.Target)
	if err != nil {
		return nil, err
	}
	a := &auditor{target: t.Name, pins: map[string]span{}, selections: map[[2]span]*permit.Selection{}}
	if a.history, err = readHistory(c.Repo, t.Tip); err != nil {
		return nil, err
	}
	if len(a.steps) == 0 {
		return nil, fmt.Errorf("%s has no policy (%s); run byleave init, and merge what it writes", t.Name, policy.ConfigPath)
	}
	if a.current, err = a.policyFor(len(a.steps)); err != nil {
		return nil, err
	} else if a.current == nil {
		a.current = policy.Default()
	}
	if err := a.readGrants(c); err != nil {
		return nil, err
	}
	defer a.log.Close()
	if err := a.readReceipts(c); err != nil {
		return nil, err
	}
	r := &Report{Target: t.Name, Tip: t.Tip, Entries: []Entry{}}
	folder := strings.TrimSuffix(q.Path, "/") + "/"
	wanted := func(path string) bool { return q.Path == "" || strings.HasPrefix(path+"/", folder) }
	for i, shown := len(a.steps)-1, 0; i > 0 && !r.More; i-- {
		entries, err := a.entries(i, wanted)
		if err != nil {
			return nil, fmt.Errorf("commit %s: %w", a.steps[i].ID, err)
		}
		if len(entries) > 0 {
			r.More = q.Limit > 0 && shown == q.Limit
			if !r.More {
				r.Entries = append(r.Entries, entries...)
				shown = shown + 1
			}
		}
	}
	return r, nil
}

// fetchTarget brings the target, its whole history and the logs up to date.
func fetchTarget(c *checkout.Checkout, name string) (t checkout.Target, err error) {
	if t, err = remote.FindTarget(c, name); err != nil {
		return t, err
	}
	remote.FetchBranch(c, t.Name)
	if _, err := remote.Fetch(c); err != nil {
		return t, err
	}
	if t, err = remote.FindTarget(c, t.Name); err != nil {
		return t, err
	}
	if c.Remote() != "" {
		err = c.Repo.Deepen(c.Remote(), t.Name)
	} else if c.Repo.Shallow() {
		c.Notifyf("this clone is shallow, so older changes may be missing; byleave log deepens it when it can use the remote")
	}
	return t, err
}

// readGrants opens the grant log, and finds the date of each revocation.
func (a *auditor) readGrants(c *checkout.Checkout) error {
	tip, err := c.Repo.Tip(grants.LogName(a.target))
	if err != nil {
		return err
	}
	batches, _, err := c.Repo.ReadLog(tip, "")
	if err != nil {
		return err
	}
	a.revoked = map[string]time.Time{}
	records, _ := ledger.Records(batches)
	for _, record := range records {
		var r grants.Revocation
		// One whose date cannot be read has held from the start.
		_ = json.Unmarshal(record.Data, &r)
		if r.Grant != "" {
			if first, known := a.revoked[r.Grant]; !known || r.Issued.Before(first) {
				a.revoked[r.Grant] = r.Issued
			}
		}
	}
	a.log, err = grants.At(c.Repo.Repo, a.target, tip)
	return err
}

// readReceipts spreads each receipt over the steps of its range. One on a merged
// commit, written before the change landed, goes to the merge.
func (a *auditor) readReceipts(c *checkout.Checkout) error {
	var unread error
	if c.Remote() != "" {
		unread = c.Repo.PullNotes(c.Remote(), a.current.RemoteRefs, c.Now())
	}
	var commits []refs.ID
	for _, s := range a.steps {
		for _, commit := range s.brings {
			commits = append(commits, commit.ID)
		}
	}
	notes, err := c.Repo.Notes(commits...)
	if err := errors.Join(unread, err); err != nil {
		c.Notifyf("cannot read all receipts, so a grant may be missed: %v", err)
	}
	a.receipts = map[int][]string{}
	for last, s := range a.steps {
		for _, commit := range s.brings {
			for _, r := range receipt.Parse(notes[commit.ID]) {
				first := last
				if base, onLine := a.place[r.Base]; onLine && commit.ID == s.ID {
					first = min(base+1, last)
				}
				for i := first; i <= last && r.Target == a.target; i++ {
					a.receipts[i] = append(a.receipts[i], r.Grant)
				}
			}
		}
	}
	get, err := c.Repo.Config()
	if err == nil {
		a.url = strings.ToLower(get("remote." + c.Repo.Settings().Remote + ".url"))
	}
	return err
}
