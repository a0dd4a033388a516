package refs_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/byleave/byleave/refs"
)

func (m *team) script(dir, path, body string) {
	m.t.Helper()
	// A file that this process had open while it forked could not be run.
	r := m.Try(dir, "#!/bin/sh\n"+body+"\n", "sh", "-c", `mkdir -p "$(dirname "$0")" && cat >"$0" && chmod +x "$0"`, path)
	same(m.t, "writing "+path, r.Stderr, "")
}

// serve offers the remote over HTTP to whoever asks git's credential helper.
func (m *team) serve(wrap func(http.Handler) http.Handler) (url string) {
	git, err := exec.LookPath("git")
	noError(m.t, err)
	backend := wrap(&cgi.Handler{Path: git, Args: []string{"http-backend"},
		Env: append([]string{"GIT_PROJECT_ROOT=" + m.Dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ana"}, m.Env...)})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if user, password, _ := req.BasicAuth(); user != "ana" || password != "open" {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, req)
	}))
	m.t.Cleanup(server.Close)
	m.Git("", "config", "--global", "credential.helper", "!f() { echo username=ana; echo password=open; }; f")
	return server.URL + "/remote.git"
}

func TestConcurrentWriters(t *testing.T) {
	t.Parallel()
	const writers = 32
	for _, transport := range []string{"file", "http"} {
		for _, clones := range []int{1, writers} {
			t.Run(fmt.Sprint(transport, "/", clones), func(t *testing.T) {
				m := newTeam(t)
				url := m.url()
				if transport == "http" {
					url = m.serve(func(h http.Handler) http.Handler { return h })
				}
				first := m.Clone(url, "c0", "--template=")
				var all []member
				var want []string
				for i := range writers {
					dir := filepath.Join(m.Dir, fmt.Sprint("c", i%clones))
					if !fileExists(dir) {
						noError(t, os.CopyFS(dir, os.DirFS(first)))
					}
					all = append(all, m.open(dir))
					want = append(want, fmt.Sprintf("r%02d", i))
				}
				var wg sync.WaitGroup
				failed := make([]error, writers)
				for i, c := range all {
					wg.Go(func() {
						failed[i] = c.Append("board", noon, batches(want[i])...)
						if failed[i] != nil {
							return
						}
						_, failed[i] = c.Sync("origin", refs.LogPrefix, noon)
						// On an overloaded machine a minute may not serve all. The user then syncs again.
						for again := 0; again < 3 && failed[i] != nil && strings.Contains(failed[i].Error(), "another writer came first"); again++ {
							t.Logf("writer %d ran out of time", i)
							_, failed[i] = c.Sync("origin", refs.LogPrefix, noon)
						}
					})
				}
				wg.Wait()
				noError(t, errors.Join(failed...))
				same(t, "remote", m.published("board"), strings.Join(want, " "))
				same(t, "commits", m.Git(m.remote, "rev-list", "--count", "refs/byleave/board"), fmt.Sprint(writers))
				tip := refs.ID(m.Git(m.remote, "rev-parse", "refs/byleave/board"))
				for _, c := range all[:clones] {
					same(t, "repairs", len(c.pull().Lost), 0)
					same(t, "tip", c.tip("board"), tip)
				}
			})
		}
	}
}

func TestOfflineClonesAgree(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	a := m.join("a")
	b := m.join("b")
	for i, order := range [][]member{{a, b, a}, {b, a, b}} {
		a.add("board", fmt.Sprint("a", i))
		b.add("board", fmt.Sprint("b", i))
		for step, want := range []string{"{[] [board] [] []}", "{[board] [board] [] []}", "{[board] [] [] []}"} {
			same(t, "sync", fmt.Sprint(order[step].sync()), want)
		}
		same(t, "tip", a.tip("board"), b.tip("board"))
	}
	same(t, "board", a.records("board"), "a0 a1 b0 b1")
}

func TestRepair(t *testing.T) {
	t.Parallel()
	const ref = "refs/byleave/grants/main"
	for name, damage := range map[string]func(m *team){
		"rewound": func(m *team) { m.Git(m.remote, "update-ref", ref, ref+"~") },
		"deleted": func(m *team) { m.Git(m.remote, "update-ref", "-d", ref) },
		"rewound and written to": func(m *team) {
			m.Git(m.remote, "update-ref", ref, m.Git(m.remote, "commit-tree", "-m", "cover", "-p", ref+"~", ref+"~^{tree}"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			writer := m.open(m.seed)
			reader := m.join("reader")
			writer.add("grants/main", "grant", "revocation")
			writer.sync()
			reader.pull()
			damage(m)
			same(t, "repaired", fmt.Sprint(writer.sync().Repaired), "[grants/main]")
			same(t, "next sync", fmt.Sprint(writer.sync()), "{[] [] [] []}")

			damage(m)
			for range 2 {
				same(t, "lost", fmt.Sprint(reader.pull().Lost), "[grants/main]")
			}
			same(t, "the reader's copy", reader.records("grants/main"), "grant revocation")
			same(t, "repaired after a pull", fmt.Sprint(reader.sync().Repaired), "[grants/main]")
			same(t, "remote", m.published("grants/main"), "grant revocation")
		})
	}
}

// A remote that always says no yields ErrRefused, which a lost race never does,
// however long it is retried.
func TestRefusingRemotes(t *testing.T) {
	t.Parallel()
	for name, refuse := range map[string]func(m *team){
		"hook": func(m *team) {
			m.script(m.remote, "hooks/update", `case $1 in refs/heads/*) ;; *) echo only branches >&2; exit 1;; esac`)
		},
		"hidden": func(m *team) { m.Git(m.remote, "config", "transfer.hideRefs", "refs/byleave") },
		"hidden from readers": func(m *team) {
			m.Git(m.remote, "update-ref", "refs/byleave/board", "main")
			m.Git(m.remote, "config", "uploadpack.hideRefs", "refs/byleave")
		},
		"locked":     func(m *team) { m.plantLock(filepath.Join(m.remote, "refs/byleave/board.lock")) },
		"name clash": func(m *team) { m.Git(m.remote, "update-ref", "refs/byleave/board/x", "main") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			refuse(m)
			m.Git(m.remote, "branch", "byleave/try", "main")
			c := m.open(m.seed)
			c.add("board", "a")
			if _, err := c.Sync("origin", refs.LogPrefix, noon); !errors.Is(err, refs.ErrRefused) {
				t.Fatalf("got %v, want a refusal", err)
			}
			other := m.join("other")
			for _, c := range []member{c, other} {
				_, err := c.Sync("origin", "refs/heads/byleave", noon)
				noError(t, err)
			}
			same(t, "board", other.records("board"), "a")
			same(t, "a person's branch", other.tip("try"), "")
		})
	}
}

func TestUnreachableRemote(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.open(m.seed)
	c.add("board", "a")
	noError(t, os.Rename(m.remote, m.remote+".away"))
	_, err := c.Sync("origin", refs.LogPrefix, noon)
	same(t, "sync is ErrFetch", errors.Is(err, refs.ErrFetch), true)
	_, err = c.FetchLog("origin", refs.LogPrefix, "board")
	same(t, "fetch is ErrFetch", errors.Is(err, refs.ErrFetch), true)
	same(t, "board", c.records("board"), "a")
}

func TestUsersTransportSettings(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	dir := m.Clone(m.url(), "c")
	m.Git(dir, "tag", "-a", "-m", "private", "private")
	m.Git(dir, "update-ref", "refs/remotes/origin/gone", "HEAD")
	m.Git(m.remote, "tag", "public", "main")
	for _, setting := range []string{
		"fetch.prune true", "fetch.pruneTags true", "transfer.fsckObjects true", "remote.origin.tagOpt --tags",
		"remote.origin.fetch ^refs/byleave/*", "remote.origin.fetch ^refs/heads/main", "remote.origin.push refs/tags/*:refs/tags/*",
		"push.followTags true", "remote.origin.mirror true", "push.gpgSign true", "push.pushOption merge_request.create",
		"remote.origin.pushurl " + m.remote, "remote.origin.pushurl " + m.remote + ".down", "core.logAllRefUpdates always",
	} {
		key, value, _ := strings.Cut(setting, " ")
		m.Git(dir, "config", "--add", key, value)
	}
	for _, hook := range []string{"pre-push", "reference-transaction"} {
		m.script(dir, ".git/hooks/"+hook, "exit 1")
	}
	m.exercise(m.open(dir))
	same(t, "local tags", m.Git(dir, "tag"), "private")
	same(t, "remote tags", m.Git(m.remote, "tag"), "public")
	same(t, "local refs on the remote", m.Git(m.remote, "for-each-ref", "refs/byleave-local", "refs/remotes"), "")
	same(t, "FETCH_HEAD exists", fileExists(dir+"/.git/FETCH_HEAD"), false)
	m.Git(dir, "rev-parse", "--verify", "origin/gone")
}

func TestPushThatLeadsElsewhere(t *testing.T) {
	t.Parallel()
	for name, divert := range map[string]func(m *team, to string){
		"pushurl":       func(m *team, to string) { m.Git(m.seed, "config", "remote.origin.pushurl", to) },
		"pushInsteadOf": func(m *team, to string) { m.Git(m.seed, "config", "--global", "url."+to+".pushInsteadOf", m.url()) },
		"receivepack": func(m *team, to string) {
			m.Git(m.seed, "config", "remote.origin.receivepack", "git-receive-pack "+to+" #")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			divert(m, m.Bare("fork.git"))
			c := m.open(m.seed)
			c.add("board", "a")
			done, err := c.Sync("origin", refs.LogPrefix, noon)
			errorHas(t, err, "byleave.remote")
			same(t, "published", len(done.Published), 0)
			noError(t, c.AddNote(refs.ID(m.Git(m.seed, "rev-parse", "HEAD")), noon, "receipt"))
			errorHas(t, c.SyncNotes("origin", refs.LogPrefix, noon), "byleave.remote")
		})
	}
}

