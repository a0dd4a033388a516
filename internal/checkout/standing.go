package checkout

import (
	"errors"
	"slices"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/scope"
)

// State sums up a task, or a part of its declaration.
type State string

// The states.
const (
	Opened  State = "open"    // nothing declared needs a grant
	Pending State = "pending" // an approver has yet to answer
	Granted State = "granted"
	Refused State = "refused"
	Done    State = "done"
	Idle    State = "idle" // closed by time
)

// An Item is a declared scope item with how it stands.
type Item struct {
	board.Declaration
	judge.Request
	State State
}

// A Standing is a task with how each of its items stands.
type Standing struct {
	Task  *board.Task
	Items []Item
}

// State sums up some items of the declaration, or all if none are given.
func (s Standing) State(of ...scope.Item) State {
	for _, state := range []State{Pending, Refused, Granted} {
		if slices.ContainsFunc(s.Items, func(it Item) bool {
			return it.State == state && (len(of) == 0 || slices.Contains(of, it.Item))
		}) {
			return state
		}
	}
	return Opened
}

// Overall is [Standing.State], unless the task is closed.
func (s Standing) Overall(now time.Time) State {
	switch {
	case s.Task.Done():
		return Done
	case !s.Task.Open(now):
		return Idle
	}
	return s.State()
}

// Petition returns the means to ask what leave a scope would take on a target.
func (c *Checkout) Petition(t Target) (judge.Petition, error) {
	p, err := c.PolicyOf(t)
	return judge.Petition{Policy: p, Ranks: c.Ranks, Paths: func() ([]string, error) { return c.targetPaths(t) }}, err
}

// Standing verifies a task's grants against its declaration. Under a target that
// this clone knows no policy of, nothing is protected.
func (c *Checkout) Standing(task *board.Task) (Standing, error) {
	s := Standing{Task: task}
	target, err := c.TargetNamed(task.Target)
	if err != nil {
		return s, err
	}
	petition, err := c.Petition(target)
	if err != nil && !errors.Is(err, ErrNoPolicy) {
		return s, err
	}
	var valid lazy[[]*grants.Grant]
	verify := func() ([]*grants.Grant, error) {
		b, err := c.BearerOf(target, task.ID, task.Branch)
		if err != nil {
			return nil, err
		}
		return b.valid()
	}
	for _, d := range task.Declarations() {
		it := Item{Declaration: d, State: Opened}
		if petition.Policy != nil {
			if it.Request, err = petition.Request(d.Item, func() ([]*grants.Grant, error) { return valid.get(verify) }); err != nil {
				return s, err
			}
		}
		switch {
		case !it.Protected:
		case it.Missing == 0:
			it.State = Granted
		case task.Refused(d):
			it.State = Refused
		default:
			it.State = Pending
		}
		s.Items = append(s.Items, it)
	}
	return s, nil
}

// await fetches the logs until the items of a task are no longer pending, or
// limit has passed, and returns how the task then stands.
func (c *Checkout) await(task *board.Task, items []scope.Item, limit time.Duration) (Standing, error) {
	deadline := time.Now().Add(limit)
	for pause := 250 * time.Millisecond; ; pause = min(pause*3/2, 3*time.Second) {
		s, err := c.Standing(task)
		if err != nil || s.State(items...) != Pending || !time.Now().Before(deadline) {
			return s, err
		}
		select {
		case <-time.After(min(pause, time.Until(deadline))):
		case <-c.ctx.Done():
			return s, c.ctx.Err()
		}
		_ = c.Pull() // the remote may be back before the time is up
		if task, err = c.FindTask(task.ID); err != nil {
			return s, err
		}
	}
}
