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
	at, ok := c.placeOf(resolve(c.env.Dir, true))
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
	if j.has("running") {
		if _, err := j.afterCommand(false); err != nil {
			return err
		}
	}
	files := j.changes()
	if len(files) == 0 {
		return nil
	}
	// A file may also have changed by a checkout or a merge since the session
	// touched it. Only what is both the session's and the branch's counts.
	landing, err := sinceBase(t, files)
	if err != nil {
		return err
	}
	own, findings := c.unfinished(t, files), c.unfinished(t, landing)
	findings = slices.DeleteFunc(findings, func(f judge.Finding) bool {
		return !slices.ContainsFunc(own, func(o judge.Finding) bool { return stopKey(o) == stopKey(f) && o.Line == f.Line })
	})
	if findings = c.recall(t).unsaid(findings); len(findings) == 0 {
		return nil
	}
	err = c.record(t, func(m *memory) {
		for _, f := range findings {
			m.show(stopKey(f))
		}
	})
	if err == nil {
		c.denials = append(c.denials, c.word(t, stopLead, findings)+"\n"+stopClose)
	}
	return err
}

func stopKey(f judge.Finding) string {
	return cache.Name("stop", string(f.Guard), f.Path, f.Rule, f.Symbol)
}

// unsaid returns the findings that no earlier stop has been refused for.
func (m *memory) unsaid(findings []judge.Finding) []judge.Finding {
	return slices.DeleteFunc(findings, func(f judge.Finding) bool { return m.shown(stopKey(f)) })
}

// sinceBase returns the same files as changes against the merge base.
func sinceBase(t *tree, files []*change.File) (landing []*change.File, err error) {
	target, err := t.Target()
	if err != nil {
		return nil, err
	}
	base, err := t.Base(target)
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		before, err := t.Stored(base, f.Path)
		if err != nil {
			return nil, err
		}
		if !f.After.Is(before.Entry) || f.After.Mode != before.Mode && f.After.Mode != f.Before.Mode {
			landing = append(landing, &change.File{Path: f.Path, Before: before, After: f.After})
		}
	}
	return landing, nil
}

// unfinished returns the blocks on files, and the callers that they strand.
func (c *call) unfinished(t *tree, files []*change.File) []judge.Finding {
	r := c.review(t, files)
	r.findings = r.blocks()
	c.excuse(r)
	c.attempt(t, func() error {
		g, err := t.LastGraph()
		if g == nil || len(t.policy.Gates) == 0 {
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
