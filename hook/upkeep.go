package hook

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/cache"
)

// upkeepPeriod is how often upkeep is done for an agent without a session start.
const upkeepPeriod = 15 * time.Minute

// upkeep has the logs and the index refreshed, and clears out old sessions.
func (c *call) upkeep(t *tree) error {
	c.fetch(t)
	t.Background(c.exe, "index")
	return c.prune(t)
}

// upkeepIfDue does the upkeep if none was done in this period.
func (c *call) upkeepIfDue(t *tree) error {
	path := t.Repo.CachePath(t.Repo.Name(), "upkeep")
	period := c.env.Now().UTC().Truncate(upkeepPeriod).String()
	// What cannot be noted would be done on every call.
	if _, done := cache.Load(path, period); !done && cache.Store(path, period, "") == nil {
		return c.upkeep(t)
	}
	return nil
}

// fetch starts a fetch of the logs, so that a grant is here by the next attempt.
func (c *call) fetch(t *tree) {
	if settings := t.Repo.Settings(); settings.AutoFetch && settings.Remote != "" {
		t.Background(c.exe, "sync", "--fetch")
	}
}

// prune removes the state of sessions that have long been silent.
func (c *call) prune(t *tree) error {
	if t.ReadOnly {
		return nil
	}
	dir := filepath.Dir(c.sessionDir(t.Repo.CacheDir()))
	entries, _ := os.ReadDir(dir) // no folder, nothing to prune
	for _, e := range entries {
		// A session's folder is old, and its journals' are not, while it is in use.
		journals, _ := os.ReadDir(filepath.Join(dir, e.Name()))
		if !slices.ContainsFunc(append(journals, e), func(j os.DirEntry) bool {
			info, err := j.Info()
			return err != nil || c.env.Now().Sub(info.ModTime()) < sessionAge
		}) {
			_ = os.RemoveAll(filepath.Join(dir, e.Name())) // the next start tries again
		}
	}
	return t.Repo.PruneLocal(sessionsPrefix, func(data []byte) bool { return c.env.Now().Sub(decodeMemory(data).Updated) > sessionAge })
}
