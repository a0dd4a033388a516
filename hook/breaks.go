package hook

import (
	"context"
	"errors"
	"time"

	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/session"
)

// The shares of the hook's remaining time that a search for breaks may take.
const (
	quickShare = 0.25
	stopShare  = 0.85
)

var errBreaksTooSlow = errors.New("the search for broken references ran out of time; byleave impact takes as long as it needs")

// findBreaks compares the work tree with how the session found its files.
func (c *call) findBreaks(t *tree, files []*change.File, share float64, o breaks.Options) (breaks.Report, error) {
	if !breaks.Concerns(files) {
		return breaks.Report{}, nil
	}
	workTree, err := t.WorkTree()
	if err != nil {
		return breaks.Report{}, err
	}
	deadline, _ := c.ctx.Deadline() // the hook always has one
	ctx, cancel := context.WithTimeoutCause(c.ctx, time.Duration(share*float64(time.Until(deadline))), errBreaksTooSlow)
	defer cancel()
	return breaks.Find(ctx, workTree, files, o)
}

// brokenAtStop returns a nudge for each symbol whose references the session has broken.
func (c *call) brokenAtStop(t *tree, files []*change.File) (findings []judge.Finding) {
	c.attempt(t, func() error {
		report, err := c.findBreaks(t, files, stopShare, breaks.Options{})
		findings = judge.BreakFindings(report, policy.Nudge)
		return err
	})
	return findings
}

// mayHaveBroken reports whether a quick search finds a break in files, or cannot finish.
func (c *call) mayHaveBroken(t *tree, files []*change.File) bool {
	if !breaks.AltersDeclarations(files) {
		return false
	}
	report, err := c.findBreaks(t, files, quickShare, breaks.Options{})
	return err != nil || len(report.Breaks) > 0
}

// adviseOfBreaks says, once for each symbol, what an edit to declarations in paths
// has left to mend. It takes an index, and little time: stop looks again.
func (c *call) adviseOfBreaks(t *tree, paths []string) error {
	if !breaks.AltersDeclarations(t.journal.Changes(paths...)) {
		return nil
	}
	if index, err := t.CachedGraph(); index == nil {
		return err
	}
	report, err := c.findBreaks(t, t.journal.Changes(), quickShare, breaks.Options{Advice: true})
	if errors.Is(err, errBreaksTooSlow) {
		return nil
	}
	news := c.session.Recall(t.Checkout).Unshown(judge.BreakFindings(report, policy.Advisory))
	if len(news) == 0 {
		return err
	}
	c.advice = append(c.advice, c.message(t, adviceLead, news))
	return c.session.Record(t.Checkout, func(m *session.Memory) {
		for _, f := range news {
			m.Show(f.Key)
		}
	})
}
