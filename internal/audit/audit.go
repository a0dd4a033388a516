// Package audit answers who let each protected change into a target.
//
// The check writes a receipt for each grant that a change used. [Log] does not
// believe them. It walks the target's own line and puts each commit
// before the judge again, with the policy and the keys that its parent had and
// the clock set to the commit's date. So the answer outlives the grant and the
// key. A receipt only adds a grant to those that are tried, beside the ones that
// pins, trailers and merge messages point to.
package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/checkout"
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
	ByBot     Status = "bot"       // it needed no grant, since a bot that the entry names signed its commits
	Ratified  Status = "ratified"  // it landed without a grant, and approvers have signed for it since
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
	ByCommit  Link = "commit" // a ratification names it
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
	Self     bool      `json:"self"` // the approver is also an author, as far as the commits say
	Reason   string    `json:"reason"`
	Bot      string    `json:"bot,omitempty"`
	Task     string    `json:"task,omitempty"`
	Link     Link      `json:"link,omitempty"`
	Paths    []string  `json:"paths"`
	Symbols  []string  `json:"symbols,omitempty"`
	Detail   string    `json:"detail,omitempty"` // why the status is not granted
}

// A Query selects from a target's history.
type Query struct {
	Target   string    // the work tree's if empty
	Path     string    // a file or folder, from the root; all if empty
	Since    time.Time // only what landed, or was signed, from then on
	Self     bool      // only what its own author approved
	Approver string    // only what this person signed
	Limit    int       // at most so many commits that have entries, if positive
}

// A Report is the answer to a query.
type Report struct {
	Target  string  `json:"target"`
	Tip     refs.ID `json:"tip"`
	Entries []Entry `json:"entries"` // newest first
	More    bool    `json:"more"`    // the limit left some out
}

// Log returns the protected changes that have landed on a target.
func Log(c *checkout.Checkout, q Query) (*Report, error) {
	t, err := fetchTarget(c, q.Target)
	if err != nil {
		return nil, err
	}
	a, err := open(c, t)
	if err != nil {
		return nil, err
	}
	if err := a.checkApprover(q.Approver); err != nil {
		return nil, err
	}
	r := &Report{Target: t.Name, Tip: t.Tip, Entries: []Entry{}}
	folder := strings.TrimSuffix(q.Path, "/") + "/"
	wanted := func(path string) bool { return q.Path == "" || strings.HasPrefix(path+"/", folder) }
	shown := 0
	for i := len(a.steps) - 1; i >= 0 && !a.earliest(i).Before(q.Since); i-- {
		entries, err := a.entries(i, wanted)
		if err != nil {
			return nil, fmt.Errorf("commit %s: %w", a.steps[i].ID, err)
		}
		entries = slices.DeleteFunc(entries, func(e Entry) bool {
			return q.Self && !e.Self || q.Approver != "" && !strings.EqualFold(e.Approver, q.Approver)
		})
		if len(entries) == 0 {
			continue
		}
		if q.Limit > 0 && shown == q.Limit {
			r.More = true
			break
		}
		r.Entries = append(r.Entries, entries...)
		shown++
	}
	return r, nil
}

// fetchTarget brings the target, its whole history, the logs and the receipts up to date.
func fetchTarget(c *checkout.Checkout, name string) (t checkout.Target, err error) {
	remote.FetchTarget(c, name)
	if _, err := remote.Fetch(c); err != nil {
		return t, err
	}
	if t, err = remote.FindTarget(c, name); err != nil {
		return t, err
	}
	if c.Remote() == "" {
		if c.Repo.Shallow() {
			c.Notifyf("this clone is shallow, so older changes may be missing; byleave log deepens it when it can use the remote")
		}
		return t, nil
	}
	FetchReceipts(c)
	return t, c.Repo.Deepen(c.Remote(), t.Name)
}

// FetchReceipts brings the receipts up to date. Without them a grant may be missed,
// which is worth a remark and no more.
func FetchReceipts(c *checkout.Checkout) {
	if c.Remote() == "" {
		return
	}
	prefix := refs.LogPrefix
	if p, err := c.Policy(); err == nil {
		prefix = p.RemoteRefs
	}
	if err := c.Repo.PullNotes(c.Remote(), prefix, c.Now()); err != nil {
		c.Notifyf("cannot read all receipts, so a grant may be missed: %v", err)
	}
}
