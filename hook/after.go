package hook

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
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
			c.attempt(at.tree, func() error { return c.journal(at.tree).adopt(at.path) })
		}
	}
	if c.Shell {
		for _, w := range effects.Writes {
			c.locate("", w.Path, false)
		}
		for _, t := range c.shellTrees() {
			c.attempt(t, func() (err error) {
				changed[t], err = c.journal(t).afterCommand(effects.Moves)
				return err
			})
		}
	}
	for _, t := range c.trees {
		if paths := changed[t]; len(paths) > 0 {
			c.attempt(t, func() error { c.report(t, paths); return nil })
		}
		if t.policy != nil {
			if advice, ok := c.journal(t).take("postponed"); ok {
				c.advice = append(c.advice, advice)
			}
		}
	}
}

// adopt counts an edited file as the session's, though the hook missed its start.
func (j journal) adopt(path string) error {
	if j.owns(path) {
		return nil
	}
	head, err := j.Repo.Ref("HEAD")
	if err != nil {
		return err
	}
	last, _ := j.lastSnapshot()
	_, err = j.claim(path, head, last)
	return err
}

// report judges what the session has done to paths, and runs the edit commands.
func (c *call) report(t *tree, paths []string) {
	r := c.review(t, c.journal(t).changes(paths...))
	if !c.Shell {
		// The rest was said before the edit.
		r.findings = r.blocks()
	}
	c.unshown(r)
	c.excuse(r)
	if blocks := r.blocks(); len(blocks) > 0 {
		c.advice = append(c.advice, c.word(t, afterLead, blocks)+"\nOtherwise take back what you changed there.")
		c.fetch(t)
	}
	// It is too late to refuse, so a nudge becomes advice.
	if rest := r.findings[len(r.blocks()):]; len(rest) > 0 {
		c.advice = append(c.advice, c.word(t, adviceLead, rest))
		c.attempt(t, func() error {
			return c.record(t, func(m *memory) {
				for _, f := range rest {
					m.show(f.Key)
				}
			})
		})
	}
	present := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !change.OnDisk(place{t, path}.abs()).Mode.IsFile() })
	for _, said := range t.Advise(policy.AtEdit, nil, present...) {
		c.advice = append(c.advice, adviceLead+said)
	}
}
