package task

import (
	"slices"
	"time"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/permit"
)

// closeAll records that some tasks' work has landed. Every clone writes the same
// record, dated so that whatever the task gains later comes after it.
func closeAll(c *checkout.Checkout, tasks ...*board.Task) error {
	if len(tasks) == 0 {
		return nil
	}
	var records []board.Record
	for _, t := range tasks {
		r := t.Record(board.Finish, "", time.Time{})
		t.Apply(r)
		records = append(records, r)
	}
	defer c.Reload()
	return board.Append(c.Repo.Repo, c.Now(), records...)
}

// CloseLanded closes a target's open tasks whose work it now holds, and returns their ids.
func CloseLanded(c *checkout.Checkout, target string) (ids []string, err error) {
	b, err := c.Board()
	if err != nil {
		return nil, err
	}
	tasks, err := b.Tasks()
	tasks = slices.DeleteFunc(tasks, func(t *board.Task) bool { return t.Target != target || !t.Open(c.Now()) })
	if err != nil || len(tasks) == 0 {
		return nil, err
	}
	closeLanded(c, target, tasks)
	for _, t := range tasks {
		if !t.Open(c.Now()) {
			ids = append(ids, t.ID)
		}
	}
	return ids, nil
}

// A Landing is a change that a target has just taken.
type Landing struct {
	Remote string // that holds the board; empty for this repository
	Prefix string // of the logs there
	Target string
	Names  permit.Names
}

// CloseNamed closes the open tasks that a landing came from, publishes that, and
// returns their ids.
func CloseNamed(c *checkout.Checkout, l Landing) (ids []string, err error) {
	if len(l.Names.Tasks)+len(l.Names.Branches) == 0 {
		return nil, nil
	}
	if l.Remote != "" {
		if _, err := c.Repo.Pull(l.Remote, l.Prefix, c.Now()); err != nil {
			return nil, err
		}
		c.Reload()
	}
	b, err := c.Board()
	if err != nil {
		return nil, err
	}
	tasks, err := b.Tasks()
	if err != nil {
		return nil, err
	}
	tasks = slices.DeleteFunc(tasks, func(t *board.Task) bool {
		named := slices.Contains(l.Names.Tasks, t.ID) || slices.Contains(l.Names.Branches, t.Branch)
		return !named || t.Target != l.Target
	})
	// This clone may have closed one already, without telling anybody.
	publish := len(tasks) > 0 && l.Remote != ""
	tasks = slices.DeleteFunc(tasks, func(t *board.Task) bool { return !t.Open(c.Now()) })
	for _, t := range tasks {
		ids = append(ids, t.ID)
	}
	if err := closeAll(c, tasks...); err != nil || !publish {
		return ids, err
	}
	_, err = c.Repo.Sync(l.Remote, l.Prefix, c.Now())
	return ids, err
}
