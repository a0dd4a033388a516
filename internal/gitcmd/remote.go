package gitcmd

import (
	"errors"
	"net/url"
	"slices"
	"sync"
	"time"
)

// Remote is [Runner.Output] for a command that is meant to reach a remote, which
// is the argument after "--". It runs under a [Watch]. Give a fetch or a push
// --progress, so that the watch can see the remote at work.
//
// Once a remote has timed out, calls to it fail at once for as long again, so
// that a command which makes several waits only for the first.
func (r *Runner) Remote(args ...string) (string, error) {
	remote := remoteIn(args)
	if err := r.remotes.recentTimeout(remote); err != nil {
		return "", err
	}
	online := *r
	online.noLazyFetch = false
	w := online.newWatch(remote, args)
	defer w.Close()
	out, err := w.run(nil)
	if timeout, ok := errors.AsType[*TimeoutError](err); ok {
		r.remotes.noteTimeout(timeout)
	}
	return out, err
}

// remoteIn returns the remote that a command names, fit to be shown.
func remoteIn(args []string) string {
	i := slices.Index(args, "--")
	if i < 0 || i == len(args)-1 {
		return "the remote"
	}
	if u, err := url.Parse(args[i+1]); err == nil && u.User != nil {
		u.User = nil // it may be a token
		return u.String()
	}
	return args[i+1]
}

// remotes is what a Runner has learned about the remotes that it has called.
type remotes struct {
	announced sync.Map // the remotes that the user knows to be slow

	mu       sync.Mutex
	last     *TimeoutError
	lastTime time.Time
}

func (s *remotes) noteTimeout(err *TimeoutError) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = err
	s.lastTime = time.Now()
}

func (s *remotes) recentTimeout(remote string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last != nil && s.last.Remote == remote && time.Since(s.lastTime) < s.last.After {
		return s.last
	}
	return nil
}
