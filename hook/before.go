package hook

import (
	"slices"

	"github.com/byleave/byleave/hook/internal/shell"
	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/session"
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

// watch gets a work tree's journal ready for a shell command.
func (c *call) watch(t *tree, kind session.CommandKind) error {
	j := t.journal
	err := j.BeforeCommand(kind)
	if kind != session.Moving || err != nil {
		return err
	}
	// A file that shows no change may have one in the stash, so it is not listed.
	if files := j.Changes(); len(files) > 0 && !slices.ContainsFunc(c.unfinished(t, files), mustSettle) {
		j.Settle(files)
	}
	return nil
}

// effects returns what a shell call's syntax shows. What cannot be read shows
// nothing, and is judged by what it turns out to have done.
func (c *call) effects() shell.Effects {
	if !c.Shell {
		return shell.Effects{ReadOnly: len(c.Edits) == 0}
	}
	if c.Command == "" {
		return shell.Effects{}
	}
	effects, _ := shell.Read(c.Command, c.env.Dir, c.env.Getenv)
	return effects
}

// shellTrees returns the work trees that a shell command is watched in: the one
// that it runs in, and those that it is seen to write to.
func (c *call) shellTrees() []*tree {
	c.here()
	return slices.DeleteFunc(slices.Clone(c.trees), func(t *tree) bool { return t.policy == nil })
}
