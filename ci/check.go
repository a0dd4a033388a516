// Package ci is byleave's merge-time door. [Check] judges what a change would do
// to its target, by the target's policy and the target's grants as the base
// remote has them, and reports on it.
//
// The check fails closed: whatever it cannot establish is an error. A missing,
// forged, expired or revoked grant is no error but a verdict.
//
// The exported names are a promise: later releases keep them working.
package ci

import (
	"context"
	"errors"
	"time"

	"github.com/byleave/byleave/internal/checkout"
)

// Subject is what a check looks at.
type Subject int

// The subjects.
const (
	Merge    Subject = iota // what merging the head would land
	Staged                  // what the next commit would change
	Worktree                // the branch's work so far, committed or not
	All                     // every file against the catalogue, old violations too
)

// Options says what to check. On GitHub, GitLab and Gitea, what is left empty is taken
// from the environment.
type Options struct {
	Dir     string // in the clone
	Environ []string
	Now     func() time.Time // time.Now if nil
	Offline bool             // trust this clone's copies of the target and the grants

	Subject Subject
	Remote  string   // the base remote; by default the board's
	Target  string   // by default the remote's default branch
	Head    string   // by default HEAD
	Base    string   // in place of the target's tip: after a push, or in a merge queue
	Source  string   // the change's branch, which must not be a fork's
	Tasks   []string // beside those that its commits name

	Receipt bool // after a pass, record the grants that were used, in a note on the head
	Picture bool // draw the change's blast radius
}

// Check judges a change. It returns no report, and an error, if it can reach no
// verdict. It returns both if only the receipts went wrong.
func Check(ctx context.Context, o Options) (*Report, error) {
	r := &Report{Findings: []Finding{}, Grants: []Grant{}, Remarks: []string{}}
	env := checkout.Env{Dir: o.Dir, Environ: o.Environ, Now: o.Now, Offline: o.Offline, Notify: r.remark}
	if env.Now == nil {
		env.Now = time.Now
	}
	if o.Subject != Merge && (o.Head+o.Base+o.Remote != "" || o.Receipt) {
		return nil, errors.New("--head, --base, --remote and --receipt are about a merge, and do not go with --staged, --worktree or --all")
	}
	env.ReadOnly = o.Subject == Merge // and so reads no cache
	c, err := checkout.Open(ctx, env)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	switch o.Subject {
	case Merge:
		err = r.merge(c, o)
	case All:
		err = r.catalogue(c)
	default:
		err = r.local(c, o)
	}
	if err != nil && !errors.Is(err, errReceipts) {
		return nil, err
	}
	return r, err
}
