//go:build unix

package refs_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/byleave/byleave/refs"
)

// TestMain doubles as a writer that a test can kill: it appends the record that
// $WRITER_RECORD names and syncs, saying when each has been acknowledged.
func TestMain(m *testing.M) {
	record := os.Getenv("WRITER_RECORD")
	if record == "" {
		os.Exit(m.Run())
	}
	must := func(err error) {
		if err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
	}
	repo, err := refs.Open(context.Background(), ".", refs.Options{Env: os.Environ()})
	must(err)
	noise := make([]byte, 8<<10) // it does not compress, so a size limit can cut it off
	_, _ = rand.NewChaCha8([32]byte([]byte(fmt.Sprintf("%32s", record)))).Read(noise)
	must(repo.Append("board", noon, refs.Batch{record: noise}))
	fmt.Println("stored")
	_, err = repo.Sync("origin", refs.LogPrefix, noon)
	must(err)
	fmt.Println("published")
	repo.Close()
}

// A victim is a clone whose writer meets faults while a peer writes too.
type victim struct {
	*team
	c, peer member
	stored  []string
	runs    int
}

// newVictim puts a git on the writer's PATH that runs $FAULT, with the real git
// as $GIT, whenever it is called for the $STEP'th time or that is "all".
func newVictim(t *testing.T) *victim {
	m := newTeam(t)
	git, err := exec.LookPath("git")
	noError(t, err)
	m.script("", "bin/git", `GIT='`+git+`'
echo >>"$CALLS"
if [ "$STEP" = all ] || [ "$(wc -l <"$CALLS")" -eq "$STEP" ]; then eval "$FAULT"; fi
exec "$GIT" "$@"`)
	return &victim{team: m, c: m.join("c"), peer: m.open(m.seed)}
}

// write runs the writer once, and returns what it said and how often it ran git.
func (v *victim) write(step any, fault string) (said string, calls int) {
	v.runs++
	record := fmt.Sprint("w", v.runs)
	counter := filepath.Join(v.Dir, fmt.Sprint("calls", v.runs))
	v.peer.add("board", fmt.Sprint("p", v.runs))
	v.peer.sync()
	v.stored = append(v.stored, fmt.Sprint("p", v.runs))

	self, err := os.Executable()
	noError(v.t, err)
	said = v.Try(v.c.Root(), "", "env", "PATH="+filepath.Join(v.Dir, "bin")+":"+os.Getenv("PATH"), "WRITER_RECORD="+record,
		"CALLS="+counter, fmt.Sprint("STEP=", step), "FAULT="+fault, self).Stdout
	if strings.HasPrefix(said, "stored\n") {
		v.stored = append(v.stored, record)
	}
	if strings.HasSuffix(said, "published\n") {
		v.peer.pull()
		same(v.t, "the acknowledged record is on the remote", slices.Contains(strings.Fields(v.peer.records("board")), record), true)
	}
	count, err := os.ReadFile(counter)
	noError(v.t, err)
	return said, len(count)
}

// recover checks that one sync publishes all that was acknowledged.
func (v *victim) recover() {
	v.c.sync()
	published := strings.Fields(v.published("board"))
	for _, record := range v.stored {
		same(v.t, record+" is on the remote", slices.Contains(published, record), true)
	}
	v.Git(v.c.Root(), "fsck", "--strict")
	v.Git(v.remote, "fsck", "--strict")
}

