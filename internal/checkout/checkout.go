// Package checkout reads one repository as byleave sees it: its target, its
// policy, its logs and its graph. It uses no network, moves no ref, and writes
// nothing but caches.
//
// Everything is read on first use and then kept, so the hook pays only for what
// an edit makes it ask. A Checkout is not safe for concurrent use.
package checkout

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/binding"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/environ"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
	"github.com/byleave/byleave/signing"
)

// Env is the world outside the repository.
type Env struct {
	Dir     string // absolute; where the user stands
	Environ []string
	Now     func() time.Time
	// Notify takes remarks for the user that are not the command's result. It may be nil.
	Notify func(message string)
	// Progress, if set, is told how far an index build is.
	Progress func(done, total int)

	Offline  bool // use no network
	ReadOnly bool // write no cache and no local state
}

// Getenv returns the value of an environment variable.
func (e Env) Getenv(name string) string { return environ.Get(e.Environ, name) }

// A Checkout is an open repository.
type Checkout struct {
	Env
	Repo *git.Repo
	ctx  context.Context

	fromRefs
	paths       map[refs.ID][]string
	workGraph   lazy[*graph.Graph]
	cachedGraph lazy[*graph.Graph]
	report      graph.Report
	workPaths   []string
}

// fromRefs is what goes stale when a ref moves.
type fromRefs struct {
	bindings      lazy[*binding.Table]
	defaultTarget lazy[Target]
	target        lazy[Target]
	board         lazy[*board.Board]
	requests      lazy[*board.Requests]
	policies      map[policyKey]*policy.Policy
	logs          map[string]*grants.Log
}

// lazy holds a value from its first use on.
type lazy[T any] struct {
	done  bool
	value T
	err   error
}

func (l *lazy[T]) get(load func() (T, error)) (T, error) {
	if !l.done {
		l.value, l.err = load()
		l.done = true
	}
	return l.value, l.err
}

// Open returns the work tree that holds env.Dir.
func Open(ctx context.Context, env Env) (*Checkout, error) {
	if env.Notify != nil {
		ctx = gitcmd.WithNotify(ctx, env.Notify)
	}
	repo, err := git.Open(ctx, env.Dir, refs.Options{Env: env.Environ, NoLazyFetch: env.Offline, NoCache: env.ReadOnly})
	if err != nil {
		return nil, err
	}
	c := &Checkout{Env: env, Repo: repo, ctx: ctx, paths: map[refs.ID][]string{}}
	c.Reload()
	if repo.IsServer() {
		repo.SetLogPrefix(func() string { return c.defaultPolicy().RemoteRefs })
	}
	return c, nil
}

// Close releases the processes and files that c holds.
func (c *Checkout) Close() {
	c.Reload()
	for _, g := range []*graph.Graph{c.workGraph.value, c.cachedGraph.value} {
		if g != nil {
			g.Close()
		}
	}
	c.Repo.Close()
}

// Reload drops all that was read from refs. Whoever moves one calls it.
func (c *Checkout) Reload() {
	if c.board.value != nil {
		c.board.value.Close()
	}
	if c.requests.value != nil {
		c.requests.value.Close()
	}
	for _, log := range c.logs {
		log.Close()
	}
	c.fromRefs = fromRefs{policies: map[policyKey]*policy.Policy{}, logs: map[string]*grants.Log{}}
}

// Context returns the context that the checkout was opened with.
func (c *Checkout) Context() context.Context { return c.ctx }

// Signer returns the settings with which git would sign here.
func (c *Checkout) Signer() (signing.Settings, error) {
	get, err := c.Repo.Config()
	s := signing.FromGit(get)
	s.Env = c.Environ
	s.Dir = c.Repo.Root()
	return s, err
}

// Notifyf passes a remark to the user.
func (e Env) Notifyf(format string, args ...any) {
	if e.Notify != nil {
		e.Notify(fmt.Sprintf(format, args...))
	}
}

// Author returns how the user appears on the board.
func (c *Checkout) Author() string {
	get, _ := c.Repo.Config() // without it, the environment still has a name
	return text.Cut(cmp.Or(c.Getenv("GIT_AUTHOR_NAME"), get("user.name"), get("user.email"), c.Getenv("USER"), "someone"), 200)
}

// Remote returns the remote to talk to, or "" if all stays local.
func (c *Checkout) Remote() string {
	if c.Offline {
		return ""
	}
	return c.Repo.Settings().Remote
}
