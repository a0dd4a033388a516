package refs_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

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
	clone := func(flags ...string) func(*team) string {
		return func(m *team) string { return m.Clone(m.url(), "c", flags...) }
	}
	linked := func(flags ...string) func(*team) string {
		return func(m *team) string {
			m.Git(m.Clone(m.url(), "c"), slices.Concat([]string{"worktree", "add", "-q"}, flags, []string{"../linked"})...)
			return filepath.Join(m.Dir, "linked")
		}
	}
	for name, shape := range map[string]func(*team) string{
		"plain":      clone(),
		"shallow":    clone("--depth=1"),
		"blobless":   clone("--filter=blob:none"),
		"treeless":   clone("--filter=tree:0"),
		"sparse":     clone("--sparse"),
		"linked":     linked(),
		"alternates": func(m *team) string { return m.Clone(m.remote, "c", "--shared") },
		"relative": func(m *team) string {
			dir := linked()(m)
			m.Write(dir, ".git", "gitdir: ../c/.git/worktrees/linked\n")
			return dir
		},
		"packed": func(m *team) string {
			c := m.join("c")
			c.add("board", "ours")
			m.Git(c.Root(), "gc", "-q")
			return c.Root()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			m.exercise(m.open(shape(m)))
		})
	}
}

// TestNewerShapes runs alone, because it changes which git the process finds.
func TestNewerShapes(t *testing.T) {
	if dir := os.Getenv("BYLEAVE_TEST_GIT_DIR"); dir != "" {
		t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	m := newTeam(t)
	if r := m.Try("", "", "git", "clone", "--ref-format=reftable", m.url(), "c"); r.Exit != 0 {
		if os.Getenv("BYLEAVE_TEST_GIT_DIR") != "" {
			t.Fatal(r.Stderr)
		}
		t.Log("reftable is left out: it needs git 2.45, on PATH or in $BYLEAVE_TEST_GIT_DIR")
		return
	}
	m.Try("c", "", "git", "config", "worktree.useRelativePaths", "true") // heeded from 2.48 on
	m.Git("c", "worktree", "add", "-q", "../linked")
	m.Git("c", "config", "hook.mine.event", "reference-transaction") // heeded from 2.54 on
	m.Git("c", "config", "hook.mine.command", "! grep -q refs/byleave #")
	c := m.open(filepath.Join(m.Dir, "linked"))
	branch, err := c.Branch()
	noError(t, err)
	same(t, "branch", branch, "linked")
	branch, err = c.DefaultBranch("origin")
	noError(t, err)
	same(t, "default branch", branch, "main")
	m.exercise(c)

	m.plantLock(filepath.Join(m.Dir, "c/.git/reftable/tables.list.lock"))
	errorHas(t, c.Append("board", noon, batches("late")...), "if no git is running, delete")
}

func TestShallowLog(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	peer := m.open(m.seed)
	peer.add("grants/main", "a", "b", "c")
	peer.sync()
	m.Commit(m.seed, "second")
	m.Git(m.seed, "push", "-q", "origin", "main")
	for _, name := range []string{"pull", "check"} {
		c := m.join(name, "--depth=1")
		m.Git(c.Root(), "fetch", "-q", "--depth=1", "origin", "refs/byleave/*:refs/byleave/*")
		_, _, err := c.ReadLog(c.tip("grants/main"), "")
		errorHas(t, err, "only part of the log")
		if name == "pull" {
			c.pull()
		} else {
			_, err = c.FetchLog("origin", refs.LogPrefix, "grants/main")
			noError(t, err)
		}
		same(t, "log", c.records("grants/main"), "a b c")
		same(t, "depth of main", m.Git(c.Root(), "rev-list", "--count", "HEAD"), "1")
	}
}

func TestNoLazyFetch(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	peer := m.open(m.seed)
	peer.add("board", "a")
	peer.sync()
	for i, filter := range []string{"blob:none", "tree:0"} {
		dir := m.Clone(m.url(), fmt.Sprint("c", i), "--no-checkout", "--filter="+filter)
		c := m.openWith(dir, refs.Options{Env: m.Env, NoLazyFetch: true})
		c.pull()
		m.Git(dir, "config", "remote.origin.uploadpack", "touch '"+dir+"/contacted'; git-upload-pack")
		same(t, "log", c.records("board"), "a")
		head, err := c.Ref("HEAD")
		noError(t, err)
		entry, err := c.Entry(head, "src/a.txt")
		if err == nil {
			_, err = c.Blob(entry.ID)
		}
		errorHas(t, err, "cannot read object")
		same(t, "the remote was contacted", fileExists(dir+"/contacted"), false)

		_, err = m.open(dir).Blob(refs.BlobID([]byte("one\n")))
		noError(t, err)
		same(t, "the remote was contacted", fileExists(dir+"/contacted"), true)
	}
}

func fileExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestSHA256(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "GIT_DEFAULT_HASH=sha256")
	c := m.join("c")
	m.exercise(c)

	many := make([]string, 200) // enough to be stored as a pack
	for i := range many {
		many[i] = fmt.Sprint(i)
	}
	c.add("requests", many...)
	same(t, "records", len(strings.Fields(c.records("requests"))), len(many))
	head := refs.ID(m.Git(c.Root(), "rev-parse", "HEAD"))
	noError(t, c.AddNote(head, noon, "receipt"))
	noError(t, c.SyncNotes("origin", refs.LogPrefix, noon))
	same(t, "note", m.Git(m.remote, "notes", "--ref=byleave", "show", string(head)), "receipt")
	added, err := c.Diff("", head)
	noError(t, err)
	same(t, "files", len(added), 1)
	m.Git(c.Root(), "fsck", "--strict")
}

