package refs_test

import (
	"testing"

	"github.com/byleave/byleave/refs"
)

// exercise does in c all that byleave does with a repository.
func (m *team) exercise(c member) {
	t := m.t
	t.Helper()
	peer := m.open(m.seed)
	peer.add("board", "theirs")
	peer.add("grants/main", "grant")
	peer.sync()
	c.add("board", "ours")
	c.pull()
	same(t, "board after a pull", c.records("board"), "ours theirs")
	same(t, "remote after a pull", m.published("board"), "theirs")
	c.sync()
	same(t, "remote after a sync", m.published("board"), "ours theirs")
	tip, err := c.FetchLog("origin", refs.LogPrefix, "grants/main")
	noError(t, err)
	same(t, "fetched log", c.recordsAt(tip), "grant")

	for range 2 {
		noError(t, c.UpdateLocal("note", func(old []byte) []byte { return append(old, 'x') }))
	}
	note, err := c.Local("note")
	noError(t, err)
	same(t, "local document", string(note), "xx")
	noError(t, c.PruneLocal("", func([]byte) bool { return false }))

	m.Write(m.seed, "src/a.txt", "zero\n\n\none\n")
	m.Commit(m.seed, "second")
	m.Git(m.seed, "branch", "change")
	m.Write(m.seed, "src/a.txt", "target\n\n\none\n")
	target := refs.ID(m.Commit(m.seed, "target"))
	m.Git(m.seed, "checkout", "-q", "change")
	m.Write(m.seed, "src/a.txt", "zero\n\n\nchange\n")
	head := refs.ID(m.Commit(m.seed, "change"))
	m.Git(m.seed, "push", "-q", "origin", "main", "change")
	tips, err := c.Fetch("origin", "refs/heads/main", "refs/heads/change", "refs/heads/ma")
	noError(t, err)
	same(t, "fetched", [3]refs.ID{tips["refs/heads/main"], tips["refs/heads/change"], tips["refs/heads/ma"]}, [3]refs.ID{target, head, ""})
	noError(t, c.Deepen("origin", "main"))
	tree, err := c.Merge(target, head)
	noError(t, err)
	deltas, err := c.Diff(target, tree)
	noError(t, err)
	same(t, "changed paths", len(deltas), 1)
	entry, err := c.Entry(tree, "src/a.txt")
	noError(t, err)
	same(t, "entry", entry, deltas[0].After)
	merged, err := c.Blob(entry.ID)
	noError(t, err)
	same(t, "merged file", string(merged), "target\n\n\nchange\n")
	noError(t, c.FetchBranch("origin", "main"))
	tracked, err := c.Ref("refs/remotes/origin/main")
	noError(t, err)
	same(t, "remote-tracking ref", tracked, target)
	m.Git(c.Root(), "fsck", "--strict")
}

func TestShapes(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"plain": nil, "shallow": {"--depth=1"}, "blobless": {"--filter=blob:none"}, "treeless": {"--filter=tree:0"}, "sparse": {"--sparse"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			m.exercise(m.join("c", flags...))
		})
	}
}
