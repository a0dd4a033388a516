package gitcmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// DefaultTimeout is how long a remote may be silent, unless byleave.timeout
	// or [WithTimeout] says otherwise.
	DefaultTimeout = 20 * time.Second
	// promptTimeout is how long a person may take over a password.
	promptTimeout = 5 * time.Minute
	notifyAfter   = 1500 * time.Millisecond
	pollEvery     = 250 * time.Millisecond
)

type (
	notifyKey  struct{}
	timeoutKey struct{}
)

// WithNotify returns a context under which a slow call to a remote says what it
// waits for, once for each remote. notify is called from another goroutine, but
// never after the call has returned.
func WithNotify(ctx context.Context, notify func(message string)) context.Context {
	return context.WithValue(ctx, notifyKey{}, notify)
}

// WithTimeout returns a context under which a remote may be silent for at most
// d. It can only shorten the timeout, and cuts off no transfer that is moving.
func WithTimeout(ctx context.Context, d time.Duration) context.Context {
	return context.WithValue(ctx, timeoutKey{}, d)
}

func (r *Runner) timeout() time.Duration {
	timeout := cmp.Or(r.Settings.Timeout, DefaultTimeout)
	if d, ok := r.ctx.Value(timeoutKey{}).(time.Duration); ok && d > 0 {
		return min(d, timeout)
	}
	return timeout
}

// A TimeoutError reports a remote that stayed silent for too long.
type TimeoutError struct {
	Remote string
	After  time.Duration
}

func (e *TimeoutError) Error() string {
	return fmt.Sprintf("%s did not answer for %v (if it is only slow, allow more with git config byleave.timeout SECONDS)", e.Remote, e.After)
}

// A Watch ends a git command, and all that it has started, once it has waited
// too long on a remote that makes no progress.
//
// Progress is output on stderr, or pack data coming in. Git shows no meter for a
// few large objects, so it is asked to copy that data to a file, which the watch
// keeps emptying. A server's keep-alive packets are not progress.
type Watch struct {
	Cmd *exec.Cmd // not yet started; the watch owns its Stderr

	runner *Runner // under the context that cancel ends
	cancel context.CancelCauseFunc
	remote string // "" if git is not expected to reach one
	lazy   bool   // it waits on the remote only while it has a git fetch running
	trace  string // the file of pack data, or ""
	stderr stderrBuffer
}

// Watch returns a command that reads objects, for a caller that needs its pipes.
// In a partial clone any such command may go to the network.
func (r *Runner) Watch(args ...string) *Watch {
	// These run a git of their own in each submodule, and take what time they take.
	walksWorkTree := verb(args) == "status" || verb(args) == "add"
	if !r.Settings.Partial || r.noLazyFetch || walksWorkTree {
		return r.newWatch("", args)
	}
	w := r.newWatch(cmp.Or(r.Settings.Remote, "the remote"), args)
	w.lazy = true
	return w
}

func (r *Runner) newWatch(remote string, args []string) *Watch {
	ctx, cancel := context.WithCancelCause(r.ctx)
	w := &Watch{runner: r.WithContext(ctx), cancel: cancel, remote: remote}
	if remote != "" {
		if f, err := os.CreateTemp("", "byleave-pack-"); err == nil { // without it, stderr is the only sign
			f.Close()
			w.trace = f.Name()
			w.runner = w.runner.WithEnv("GIT_TRACE_PACKFILE=" + w.trace)
		}
	}
	w.Cmd = w.runner.Command(args...)
	w.Cmd.Stderr = &w.stderr
	return w
}

// Failure is [Runner.Failure] for the command, once it has ended.
func (w *Watch) Failure(err error) error { return w.runner.Failure(w.Cmd, err, w.stderr.messages()) }

// Close releases the watch, once the command has ended.
func (w *Watch) Close() {
	w.cancel(nil)
	if w.trace != "" {
		_ = os.Remove(w.trace) // a leftover temporary file harms nothing
	}
}

// run runs the command to its end.
func (w *Watch) run(stdin []byte) (string, error) {
	var stdout strings.Builder
	w.Cmd.Stdout = &stdout
	if stdin != nil {
		w.Cmd.Stdin = bytes.NewReader(stdin)
	}
	if err := w.Cmd.Start(); err != nil {
		return "", w.Failure(err)
	}
	stop := w.Start()
	err := w.Cmd.Wait()
	stop()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return stdout.String(), w.Failure(err)
}

// Start watches the running command until stop is called.
func (w *Watch) Start() (stop func()) {
	if w.remote == "" {
		return func() {}
	}
	done := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() { w.poll(done) })
	return func() {
		close(done)
		wg.Wait()
	}
}

func (w *Watch) poll(done <-chan struct{}) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	pid := w.Cmd.Process.Pid
	timeout := w.runner.timeout()
	// Ticks are counted, not the clock, so that a stopped process or a sleeping
	// machine does not wake to a timeout.
	var waited, silent, prompted time.Duration
	// After a long transfer git checks what came, in silence, for about as long again.
	var transferred time.Duration
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		if w.lazy && !slices.ContainsFunc(descendants(pid), process.isGit) {
			silent = 0
			continue
		}
		silent += pollEvery
		prompt := promptState(pid)
		if prompt != noPrompt && prompted < promptTimeout {
			prompted += pollEvery
			silent = 0
		}
		if prompt != prompting {
			waited += pollEvery
		}
		if w.progressed() {
			transferred = waited
			silent = 0
		}
		if waited == notifyAfter {
			w.notify()
		}
		if silent >= max(timeout, transferred) {
			w.cancel(&TimeoutError{Remote: w.remote, After: timeout})
			return
		}
	}
}

// progressed reports whether anything has come since it was last called.
func (w *Watch) progressed() bool {
	written := w.stderr.fresh.Swap(false)
	info, err := os.Stat(w.trace)
	if err != nil || info.Size() == 0 {
		return written
	}
	return os.Truncate(w.trace, 0) == nil || written // git appends
}

func (w *Watch) notify() {
	notify, ok := w.runner.ctx.Value(notifyKey{}).(func(string))
	if !ok || notify == nil {
		return
	}
	if _, told := w.runner.remotes.announced.LoadOrStore(w.remote, true); !told {
		notify(fmt.Sprintf("waiting for %s (git %s); giving up if it is silent for %v", w.remote, verb(w.Cmd.Args[1:]), w.runner.timeout()))
	}
}
