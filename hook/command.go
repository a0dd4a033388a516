package hook

import (
	"fmt"
	"slices"

	"github.com/byleave/byleave/hook/internal/shell"
	"github.com/byleave/byleave/internal/session"
)

func kindOf(e shell.Effects) session.CommandKind {
	switch {
	case !e.Moves:
		return session.Writing
	case e.Opaque || len(e.Writes)+len(e.Patches) > 0:
		return session.Mixed
	}
	return session.Moving
}

// watch gets a work tree's journal ready for a shell command.
func (c *call) watch(t *tree, kind session.CommandKind) error {
	j := t.journal
	c.noteSwitches(t)
	err := j.BeforeCommand(kind)
	if kind != session.Moving || err != nil {
		return err
	}
	// A file that shows no change may have one in the stash, so it is not listed.
	if files := j.Changes(); len(files) > 0 && !slices.ContainsFunc(c.unfinished(t, files), mustSettle) && !c.mayHaveBroken(t, files) {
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
	effects, err := shell.Read(c.Command, c.env.Dir, c.env.Getenv)
	if shell.PastLimit(err) {
		if at, guarded := c.here(); guarded {
			c.failOpen(at.tree, fmt.Errorf("%w, so it is judged only by what it turns out to have done", err))
		}
	}
	return effects
}

// shellTrees returns the work trees that a shell command is watched in: the one
// that it runs in, and those that it is seen to write to.
func (c *call) shellTrees() []*tree {
	c.here()
	return slices.DeleteFunc(slices.Clone(c.trees), func(t *tree) bool { return t.policy == nil })
}
