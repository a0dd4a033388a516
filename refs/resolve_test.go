package refs_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/gitcmd"
)

func TestResolve(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	first := m.Git(m.seed, "rev-parse", "HEAD")
	decoy := m.Commit(m.seed, "decoy")
	head := m.Commit(m.seed, "head")
	m.Git(m.seed, "push", "-q", "origin", "HEAD:refs/heads/change", "HEAD:refs/heads/local", "HEAD:refs/heads/only-there")
	m.Git(m.seed, "fetch", "-q", "origin", "change")
	m.Git(m.seed, "branch", "local", first)
	m.Git(m.seed, "branch", "topic")
	m.Git(m.seed, "branch", "twin")
	m.Git(m.seed, "tag", "-a", "-m", "same commit", "twin")
	m.Git(m.seed, "branch", "blob")
	m.Git(m.seed, "tag", "blob", "HEAD:src/a.txt")
	for _, name := range []string{
		"origin/change", "change", "topic", "heads/topic", head[:7], head, "v1-1-g" + head[:9], "FETCH_HEAD",
		"HEAD", "refs/heads/topic", "refs/heads/gone", "v1",
	} {
		m.Git(m.seed, "update-ref", "refs/tags/"+name, decoy)
	}
	c := m.open(m.seed)

	for _, rev := range []string{
		"origin/change", "change", "topic", "heads/topic", head[:7], head, "v1-1-g" + head[:9], "FETCH_HEAD", "refs/heads/gone",
		"topic~1", "origin/change^", head[:7] + "^0", "topic@{0}", "change^{commit}",
	} {
		if id, err := c.Resolve(rev); !errors.Is(err, gitcmd.ErrAmbiguous) {
			t.Errorf("%s gave %s, %v; want it to be ambiguous", rev, id, err)
		}
	}
	for rev, want := range map[string]string{
		"HEAD": head, "@~2": first, "refs/heads/topic": head, "refs/tags/topic": decoy, "refs/remotes/origin/change~1": decoy,
		"twin": head, "v1": decoy, "local": first, head[:8]: head, strings.ToUpper(first): first,
	} {
		if id, err := c.Resolve(rev); err != nil || string(id) != want {
			t.Errorf("%s gave %s, %v; want %s", rev, id, err, want)
		}
	}
	for _, rev := range []string{"", "nothing", "only-there", "^main", "main..twin", "--all", "m*", "blob", "main~9"} {
		if id, err := c.Resolve(rev); !errors.Is(err, gitcmd.ErrNoCommit) {
			t.Errorf("%s gave %s, %v; want no commit", rev, id, err)
		}
	}
}