func TestSubstitutesChangeNothing(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.open(m.seed)
	c.add("grants/main", "grant", "revocation", "last")
	tip := string(c.tip("grants/main"))
	cut := m.Git(m.seed, "commit-tree", "-m", "cut", "-p", tip+"~2", tip+"~2^{tree}")
	middle := m.Git(m.seed, "rev-parse", tip+"~1")
	m.Git(m.seed, "replace", middle, cut)
	m.Git(m.seed, "config", "core.useReplaceRefs", "true")
	m.Write(m.seed, ".git/info/grafts", tip+"\n")
	same(t, "log", m.open(m.seed).records("grants/main"), "grant last revocation")

	loose := func(id string) string { return filepath.Join(m.seed, ".git/objects", id[:2], id[2:]) }
	for victim, planted := range map[string]string{
		middle: cut,
		string(refs.BlobID([]byte("revocation"))): string(refs.BlobID([]byte("grant"))),
	} {
		noError(t, os.Rename(loose(victim), loose(victim)+".aside"))
		noError(t, os.Link(loose(planted), loose(victim)))
		if list, _, err := m.open(m.seed).ReadLog(refs.ID(tip), ""); err == nil {
			t.Errorf("a planted object was read as %s", names(list))
		}
		noError(t, os.Rename(loose(victim)+".aside", loose(victim)))
	}
}

func TestSettingsFollowConfig(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	m.Git(m.seed, "config", "include.path", "later.inc")
	m.Git(m.seed, "config", "includeIf.onbranch:topic.path", "topic.inc")
	m.Write(m.seed, ".git/topic.inc", "[byleave]\ntarget = topic\n")
	for _, step := range []struct {
		want   string
		change func()
	}{
		{"global", func() { m.Git(m.seed, "config", "--global", "byleave.target", "global") }},
		{"lobalg", func() { m.Git(m.seed, "config", "--global", "byleave.target", "lobalg") }},
		{"later", func() { m.Write(m.seed, ".git/later.inc", "[byleave]\ntarget = later\n") }},
		{"topic", func() { m.Git(m.seed, "checkout", "-q", "-b", "topic") }},
		{"local", func() { m.Git(m.seed, "config", "byleave.target", "local") }},
	} {
		time.Sleep(30 * time.Millisecond) // settings are cached only once their files have settled
		cached := m.open(m.seed)
		same(t, "settings are cached", fileExists(cached.CachePath(cached.Name(), "settings")) || step.want != "local", true)
		step.change()
		same(t, "target", m.open(m.seed).Settings().Target, step.want)
	}
	c := m.open(m.seed, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=byleave.target", "GIT_CONFIG_VALUE_0=env")
	same(t, "target", c.Settings().Target, "env")
}

func TestRefsAgreeWithGit(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	m.Git(m.seed, "tag", "-a", "-m", "annotated", "v1")
	ids := []string{m.Git(m.seed, "rev-parse", "HEAD"), m.Git(m.seed, "rev-parse", "v1")}
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		return []string{"a", "a-b", "a.b", "a0", "é", "%2F", strings.Repeat("long", 50)}[random.IntN(7)] + fmt.Sprint(random.IntN(9))
	}
	name := func() string { return "refs/x/" + word() + "/" + word() }
	var packed strings.Builder // with no header, as some libraries write it
	for name := range collect(1500, name) {
		fmt.Fprintln(&packed, ids[len(name)%2], name)
	}
	m.Write(m.seed, ".git/packed-refs", packed.String())
	c := m.open(m.seed)
	for _, probes := range []int{50, 2000} {
		for range 5 {
			m.Git(m.seed, "update-ref", name(), ids[random.IntN(2)])
		}
		m.Write(m.seed, ".git/refs/x/left.lock", ids[0])
		want := map[string]refs.ID{}
		for line := range strings.Lines(m.Git(m.seed, "for-each-ref", "--format=%(refname) %(objectname)")) {
			want[strings.Fields(line)[0]] = refs.ID(strings.Fields(line)[1])
		}
		for range probes {
			name := name()
			got, err := c.Ref(name)
			noError(t, err)
			same(t, name, got, want[name])
		}
		for _, prefix := range []string{"refs/", "refs/x/" + word() + "/", "refs/x/" + word() + "/", "refs/none/"} {
			got, err := c.List(prefix)
			noError(t, err)
			for name, id := range want {
				if rest, ok := strings.CutPrefix(name, prefix); ok {
					same(t, name, got[rest], id)
					delete(got, rest)
				}
			}
			same(t, "refs that git does not list", len(got), 0)
		}
		m.Git(m.seed, "pack-refs", "--all")
	}
}

func collect(n int, draw func() string) map[string]bool {
	set := map[string]bool{}
	for range n {
		set[draw()] = true
	}
	return set
}
