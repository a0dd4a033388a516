package hook

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/hook/internal/shell"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/refs"
)

// reviewCommit asks whether the work about to be committed relies on a grant
// that CI can find only through a trailer, which the commit will lack.
func reviewCommit(t *tree, commit shell.Commit) (*review, error) {
	r := &review{tree: t}
	held, err := t.work.Grants()
	if err != nil {
		return r, err
	}
	if scopes, err := held.Scopes(); err != nil || len(scopes) == 0 {
		return r, err
	}
	files, err := uncommitted(t)
	if err != nil {
		return r, err
	}
	k := t.work.Case(judge.Editing, files)
	k.Declared = nil
	uses := judge.Judge(k).Uses
	if len(uses) == 0 {
		return r, nil
	}
	// The check knows nothing of the current task but what the commits say.
	pushed := t.work.Work
	pushed.Names.Tasks = append(permit.TrailersIn(commit.Message), addedByGitHook(t, commit)...)
	seen, err := permit.ForWork(t.Checkout, forge.Any, pushed)
	if err != nil {
		return r, err
	}
	valid, err := seen.Valid()
	found := func(g *grants.Grant) bool {
		return slices.ContainsFunc(valid, func(v *grants.Grant) bool { return v.ID() == g.ID() })
	}
	if f, needed := judge.NeedsTrailer(uses, found); needed && err == nil {
		r.findings = []judge.Finding{f}
	}
	return r, err
}

func uncommitted(t *tree) (files []*change.File, err error) {
	head, err := t.Repo.Ref("HEAD")
	if err != nil {
		return nil, err
	}
	dirty, err := t.Repo.Dirty()
	if err != nil {
		return nil, err
	}
	for _, path := range dirty {
		before, err := t.Stored(head, path)
		if err != nil {
			return nil, err
		}
		after, err := t.OnDisk(path)
		if err != nil {
			return nil, err
		}
		files = append(files, &change.File{Path: path, Before: before, After: after})
	}
	return files, nil
}

// addedByGitHook returns the task that byleave's commit-msg hook will name, if git runs one.
func addedByGitHook(t *tree, commit shell.Commit) []string {
	choice, _ := t.work.Current() // the git hook would fail to read it too
	dir, err := t.Repo.HooksDir()
	if commit.NoVerify || choice.Task == nil || err != nil {
		return nil
	}
	// Husky's own scripts are in _, and run those of the folder above.
	if filepath.Base(dir) == "_" {
		dir = filepath.Dir(dir)
	} else if runtime.GOOS != "windows" && change.OnDisk(filepath.Join(dir, "commit-msg")).Mode == refs.Regular {
		return nil
	}
	script, _ := os.ReadFile(filepath.Join(dir, "commit-msg")) // no file, no hook
	if !bytes.Contains(script, []byte(judge.TaskTrailer)) {
		return nil
	}
	return []string{choice.ID}
}
