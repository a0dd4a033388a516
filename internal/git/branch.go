package git

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/friend"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/refs"
)

// CountAhead returns how many commits head has that base lacks.
func (r *Repo) CountAhead(head, base refs.ID) (int, error) {
	out, err := r.git.Line("rev-list", "--count", string(head), "^"+string(base), "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// Contains reports whether tip is commit or descends from it. A commit that this
// clone lacks is in no history.
func (r *Repo) Contains(tip, commit refs.ID) bool {
	common, _ := r.MergeBase(commit, tip)
	return common == commit
}

// StartPoint returns the revision from which a local branch was made, as its
// author typed it, or "" if git no longer knows.
func (r *Repo) StartPoint(branch string) string {
	out, _ := r.git.Line("log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "refs/heads/"+branch, "--")
	_, from, _ := strings.Cut(out[strings.LastIndexByte(out, '\n')+1:], "branch: Created from ")
	return from
}

// BranchesSharing returns the names of the branches, this clone's and the
// remote's, that have the first of the commits that head has and base lacks.
func (r *Repo) BranchesSharing(head, base refs.ID) (branches []string, err error) {
	own, err := r.git.Line("rev-list", "--first-parent", string(head), "^"+string(base), "--")
	if err != nil || own == "" {
		return nil, err
	}
	first := own[strings.LastIndexByte(own, '\n')+1:]
	remote := "refs/remotes/" + r.Settings().Remote + "/"
	out, err := r.git.Line("for-each-ref", "--format=%(refname)", "--contains", first, "refs/heads/", remote)
	for _, ref := range strings.Fields(out) {
		branches = append(branches, strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), remote))
	}
	return branches, err
}

// SetDefaultBranch notes a remote's default branch, as git remote set-head does.
func (r *Repo) SetDefaultBranch(remote, branch string) error {
	prefix := "refs/remotes/" + remote + "/"
	_, err := r.git.Line("symbolic-ref", prefix+"HEAD", prefix+branch)
	return err
}

// BranchTips returns where this clone has a branch: its own, and the remote's.
func (r *Repo) BranchTips(branch string) (tips []refs.ID) {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/" + r.Settings().Remote + "/"} {
		if tip, _ := r.Ref(prefix + branch); tip != "" { // what cannot be read is not there
			tips = append(tips, tip)
		}
	}
	return tips
}

// RefsOf returns a remote's refs under some prefixes, by their full names. An
// empty remote stands for this repository.
func (r *Repo) RefsOf(remote string, prefixes ...string) (map[string]refs.ID, error) {
	if remote != "" {
		return r.ListRemote(remote, prefixes...)
	}
	all := map[string]refs.ID{}
	for _, prefix := range prefixes {
		tips, err := r.List(prefix)
		if err != nil {
			return nil, err
		}
		for name, tip := range tips {
			all[prefix+name] = tip
		}
	}
	return all, nil
}

// BranchNames returns the branches that this clone has, itself or from the remote.
func (r *Repo) BranchNames() (map[string]bool, error) {
	names := map[string]bool{}
	for _, prefix := range []string{"refs/heads/", "refs/remotes/" + r.Settings().Remote + "/"} {
		tips, err := r.List(prefix)
		if err != nil {
			return nil, err
		}
		for name := range tips {
			names[name] = true
		}
	}
	return names, nil
}

// Absorbs reports whether merging head into target would change nothing.
func (r *Repo) Absorbs(target, head refs.ID) bool {
	tree, err := r.Merge(target, head)
	if err != nil {
		return false
	}
	deltas, err := r.Diff(target, tree)
	return err == nil && len(deltas) == 0
}

// Peel returns the commit that a full id names, itself or as a tag.
func (r *Repo) Peel(id refs.ID) (refs.ID, error) {
	if friend.IsCommit(r.Repo, string(id)) { // as a rule, and that starts no process of its own
		return id, nil
	}
	out, err := r.git.Line("rev-parse", "--verify", "--quiet", string(id)+"^{commit}")
	if gitcmd.AnsweredNo(err) {
		return "", fmt.Errorf("%s: %w", id, ErrNoCommit)
	}
	return refs.ID(out), err
}
