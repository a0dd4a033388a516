package hook

import (
	"errors"
	"fmt"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/session"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// attempt runs one part of the hook's work, and lets the rest go on if it fails.
func (c *call) attempt(t *tree, part func() error) {
	defer func() {
		if p := recover(); p != nil {
			c.failOpen(t, fmt.Errorf("internal error: %v", p))
		}
	}()
	if err := part(); err != nil {
		c.failOpen(t, err)
	}
}

// failOpen logs a failure, and tells the user unless this session already has.
func (c *call) failOpen(t *tree, failure error) {
	root := ""
	if t != nil {
		root = t.root
	} else if root, _ = refs.Root(c.env.Dir); root == "" {
		return
	}
	dir, err := refs.CacheDirOf(root)
	if err != nil {
		return
	}
	if !c.env.ReadOnly {
		session.LogFailure(dir, session.Failure{At: c.env.Now().UTC(), Agent: c.Agent, Error: failure.Error()})
	}
	notice := "byleave: failing open: " + text.Line(text.Cut(failure.Error(), 600)) + ". CI still checks the change. Run byleave doctor."
	unread := errors.Is(failure, errUnfinished) || errors.Is(failure, agent.ErrPayloadLimit)
	switch {
	case c.CanNotify() && c.session.FirstTime(dir, cause(failure)):
		c.notices = append(c.notices, notice)
	case unread && c.session.FirstTime(dir, cause(failure)):
		// Nothing says who is calling, and every agent leaves this stream to the user.
		fmt.Fprintln(c.stderr, notice)
	}
}

// cause returns what is at the bottom of a failure. One fault, such as a hung
// git, fails many things, and is worth telling once.
func cause(failure error) string {
	for errors.Unwrap(failure) != nil {
		failure = errors.Unwrap(failure)
	}
	return failure.Error()
}
