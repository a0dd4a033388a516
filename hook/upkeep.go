package hook

import (
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/session"
)

// upkeepPeriod is how often upkeep is done for an agent without a session start.
const upkeepPeriod = 15 * time.Minute

// upkeep has the logs, the index and the survey of neighbours refreshed, and clears out old sessions.
func (c *call) upkeep(t *tree) error {
	c.fetch(t)
	c.background(t, "index")
	c.survey(t)
	return session.Prune(t.Checkout)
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
		c.background(t, "sync", "--fetch")
	}
}
