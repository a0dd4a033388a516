package hook

import (
	"slices"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/session"
)

// stop sends the agent back, once, if its own changes would fail CI or have broken
// a reference.
func (c *call) stop() {
	at, ok := c.here()
	if !ok || c.StopActive {
		return
	}
	// The session may have worked in the repository's other work trees too.
	for _, root := range c.session.WorkTrees(at.tree.Checkout) {
		c.tree(root)
	}
	for _, t := range c.shellTrees() {
		c.attempt(t, func() error { return c.stopIn(t) })
		c.attempt(t, func() error { return c.stopForRefusal(t) })
	}
}

func (c *call) stopIn(t *tree) error {
	j := t.journal
	if err := j.EndTurn(); err != nil {
		return err
	}
	files := j.Changes()
	if len(files) == 0 {
		return nil
	}
	unfinished := func(files []*change.File) []judge.Finding { return c.unfinished(t, files) }
	findings, err := onBranch(t, files, unfinished(files), unfinished)
	findings = append(findings, c.brokenAtStop(t, files)...)
	findings = append(findings, c.collidedAtStop(t, files)...)
	said := c.session.Recall(t.Checkout).Stopped
	findings = slices.DeleteFunc(findings, func(f judge.Finding) bool { return slices.Contains(said, stopKey(f)) })
	if len(findings) == 0 {
		return err
	}
	// A refusal that cannot be recorded could come again and again, so none is made.
	err = c.session.Record(t.Checkout, func(m *session.Memory) {
		for _, f := range findings {
			m.Stopped = append(m.Stopped, stopKey(f))
		}
	})
	if err == nil {
		c.denials = append(c.denials, c.message(t, stopLead, findings)+"\n"+stopClose)
	}
	return err
}

func stopKey(f judge.Finding) string {
	s := subjectOf(f)
	return cache.Name(s.guard, s.path, s.rule, s.symbol)
}

// unfinished returns the blocks on files, and the pins that they lack.
func (c *call) unfinished(t *tree, files []*change.File) []judge.Finding {
	r := c.review(t, judge.Finishing, files)
	r.findings = slices.DeleteFunc(r.findings, func(f judge.Finding) bool { return !f.Blocks() && f.Guard != judge.Pins })
	c.dropHarmless(r)
	return r.findings
}

// mustSettle reports whether a finding is the agent's to mend in the code.
func mustSettle(f judge.Finding) bool { return f.Guard != judge.Pins }