func TestPushByAnotherRouteToTheSameRepository(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	m.Git(m.seed, "config", "url."+m.remote+".pushInsteadOf", m.url())
	c := m.open(m.seed)
	c.add("board", "a")
	same(t, "published", len(c.sync().Published), 1)
	noError(t, c.AddNote(refs.ID(m.Git(m.seed, "rev-parse", "HEAD")), noon, "receipt"))
	noError(t, c.SyncNotes("origin", refs.LogPrefix, noon))
}

func TestEveryKindOfLogSyncs(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.open(m.seed)
	for _, log := range []string{"board", "requests", "grants/main", "landed/main", "unknown"} {
		c.add(log, "a")
	}
	c.sync()
	same(t, "received", strings.Join(m.join("other").pull().Received, " "), "board grants/main landed/main requests")
}

func TestSimilarNames(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.open(m.seed)
	other := m.join("other")
	logs := []string{"grants/main-2", "grants/main2", "grants/main%2Fx", "grants/main%252Fx"}
	for _, log := range logs {
		c.add(log, strings.TrimPrefix(log, "grants/"))
	}
	c.sync()
	m.Git(m.remote, "update-ref", "refs/heads/refs/byleave/grants/main", "refs/byleave/grants/main2")
	for _, log := range append(logs, "grants/main") {
		tip, err := other.FetchLog("origin", refs.LogPrefix, log)
		noError(t, err)
		same(t, log, tip, c.tip(log))
	}

	want := map[string]refs.ID{"refs/heads/rel": ""}
	for _, branch := range []string{"rel/1", "rel/1.0", "rel/1%2F0", "main-2"} {
		want["refs/heads/"+branch] = refs.ID(m.Commit(m.seed, branch))
		m.Git(m.seed, "push", "-q", "origin", "HEAD:refs/heads/"+branch)
	}
	got, err := other.Fetch("origin", "refs/heads/rel", "refs/heads/rel/1", "refs/heads/rel/1.0", "refs/heads/rel/1%2F0", "refs/heads/main-2")
	noError(t, err)
	same(t, "tips", fmt.Sprint(got), fmt.Sprint(want))

	m.Git(m.remote, "branch", "-D", "rel/1")
	got, err = other.Fetch("origin", "refs/heads/rel/1")
	noError(t, err)
	same(t, "a deleted branch", got["refs/heads/rel/1"], "")
}

