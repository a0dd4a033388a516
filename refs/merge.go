package refs

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
)

// MergeBase returns the best common ancestor of two commits, or "".
func (r *Repo) MergeBase(a, b ID) (ID, error) {
	if a == b {
		return a, nil
	}
	pair := [2]ID{min(a, b), max(a, b)}
	if older, ok := r.ancestors.Load(pair); ok {
		return older.(ID), nil
	}
	id, err := r.gitID("-c", "core.commitGraph=false", "merge-base", string(a), string(b))
	if gitcmd.AnsweredNo(err) {
		return "", nil
	}
	// Any other answer may change when a shallow clone is deepened.
	if err == nil && (id == a || id == b) && gitcmd.IsID(string(a)) && gitcmd.IsID(string(b)) {
		r.ancestors.Store(pair, id)
	}
	return id, err
}

// Merge returns the tree that merging head into target would give. The target's
// own attributes choose among git's built-in drivers, such as union. No other
// attribute, driver or setting, of head or of this clone, has a say in it. A
// conflict is an error.
func (r *Repo) Merge(target, head ID) (ID, error) {
	if err := r.completeForMerge(target, head); err != nil {
		return "", err
	}
	scratch, err := r.git.Scratch()
	if err != nil {
		return "", err
	}
	attributes, err := r.mergeAttributes(target, head)
	if err != nil {
		return "", err
	}
	if len(attributes) > 0 {
		if scratch, err = scratch.WithWorkTree(attributes); err != nil {
			return "", err
		}
	}
	out, err := scratch.Output("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", string(target), string(head))
	words := gitcmd.Fields(out)
	switch {
	case gitcmd.AnsweredNo(err) && len(words) > 0:
		conflicts := words[1:min(len(words), 6)]
		return "", fmt.Errorf("%w (%s); merge or rebase it, then try again", gitcmd.ErrConflict, strings.Join(conflicts, ", "))
	case err != nil:
		return "", err
	case len(words) == 0:
		return "", errors.New("git merge-tree printed no tree")
	}
	return ID(words[0]), nil
}

// mergeAttributes returns, by path, the target's attribute files in the folders
// in which head differs from it. No other folder holds a file to merge.
func (r *Repo) mergeAttributes(target, head ID) (map[string][]byte, error) {
	deltas, err := r.diff(target, head, "-t")
	if err != nil {
		return nil, err
	}
	folders := map[string]ID{"": target}
	for _, d := range deltas {
		if d.Before.Mode == directory {
			folders[d.Path] = d.Before.ID
		}
	}
	const name = ".gitattributes"
	files := map[string][]byte{}
	for folder, tree := range folders {
		e, err := r.Entry(tree, name)
		if err == nil && e.Mode.IsFile() { // git follows no symlink here
			files[path.Join(folder, name)], err = r.Blob(e.ID)
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// completeForMerge has a partial clone fetch the blobs that a merge may read,
// since the scratch repository has no remote to get them from.
func (r *Repo) completeForMerge(target, head ID) error {
	if !r.git.Settings.Partial {
		return nil
	}
	bases, err := r.git.Output("merge-base", "--all", string(target), string(head))
	for _, base := range strings.Fields(bases) {
		for _, side := range []ID{target, head} {
			if err == nil {
				_, err = r.git.Output("diff-tree", "-r", "--shortstat", "--no-renames", "--no-ext-diff", "--no-textconv", base, string(side))
			}
		}
	}
	return err
}
