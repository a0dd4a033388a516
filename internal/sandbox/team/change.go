package team

import (
	"fmt"
	"time"
)

// Advance moves the clock, and the dates of new commits with it.
func (tm *Team) Advance(d time.Duration) {
	tm.Now = tm.Now.Add(d)
	tm.Env = append(tm.Env, fmt.Sprintf("GIT_COMMITTER_DATE=%d +0000", tm.Now.Unix()))
}

// Change commits files, given as path and content in turn, and returns the commit's id.
func (c *Clone) Change(message string, files ...string) string {
	c.team.t.Helper()
	for i := 0; i < len(files); i += 2 {
		c.Write(files[i], files[i+1])
	}
	return c.Commit(message)
}

// Offer is [Clone.Change] on a branch that starts afresh from main as this clone
// knows it, and is then pushed.
func (c *Clone) Offer(branch, message string, files ...string) string {
	c.team.t.Helper()
	c.Git("checkout", "-q", "-B", branch, "origin/main")
	id := c.Change(message, files...)
	c.Git("push", "-qf", "origin", branch)
	return id
}
