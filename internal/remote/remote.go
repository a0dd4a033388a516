// Package remote exchanges a checkout's logs and targets with the team's remote.
// Under --offline, and in a repository without a remote, it does nothing.
package remote

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// An UnpublishedError reports records that this clone has and the remote lacks.
type UnpublishedError struct {
	Cause  error
	prefix string // where the logs were to go
}

func (e *UnpublishedError) Error() string {
	return fmt.Sprintf("the record is kept in this clone, and nobody has seen it yet: %v\n%s", e.Cause, e.advice())
}

func (e *UnpublishedError) advice() string {
	switch {
	case !errors.Is(e.Cause, refs.ErrRefused):
		return "Run byleave sync when the remote can be reached."
	case git.RefusalKind(e.Cause) == gitcmd.RefusedUnsigned:
		return "The remote takes only signed commits. Set commit.gpgSign, with a key that needs no passphrase typed, or exempt " + e.prefix +
			"/* from that rule; then run byleave sync."
	case e.prefix == refs.LogPrefix:
		return "If the host takes only branches, set remote_refs: refs/heads/byleave in " + policy.ConfigPath + "; then run byleave sync."
	}
	return "Let this account push to " + e.prefix + "/*, and exempt those refs from the remote's branch rules; then run byleave sync."
}

func (e *UnpublishedError) Unwrap() error { return e.Cause }

// Kept reports whether err leaves the record that was being written in place.
func Kept(err error) bool { return err == nil || errors.As(err, new(*UnpublishedError)) }

// prefixes returns where the logs are on the remote, and where a change in the
// work tree would move them.
func prefixes(c *checkout.Checkout) (current, proposed string, err error) {
	p, err := c.Policy()
	if errors.Is(err, checkout.ErrNoPolicy) {
		return refs.LogPrefix, "", nil
	}
	if err != nil {
		return "", "", err
	}
	return p.RemoteRefs, p.ProposedRefs, nil
}

// Fetch brings the remote's records into this clone's logs.
func Fetch(c *checkout.Checkout) (done refs.Synced, err error) {
	if c.Remote() == "" {
		return done, nil
	}
	defer c.Reload()
	current, proposed, err := prefixes(c)
	for _, prefix := range []string{proposed, current} {
		if prefix != "" && err == nil {
			done, err = c.Repo.Pull(c.Remote(), prefix, c.Now())
			reportRepairs(c, done)
		}
	}
	if p, _ := c.Policy(); err == nil && p != nil && p.Once { // reading the prefixes has met any error
		_ = c.Repo.PullNotes(c.Remote(), current, c.Now()) // without them, a spent grant is left to the check
	}
	if errors.Is(err, refs.ErrFetch) {
		err = fmt.Errorf("%w\nCheck the remote and your credentials, or pass --offline to use this clone's copy", err)
	}
	return done, err
}

// Publish fetches the logs, and pushes the records that the remote lacks. If the
// remote refuses them under the target's remote_refs, it tries fallback or, if
// that is empty, the work tree's remote_refs.
func Publish(c *checkout.Checkout, fallback string) (done refs.Synced, err error) {
	if c.Offline && c.Repo.Settings().Remote != "" {
		c.Notifyf("kept in this clone; byleave sync publishes it")
	}
	defer Warm(c)
	if c.Remote() == "" {
		return done, nil
	}
	current, proposed, err := prefixes(c)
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
	reportRepairs(c, done)
	if err != nil {
		return done, &UnpublishedError{Cause: err, prefix: cmp.Or(proposed, current)}
	}
	return done, nil
}

// Warm reads the policy and the logs afresh, so that the hook finds them cached
// and, in a partial clone, present.
func Warm(c *checkout.Checkout) {
	c.Reload()
	// Whoever needs one of these meets its error again.
	_, _ = c.Policy()
	_, _ = c.Board()
	if t, err := c.Target(); err == nil {
		_, _ = c.Grants(t.Name)
	}
}

func reportRepairs(c *checkout.Checkout, done refs.Synced) {
	for _, log := range done.Repaired {
		c.Notifyf("the log %s was rewound or deleted on %s; repaired it from this clone", log, c.Remote())
	}
	for _, log := range done.Lost {
		c.Notifyf("the log %s was rewound or deleted on %s; byleave sync repairs it from this clone", log, c.Remote())
	}
}
