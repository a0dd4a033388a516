package ci

import (
	"errors"
	"fmt"

	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/text"
)

// errReceipts is the one error that leaves the verdict standing.
var errReceipts = errors.New("the check passed, but its receipts are not published")

// receipt records the grants of a passing check in a note on the head.
func (r *Report) receipt(c *checkout.Checkout, l *landing.Landing) (err error) {
	if len(r.Grants) == 0 {
		r.remark("the change used no grant, so it gets no receipt")
		return nil
	}
	var receipts []audit.Receipt
	for _, g := range r.Grants {
		receipts = append(receipts, audit.Receipt{Grant: g.ID, Approver: g.Approver, Reason: g.why(), Paths: g.Paths, Target: l.Target, Base: l.Base})
	}
	prefix := l.Next.RemoteRefs // a passing change leaves a policy
	if r.Receipts, err = audit.Record(c, l.Remote, prefix, l.Head, receipts); err != nil {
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
