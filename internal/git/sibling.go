package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/refs"
)

// A Sibling is another work tree of the same clone.
type Sibling struct {
	Root   string
	Branch string // empty on a detached HEAD
	Head   refs.ID
	at     gitcmd.Location
}

// HasLinkedWorkTrees reports, without a process, whether the clone may have more than one work tree.
func (r *Repo) HasLinkedWorkTrees() bool {
	_, err := os.Stat(gitcmd.Abs(r.git.Common, "worktrees"))
	return err == nil
}

// Siblings returns the clone's other work trees that are still there, and have a commit.
func (r *Repo) Siblings() (siblings []Sibling, err error) {
	if !r.HasLinkedWorkTrees() {
		return nil, nil
	}
	out, err := r.git.Output("worktree", "list", "--porcelain", "-z")
	for record := range strings.SplitSeq(out, "\x00\x00") {
		var s Sibling
		for line := range strings.SplitSeq(record, "\x00") {
			switch key, value, _ := strings.Cut(line, " "); key {
			case "worktree":
				s.at = workTreeAt(value)
			case "HEAD":
				s.Head = refs.ID(value)
			case "branch":
				s.Branch = strings.TrimPrefix(value, "refs/heads/")
			}
		}
		s.Root = s.at.Root
		if s.at.SharesClone(r.git.Location) && s.Root != r.Root() && strings.Trim(string(s.Head), "0") != "" {
			siblings = append(siblings, s)
		}
	}
	return siblings, err
}

// workTreeAt returns the work tree whose root is dir, or none if that has gone.
func workTreeAt(dir string) (at gitcmd.Location) {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		at, _ = gitcmd.LocateWorkTree(dir) // one that cannot be found is gone too
	}
	return at
}

// DirtyIn is [refs.Repo.Dirty] for a sibling, in which it writes nothing and runs
// nothing. So a file that only its clean filter would show to be unchanged is listed.
func (r *Repo) DirtyIn(ctx context.Context, s Sibling) ([]string, error) {
	visitor, options, err := r.git.WithContext(ctx).Visit(s.at)
	if err != nil {
		return nil, err
	}
	status := []string{"status", "--porcelain=v1", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all"}
	out, err := visitor.Output(append(options, status...)...)
	var paths []string
	for _, line := range gitcmd.Fields(out) {
		paths = append(paths, line[min(len(line), len("XY ")):])
	}
	return paths, err
}

// A FetchedBranch is a remote-tracking ref.
type FetchedBranch struct {
	Name  string // such as origin/topic
	Tip   refs.ID
	Moved time.Time // when its tip was committed
}

// FetchedBranches returns those that are not in a commit's history, last moved first.
func (r *Repo) FetchedBranches(beyond refs.ID) (branches []FetchedBranch, err error) {
	if len(r.git.Settings.Remotes) == 0 {
		return nil, nil
	}
	format := "--format=%(objectname) %(committerdate:unix) %(refname:lstrip=2) %(symref)"
	out, err := r.git.Output("for-each-ref", "--sort=-committerdate", "--no-merged="+string(beyond), format, "refs/remotes/")
	for line := range strings.Lines(out) {
		if words := strings.Fields(line); len(words) == 3 {
			seconds, _ := strconv.ParseInt(words[1], 10, 64) // without a date, it is old
			branches = append(branches, FetchedBranch{Name: words[2], Tip: refs.ID(words[0]), Moved: time.Unix(seconds, 0)})
		}
	}
	return branches, err
}

// Upstream returns the fetched branch that a local one follows, such as origin/topic, or "".
func (r *Repo) Upstream(branch string) (string, error) {
	return r.git.Line("for-each-ref", "--format=%(upstream:lstrip=2)", "refs/heads/"+branch)
}

// An AuthoredCommit is a commit with what an amendment or a rebase keeps of it.
type AuthoredCommit struct {
	ID       refs.ID
	Authored string // by whom, and when
}

// CommitsAhead returns the commits that head has and base lacks, children first.
func (r *Repo) CommitsAhead(head, base refs.ID) (commits []AuthoredCommit, err error) {
	if head == base {
		return nil, nil
	}
	out, err := r.git.Output("rev-list", "--topo-order", "--no-commit-header", "--format=%H %at %ae", string(head), "^"+string(base), "--")
	for line := range strings.Lines(out) {
		id, authored, _ := strings.Cut(line, " ")
		commits = append(commits, AuthoredCommit{ID: refs.ID(id), Authored: authored})
	}
	return commits, err
}

// OnceHeld reports whether a ref has had a commit in its history, as far as its log tells.
func (r *Repo) OnceHeld(ref string, commit refs.ID) bool {
	tips, _ := r.git.Output("rev-list", "--walk-reflogs", "--max-count=200", ref, "--") // without a log, nobody knows
	var request strings.Builder
	for tip := range strings.Lines(tips) {
		fmt.Fprint(&request, "^", tip)
	}
	beyond, err := r.git.Input([]byte(request.String()), "rev-list", "--max-count=1", "--stdin", string(commit), "--")
	return err == nil && beyond == ""
}
