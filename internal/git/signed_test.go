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
