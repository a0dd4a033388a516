package ci

import (
	"context"
	"fmt"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/text"
)

func (r *Report) merge(c *checkout.Checkout, o Options) error {
	event, onForge, err := forge.CurrentEvent(c.Getenv)
	if err != nil {
		return err
	}
	if event.Merged && o.Head == "" {
		r.OK = true
		r.Target = event.Target
		r.remark("the pull request has been merged, so there is nothing to judge; the check on the push answers for it")
		return nil
	}
	request := requestFor(o, event, onForge)
	l, err := landing.Open(c, request)
	if err != nil {
		return err
	}
	defer l.Close()
	r.Target = l.Target
	r.TargetTip = string(l.TargetTip)
	r.Base = string(l.Base)
	r.Head = string(l.Head)
	if l.Remote == "" {
		r.remark("offline: the target and the grants are this clone's copies, which may be stale or altered")
	}
	var log *grants.Log
	if l.Policy == nil {
		r.remark("this change introduces the policy, which holds from the next change on")
	} else {
		if log, err = l.Log(); err != nil {
			return err
		}
		defer log.Close()
		for _, skipped := range log.Skipped() {
			r.remark("skipped a malformed record in the grant log: " + skipped)
		}
	}
	verdict, err := l.Judge(log)
	if err != nil {
		return err
	}
	r.take(verdict)
	r.adviseOfBreaks(c, func(ctx context.Context) (breaks.Report, error) { return landingBreaks(ctx, c, l) })
	if verdict.Grantable() && l.Landed {
		r.remark("this has landed already; byleave inbox lists it until an approver ratifies it")
	} else if verdict.Grantable() {
		r.Next = settlement(l, request.PR)
	}
	if o.Picture {
		r.draw(l)
	}
	if o.Receipt && r.OK {
		return r.receipt(c, l, verdict)
	}
	return nil
}

// settlement returns the command with which an approver lifts a landing's blocks.
func settlement(l *landing.Landing, pr int) string {
	what := "--pin " + string(l.Head)
	if pr > 0 {
		what = fmt.Sprint("--pr ", pr)
	}
	return "byleave grant " + what + " --target " + text.Shell(l.Target)
}
