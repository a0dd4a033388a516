package refs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
)

// WorkFiles returns the sorted paths of the tracked files and of the untracked
// ones that are not ignored, below dirs or in the whole work tree. A tracked
// file may be missing from the disk.
func (r *Repo) WorkFiles(dirs ...string) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}
	for _, dir := range dirs {
		args = append(args, ":(literal)"+dir)
	}
	out, err := r.git.Output(args...)
	return sortedPaths(gitcmd.Fields(out)), err
}

// Dirty returns the sorted paths that differ from HEAD in the index or on disk,
// untracked files included.
func (r *Repo) Dirty() ([]string, error) {
	out, err := r.git.Output("status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
	paths := gitcmd.Fields(out)
	for i, line := range paths {
		paths[i] = line[min(len(line), len("XY ")):]
	}
	return sortedPaths(paths), err
}

// sortedPaths also drops the slash with which git lists a nested repository.
func sortedPaths(paths []string) []string {
	for i := range paths {
		paths[i] = strings.TrimSuffix(paths[i], "/")
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Ignored returns those of paths that git ignores and does not track.
func (r *Repo) Ignored(paths []string) ([]string, error) {
	var request []byte
	for _, p := range paths {
		request = append(request, "./"+p+"\x00"...) // so that no name reads as pathspec magic
	}
	out, err := r.git.Input(request, "check-ignore", "-z", "--stdin")
	if gitcmd.AnsweredNo(err) {
		return nil, nil
	}
	ignored := gitcmd.Fields(out)
	for i := range ignored {
		ignored[i] = strings.TrimPrefix(ignored[i], "./")
	}
	return ignored, err
}

// Staged returns the tree that a commit would now record.
func (r *Repo) Staged() (ID, error) { return r.gitID("write-tree") }

// Merging reports whether a merge, rebase, cherry-pick or revert has stopped
// half way, so that the work tree holds other people's changes.
func (r *Repo) Merging() bool {
	return slices.ContainsFunc([]string{"MERGE_MSG", "SQUASH_MSG", "rebase-merge", "rebase-apply"}, func(name string) bool {
		return exists(filepath.Join(r.git.GitDir, name))
	})
}

// Unstaged returns the tree that a commit would record after git add --all. The
// index stays as it is.
func (r *Repo) Unstaged() (ID, error) {
	dir, err := os.MkdirTemp("", "byleave-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a leftover temporary folder harms nothing
	index := filepath.Join(dir, "index")
	if err := copyIndex(index, filepath.Join(r.git.GitDir, "index")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	git := r.git.WithEnv("GIT_INDEX_FILE=" + index)
	if _, err := git.Output("add", "--all", "--sparse"); err != nil {
		return "", err
	}
	tree, err := git.Line("write-tree")
	return ID(tree), err
}

// copyIndex keeps the index's time, by which git knows which entries to doubt.
func copyIndex(to, from string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
