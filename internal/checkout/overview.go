package checkout

import (
	"errors"
	"strconv"
	"time"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/scope"
)

// A Summary is a task as the board shows it.
type Summary struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	State   State     `json:"state"`
	Owner   string    `json:"owner"`
	Target  string    `json:"target"`
	Branch  string    `json:"branch,omitempty"`
	Scope   []string  `json:"scope"`
	Updated time.Time `json:"updated"`
}

// Summarize returns a task's summary in a given state.
func Summarize(t *board.Task, state State) Summary {
	return Summary{
		ID:      t.ID,
		Title:   t.Title,
		State:   state,
		Owner:   t.Owner,
		Target:  t.Target,
		Branch:  t.Branch,
		Scope:   scope.Strings(t.Scope()),
		Updated: t.Updated,
	}
}

// A memo is a task's state, kept so that listing the board does not verify every
// grant again. It is for display; whatever decides something verifies afresh.
type memo struct {
	task, basis string
	state       State
	until       time.Time // when a grant or key behind it expires
}

// Overview returns the open tasks, or with closed all of them, oldest first.
func (c *Checkout) Overview(closed bool) ([]Summary, error) {
	b, err := c.Board()
	if err != nil {
		return nil, err
	}
	tasks, err := b.Tasks()
	if err != nil {
		return nil, err
	}
	const stamp = "states 1"
	path := c.Repo.CachePath(c.Repo.Name(), "states")
	now := c.Now()
	value, _ := cache.Load(path, stamp)
	known := make(map[string]memo, len(tasks))
	for _, m := range cache.GetList(cache.NewDecoder(value), getMemo) {
		known[m.task] = m
	}
	summaries := make([]Summary, 0, len(tasks))
	memos := make([]memo, 0, len(tasks))
	bases := map[string]*basis{}
	changed := false
	for _, t := range tasks {
		if !t.Open(now) {
			if closed {
				summaries = append(summaries, Summarize(t, Standing{Task: t}.Overall(now)))
			}
			continue
		}
		if bases[t.Target] == nil {
			if bases[t.Target], err = c.basisOf(t.Target); err != nil {
				return nil, err
			}
		}
		m := known[t.ID]
		if basis := bases[t.Target]; m.basis != basis.of(t) || !now.Before(m.until) {
			if m, err = c.workOut(t, basis); err != nil {
				return nil, err
			}
			changed = true
		}
		summaries = append(summaries, Summarize(t, m.state))
		memos = append(memos, m)
	}
	if changed {
		var e cache.Encoder
		cache.PutList(&e, memos, putMemo)
		_ = cache.Store(path, stamp, e.String()) // they can be worked out again
	}
	return summaries, nil
}

// A basis is all that the states of one target's tasks depend on.
type basis struct {
	policy    string
	revision  func(task, branch string) string
	keyExpiry time.Time
}

func (b *basis) of(t *board.Task) string {
	return b.policy + b.revision(t.ID, t.Branch) + " " + strconv.FormatInt(t.Updated.UnixNano(), 36) + strconv.Itoa(t.Size())
}

func (c *Checkout) basisOf(name string) (*basis, error) {
	t, err := c.TargetNamed(name)
	if err != nil {
		return nil, err
	}
	b := &basis{policy: cache.Name(c.policyStamp(t)), keyExpiry: c.Now().Add(board.Idle)}
	if p, err := c.PolicyOf(t); err == nil {
		for _, a := range p.Approvers() {
			for _, key := range a.Keys {
				if at := key.Expires(); at.After(c.Now()) && at.Before(b.keyExpiry) {
					b.keyExpiry = at
				}
			}
		}
		if p.GateBlocks() {
			b.policy += cache.FileStamp(c.IndexPath())
		}
	} else if !errors.Is(err, ErrNoPolicy) {
		return nil, err
	}
	log, err := c.Grants(name)
	if err != nil {
		return nil, err
	}
	b.revision, err = log.Revisions()
	return b, err
}

func (c *Checkout) workOut(t *board.Task, b *basis) (memo, error) {
	s, err := c.Standing(t)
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
