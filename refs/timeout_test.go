//go:build unix

package refs_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/refs"
)

func (m *team) openUnder(ctx context.Context, dir string, env ...string) member {
	m.t.Helper()
	repo, err := refs.Open(ctx, dir, refs.Options{Env: append(env, m.Env...)})
	noError(m.t, err)
	m.t.Cleanup(repo.Close)
	return member{repo, m.t}
}

// hangingSSH returns the variables under which git reaches the remote by an ssh
// that never answers and does not go quietly. Each one notes its child's id,
// and both hold the pipe alive open.
func (m *team) hangingSSH() []string {
	m.Run("", "mkfifo", "alive")
	m.script("", "bin/ssh", `trap '' TERM; exec 9<>'`+m.Dir+`/alive'; sleep 600 & echo $! >>'`+m.Dir+`/pids'; wait`)
	return []string{
		"GIT_SSH_COMMAND=" + m.Dir + "/bin/ssh", "GIT_SSH_VARIANT=simple",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.ssh://remote.invalid/.insteadOf", "GIT_CONFIG_VALUE_0=file:///",
	}
}

func (m *team) hungProcesses() []string {
	data, _ := os.ReadFile(filepath.Join(m.Dir, "pids")) // none has started yet
	return strings.Fields(string(data))
}

func (m *team) noneLeftHanging() {
	m.t.Helper()
	alive, err := os.OpenFile(filepath.Join(m.Dir, "alive"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	noError(m.t, err)
	defer alive.Close()
	_ = alive.SetDeadline(time.Now().Add(time.Minute)) // without one, the read fails at once
	if _, err := io.ReadAll(alive); err != nil {
		m.t.Errorf("one of %s is still running: %v", m.hungProcesses(), err)
	}
}

func timedOut(t *testing.T, err error) {
	t.Helper()
	if _, ok := errors.AsType[*gitcmd.TimeoutError](err); !ok {
		t.Fatalf("got %v, want a timeout", err)
	}
}

func TestHungRemote(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	var said []string
	ctx := gitcmd.WithNotify(gitcmd.WithTimeout(t.Context(), 2*time.Second), func(message string) { said = append(said, message) })
	c := m.openUnder(ctx, m.seed, m.hangingSSH()...)
	_, err := c.Pull("origin", refs.LogPrefix, noon)
	timedOut(t, err)
	same(t, "it is ErrFetch", errors.Is(err, refs.ErrFetch), true)
	same(t, "notices", strings.Join(said, "\n"), "waiting for origin (git fetch); giving up if it is silent for 2s")

	_, err = c.RemoteBranches("origin")
	timedOut(t, err)
	same(t, "connections", len(m.hungProcesses()), 1)
	m.noneLeftHanging()
}

func TestHungHookOfTheRemote(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	m.Git(m.remote, "config", "receive.keepAlive", "1")
	m.script(m.remote, "hooks/pre-receive", "sleep 600")
	m.Git(m.seed, "config", "byleave.timeout", "3")
	c := m.open(m.seed)
	c.add("board", "a")
	_, err := c.Sync("origin", refs.LogPrefix, noon)
	timedOut(t, err)
}

func TestHungLazyFetch(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	dir := m.Clone(m.url(), "c", "--filter=blob:none", "--no-checkout")
	c := m.openUnder(gitcmd.WithTimeout(t.Context(), time.Second), dir, m.hangingSSH()...)
	_, err := c.Blob(refs.BlobID([]byte("one\n")))
	timedOut(t, err)
	m.noneLeftHanging()
}

func TestHungFetchHoldsNobodyUp(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	ctx, cancel := context.WithCancel(t.Context())
	hung := m.openUnder(ctx, m.seed, m.hangingSSH()...)
	ended := make(chan error, 1)
	go func() {
		_, err := hung.Pull("origin", refs.LogPrefix, noon)
		ended <- err
	}()
	for len(m.hungProcesses()) == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	c := m.open(m.seed)
	c.add("board", "a")
	c.sync()
	cancel()
	same(t, "the fetch still hung", errors.Is(<-ended, context.Canceled), true)
	m.noneLeftHanging()
}

// A trickle passes on a response a little at a time.
type trickle struct{ http.ResponseWriter }

func (w trickle) Write(data []byte) (int, error) {
	for part := range slices.Chunk(data, 4<<10) {
		if _, err := w.ResponseWriter.Write(part); err != nil {
			return 0, err
		}
		w.ResponseWriter.(http.Flusher).Flush()
		time.Sleep(20 * time.Millisecond)
	}
	return len(data), nil
}

// Git prints nothing while it receives one large object.
func TestSlowTransferIsNotCutOff(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.join("c")
	noise := make([]byte, 2<<20) // ten seconds' worth
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	m.Write(m.seed, "large", string(noise))
	tip := m.Commit(m.seed, "large")
	m.Git(m.seed, "push", "-q", "origin", "main")
	url := m.serve(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { next.ServeHTTP(trickle{w}, req) })
	})
	tips, err := m.openUnder(gitcmd.WithTimeout(t.Context(), 4*time.Second), c.Root()).Fetch(url, "refs/heads/main")
	noError(t, err)
	same(t, "tip", string(tips["refs/heads/main"]), tip)
}
