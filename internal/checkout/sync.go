package checkout

import (
	"errors"
	"fmt"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// An UnpublishedError reports records that this clone has and the remote lacks.
type UnpublishedError struct{ Cause error }

func (e *UnpublishedError) Error() string {
	next := "Run byleave sync when the remote can be reached."
	if errors.Is(e.Cause, refs.ErrRefused) {
		next = "If the host takes only branches, set remote_refs: refs/heads/byleave in " + policy.ConfigPath + "; then run byleave sync."
	}
	return fmt.Sprintf("the record is kept in this clone, and nobody has seen it yet: %v\n%s", e.Cause, next)
}

func (e *UnpublishedError) Unwrap() error { return e.Cause }

// Kept reports whether err leaves the record that was being written in place.
func Kept(err error) bool { return err == nil || errors.As(err, new(*UnpublishedError)) }

// Remote returns the remote to talk to, or "" if all stays local.
func (c *Checkout) Remote() string {
	if c.Offline {
		return ""
	}
	return c.Repo.Settings().Remote
}

// prefixes returns where the logs are on the remote, and where a change in the
// work tree would move them.
func (c *Checkout) prefixes() (current, proposed string, err error) {
	p, err := c.Policy()
	if errors.Is(err, ErrNoPolicy) {
		return refs.LogPrefix, "", nil
	} else if err != nil {
		return "", "", err
	}
	return p.RemoteRefs, p.ProposedRefs, nil
}

// Fetch fetches the logs, unless all stays local.
func (c *Checkout) Fetch() (done refs.Synced, err error) {
	defer c.forget()
	if c.Remote() == "" {
		return done, nil
	}
	current, proposed, err := c.prefixes()
	for _, prefix := range []string{proposed, current} {
		if prefix != "" && err == nil {
			done, err = c.Repo.Pull(c.Remote(), prefix, c.Now())
			c.reportRepairs(done)
		}
	}
	if errors.Is(err, refs.ErrFetch) {
		err = fmt.Errorf("%w\nCheck the remote and your credentials, or pass --offline to use this clone's copy", err)
	}
	return done, err
}

// Pull is [Checkout.Fetch] for a command that is about to read a log.
func (c *Checkout) Pull() error {
	_, err := c.Fetch()
	return err
}

// tryPull is [Checkout.Pull] for a command that is about to write: its record is
// worth keeping even if the remote is down, and publishing will say so.
func (c *Checkout) tryPull() { _ = c.Pull() }

// Sync fetches the logs and publishes what the remote lacks. If the remote
// refuses the target's remote_refs, fallback is tried, else the work tree's.
func (c *Checkout) Sync(fallback string) (done refs.Synced, err error) {
	if c.Remote() != "" {
		current, proposed, err := c.prefixes()
		if err != nil {
			return done, err
		}
		if fallback != "" && fallback != current {
			proposed = fallback
		}
		done, err = c.Repo.Sync(c.Remote(), current, c.Now())
		if errors.Is(err, refs.ErrRefused) && proposed != "" {
			done, err = c.Repo.Sync(c.Remote(), proposed, c.Now())
		}
		c.reportRepairs(done)
		if err != nil {
			return done, &UnpublishedError{err}
		}
	}
	c.forget()
	c.Warm()
	return done, nil
}

// Publish is [Checkout.Sync] for a command that has just written.
func (c *Checkout) Publish() error { return c.PublishTo("") }

// PublishTo is [Checkout.Publish] with a fallback for remote_refs.
func (c *Checkout) PublishTo(fallback string) error {
	if c.Offline && c.Repo.Settings().Remote != "" {
		c.Notifyf("kept in this clone; byleave sync publishes it")
	}
	_, err := c.Sync(fallback)
	return err
}

// Warm reads the policy and the logs, so that the hook finds them cached and, in
// a partial clone, present.
func (c *Checkout) Warm() {
	// Whoever needs one of these meets its error again.
	_, _ = c.Policy()
	_, _ = c.Board()
	if t, err := c.Target(); err == nil {
		_, _ = c.Grants(t.Name)
	}
}

// FetchTarget brings a target's remote-tracking ref up to date, if the remote
// can be reached.
func (c *Checkout) FetchTarget(name string) {
	if c.Remote() != "" && refs.CheckBranch(name) == nil {
		_ = c.Repo.FetchBranch(c.Remote(), name) // fetching the logs reports a dead remote
		c.forget()
	}
}

func (c *Checkout) reportRepairs(done refs.Synced) {
	for _, log := range done.Repaired {
		c.Notifyf("the log %s was rewound or deleted on %s; repaired it from this clone", log, c.Remote())
	}
	for _, log := range done.Lost {
		c.Notifyf("the log %s was rewound or deleted on %s; byleave sync repairs it from this clone", log, c.Remote())
	}
}

func (c *Checkout) reportSkipped(log string, skipped func() []string) {
	if c.Notify == nil {
		return
	}
	if reports := skipped(); len(reports) > 0 {
		where := "the log " + log
		if log == board.Log {
			where = "the board"
		}
		c.Notifyf("skipped %s in %s, such as %s", text.Count(len(reports), "malformed record"), where, reports[0])
	}
}
