package refs_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

var noon = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

// A team is a bare remote with one commit on main, and clones of it.
type team struct {
	*sandbox.Box
	t      *testing.T
	remote string
	seed   string // the clone that made the first commit
}

func newTeam(t *testing.T, env ...string) *team {
	t.Helper()
	m := &team{Box: sandbox.New(t), t: t}
	m.Env = append(m.Env, env...)
	m.remote = m.Bare("remote.git")
	m.seed = m.Init("seed")
	m.Git(m.remote, "config", "uploadpack.allowFilter", "true")
	m.Write(m.seed, "src/a.txt", "one\n")
	m.Commit(m.seed, "first")
	m.Git(m.seed, "remote", "add", "origin", m.url())
	m.Git(m.seed, "push", "-q", "origin", "main")
	return m
}

func (m *team) url() string { return "file://" + m.remote }

// A member is one work tree, opened. Its methods fail the test on an error.
type member struct {
	*refs.Repo
	t *testing.T
}

func (m *team) open(dir string, env ...string) member {
	m.t.Helper()
	return m.openWith(dir, refs.Options{Env: slices.Concat(m.Env, env)})
}

func (m *team) openWith(dir string, opt refs.Options) member {
	m.t.Helper()
	repo, err := refs.Open(m.t.Context(), dir, opt)
	noError(m.t, err)
	m.t.Cleanup(repo.Close)
	return member{repo, m.t}
}

func (m *team) join(name string, flags ...string) member {
	m.t.Helper()
	return m.open(m.Clone(m.url(), name, flags...))
}

// published returns the records that a new reader finds in a log on the remote.
func (m *team) published(log string) string {
	m.t.Helper()
	c := m.open(m.Init(m.t.TempDir()))
	tip, err := c.FetchLog(m.url(), refs.LogPrefix, log)
	noError(m.t, err)
	return c.recordsAt(tip)
}

// add appends one file for each name, holding that name.
func (c member) add(log string, names ...string) {
	c.t.Helper()
	noError(c.t, c.Append(log, noon, batches(names...)...))
}

func batches(names ...string) (list []refs.Batch) {
	for _, name := range names {
		list = append(list, refs.Batch{name: []byte(name)})
	}
	return list
}

func (c member) sync() refs.Synced {
	c.t.Helper()
	done, err := c.Sync("origin", refs.LogPrefix, noon)
	noError(c.t, err)
	return done
}

func (c member) pull() refs.Synced {
	c.t.Helper()
	done, err := c.Pull("origin", refs.LogPrefix, noon)
	noError(c.t, err)
	return done
}

func (c member) tip(log string) refs.ID {
	c.t.Helper()
	tip, err := c.Tip(log)
	noError(c.t, err)
	return tip
}

// records returns the sorted names of the files in this clone's copy of a log.
func (c member) records(log string) string {
	c.t.Helper()
	return c.recordsAt(c.tip(log))
}

func (c member) recordsAt(tip refs.ID) string {
	c.t.Helper()
	list, _, err := c.ReadLog(tip, "")
	noError(c.t, err)
	return names(list)
}

func names(list []refs.Batch) string {
	all := refs.Batch{}
	for _, batch := range list {
		maps.Copy(all, batch)
	}
	return strings.Join(slices.Sorted(maps.Keys(all)), " ")
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errorHas(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got error %v, want one with %q", err, phrase)
	}
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
