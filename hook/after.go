package hook

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/advise"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/session"
)

// after looks at what a tool call really changed.
func (c *call) after() {
	effects := c.effects()
	if effects.ReadOnly {
		return
	}
	changed := map[*tree][]string{}
	for _, e := range c.Edits {
		for _, at := range c.locate(c.env.Dir, cmp.Or(e.MoveTo, e.Path), !e.Delete) {
			changed[at.tree] = append(changed[at.tree], at.path)
			c.attempt(at.tree, func() error { return at.tree.journal.Adopt(at.path) })
		}
	}
	if c.Shell {
		for _, w := range effects.Writes {
			c.locate("", w.Path, false)
		}
		for _, t := range c.shellTrees() {
			c.attempt(t, func() (err error) {
				changed[t], err = t.journal.AfterCommand(kindOf(effects))
				return err
			})
			if c.Background || effects.Background {
				t.journal.LeftRunning()
			}
			c.reportSwitches(t)
		}
	}
	for _, t := range c.trees {
		if paths := changed[t]; len(paths) > 0 {
			c.attempt(t, func() error { return c.report(t, paths) })
			c.attempt(t, func() error { return c.adviseOfBreaks(t, paths) })
			c.runEditCommands(t, paths)
			c.surveyIfDue(t)
		}
		if t.policy != nil {
			if advice, ok := t.journal.TakePostponed(); ok {
				c.advice = append(c.advice, advice)
			}
		}
	}
}

// report judges what the session has done to paths.
func (c *call) report(t *tree, paths []string) error {
	r := c.review(t, judge.Editing, t.journal.Changes(paths...))
	if !c.Shell {
		r.findings = r.blocks() // the rest was said before the edit
	}
	c.dropShown(r)
	c.dropHarmless(r)
	rest := r.findings[len(r.blocks()):]
	blocks, err := onBranch(t, r.files, r.blocks(), func(files []*change.File) []judge.Finding { return c.review(t, judge.Editing, files).blocks() })
	if len(blocks) > 0 {
		c.advice = append(c.advice, c.message(t, afterLead, blocks)+"\n"+afterClose)
		c.fetch(t)
	}
	if len(rest) == 0 {
		return err
	}
	// It is too late to refuse, so a nudge becomes advice.
	c.advice = append(c.advice, c.message(t, adviceLead, rest))
	return cmp.Or(err, c.session.Record(t.Checkout, func(m *session.Memory) {
		for _, f := range rest {
			m.Show(f.Key)
		}
	}))
}

func (c *call) runEditCommands(t *tree, paths []string) {
	present := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !change.OnDisk(place{t, path}.abs()).Mode.IsFile() })
	for _, said := range advise.Run(t.Checkout, t.policy, policy.AtEdit, nil, present...) {
		c.advice = append(c.advice, adviceLead+said)
	}
}
