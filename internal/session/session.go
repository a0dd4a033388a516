// Package session is what the hook remembers between its calls: what an agent has
// changed in a work tree ([Journal]), what it has been shown ([Memory]), and the
// times that the hook failed open ([Failure]).
//
// None of it is pushed, and no verdict of the check reads it. If it is lost, a
// nudge comes twice and the hook has less to say at stop.
package session

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
)

// maxAge is how long a silent session's state is kept.
const maxAge = 7 * 24 * time.Hour

// A Session is one conversation of one agent.
type Session struct {
	ID       string
	Subagent string // shares the journal, and has a memory of its own
	Probe    bool   // doctor is trying the hook, which then leaves no trace
}

func sessionsDir(cacheDir string) string { return filepath.Join(cacheDir, "sessions") }

func (s Session) dir(cacheDir string) string {
	return filepath.Join(sessionsDir(cacheDir), cache.Name(s.ID))
}

// FirstTime reports whether this is the first time that the session meets key.
// It needs only a cache folder, since opening the repository may be what failed.
func (s Session) FirstTime(cacheDir, key string) bool {
	if s.Probe {
		return true
	}
	dir := filepath.Join(s.dir(cacheDir), "told")
	_ = os.MkdirAll(dir, 0o777) // making the file meets the same error
	f, err := os.OpenFile(filepath.Join(dir, cache.Name(key)), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err == nil {
		f.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

// WorkTrees returns the roots of the repository's work trees in which the session
// has changed something.
func (s Session) WorkTrees(c *checkout.Checkout) (roots []string) {
	dir := s.dir(c.Repo.CacheDir())
	entries, _ := os.ReadDir(dir) // no folder, no work
	for _, e := range entries {
		if root, ok := cache.Load(filepath.Join(dir, e.Name(), "root"), journalStamp); ok {
			roots = append(roots, root)
		}
	}
	return roots
}

// Prune removes the state of sessions that have long been silent.
func Prune(c *checkout.Checkout) error {
	if c.ReadOnly {
		return nil
	}
	recent := func(e os.DirEntry) bool {
		info, err := e.Info()
		return err != nil || c.Now().Sub(info.ModTime()) < maxAge
	}
	dir := sessionsDir(c.Repo.CacheDir())
	entries, _ := os.ReadDir(dir) // no folder, nothing to prune
	for _, e := range entries {
		// A session's folder is old, and its journals' are not, while it is in use.
		journals, _ := os.ReadDir(filepath.Join(dir, e.Name()))
		if !recent(e) && !slices.ContainsFunc(journals, recent) {
			_ = os.RemoveAll(filepath.Join(dir, e.Name())) // the next start tries again
		}
	}
	return c.Repo.PruneLocal(memoryPrefix, func(data []byte) bool { return c.Now().Sub(decodeMemory(data).Updated) > maxAge })
}
