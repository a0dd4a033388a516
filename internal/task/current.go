// Package task is what a work tree's author does with the board: making a task,
// declaring its scope, and seeing how far its grants have come.
package task

import (
	"errors"
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/remote"
)

// errNoTask reports a work tree without a current task.
var errNoTask = errors.New("there is no current task; give an id, or make one with byleave task new TITLE")

// A Choice is the task that a work tree is on.
type Choice struct {
	// ID is the task whose grants apply. It outlives the board's failure and, on the
	// task's own branch, its closing, since grants depend on neither.
	ID   string
	Task *board.Task // nil unless it is open, or named in the environment
}

// Current returns the work tree's task: $BYLEAVE_TASK, else this branch's, else the
// one that the branch shares with the work that it was cut from. It closes the task
// if its work has landed.
func Current(c *checkout.Checkout) (Choice, error) {
	if named := strings.TrimSpace(c.Getenv("BYLEAVE_TASK")); named != "" {
		t, err := Find(c, named)
		if err != nil {
			return Choice{ID: named}, fmt.Errorf("$BYLEAVE_TASK: %w", err)
		}
		return Choice{ID: t.ID, Task: t}, nil
	}
	choice, err := choose(c)
	if err != nil || choice.Task == nil || !closeIfLanded(c, choice.Task) {
		return choice, err
	}
	return choose(c)
}

func choose(c *checkout.Checkout) (choice Choice, err error) {
	bound, own, err := c.Binding()
	if err != nil {
		return choice, err
	}
	choice.ID = bound.Task
	b, err := c.Board()
	if err != nil {
		return choice, err
	}
	branch, err := c.WorkBranch(bound.Target)
	if err != nil {
		return choice, err
	}
	if bound.Task != "" {
		t, err := b.Task(bound.Task)
		switch {
		case err != nil:
			return choice, err
		case t != nil && t.Open(c.Now()):
			choice.Task = t
		case t != nil && t.Done() && (!own || t.Branch != branch):
			choice.ID = ""
		}
	}
	if branch == "" || choice.Task != nil && own {
		return choice, nil
	}
	t, err := b.OnBranch(branch, c.Now())
	if t == nil && err == nil && choice.Task == nil {
		t, err = shared(c, b)
	}
	if t != nil {
		choice = Choice{ID: t.ID, Task: t}
	}
	return choice, err
}

// shared returns the open task that this branch's commits name, or else that of a
// branch whose unlanded commits it has.
func shared(c *checkout.Checkout, b *board.Board) (*board.Task, error) {
	target, err := c.Target()
	if err != nil || b.Empty() {
		return nil, err
	}
	head, err := c.Repo.Ref("HEAD")
	if err != nil || head == "" || head == target.Tip || target.Tip == "" {
		return nil, err
	}
	trailers, err := permit.Trailers(c.Repo, target.Tip, head)
	if err != nil {
		return nil, err
	}
	for _, id := range trailers {
		if t, _ := b.Find(id); t != nil && t.Open(c.Now()) { // a trailer may name anything
			return t, nil
		}
	}
	relatives, err := cache.Remember(c.Repo.CachePath(c.Repo.Name(), "relatives"), string(target.Tip+head), func() (string, error) {
		branches, err := c.Repo.BranchesSharing(head, target.Tip)
		return strings.Join(branches, " "), err
	})
	for _, branch := range strings.Fields(relatives) {
		if t, err := b.OnBranch(branch, c.Now()); err != nil || t != nil && t.Target == target.Name {
			return t, err
		}
	}
	return nil, err
}

// Find returns the task whose id starts with prefix, or the current task if that
// is empty.
func Find(c *checkout.Checkout, prefix string) (*board.Task, error) {
	if prefix == "" {
		choice, err := Current(c)
		if choice.Task == nil && err == nil {
			err = errNoTask
		}
		return choice.Task, err
	}
	b, err := c.Board()
	if err != nil {
		return nil, err
	}
	return b.Find(prefix)
}

// Fetch is [Find] after fetching the logs. A dead remote matters only if this
// clone does not know the task.
func Fetch(c *checkout.Checkout, prefix string) (*board.Task, error) {
	_, unreachable := remote.Fetch(c)
	t, err := Find(c, prefix)
	if err != nil {
		return nil, errors.Join(err, unreachable)
	}
	return t, nil
}