func TestKilledAtEveryStep(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]string{
		"writer before git": `kill -9 $PPID; exit 1`,
		"writer after git":  `"$GIT" "$@"; kill -9 $PPID; exit 1`,
		"git before":        `kill -9 $$`,
		"git after":         `"$GIT" "$@"; kill -9 $$`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newVictim(t)
			for step := 1; ; step++ {
				said, calls := v.write(step, fault)
				if calls < step {
					same(t, "with no fault", said, "stored\npublished\n")
					same(t, "steps were tried", step > 6, true)
					break
				}
			}
			v.recover()
		})
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	v := newVictim(t)
	for step := 1; ; step++ {
		// With the signal ignored, a write fails as it does on a full disk.
		if _, calls := v.write(step, `trap "" XFSZ; ulimit -f `+fmt.Sprint(step%2)); calls < step {
			break
		}
	}
	for _, blocks := range []string{"0", "1"} {
		if said, _ := v.write("all", `trap "" XFSZ; ulimit -f `+blocks); strings.HasPrefix(said, "stored") {
			t.Errorf("a record that could not be written was acknowledged: %s", said)
		}
	}
	v.recover()
}

// The worst that git gc --prune=now can do is to look before a ref moves and
// delete afterwards. This gc is made of git's own steps, paused at that point.
func TestGCThatLooksTooEarly(t *testing.T) {
	t.Parallel()
	v := newVictim(t)
	const fault = `case "$*" in *" update-ref "*|*" fetch "*) ;; *) exec "$GIT" "$@";; esac
"$GIT" pack-refs --all
"$GIT" rev-list --objects --all >"$CALLS.reached"
"$GIT" "$@"; status=$?
for file in .git/objects/??/*; do
	grep -q "^..${file##*/}" "$CALLS.reached" || rm -f "$file"
done
exit $status`
	for step := 1; ; step++ {
		said, calls := v.write(step, fault)
		same(t, "the writer", said, "stored\npublished\n")
		v.Git(v.c.Root(), "fsck", "--strict")
		if calls < step {
			break
		}
	}
	v.recover()
	kept, _ := filepath.Glob(v.c.Root() + "/.git/objects/pack/*.keep")
	same(t, "packs kept from gc", len(kept), 0)
}

func TestGCAlongside(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.join("c")
	peer := m.open(m.seed)
	var stop atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() {
		for !stop.Load() {
			m.Try(c.Root(), "", "git", "gc", "-q", "--prune=now") // it may lose a lock to the writer
		}
	})
	end := func() { stop.Store(true); wg.Wait() }
	defer end()
	var want []string
	for i := range 10 {
		want = append(want, fmt.Sprint(i, "c"), fmt.Sprint(i, "p"))
		peer.add("board", want[2*i+1])
		peer.sync()
		c.add("board", want[2*i])
		noError(t, c.UpdateLocal("note", func([]byte) []byte { return []byte(fmt.Sprint("note", i)) }))
		c.sync()
	}
	end()
	m.Git(c.Root(), "fsck", "--strict")
	same(t, "board", m.open(c.Root()).records("board"), strings.Join(want, " "))
}

func TestCutOffPush(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	var cut atomic.Value
	m.Git(m.seed, "remote", "set-url", "origin", m.serve(func(backend http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if !strings.HasSuffix(req.URL.Path, "/git-receive-pack") || cut.Load() == "nothing" {
				backend.ServeHTTP(w, req)
				return
			}
			body, _ := io.ReadAll(req.Body)
			if cut.Load() == "request" {
				body = body[:len(body)-30]
			}
			req.Body = io.NopCloser(bytes.NewReader(body))
			req.ContentLength = int64(len(body))
			backend.ServeHTTP(httptest.NewRecorder(), req)
			panic(http.ErrAbortHandler)
		})
	}))
	c := m.open(m.seed)
	for _, part := range []string{"request", "answer"} {
		cut.Store(part)
		c.add("board", part)
		if _, err := c.Sync("origin", refs.LogPrefix, noon); err == nil || errors.Is(err, refs.ErrRefused) {
			t.Fatalf("with the %s cut off: got %v, want a failure that is no refusal", part, err)
		}
	}
	cut.Store("nothing")
	same(t, "repairs", len(c.sync().Repaired), 0)
	same(t, "remote", m.published("board"), "answer request")
	same(t, "commits", m.Git(m.remote, "rev-list", "--count", "refs/byleave/board"), "2")
	m.Git(m.remote, "fsck", "--strict")
}
