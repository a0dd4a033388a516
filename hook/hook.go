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
	timeout := cmp.Or(o.Patience, 4*time.Second)
	event, unreadable := readEvent(stdin, agent.Hint{Agent: o.Agent, Event: o.Event, Getenv: env.Getenv}, timeout)
	if event.Dir != "" {
		env.Dir = event.Dir
	}
	env.ReadOnly = event.Session == agent.ProbeSession

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	newCall := func() *call {
		s := session.Session{ID: event.Session, Subagent: event.Subagent, Probe: env.ReadOnly}
		return &call{ctx: ctx, Event: event, env: env, exe: o.Executable, session: s, stderr: stderr}
	}
	limit := timeout + 2*time.Second
	if event.Moment == agent.Start || event.Moment == agent.After {
		limit += policy.MaxAdviceTime
	}
	answer, inTime := within(limit, func() agent.Answer { return newCall().answer(unreadable) })
	if !inTime {
		late := newCall()
		late.failOpen(nil, fmt.Errorf("the hook had no answer after %s", text.Span(limit)))
		answer.Notice = strings.Join(late.notices, "\n")
	}
	return event.Reply(answer, stdout, stderr)
}

var errUnfinished = errors.New("it had not arrived whole")

// readEvent gives up on a caller that never finishes its payload.
func readEvent(stdin io.Reader, hint agent.Hint, limit time.Duration) (agent.Event, error) {
	type result struct {
		event agent.Event
		err   error
	}
	r, inTime := within(limit, func() (r result) {
		r.event, r.err = agent.Read(stdin, hint)
		return r
	})
	if !inTime {
		r.err = fmt.Errorf("%w after %s", errUnfinished, text.Span(limit))
	}
	return r.event, r.err
}

// within returns what work does, unless that takes longer than limit. The work is
// then left behind, to end with the process.
func within[T any](limit time.Duration, work func() T) (result T, inTime bool) {
	done := make(chan T, 1)
	go func() { done <- work() }()
	select {
	case result = <-done:
		return result, true
	case <-time.After(limit):
		return result, false
	}
}

// A call is one run of the hook.
type call struct {
	agent.Event
	ctx     context.Context
	env     checkout.Env
	exe     string
	session session.Session
	stderr  io.Writer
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
