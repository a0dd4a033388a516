package refs

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/gitcmd"
)

const (
	// retryTimeout is how long a writer keeps trying against others.
	retryTimeout = time.Minute
	// abandoned is the age at which a lock of git's is taken for a dead process's.
	abandoned = 5 * time.Second
)

// errRace reports an update that another writer got in before.
var errRace = errors.New("another writer came first")

// retry calls try until it stops losing races or limit has passed. The pause
// starts at the time that one try takes and doubles, with jitter, so that rivals
// spread out on a slow link as on a fast one.
func (r *Repo) retry(limit time.Duration, try func() error) error {
	deadline := time.Now().Add(limit)
	for pause := 10 * time.Millisecond; ; {
		start := time.Now()
		err := try()
		pause = min(2*max(pause, time.Since(start)), limit/3)
		left := time.Until(deadline)
		if !errors.Is(err, errRace) || left <= 0 || !r.sleep(rand.N(min(pause, max(left, limit/12)))) {
			return err
		}
	}
}

func (r *Repo) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-r.git.Context().Done():
		return false
	}
}

// raced marks the failures that a retry can cure. A lock that has been abandoned
// was left by a killed git. On one of byleave's own refs it is removed. Any other
// is the user's to judge, and waiting for it would be in vain.
func (r *Repo) raced(err error) error {
	for _, lock := range r.locksIn(err) {
		if info, statErr := os.Stat(lock); statErr != nil || time.Since(info.ModTime()).Abs() < abandoned {
			continue
		}
		path := filepath.ToSlash(lock)
		own := strings.Contains(path, "/"+LogPrefix+"/") || strings.Contains(path, "/"+localPrefix)
		if own && os.Remove(lock) == nil {
			continue
		}
		return fmt.Errorf("%s is locked; if no git is running, delete %s", strings.TrimSuffix(filepath.Base(lock), ".lock"), lock)
	}
	if gitcmd.Mentions(err, "but expected", "reference already exists", "File exists", "cannot lock references",
		"reference is missing", "incorrect old value", "shallow file has changed") {
		return fmt.Errorf("%w: %w", errRace, err)
	}
	return err
}

// locksIn returns the lock files of this repository that git says were in its way.
func (r *Repo) locksIn(err error) (locks []string) {
	var e *gitcmd.Error
	if !errors.As(err, &e) {
		return nil
	}
	if r.git.Settings.Reftable && gitcmd.Mentions(err, "cannot lock references") {
		return []string{filepath.Join(r.git.Common, "reftable", "tables.list.lock")}
	}
	for line := range strings.Lines(e.Stderr) {
		_, rest, _ := strings.Cut(line, "Unable to create '")
		if path, _, ok := strings.Cut(rest, ".lock': File exists"); ok && !strings.HasPrefix(line, "remote:") {
			locks = append(locks, gitcmd.Abs(r.git.Root, path+".lock"))
		}
	}
	return locks
}