func TestTipThatIsNoCommit(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.open(m.seed)
	c.add("grants/main", "revocation")
	c.sync()
	m.Git(m.remote, "tag", "-a", "-m", "tag", "v1", "main")
	for i, junk := range []string{"main:src/a.txt", "main^{tree}", "v1"} {
		m.Git(m.remote, "update-ref", "refs/byleave/grants/main", junk)
		tip, err := c.FetchLog("origin", refs.LogPrefix, "grants/main")
		noError(t, err)
		_, _, err = c.ReadLog(tip, c.tip("grants/main"))
		errorHas(t, err, "not a commit")

		c.add("board", fmt.Sprint(i))
		done, err := c.Sync("origin", refs.LogPrefix, noon)
		errorHas(t, err, "git push origin :refs/byleave/grants/main")
		same(t, "published", fmt.Sprint(done.Published), "[board]")
	}
	m.Git(m.seed, "push", "-q", "origin", ":refs/byleave/grants/main")
	c.sync()
	same(t, "remote", m.published("grants/main"), "revocation")
}

func TestAppendRefusesBadBatches(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.open(m.seed)
	errorHas(t, c.Append("board", noon, refs.Batch{"a": nil}, refs.Batch{"b": make([]byte, refs.MaxRecord+1)}), "too large")
	for _, name := range []string{"", ".git", "a/b"} {
		errorHas(t, c.Append("board", noon, batches(name)...), "cannot name a file")
	}
	c.add("board")
	same(t, "tip", c.tip("board"), "")
}
