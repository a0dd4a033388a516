package git_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

func TestSSHKeygenAcceptsACommitsSignatureAndPayload(t *testing.T) {
	box := sandbox.New(t)
	key := box.SSHKey("bot")
	for _, format := range []string{"sha1", "sha256"} {
		dir := filepath.Join(box.Home, format)
		box.Git("", "init", "-q", "--object-format="+format, dir)
		box.UseKey(dir, key)
		box.Git(dir, "commit", "-q", "--allow-empty", "-S", "-m", "Bump\n\ngpgsig is only a word here\n and so is this")
		repo, err := git.Open(t.Context(), dir, refs.Options{Env: box.Env})
		if err != nil {
			t.Fatal(err)
		}
		defer repo.Close()
		signature, payload, err := repo.CommitSignature(refs.ID(box.Git(dir, "rev-parse", "HEAD")))
		if err != nil || !strings.HasSuffix(payload, " and so is this\n") {
			t.Fatalf("%s: got %q, %v", format, payload, err)
		}
		box.Write(dir, "signature", signature)
		if r := box.Try(dir, payload, "ssh-keygen", "-Y", "check-novalidate", "-n", "git", "-s", "signature"); r.Exit != 0 {
			t.Errorf("%s: %s", format, r.Stderr)
		}
	}
}

func TestASignatureThatHidesAParentIsNone(t *testing.T) {
	box := sandbox.New(t)
	dir := filepath.Join(box.Home, "repo")
	box.Git("", "init", "-q", "--object-format=sha1", dir)
	box.Git(dir, "commit", "-q", "--allow-empty", "-m", "First")
	repo, err := git.Open(t.Context(), dir, refs.Options{Env: box.Env})
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	tree := "tree " + box.Git(dir, "rev-parse", "HEAD^{tree}") + "\n"
	parent := "parent " + box.Git(dir, "rev-parse", "HEAD") + "\n"
	const people = "author a <a> 1 +0000\ncommitter a <a> 1 +0000\n"
	const own, other = "gpgsig armor\n", "gpgsig-sha256 armor\n"
	for headers, want := range map[string]string{
		parent + parent + people + own:         "armor\n",
		parent + own + parent + people:         "",
		parent + other + parent + people + own: "",
	} {
		box.Write(dir, "commit", tree+headers+"\nMerge\n")
		id := box.Git(dir, "hash-object", "-t", "commit", "-w", "--literally", "commit")
		if got, _, err := repo.CommitSignature(refs.ID(id)); got != want || err != nil {
			t.Errorf("got %q, %v for:\n%s", got, err, headers)
		}
	}
}
