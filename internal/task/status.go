package task

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/remote"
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

// A Status is a task with how each of its items stands.
type Status struct {
	Task  *board.Task
	Items []Item
}

// State sums up some items of the declaration, or all if none are given.
func (s Status) State(of ...scope.Item) State {
	for _, state := range []State{Pending, Refused, Granted} {
		if slices.ContainsFunc(s.Items, func(it Item) bool {
			return it.State == state && (len(of) == 0 || slices.Contains(of, it.Item))
		}) {
			return state
		}
	}
	return Opened
}

// MayBePinned reports whether pins may have taken the place of a waiting declaration in
// the inbox. It judges nothing, so the hook may call it.
func (s Status) MayBePinned(c *checkout.Checkout) bool {
	if !slices.ContainsFunc(s.Items, func(it Item) bool { return it.Pin && it.State == Pending }) {
		return false
	}
	pushed, _ := remote.Pushed(c, s.Task.Branch) // what is no branch has not been pushed
	return pushed != ""
}

// Overall is [Status.State], unless the task is closed.
func (s Status) Overall(now time.Time) State {
	switch {
	case s.Task.Done():
		return Done
	case !s.Task.Open(now):
		return Idle
	}
	return s.State()
}

// ForecastFor returns the means to ask which grants a scope would take on a target.
func ForecastFor(c *checkout.Checkout, t checkout.Target) (judge.Forecast, error) {
	p, err := c.TargetPolicy(t)
	return judge.Forecast{
		Policy: p,
		Ranks:  func() (*graph.Graph, error) { return ranks(c) },
		Paths:  func() ([]string, error) { return c.Paths(t.Tip) },
		IsLink: func(path string) (bool, error) {
			stored, err := c.Stored(t.Tip, path)
			onDisk, _ := c.OnDisk(path) // what cannot be read is no link
			return stored.IsLink() || onDisk.IsLink(), err
		},
	}, err
}

// StatusOf verifies a task's grants against its declaration. Under a target that
// this clone knows no policy of, nothing is protected.
func StatusOf(c *checkout.Checkout, t *board.Task) (Status, error) {
	s := Status{Task: t}
	target, err := c.TargetNamed(t.Target)
	if err != nil {
		return s, err
	}
	forecast, err := ForecastFor(c, target)
	if err != nil && !errors.Is(err, checkout.ErrNoPolicy) {
		return s, err
	}
	valid := sync.OnceValues(func() ([]*grants.Grant, error) {
		selection, err := permit.ForTask(c, forge.Any, target, t.ID, t.Branch)
		if err != nil {
			return nil, err
		}
		return selection.Valid()
	})
	for _, d := range t.Declarations() {
		it := Item{Declaration: d, State: Opened}
		if forecast.Policy != nil {
			if it.Request, err = forecast.Request(d.Item, valid); err != nil {
				return s, err
			}
		}
		switch {
		case !it.Protected:
		case it.Missing == 0:
			it.State = Granted
		case t.Refused(d):
			it.State = Refused
		default:
			it.State = Pending
		}
		s.Items = append(s.Items, it)
	}
	return s, nil
}

// Answered reports whether the work here has its grants, and this clone has no
// signed record that the remote lacks. Then nobody needs to see the task any more.
func Answered(c *checkout.Checkout) bool {
	if state, err := ownState(c); err != nil || state != Granted {
		return false
	}
	p, err := c.Policy()
	if err != nil {
		return false
	}
	logs, err := c.Repo.Unpublished(c.Remote(), p.RemoteRefs)
	return err == nil && !slices.ContainsFunc(logs, func(log string) bool { return log != refname.Board && log != refname.Requests })
}
