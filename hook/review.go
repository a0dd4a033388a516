package hook

import (
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/collision"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/refs"
)

// A review is the judge's word on some files of one work tree.
type review struct {
	tree     *tree
	files    []*change.File
	findings []judge.Finding
}

func (c *call) review(t *tree, stage judge.Stage, files []*change.File) *review {
	k := t.work.Case(stage, files)
	k.Nearby = func(f *change.File) []judge.ChangedNearby { return collision.Touched(t.Checkout, f) }
	verdict := judge.Judge(k)
	for _, failure := range verdict.Failures {
		c.failOpen(t, failure)
		if failure.Guard == judge.Gate && c.session.FirstTime(t.Repo.CacheDir(), "build the index") {
			c.background(t, "index") // a damaged one is built anew
		}
	}
	return &review{tree: t, files: files, findings: verdict.Findings}
}

// dropHarmless drops the findings on a file that only gets back the content that the
// target or the merge base has, or that the session found there. On a file that
// git ignores, it drops those of the guards that care only for what can be committed.
func (c *call) dropHarmless(r *review) {
	if len(r.findings) == 0 || len(r.files) == 0 {
		return
	}
	t := r.tree
	found := func(path string) bool {
		return slices.ContainsFunc(r.findings, func(f judge.Finding) bool { return f.Path == path })
	}
	c.attempt(t, func() error {
		target, err := t.Target()
		if err != nil {
			return err
		}
		base, err := t.Base(target)
		if err != nil {
			return err
		}
		var untracked []string
		for _, f := range r.files {
			if !found(f.Path) {
				continue
			}
			restored, known := restores(t, f, target.Tip, base)
			if restored || t.journal.Undoes(f) {
				r.findings = slices.DeleteFunc(r.findings, func(finding judge.Finding) bool { return finding.Path == f.Path })
			} else if !known {
				untracked = append(untracked, f.Path)
			}
		}
		ignorable := func(f judge.Finding) bool {
			return !f.Guard.Traits().IgnoredFiles && slices.Contains(untracked, f.Path)
		}
		if !slices.ContainsFunc(r.findings, ignorable) {
			return nil
		}
		ignored, _ := t.Repo.Ignored(untracked) // git refuses a path inside a submodule
		r.findings = slices.DeleteFunc(r.findings, func(f judge.Finding) bool { return ignorable(f) && slices.Contains(ignored, f.Path) })
		return nil
	})
}

// restores reports whether a file ends up as one of commits has it, and whether
// any of them has it at all.
func restores(t *tree, f *change.File, commits ...refs.ID) (restored, known bool) {
	for _, commit := range slices.Compact(commits) {
		e, err := t.EntryAt(commit, f.Path)
		if commit == "" || err != nil {
			continue
		}
		known = known || e.Mode != ""
		if !f.Vague && f.After.Is(e) {
			return true, known
		}
	}
	return false, known
}

// blocks returns the findings that refuse every time.
func (r *review) blocks() []judge.Finding { return judge.Verdict{Findings: r.findings}.Blocks() }

// onBranch returns those of findings, which are about what the session did to
// files, that find makes again about how the files differ from the merge base.
// A checkout or a merge may have changed a file since the session touched it.
func onBranch(t *tree, files []*change.File, findings []judge.Finding, find func([]*change.File) []judge.Finding) ([]judge.Finding, error) {
	if len(findings) == 0 {
		return nil, nil
	}
	target, err := t.Target()
	if err != nil {
		return nil, err
	}
	base, err := t.Base(target)
	if err != nil {
		return nil, err
	}
	var landing []*change.File
	for _, f := range files {
		before, err := t.Stored(base, f.Path)
		if err != nil {
			return nil, err
		}
		if !f.After.Is(before.Entry) || f.After.Mode != before.Mode && f.After.Mode != f.Before.Mode {
			landing = append(landing, &change.File{Path: f.Path, Before: before, After: f.After})
		}
	}
	return slices.DeleteFunc(find(landing), func(f judge.Finding) bool {
		return !slices.ContainsFunc(findings, func(own judge.Finding) bool {
			return subjectOf(own) == subjectOf(f) && (!f.Guard.Traits().EachLine || own.Line == f.Line)
		})
	}), nil
}

// A subject is what a finding is about, however it is worded.
type subject struct{ guard, path, rule, symbol string }

func subjectOf(f judge.Finding) subject {
	return subject{guard: string(f.Guard), path: f.Path, rule: f.Rule, symbol: f.Symbol}
}
