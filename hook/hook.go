// Package hook is byleave's write-time door. It reads one event of a coding
// agent, has the judge look at what the agent is about to do or has just done,
// and answers in the agent's dialect.
//
// The hook fails open: its own failure costs its protection and never the
// agent's work. It never waits for the network or for an index build, and it
// never answers "allow", which would take away the user's own approval prompt.
//
// The exported names are a promise: later releases keep them working.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/session"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Options is what the hook knows besides the event.
type Options struct {
	Agent, Event string // for payloads that do not tell
	Dir          string // where the hook runs; used if the event names no folder
	Environ      []string
	Now          func() time.Time // time.Now if nil
	// Executable is the byleave that fetches the logs and refreshes the index in
	// the background. If it is empty, neither is done.
	Executable string
	// Patience is how long git gets, in all, before the hook goes on without it.
	// Zero means four seconds.
	Patience time.Duration
}

// Run answers the event on stdin and returns the exit code. That is 0, except
// for an agent that understands a refusal in no other way.
func Run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer, o Options) int {
	env := checkout.Env{Dir: o.Dir, Environ: o.Environ, Now: o.Now, Offline: true}
	if env.Now == nil {
		env.Now = time.Now
	}
	event, err := agent.Read(stdin, agent.Hint{Agent: o.Agent, Event: o.Event, Getenv: env.Getenv})
	if event.Dir != "" {
		env.Dir = event.Dir
	}
	env.ReadOnly = event.Session == agent.ProbeSession

	timeout := cmp.Or(o.Patience, 4*time.Second)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	c := &call{ctx: ctx, Event: event, env: env, exe: o.Executable}
	c.session = session.Session{ID: event.Session, Subagent: event.Subagent, Probe: env.ReadOnly}
	answered := make(chan agent.Answer, 1)
	go func() { answered <- c.answer(err) }()
	limit := timeout + 2*time.Second
	if event.Moment == agent.Start || event.Moment == agent.After {
		limit += policy.MaxAdviceTime
	}
	select {
	case answer := <-answered:
		return event.Reply(answer, stdout, stderr)
	case <-time.After(limit):
		return 0
	}
}

// A call is one run of the hook.
type call struct {
	agent.Event
	ctx     context.Context
	env     checkout.Env
	exe     string
	session session.Session
	trees   []*tree // every work tree that the call has looked at

	denials, advice, notices []string
}

// answer handles the event. Whatever goes wrong, it returns.
func (c *call) answer(unreadable error) agent.Answer {
	c.attempt(nil, func() error {
		switch {
		case unreadable != nil:
			return fmt.Errorf("cannot read the event: %w", unreadable)
		case c.Moment == agent.Start:
			c.start()
		case c.Moment == agent.Before:
			c.before()
		case c.Moment == agent.After:
			c.after()
		case c.Moment == agent.Stop:
			c.stop()
		}
		return nil
	})
	for _, t := range c.trees {
		if t.Checkout != nil {
			t.Close()
		}
	}
	return agent.Answer{Deny: strings.Join(c.denials, "\n\n"), Advice: strings.Join(c.advice, "\n\n"), Notice: strings.Join(c.notices, "\n")}
}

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
	if c.CanNotify() && c.session.FirstTime(dir, cause(failure)) {
		c.notices = append(c.notices, "byleave: failing open: "+text.Line(text.Cut(failure.Error(), 600))+". CI still checks the change. Run byleave doctor.")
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
