package refs_test

import (
	"errors"
	"testing"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

// requireSignatures makes the remote refuse unsigned commits, in GitHub's words.
func (m *team) requireSignatures() {
	m.script(m.remote, "hooks/update", `for commit in $(git rev-list "$3" --not --all); do
	git cat-file commit "$commit" | grep -q '^gpgsig' || { echo 'Commits must have verified signatures.' >&2; exit 1; }
done`)
}

func refusedAsUnsigned(t *testing.T, err error) {
	t.Helper()
	refusal, ok := errors.AsType[*gitcmd.Refusal](err)
	if !ok || !errors.Is(err, refs.ErrRefused) || refusal.Kind() != gitcmd.RefusedUnsigned {
		t.Fatalf("got %v, want a refusal of unsigned commits", err)
	}
}

func TestCommitsAreSignedWhereGitSigns(t *testing.T) {
	t.Parallel()
	for name, newKey := range map[string]func(*sandbox.Box, string) sandbox.Key{"ssh": (*sandbox.Box).SSHKey, "openpgp": (*sandbox.Box).PGPKey} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			m.requireSignatures()
			m.UseKey(m.seed, newKey(m.Box, "ana"))
			c := m.open(m.seed)
			c.add("board", "a", "b")
			_, err := c.Sync("origin", refs.LogPrefix, noon)
			refusedAsUnsigned(t, err)

			// What was written before signing was switched on gets through too.
			m.Git(m.seed, "config", "commit.gpgSign", "true")
			c = m.open(m.seed)
			c.sync()
			same(t, "remote", m.published("board"), "a b")
			tip := m.Git(m.remote, "rev-parse", "refs/byleave/board")
			same(t, "this clone's tip", c.tip("board"), refs.ID(tip))
			same(t, "committer", m.Git(m.remote, "log", "-1", "--format=%ce", tip), "test@example.com")

			m.Git(m.remote, "update-ref", "-d", "refs/byleave/board")
			c.sync()
			same(t, "tip after a repair", m.Git(m.remote, "rev-parse", "refs/byleave/board"), tip)

			for _, line := range []string{"first", "second"} {
				noError(t, c.AddNote(refs.ID(m.Git(m.seed, "rev-parse", "HEAD")), noon, line))
				noError(t, c.SyncNotes("origin", refs.LogPrefix, noon))
			}
			same(t, "note", m.Git(m.remote, "notes", "--ref=byleave", "show", "main"), "first\nsecond")
		})
	}
}

func TestNoPassphraseIsAskedForALog(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	key := m.SSHKey("ana")
	m.Run("", "ssh-keygen", "-q", "-p", "-P", "", "-N", "secret", "-f", key.SigningKey)
	m.UseKey(m.seed, key)
	m.Git(m.seed, "config", "commit.gpgSign", "true")
	m.script("", "askpass", "touch '"+m.Dir+"/asked'; echo secret")
	c := m.open(m.seed, "SSH_ASKPASS="+m.Dir+"/askpass", "SSH_ASKPASS_REQUIRE=force")
	c.add("board", "a")
	c.sync()
	same(t, "asked", fileExists(m.Dir+"/asked"), false)
	same(t, "remote", m.published("board"), "a")
}
