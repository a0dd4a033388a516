package refs_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/byleave/byleave/refs"
)

// plantLock leaves the lock of a git that was killed long ago.
func (m *team) plantLock(path string) {
	m.Write(filepath.Dir(path), filepath.Base(path), "")
	noError(m.t, os.Chtimes(path, noon, noon))
}

func TestStaleLocks(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.join("c")
	peer := m.open(m.seed)
	lockAll := func() {
		for ref := range strings.FieldsSeq(m.Git(c.Root(), "for-each-ref", "--format=%(refname)", "refs/byleave", "refs/byleave-local")) {
			m.plantLock(filepath.Join(c.Root(), ".git", ref+".lock"))
		}
	}
	for _, round := range []string{"1", "2"} {
		peer.add("board", "p"+round)
		peer.sync()
		lockAll()
		c.add("board", "c"+round)
		lockAll()
		c.sync()
		_, err := c.FetchLog("origin", refs.LogPrefix, "board")
		noError(t, err)
	}
	same(t, "remote", m.published("board"), "c1 c2 p1 p2")

	// Git's own locks are not byleave's to break.
	m.Git(m.remote, "update-ref", "-d", "refs/byleave/board")
	lock := filepath.Join(c.Root(), ".git", "packed-refs.lock")
	m.plantLock(lock)
	_, err := c.Sync("origin", refs.LogPrefix, noon)
	errorHas(t, err, "if no git is running, delete "+lock)
	noError(t, os.Remove(lock))
	same(t, "repairs", len(c.sync().Repaired), 1)
}

func TestLocalDocuments(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.open(m.seed)
	tries := 0
	m.Write(m.seed, ".git/refs/byleave-local/sessions/a.lock", "") // however young, it must not hold the hook up
	noError(t, c.UpdateLocal("sessions/a", func([]byte) []byte { tries++; return []byte("stale") }))
	same(t, "tries", tries, 1)

	var wg sync.WaitGroup
	failed := make([]error, 8)
	for i := range failed {
		c := m.open(m.seed)
		wg.Go(func() { failed[i] = c.UpdateLocal("sessions/b", func(old []byte) []byte { return append(old, 'x') }) })
	}
	wg.Wait()
	noError(t, errors.Join(failed...))
	noError(t, c.PruneLocal("sessions/", func(data []byte) bool { return string(data) == "stale" }))
	noError(t, os.RemoveAll(c.CacheDir()))
	for name, want := range map[string]string{"sessions/a": "", "sessions/b": "xxxxxxxx"} {
		got, err := c.Local(name)
		noError(t, err)
		same(t, name, string(got), want)
	}

	m.Write(m.seed, ".git/refs/byleave-local/lost", strings.Repeat("1", 40)+"\n")
	_, err := c.Local("lost")
	errorHas(t, err, "missing")
	noError(t, c.UpdateLocal("lost", func(old []byte) []byte { return append(old, "anew"...) }))
	m.Git(m.seed, "fsck", "--strict")
}
