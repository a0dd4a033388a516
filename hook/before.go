package hook

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/hook/internal/shell"
	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/change"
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
	var reviews []*review
	for _, t := range c.trees {
		if files := p.changes(t); len(files) > 0 {
			reviews = append(reviews, c.review(t, files))
		}
	}
	for _, commit := range effects.Commits {
		if t := c.tree(commit.Dir); t != nil && !strings.Contains(strings.ToLower(commit.Message), strings.ToLower(judge.TaskTrailer)+":") && commit.Known {
			c.attempt(t, func() error {
				r, err := c.reviewCommit(t)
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
			c.journal(r.tree).expect(f.Path, f.Before)
		}
	}
}

// watch gets a work tree's journal ready for a shell command.
func (c *call) watch(t *tree, kind commandKind) error {
	j := c.journal(t)
	err := j.beforeCommand(kind)
	if kind != moving || err != nil {
		return err
	}
	// A file that shows no change may have one in the stash, so it is not listed.
	if files := j.changes(); len(files) > 0 && len(c.unfinished(t, files)) == 0 {
		j.settle(files)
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

// reviewCommit asks whether the work about to be committed relies on a grant
// that CI can find only through a trailer.
func (c *call) reviewCommit(t *tree) (*review, error) {
	r := &review{tree: t}
	bearer, err := t.Bearer()
	if err != nil {
		return r, err
	}
	if named, err := bearer.Named(); err != nil || len(named) == 0 {
		return r, err
	}
	head, err := t.Repo.Ref("HEAD")
	if err != nil {
		return r, err
	}
	dirty, err := t.Repo.Dirty()
	if err != nil {
		return r, err
	}
	k := t.Case(t.policy)
	k.Declared = nil
	for _, path := range dirty {
		before, err := t.Stored(head, path)
		if err != nil {
			return r, err
		}
		k.Files = append(k.Files, &change.File{Path: path, Before: before, After: change.OnDisk(place{t, path}.abs())})
	}
	f, needed := judge.NeedsTrailer(judge.Judge(k).Uses, bearer.Branches)
	if !needed {
		return r, nil
	}
	target, _ := t.Target() // the bearer took it
	named, err := t.Trailers(target.Tip, head)
	if !slices.ContainsFunc(named, func(id string) bool { return strings.HasPrefix(t.TaskID(), id) }) {
		r.findings = []judge.Finding{f}
	}
	return r, err
}
