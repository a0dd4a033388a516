package refs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// MergeBase returns the best common ancestor of two commits, or "".
func (r *Repo) MergeBase(a, b ID) (ID, error) {
	if a == b {
		return a, nil
	}
	id, err := r.gitID("-c", "core.commitGraph=false", "merge-base", string(a), string(b))
	if answeredNo(err) {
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
	cmd, err := r.isolate("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", string(target), string(head))
	if err != nil {
		return "", err
	}
	out, err := r.run(cmd, nil)
	words := fields(out)
	switch {
	case answeredNo(err) && len(words) > 0:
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
// since the isolated repository has no remote to get them from.
func (r *Repo) completeForMerge(target, head ID) error {
	if !r.settings.partial {
		return nil
	}
	bases, err := r.git("merge-base", "--all", string(target), string(head))
	for _, base := range strings.Fields(bases) {
		for _, side := range []ID{target, head} {
			if err == nil {
				_, err = r.git("diff-tree", "-r", "--shortstat", "--no-renames", "--no-ext-diff", "--no-textconv", base, string(side))
			}
		}
	}
	return err
}

// isolate returns a git command that runs in an empty bare repository which
// shares only this one's objects.
func (r *Repo) isolate(args ...string) (*exec.Cmd, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isolated == "" {
		dir, err := os.MkdirTemp("", "byleave-")
		if err != nil {
			return nil, err
		}
		r.isolated = dir
		config := "[core]\nbare = true\ncommitGraph = false\nattributesFile = " + filepath.ToSlash(os.DevNull) + "\n"
		err = errors.Join(
			os.Mkdir(filepath.Join(dir, "refs"), 0o700),
			os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/unborn\n"), 0o600),
			os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600))
		if err != nil {
			return nil, err
		}
	}
	cmd := r.command(args...)
	cmd.Dir = r.isolated
	cmd.Env = slices.DeleteFunc(slices.Clone(r.env), func(kv string) bool { return strings.HasPrefix(kv, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_DIR="+r.isolated, "GIT_OBJECT_DIRECTORY="+filepath.Join(r.common, "objects"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_ATTR_NOSYSTEM=1")
	return cmd, nil
}
