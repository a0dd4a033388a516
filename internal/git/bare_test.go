package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

// TestMain doubles as a pre-receive hook.
func TestMain(m *testing.M) {
	if os.Getenv("GIT_QUARANTINE_PATH") == "" {
		os.Exit(m.Run())
	}
	if err := preReceive(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// preReceive prints the file f as merging the pushed commit into main would
// leave it, and whether a record could be written.
func preReceive() error {
	var old, pushed refs.ID
	if _, err := fmt.Scan(&old, &pushed); err != nil {
		return err
	}
	repo, err := Open(context.Background(), ".", refs.Options{Env: os.Environ(), NoCache: true})
	if err != nil {
		return err
	}
	defer repo.Close()
	target, err := repo.Ref("refs/heads/main")
	if err != nil {
		return err
	}
	tree, err := repo.Merge(target, pushed)
	if err != nil {
		return err
	}
	entry, err := repo.Entry(tree, "f")
	if err != nil {
		return err
	}
	merged, err := repo.Blob(entry.ID)
	fmt.Printf("merged %q, wrote %v\n", merged, repo.Append("board", time.Now(), refs.Batch{"a": {}}) == nil)
	return err
}

func TestPreReceiveReadsTheQuarantine(t *testing.T) {
	t.Parallel()
	box := sandbox.New(t)
	remote := box.Bare("remote.git")
	dir := box.Clone(remote, "clone")
	box.Write(dir, "f", "1\n\n\n2\n")
	base := box.Commit(dir, "base")
	box.Write(dir, "f", "target\n\n\n2\n")
	box.Commit(dir, "target")
	box.Git(dir, "push", "-q", "origin", "main")
	box.Git(dir, "checkout", "-q", "-b", "change", base)
	box.Write(dir, "f", "1\n\n\nchange\n")
	box.Commit(dir, "change")

	self, err := os.Executable()
	noError(t, err)
	noError(t, os.Symlink(self, filepath.Join(remote, "hooks", "pre-receive")))
	box.Git(dir, "config", "--global", "safe.bareRepository", "explicit")
	pushed := box.Try(dir, "", "git", "push", "origin", "change")
	if !strings.Contains(pushed.Stderr, `merged "target\n\n\nchange\n", wrote false`) || pushed.Exit != 0 {
		t.Fatal(pushed.Stderr)
	}
	same(t, "refs", box.Git(dir, "--git-dir="+remote, "for-each-ref", "--format=%(refname:short)"), "change\nmain")
}

func TestWhatIsBare(t *testing.T) {
	t.Parallel()
	box := sandbox.New(t)
	work := box.Init("work")
	box.Commit(work, "first")
	bare := box.Clone(work, "bare.git", "--bare")
	nested := box.Bare("work/nested")
	for dir, want := range map[string]string{
		bare:                           bare,
		filepath.Join(bare, "hooks"):   bare,
		nested:                         nested,
		filepath.Join(nested, "hooks"): work,
		filepath.Join(work, ".git"):    work,
		work:                           work,
	} {
		repo := open(t, box, dir)
		same(t, "root of "+dir, repo.Root(), want)
		same(t, "bare", repo.Bare(), want != work)
		same(t, "remote", repo.Settings().Remote, "")
	}
	branch, err := open(t, box, bare).Branch()
	noError(t, err)
	same(t, "branch", branch, "main")

	// The hook finds a file's work tree this way, and no folder may hide it.
	root, err := refs.Root(nested)
	noError(t, err)
	same(t, "work tree around a bare repository", root, work)
}
