package task

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
)

// states keeps the tasks' states from one listing of the board to the next, so that
// it does not verify every grant again. It is for display; whatever decides
// something verifies afresh.
type states struct {
	c       *checkout.Checkout
	known   map[string]memo
	kept    []memo
	bases   map[string]*basis // by target
	changed bool
}

// A memo is one task's state, with what it was derived from.
type memo struct {
	task, basis string
	state       State
	until       time.Time // when a grant or key behind it expires
}

// A basis is all that the states of one target's tasks depend on. The target's tip
// is no part of it: a landing that spends a task's grant also closes the task.
type basis struct {
	policy    string
	revision  func(task, branch string) string
	keyExpiry time.Time
}

func statesPath(c *checkout.Checkout) string { return c.Repo.CachePath(c.Repo.Name(), "states") }

func loadStates(c *checkout.Checkout) *states {
	value, _ := cache.Load(statesPath(c), "")
	memos := cache.GetList(cache.NewDecoder(value), getMemo)
	s := &states{c: c, known: make(map[string]memo, len(memos)), bases: map[string]*basis{}}
	for _, m := range memos {
		s.known[m.task] = m
	}
	return s
}

func (s *states) save() {
	if s.changed {
		var e cache.Encoder
		cache.PutList(&e, s.kept, putMemo)
		_ = cache.Store(statesPath(s.c), "", e.String()) // they can be worked out again
	}
}

func (s *states) of(t *board.Task) (state State, err error) {
	b := s.bases[t.Target]
	if b == nil {
		if b, err = basisOf(s.c, t.Target); err != nil {
			return "", err
		}
		s.bases[t.Target] = b
	}
	m := s.known[t.ID]
	if m.basis != b.of(t) || !s.c.Now().Before(m.until) {
		m, err = workOut(s.c, t, b)
		s.changed = true
	}
	s.kept = append(s.kept, m)
	return m.state, err
}

func (b *basis) of(t *board.Task) string {
	return b.policy + b.revision(t.ID, t.Branch) + " " + strconv.FormatInt(t.Updated.UnixNano(), 36) + strconv.Itoa(t.Size())
}

func basisOf(c *checkout.Checkout, name string) (*basis, error) {
	target, err := c.TargetNamed(name)
	if err != nil {
		return nil, err
	}
	log, err := c.Grants(name)
	if err != nil {
		return nil, err
	}
	b := &basis{keyExpiry: c.Now().Add(board.Idle)}
	if b.revision, err = log.Revisions(); err != nil {
		return nil, err
	}
	p, err := c.TargetPolicy(target)
	if errors.Is(err, checkout.ErrNoPolicy) {
		return b, nil
	}
	if err != nil {
		return nil, err
	}
	for _, a := range p.Approvers() {
		for _, key := range a.Keys {
			if at := key.Expires(); at.After(c.Now()) && at.Before(b.keyExpiry) {
				b.keyExpiry = at
			}
		}
	}
	b.policy, err = policyDigest(c, p, target)
	return b, err
}

// policyDigest changes whenever what a declaration reaches can: with the policy,
// and with the target's protected files.
func policyDigest(c *checkout.Checkout, p *policy.Policy, target checkout.Target) (string, error) {
	var e cache.Encoder
	policy.Put(&e, p)
	if p.GateBlocks() {
		e.Text(cache.FileStamp(c.IndexPath()))
	}
	written := cache.Name(e.String())
	return cache.Remember(c.Repo.CachePath("protected", cache.Name(target.Name)), written+string(target.Tip), func() (string, error) {
		paths, err := c.Paths(target.Tip)
		protected := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			return !slices.ContainsFunc(p.Protect, func(e policy.Entry) bool { return e.Paths.Match(path) })
		})
		return cache.Name(written, cache.Name(protected...)), err
	})
}

func workOut(c *checkout.Checkout, t *board.Task, b *basis) (memo, error) {
	s, err := StatusOf(c, t)
	m := memo{task: t.ID, basis: b.of(t), state: s.State(), until: b.keyExpiry}
	for _, it := range s.Items {
		for _, g := range it.Grants {
			if at := g.Statement().Expires; at.Before(m.until) {
				m.until = at
			}
		}
	}
	return m, err
}

func putMemo(e *cache.Encoder, m memo) {
	e.Text(m.task)
	e.Text(m.basis)
	e.Text(string(m.state))
	e.Time(m.until)
}

func getMemo(d *cache.Decoder) memo {
	return memo{task: d.Text(), basis: d.Text(), state: State(d.Text()), until: d.Time()}
}
