// Package checkout is one work tree as byleave sees it: its target, its policy,
// its task, its grants and its graph.
//
// Everything is read on first use and then kept, so the hook pays only for what
// an edit makes it ask. A Checkout is not safe for concurrent use.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/environ"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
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

// A Checkout is an open work tree.
type Checkout struct {
	Env
	Repo *refs.Repo
	ctx  context.Context

	local    lazy[*local]
	target   lazy[Target]
	current  lazy[current]
	board    lazy[*board.Board]
	graph    lazy[*graph.Graph]
	last     lazy[*graph.Graph]
	report   graph.Report
	policies map[string]*policy.Policy
	logs     map[string]*grants.Log
	paths    map[string][]string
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
	repo, err := refs.Open(ctx, env.Dir, refs.Options{Env: env.Environ, NoLazyFetch: env.Offline, NoCache: env.ReadOnly})
	if err != nil {
		return nil, err
	}
	c := &Checkout{Env: env, Repo: repo, ctx: ctx}
	c.forget()
	return c, nil
}

// Close releases the processes and files that c holds.
func (c *Checkout) Close() {
	c.forget()
	for _, g := range []*graph.Graph{c.graph.value, c.last.value} {
		if g != nil {
			g.Close()
		}
	}
	c.Repo.Close()
}

// forget drops all that was read from refs, after they have moved.
func (c *Checkout) forget() {
	if c.board.value != nil {
		c.board.value.Close()
	}
	for _, log := range c.logs {
		log.Close()
	}
	c.local = lazy[*local]{}
	c.target = lazy[Target]{}
	c.current = lazy[current]{}
	c.board = lazy[*board.Board]{}
	c.policies = map[string]*policy.Policy{}
	c.logs = map[string]*grants.Log{}
	c.paths = map[string][]string{}
}

// Context returns the context that the checkout was opened with.
func (c *Checkout) Context() context.Context { return c.ctx }

// Fold reports whether paths that differ in letter case are one file here.
func (c *Checkout) Fold() bool { return c.Repo.Settings().IgnoreCase }

// Signer returns the settings with which git would sign here.
func (c *Checkout) Signer() (signing.Settings, error) {
	get, err := c.Repo.Config()
	s := signing.FromGit(get)
	s.Env = c.Environ
	s.Dir = c.Repo.Root()
	return s, err
}

// Notifyf passes a remark to the user.
func (c *Checkout) Notifyf(format string, args ...any) {
	if c.Notify != nil {
		c.Notify(fmt.Sprintf(format, args...))
	}
}

// Path turns a path as the user typed it, relative to where she stands, into one
// from the root. As in git, a leading ":/" means the root.
func (c *Checkout) Path(typed string) (string, error) {
	if rest, ok := strings.CutPrefix(typed, ":/"); ok {
		return "./" + rest, nil
	}
	// A symlink that leads to the repository is followed, and one inside it is not.
	dir, err := filepath.EvalSymlinks(c.Dir)
	if err != nil {
		return "", err
	}
	abs := filepath.Join(dir, typed)
	if filepath.IsAbs(typed) {
		abs = filepath.Clean(typed)
	}
	for base := abs; ; base = filepath.Dir(base) {
		if resolved, err := filepath.EvalSymlinks(base); err == nil && resolved == c.Repo.Root() {
			rel, err := filepath.Rel(base, abs)
			return filepath.ToSlash(rel), err
		}
		if base == filepath.Dir(base) {
			return "", errors.New("lies outside the repository; name a path inside it")
		}
	}
}

// Scope reads scope items as the user typed them. A directory gets its slash.
func (c *Checkout) Scope(typed []string) ([]scope.Item, error) {
	var items []scope.Item
	for _, s := range typed {
		it, err := scope.ParseWith(s, func(p string) (string, error) {
			path, err := c.Path(p)
			if info, statErr := os.Lstat(filepath.Join(c.Repo.Root(), path)); statErr == nil && info.IsDir() || strings.HasSuffix(p, "/") {
				path += "/"
			}
			return path, err
		})
		if err != nil {
			return nil, err
		}
		if it.Symbol != "" {
			if language, _ := graph.LanguageOf(it.Path); language == "" {
				return nil, fmt.Errorf("scope %q: byleave reads no symbols in files like %s; name the file instead", s, it.Path)
			}
		}
		if !slices.Contains(items, it) {
			items = append(items, it)
		}
	}
	return items, nil
}
