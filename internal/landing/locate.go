package landing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/refs"
)

// findTarget finds the tips of the target and of the default branch.
func (l *Landing) findTarget() (err error) {
	find := l.fetchTargets
	if l.Remote == "" || l.request.Fetched {
		find = l.readTargets
	}
	if err := find(); err != nil {
		return err
	}
	if l.TargetTip == "" && !makesBranch(l.request.Base) {
		return fmt.Errorf("%s has no branch %q; name the target with --target", cmp.Or(l.Remote, "this repository"), l.Target)
	}
	return nil
}

func (l *Landing) readTargets() (err error) {
	if l.main, err = l.c.DefaultTarget(); err != nil {
		return err
	}
	t, err := l.c.Target()
	if l.request.Target != "" {
		t, err = l.c.TargetNamed(l.request.Target)
	}
	l.Target = t.Name
	l.TargetTip = t.Tip
	return err
}

func (l *Landing) fetchTargets() error {
	head, err := l.c.Repo.RemoteHead(l.Remote)
	if err != nil {
		return unreachable(err)
	}
	defaults := []string{head}
	if head == "" {
		defaults = []string{"main", "master"}
	}
	var wanted []string
	for _, name := range slices.Compact(append(slices.Clip(defaults), cmp.Or(l.request.Target, defaults[0]))) {
		if err := refs.CheckBranch(name); err != nil {
			return err
		}
		if !slices.Contains(wanted, branchPrefix+name) {
			wanted = append(wanted, branchPrefix+name)
		}
	}
	tips, err := l.c.Repo.Fetch(l.Remote, wanted...)
	if err != nil {
		return unreachable(err)
	}
	found := slices.IndexFunc(defaults, func(name string) bool { return tips[branchPrefix+name] != "" })
	l.main.Name = defaults[max(found, 0)]
	l.main.Tip = tips[branchPrefix+l.main.Name]
	l.Target = cmp.Or(l.request.Target, l.main.Name)
	l.TargetTip = tips[branchPrefix+l.Target]
	return nil
}

const branchPrefix = "refs/heads/"

func unreachable(err error) error {
	return fmt.Errorf("%w\nCheck the remote and your credentials; --offline uses this clone's copies, which may be stale", err)
}

func (l *Landing) findHead() (err error) {
	if l.request.Head == "" && l.request.PR > 0 {
		if l.Head, err = l.fetchPR(l.request.PR); err == nil && l.Head == "" {
			err = fmt.Errorf("%s has no pull or merge request %d; check the number", l.Remote, l.request.PR)
		}
	} else if l.request.Head != "" {
		l.Head, err = l.resolve(l.request.Head)
	} else if l.Head, err = l.c.Repo.Ref("HEAD"); err == nil && l.Head == "" {
		err = errors.New("this branch has no commit yet; name the change with --head")
	}
	if err != nil || l.Remote == "" {
		return err
	}
	return l.c.Repo.Deepen(l.Remote, l.Target)
}

// resolve finds a revision in this clone, and failing that on the remote. One that
// could mean two commits is an error.
func (l *Landing) resolve(rev string) (refs.ID, error) {
	if gitcmd.IsID(rev) && len(rev) == len(l.c.Repo.BlobID(nil)) {
		return l.findCommit(refs.ID(rev))
	}
	id, missing := l.c.Repo.Resolve(rev)
	if missing == nil {
		return id, l.refuseShadowingTag(rev, id)
	}
	if l.Remote == "" || !errors.Is(missing, git.ErrNoCommit) {
		return "", missing
	}
	if l.request.PR > 0 {
		_, _ = l.fetchPR(l.request.PR) // one of two places where it may be
		if id, err := l.c.Repo.Resolve(rev); err == nil {
			return id, nil
		}
	}
	if id, err := l.fetchBranch(rev); id != "" || err != nil {
		return id, err
	}
	return "", missing
}

