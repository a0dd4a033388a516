package git

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/refs"
)

// Rebases returns what rebasing head onto base can leave, each as its difference
// from base. A rebase that stops at a conflict leaves nothing, and is left out.
func (r *Repo) Rebases(base, head refs.ID) (results [][]refs.Delta, err error) {
	own, theirs, err := sides(r.git, base, head)
	if err != nil {
		return nil, err
	}
	changes, err := r.Changes(slices.Concat(own, theirs))
	if err != nil {
		return nil, err
	}
	// Git drops a commit whose patch the target has, and some forges keep it.
	plans := [][]refs.Commit{own}
	if sharePath(own, theirs, changes) {
		fresh, err := r.withNewPatches(base, head)
		if err != nil {
			return nil, err
		}
		if len(fresh) < len(own) {
			plans = append(plans, fresh)
		}
	}
	for _, commits := range plans {
		deltas, plain, err := r.replayEntries(base, commits, changes)
		if err == nil && !plain {
			deltas, err = r.replayByMerging(base, commits)
		}
		switch {
		case errors.Is(err, errConflict):
		case err != nil:
			return nil, err
		default:
			results = append(results, deltas)
		}
	}
	return results, nil
}

// sides returns the commits that only head has, and those that only base has, in
// the order of a rebase and without merges.
func sides(git *gitcmd.Runner, base, head refs.ID, options ...string) (own, theirs []refs.Commit, err error) {
	args := []string{"rev-list", "--reverse", "--topo-order", "--no-merges", "--parents", "--left-right"}
	out, err := git.Output(slices.Concat(args, options, []string{string(base + "..." + head), "--"})...)
	for line := range strings.Lines(out) {
		ids := strings.Fields(line[1:])
		c := refs.Commit{ID: refs.ID(ids[0])}
		if len(ids) > 1 {
			c.Parents = []refs.ID{refs.ID(ids[1])}
		}
		if line[0] == '>' {
			own = append(own, c)
		} else {
			theirs = append(theirs, c)
		}
	}
	return own, theirs, err
}

// withNewPatches returns the commits of head whose patch base lacks. It asks the
// scratch repository, since a checked-out change's attributes could hide a repeat.
func (r *Repo) withNewPatches(base, head refs.ID) ([]refs.Commit, error) {
	if r.git.Settings.Partial {
		// This fetches the blobs, which the scratch repository cannot.
		if _, _, err := sides(r.git, base, head, "--cherry-pick"); err != nil {
			return nil, err
		}
	}
	scratch, err := r.git.Scratch()
	if err != nil {
		return nil, err
	}
	own, _, err := sides(scratch, base, head, "--cherry-pick")
	return own, err
}

func sharePath(own, theirs []refs.Commit, changes map[refs.ID][]refs.Delta) bool {
	paths := map[string]bool{}
	for _, c := range own {
		for _, d := range changes[c.ID] {
			paths[d.Path] = true
		}
	}
	return slices.ContainsFunc(theirs, func(c refs.Commit) bool {
		return slices.ContainsFunc(changes[c.ID], func(d refs.Delta) bool { return paths[d.Path] })
	})
}

var errConflict = errors.New("the rebase has a conflict")

// replayEntries replays commits without a process. plain is false if one of them
// meets other content than it was made for, so that git has to merge.
func (r *Repo) replayEntries(base refs.ID, commits []refs.Commit, changes map[refs.ID][]refs.Delta) (deltas []refs.Delta, plain bool, err error) {
	net := map[string]refs.Delta{}
	for _, c := range commits {
		for _, d := range changes[c.ID] {
			sofar, known := net[d.Path]
			if !known {
				e, err := r.Entry(base, d.Path)
				if err != nil {
					return nil, false, err
				}
				sofar = refs.Delta{Path: d.Path, Before: e, After: e}
			}
			if sofar.After != d.Before {
				return nil, false, nil
			}
			sofar.After = d.After
			net[d.Path] = sofar
		}
	}
	for _, path := range slices.Sorted(maps.Keys(net)) {
		if d := net[path]; d.Before != d.After {
			deltas = append(deltas, d)
		}
	}
	return deltas, true, nil
}

// replayByMerging picks each commit in turn.
func (r *Repo) replayByMerging(base refs.ID, commits []refs.Commit) (deltas []refs.Delta, err error) {
	tree := base
	for _, c := range commits {
		if tree, err = r.pick(tree, c); err != nil {
			return nil, err
		}
	}
	return r.Diff(base, tree)
}

// pick returns a tree with a commit's change merged into it. To have git merge with
// the commit's parent as the base, the tree is made a sibling of that commit.
func (r *Repo) pick(onto refs.ID, c refs.Commit) (tree refs.ID, err error) {
	if len(c.Parents) == 0 {
		if c, err = r.withEmptyParent(c); err != nil {
			return "", err
		}
	}
	sibling, err := r.commitTree(onto, c.Parents...)
	if err != nil {
		return "", err
	}
	tree, err = r.Merge(sibling, c.ID)
	if errors.Is(err, gitcmd.ErrConflict) {
		return "", errConflict
	}
	return tree, err
}

// withEmptyParent returns a copy of a root commit that git can merge.
func (r *Repo) withEmptyParent(root refs.Commit) (refs.Commit, error) {
	parent, err := r.commitTree(refs.ID(r.git.Settings.Format.ObjectID("tree", nil)))
	if err != nil {
		return root, err
	}
	id, err := r.commitTree(root.ID, parent)
	return refs.Commit{ID: id, Parents: []refs.ID{parent}}, err
}

func (r *Repo) commitTree(treeish refs.ID, parents ...refs.ID) (refs.ID, error) {
	scratch, err := r.git.Scratch()
	if err != nil {
		return "", err
	}
	args := []string{"-c", "user.name=byleave", "-c", "user.email=byleave@localhost", "commit-tree", "-m", "replay", string(treeish) + "^{tree}"}
	for _, parent := range parents {
		args = append(args, "-p", string(parent))
	}
	id, err := scratch.Line(args...)
	return refs.ID(id), err
}

// Apply returns the tree of a commit with some changes made to it.
func (r *Repo) Apply(commit refs.ID, deltas []refs.Delta) (refs.ID, error) {
	if len(deltas) == 0 {
		return commit, nil
	}
	scratch, err := r.git.Scratch()
	if err != nil {
		return "", err
	}
	var entries strings.Builder
	for _, d := range deltas {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", cmp.Or(d.After.Mode, "0"), cmp.Or(d.After.ID, d.Before.ID), d.Path)
	}
	if _, err := scratch.Output("read-tree", string(commit)); err != nil {
		return "", err
	}
	if _, err := scratch.Input([]byte(entries.String()), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	tree, err := scratch.Line("write-tree", "--missing-ok")
	return refs.ID(tree), err
}
