package audit

import (
	"slices"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/permit"
)

// grace is how long the job on a target is given to write its receipt.
const grace = 15 * time.Minute

// AwaitsReceipt reports whether a landing is so new that its job may not have run yet,
// and each of its files has a scope grant that a receipt could name. Until then nothing
// ties a squash to its branch's grant, and to call it ungranted would be a false alarm.
func (l Landed) AwaitsReceipt(c *checkout.Checkout, target string) bool {
	if c.Now().Sub(l.Time).Abs() >= grace || l.Policy == nil {
		return false
	}
	log, err := c.Grants(target)
	if err != nil {
		return false
	}
	trust := permit.Trust(l.Policy, target, c.Now())
	for _, f := range l.Files {
		entries, _ := log.Near(f.Path) // with none, the landing is listed
		isValid := func(e *grants.Entry) bool {
			_, err := trust.Verify(e)
			return err == nil
		}
		if !slices.ContainsFunc(entries, isValid) {
			return false
		}
	}
	return true
}
