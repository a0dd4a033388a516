package hook

import (
	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/judge"
)

// before judges a tool call that is about to run.
func (c *call) before() {
	effects := c.effects()
	if effects.Signs {
		c.denials = append(c.denials, "byleave: blocked on purpose. Only a person may run byleave grant, revoke or refuse.\n"+
			`Say what you need, and ask the user to answer it:  byleave declare PATH --reason "why you need it" --wait 90s`)
		return
	}
	if effects.ReadOnly {
		return
	}
	p := c.plan()
	p.edits(c.env.Dir, c.Edits)
	for _, w := range effects.Writes {
		p.write(w)
	}
	for _, patch := range effects.Patches {
		edits, _ := agent.ParsePatch(patch.Text) // apply_patch will refuse it too
		p.edits(patch.Dir, edits)
	}
	if p.refuseSwitches() {
		return
	}
	var reviews []*review
	for _, t := range c.trees {
		if files := p.changes(t); len(files) > 0 {
			reviews = append(reviews, c.review(t, judge.Editing, files))
		}
	}
	for _, commit := range effects.Commits {
		if t := c.tree(commit.Dir); t != nil && commit.Known {
			c.attempt(t, func() error {
				r, err := reviewCommit(t, commit)
				reviews = append(reviews, r)
				return err
			})
		}
	}
	c.decide(reviews)
	if len(c.denials) > 0 {
		return
	}
	if c.Shell {
		for _, t := range c.shellTrees() {
			c.attempt(t, func() error { return c.watch(t, kindOf(effects)) })
		}
		return
	}
	for _, r := range reviews {
		for _, f := range r.files {
			r.tree.journal.Expect(f.Path, f.Before)
		}
	}
}
