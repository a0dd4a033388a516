package sandbox

import (
	"strings"
	"testing"
)

func TestCommitsTravelAndAreSigned(t *testing.T) {
	b := New(t)
	remote := b.Bare("remote.git")
	dir := b.Clone(remote, "ana")
	for armor, key := range map[string]Key{"SSH": b.SSHKey("ana"), "PGP": b.PGPKey("ana")} {
		b.UseKey(dir, key)
		b.Git(dir, "config", "commit.gpgsign", "true")
		b.Write(dir, "a/b.txt", armor)
		id := b.Commit(dir, "Write")
		b.Git(dir, "push", "origin", "main")
		if got := b.Git(remote, "cat-file", "-p", id); !strings.Contains(got, "BEGIN "+armor+" SIGNATURE") {
			t.Errorf("no %s signature in\n%s", armor, got)
		}
	}
}

func TestEnvironmentIsClean(t *testing.T) {
	t.Setenv("GIT_DIR", "/nowhere")
	b := New(t)
	got := b.Try(b.Init("r"), "in", "sh", "-c", `cat; echo "$GIT_DIR$HOME" >&2; exit 3`)
	if want := (Result{"in", b.Home + "\n", 3}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
