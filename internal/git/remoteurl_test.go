package git_test

import (
	"testing"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

func TestRemoteURLIsExpanded(t *testing.T) {
	b := sandbox.New(t)
	dir := b.Init("repo")
	b.Git(dir, "remote", "add", "origin", "work:team/app")
	b.Git(dir, "config", "url.https://example.com/.insteadOf", "work:")
	repo, err := git.Open(t.Context(), dir, refs.Options{Env: b.Env})
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	if got, err := repo.RemoteURL("origin"); got != "https://example.com/team/app" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