// findCommit is [Landing.resolve] for a full id, which no ref's name can shadow.
func (l *Landing) findCommit(id refs.ID) (refs.ID, error) {
	commit, err := l.c.Repo.Peel(id)
	if err != nil && l.Remote != "" && l.request.PR > 0 {
		_, _ = l.fetchPR(l.request.PR) // one of two places where it may be
		commit, err = l.c.Repo.Peel(id)
	}
	if err != nil && l.Remote != "" && l.c.Repo.FetchCommit(l.Remote, id) == nil {
		return l.c.Repo.Peel(id)
	}
	return commit, err
}

func mayBeRef(name string) bool { return refs.CheckBranch(name) == nil }

// fetchBranch returns the tip of the remote's branch that a revision names, or "".
func (l *Landing) fetchBranch(rev string) (refs.ID, error) {
	if l.Remote == "" || !mayBeRef(rev) {
		return "", nil
	}
	name := branchPrefix + l.branchIn(rev)
	tips, err := l.c.Repo.Fetch(l.Remote, name)
	return tips[name], err
}

// refuseShadowingTag reports a tag that is named like a branch or a commit which
// this clone has not fetched. Anybody who can push could make one, and have some
// harmless commit judged in place of the change.
func (l *Landing) refuseShadowingTag(rev string, id refs.ID) error {
	name := rev[:strings.IndexAny(rev+"~", "~^")]
	if !mayBeRef(name) {
		return nil
	}
	if tag, err := l.c.Repo.Ref("refs/tags/" + name); tag == "" || err != nil {
		return err
	}
	tagged, err := l.c.Repo.Resolve("refs/tags/" + name)
	if err != nil {
		return err
	}
	branch, err := l.fetchBranch(name)
	if err != nil {
		return err
	}
	if branch == "" {
		branch = cmp.Or(l.c.Repo.BranchTips(l.branchIn(name))...)
	}
	if branch != "" && branch != tagged || len(name) >= 7 && gitcmd.IsHex(name) && !strings.HasPrefix(string(id), name) {
		return fmt.Errorf("%q is %w: it is a tag, and may also be a branch or a commit; give a full commit id, or refs/tags/%s", rev, git.ErrAmbiguous, name)
	}
	return nil
}

// fetchPR returns the head of a pull or merge request, or "".
func (l *Landing) fetchPR(number int) (refs.ID, error) {
	if l.Remote == "" {
		return "", fmt.Errorf("request %d is on a remote, and none is in use; name its head commit instead", number)
	}
	names := l.request.Forge.HeadRefs(number)
	tips, err := l.c.Repo.Fetch(l.Remote, names...)
	for _, name := range names {
		if tips[name] != "" {
			return tips[name], nil
		}
	}
	return "", err
}

// branchIn returns the branch that a revision such as origin/fix may name.
func (l *Landing) branchIn(rev string) string {
	for _, prefix := range []string{branchPrefix, "refs/remotes/", cmp.Or(l.Remote, l.c.Repo.Settings().Remote) + "/"} {
		rev = strings.TrimPrefix(rev, prefix)
	}
	return rev
}

// makesBranch reports whether base is what a push that makes a branch starts from.
func makesBranch(base string) bool { return gitcmd.IsID(base) && strings.Trim(base, "0") == "" }

func (l *Landing) findBase() (err error) {
	l.Base = l.TargetTip
	if l.request.Base == "" {
		return nil
	}
	l.Landed = l.TargetTip != "" && l.c.Repo.Contains(l.TargetTip, l.Head)
	switch {
	case !makesBranch(l.request.Base):
		l.Base, err = l.resolve(l.request.Base)
	case l.main.Name != l.Target && l.main.Tip != "":
		l.Base, err = l.cutPoint()
	case l.TargetTip == "":
		// The first push to an empty repository, where no policy has held yet.
	default:
		var commits []refs.Commit
		if commits, err = l.c.Repo.Commits(refs.Walk{From: l.Head, Limit: 1}); err == nil {
			l.Base = history.FirstParent(commits[0]) // a first commit has none
		}
	}
	return err
}
