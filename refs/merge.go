package refs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
)

// MergeBase returns the best common ancestor of two commits, or "".
func (r *Repo) MergeBase(a, b ID) (ID, error) {
	if a == b {
		return a, nil
	}
	id, err := r.gitID("-c", "core.commitGraph=false", "merge-base", string(a), string(b))
	if gitcmd.AnsweredNo(err) {
		return "", nil
	}
	return id, err
}

// Merge returns the tree that merging head into target would give. No attribute,
// merge driver or setting, of either side or of this clone, has a say in it. A
// conflict is an error.
func (r *Repo) Merge(target, head ID) (ID, error) {
	if err := r.completeForMerge(target, head); err != nil {
		return "", err
	}
	scratch, err := r.git.Scratch()
	if err != nil {
		return "", err
	}
	out, err := scratch.Output("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", string(target), string(head))
	words := gitcmd.Fields(out)
	switch {
	case gitcmd.AnsweredNo(err) && len(words) > 0:
		conflicts := words[1:min(len(words), 6)]
		return "", fmt.Errorf("the change has a merge conflict with its target (%s); merge or rebase it, then try again", strings.Join(conflicts, ", "))
	case err != nil:
		return "", err
	case len(words) == 0:
		return "", errors.New("git merge-tree printed no tree")
	}
	return ID(words[0]), nil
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
