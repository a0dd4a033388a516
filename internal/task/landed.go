package task

import (
	"slices"
	"time"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/refs"
)

// A task closes when its work lands. The job on the target says so on the board,
// and each clone also looks for itself, since a team may have no such job. A clone
// remembers the tip up to which it has looked, so it reads each landing once.

// allTasks stands in for a task's id when a whole board is examined.
const allTasks = "all"

// closeIfLanded closes the work tree's task if its work has landed, and reports
// whether it did. If it cannot tell, the task stays open.
func closeIfLanded(c *checkout.Checkout, t *board.Task) bool {
	closed := false
	examine(c, t.Target, t.ID, t.Created, func(a *arrival) error {
		if !a.names(t) && !a.holdsWorkTree(t) {
			return nil
		}
		err := closeAll(c, t)
		closed = err == nil
		return err
	})
	return closed
}

// closeLanded closes those of a target's open tasks, oldest first, whose work has landed.
func closeLanded(c *checkout.Checkout, target string, open []*board.Task) {
	examine(c, target, allTasks, open[0].Created, func(a *arrival) error {
		known, err := c.Repo.BranchNames()
		if err != nil {
			return err
		}
		landed := slices.DeleteFunc(slices.Clone(open), func(t *board.Task) bool {
			if known[t.Branch] {
				return !a.names(t) && !a.holdsBranch(t, t.Branch)
			}
			return !a.names(t) && !a.holdsPin(t)
		})
		return closeAll(c, landed...)
	})
}

func examinedPath(c *checkout.Checkout, target, who string) string {
	return c.Repo.CachePath("examined", cache.Name(target, who))
}

// markExamined notes that nothing up to a target's tip can be a task's landing.
func markExamined(c *checkout.Checkout, target, who string) {
	if t, err := c.TargetNamed(target); err == nil {
		_ = cache.Store(examinedPath(c, target, who), "", string(t.Tip)) // dates will do instead
	}
}

// examine passes look what a target has gained since the last time, or else since a date.
func examine(c *checkout.Checkout, name, who string, from time.Time, look func(*arrival) error) {
	target, err := c.TargetNamed(name)
	last, _ := cache.Load(examinedPath(c, name, who), "")
	if err != nil || c.ReadOnly || target.Tip == "" || target.Tip == refs.ID(last) {
		return
	}
	a := newArrival(c, target, refs.ID(last))
	if last != "" && c.Repo.Contains(target.Tip, a.since) {
		a.exact = who != allTasks
	} else {
		a.since, err = c.Repo.TipAt(target.Tip, from)
	}
	if err == nil && a.read() == nil && (len(a.steps) == 0 || look(a) == nil) {
		markExamined(c, name, who)
	}
}
