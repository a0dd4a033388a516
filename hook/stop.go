package hook

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
)

// stop sends the agent back, once, if its own changes would fail CI or have left
// callers behind.
func (c *call) stop() {
	at, ok := c.here()
	if !ok || c.StopActive {
		return
	}
	// The session may have worked in the repository's other work trees too.
	dir := c.sessionDir(at.tree.Repo.CacheDir())
	entries, _ := os.ReadDir(dir) // no folder, no work
	for _, e := range entries {
		if root, ok := cache.Load(filepath.Join(dir, e.Name(), "root"), journalStamp); ok {
			c.tree(root)
		}
	}
	for _, t := range c.shellTrees() {
		c.attempt(t, func() error { return c.stopIn(t) })
	}
}

func (c *call) stopIn(t *tree) error {
	j := c.journal(t)
	if _, err := j.catchUp(); err != nil {
		return err
	}
	files := j.changes()
	if len(files) == 0 {
		return nil
	}
	unfinished := func(files []*change.File) []judge.Finding { return c.unfinished(t, files) }
	findings, err := onBranch(t, files, unfinished(files), unfinished)
	said := c.recall(t).Stopped
	findings = slices.DeleteFunc(findings, func(f judge.Finding) bool { return slices.Contains(said, stopKey(f)) })
	if len(findings) == 0 {
		return err
	}
	// A refusal that cannot be recorded could come again and again, so none is made.
	err = c.record(t, func(m *memory) {
		for _, f := range findings {
			m.Stopped = append(m.Stopped, stopKey(f))
		}
	})
	if err == nil {
		c.denials = append(c.denials, c.word(t, stopLead, findings)+"\n"+stopClose)
	}
	return err
}

func stopKey(f judge.Finding) string {
	s := subjectOf(f)
	return cache.Name(s.guard, s.path, s.rule, s.symbol)
}

// unfinished returns the blocks on files, and the callers that they strand.
func (c *call) unfinished(t *tree, files []*change.File) []judge.Finding {
	r := c.review(t, files)
	r.findings = r.blocks()
	c.excuse(r)
	c.attempt(t, func() error {
		g, err := t.LastGraph()
		if g == nil || err != nil {
			return err
		}
		stranded, err := judge.Strands(g, files)
		for _, s := range stranded {
			r.findings = append(r.findings, s.Finding())
		}
		return err
	})
	return r.findings
}
