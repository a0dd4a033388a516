package ci

import (
	"errors"
	"fmt"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/receipt"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

// errReceipts is the one error that leaves the verdict standing.
var errReceipts = errors.New("the check passed, but its receipts are not published")

// receipt records the grants of a passing check in a note on the head.
func (r *Report) receipt(c *checkout.Checkout, l *landing.Landing, v judge.Verdict) error {
	if l.Landed {
		defer r.closeTasks(c, l)
	}
	if len(r.Grants) == 0 {
		r.remark("the change used no grant, so it gets no receipt")
		return nil
	}
	receipts, err := l.Receipts(v)
	if err != nil {
		return fmt.Errorf("%w: %w", errReceipts, err)
	}
	prefix := l.Next.RemoteRefs // a passing change leaves a policy
	if r.Receipts, err = receipt.Record(c, l.Remote, prefix, l.Head, receipts); err != nil {
		return fmt.Errorf("%w: %w", errReceipts, err)
	}
	head := text.Short(r.Head)
	if r.Receipts == 0 {
		r.remark(head + " has its receipts already")
	} else {
		r.remark(fmt.Sprintf("wrote %s; git notes --ref=byleave show %s", text.Count(r.Receipts, "receipt"), head))
	}
	if !l.Landed {
		r.remark("the change has not landed, so the receipts are on its head, and a squash or rebase leaves them behind; check again with --base after the push")
	}
	return nil
}

// closeTasks takes the tasks of a change that has landed off the board. Each clone
// also finds that out for itself, so a failure is only a remark.
func (r *Report) closeTasks(c *checkout.Checkout, l *landing.Landing) {
	if l.Selection() == nil {
		return
	}
	names, err := l.Selection().AllNames()
	for _, g := range r.Grants {
		names.Tasks = append(names.Tasks, g.Task)
	}
	var closed []string
	if err == nil {
		closed, err = task.CloseNamed(c, task.Landing{Remote: l.Remote, Prefix: l.Next.RemoteRefs, Target: l.Target, Names: names})
	}
	if err != nil {
		r.remark("cannot close the change's task: " + err.Error())
		return
	}
	for _, id := range closed {
		r.remark("closed task " + text.Short(id))
	}
}
