package git

import (
	"os"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

// open opens the repository at dir until the test ends.
func open(t *testing.T, box *sandbox.Box, dir string) *Repo {
	t.Helper()
	repo, err := Open(t.Context(), dir, refs.Options{Env: box.Env})
	noError(t, err)
	t.Cleanup(repo.Close)
	return repo
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestScratchSharesOnlyObjects(t *testing.T) {
	t.Parallel()
	box := sandbox.New(t)
	dir := box.Init("repo")
	commit := box.Commit(dir, "first")
	repo := open(t, box, dir)
	scratch, err := repo.git.Scratch()
	noError(t, err)

	kind, err := scratch.Line("cat-file", "-t", commit)
	noError(t, err)
	same(t, "type", kind, "commit")
	names, err := scratch.Line("for-each-ref")
	noError(t, err)
	same(t, "refs", names, "")
	user, _ := scratch.Line("config", "user.name")
	same(t, "user", user, "")

	repo.Close()
	_, err = os.Stat(scratch.Root)
	same(t, "removed", os.IsNotExist(err), true)
}
