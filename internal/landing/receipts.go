package landing

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/receipt"
)

// Receipts returns a receipt for each grant that the last verdict has used.
func (l *Landing) Receipts(v judge.Verdict) (receipts []receipt.Receipt, err error) {
	var stacked []string
	usesScope := slices.ContainsFunc(v.Uses, func(u judge.Use) bool { return u.Grant.Statement().Pin == nil })
	if usesScope && l.Policy.Once && (l.Landed || l.request.Final) {
		if stacked, err = l.judged.Stacked(); err != nil {
			return nil, err
		}
	}
	for _, use := range v.Uses {
		i := slices.IndexFunc(receipts, func(r receipt.Receipt) bool { return r.Grant == use.Grant.ID() })
		if i < 0 {
			signed := use.Grant.Statement()
			i = len(receipts)
			receipts = append(receipts, receipt.Receipt{
				Grant:    use.Grant.ID(),
				Approver: use.Grant.Approver(),
				Reason:   cmp.Or(signed.Reason, signed.Title),
				Target:   l.Target,
				Base:     l.Base,
				Stacked:  stacked,
			})
		}
		receipts[i].Paths = append(receipts[i].Paths, use.Path)
	}
	for i := range receipts {
		receipts[i].Paths = slices.Compact(receipts[i].Paths) // uses come file by file
	}
	return receipts, nil
}
