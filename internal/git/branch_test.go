package git

import (
	"errors"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

func TestPeel(t *testing.T) {
	t.Parallel()
	box := sandbox.New(t)
	dir := box.Init("repo")
	commit := box.Commit(dir, "first")
	box.Git(dir, "tag", "-m", "One", "v1")
	repo := open(t, box, dir)
	for _, id := range []string{commit, box.Git(dir, "rev-parse", "v1")} {
		got, err := repo.Peel(refs.ID(id))
		noError(t, err)
		same(t, "the commit of "+id, string(got), commit)
	}
	for _, id := range []string{box.Git(dir, "rev-parse", "HEAD^{tree}"), strings.Repeat("1", len(commit)), ""} {
		_, err := repo.Peel(refs.ID(id))
		same(t, id+" is no commit", errors.Is(err, ErrNoCommit), true)
	}
}

func TestContainsIsRightWhenAskedAgain(t *testing.T) {
	t.Parallel()
	box := sandbox.New(t)
	dir := box.Init("repo")
	first := refs.ID(box.Commit(dir, "first"))
	box.Write(dir, "a", "a")
	second := refs.ID(box.Commit(dir, "second"))
	rival := refs.ID(box.Git(dir, "commit-tree", "-p", string(first), "-m", "rival", "HEAD^{tree}"))
	repo := open(t, box, dir)
	for range 2 {
		same(t, "second has first", repo.Contains(second, first), true)
		same(t, "first has second", repo.Contains(first, second), false)
		same(t, "rival has second", repo.Contains(rival, second), false)
	}
	same(t, "HEAD has second", repo.Contains("HEAD", second), true)
	box.Git(dir, "reset", "-q", "--hard", string(rival))
	same(t, "HEAD has second, once it has moved", repo.Contains("HEAD", second), false)
}
