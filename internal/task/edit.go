package task

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/binding"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
)

// record stores records for t in this clone, and folds them into it.
func record(c *checkout.Checkout, t *board.Task, records ...board.Record) error {
	if len(records) == 0 {
		return nil
	}
	defer c.Reload()
	if err := board.Append(c.Repo.Repo, c.Now(), records...); err != nil {
		return WriteFailure(err)
	}
	for _, r := range records {
		t.Apply(r)
	}
	return nil
}

// WriteFailure points an agent in a sandbox to the way out.
func WriteFailure(err error) error {
	for _, sign := range []string{"Read-only file system", "Permission denied", "insufficient permission", "Operation not permitted"} {
		if strings.Contains(err.Error(), sign) {
			return fmt.Errorf("%w. The git directory is read-only here, as in an agent's sandbox: use the tools of byleave's MCP server, which runs outside it", err)
		}
	}
	return err
}

// New makes a task and makes it current. An empty target is the work tree's.
func New(c *checkout.Checkout, title, target string) (*board.Task, error) {
	create, err := draft(c, title, target)
	if err != nil {
		return nil, err
	}
	t := new(board.Task)
	if err := record(c, t, create); err != nil {
		return nil, err
	}
	return t, adopt(c, t, create.Branch, target)
}

// draft returns the record that makes a task.
func draft(c *checkout.Checkout, title, chosen string) (r board.Record, err error) {
	target, err := remote.FindTarget(c, chosen)
	if err != nil {
		return r, err
	}
	r = (&board.Task{ID: ledger.RandomID()}).Record(board.Create, c.Author(), c.Now())
	r.Title = strings.TrimSpace(title)
	r.Target = target.Name
	r.Branch, err = c.WorkBranch(target.Name)
	return r, err
}

// adopt makes a task current on a branch or, if that is empty, in the work tree.
// A chosen target replaces the one that held there.
func adopt(c *checkout.Checkout, t *board.Task, branch, chosen string) error {
	defer c.Reload()
	markExamined(c, t.Target, t.ID)
	old, _, _ := c.Binding() // one that cannot be read is being replaced
	return binding.Set(c.Repo.Repo, branch, binding.Binding{Task: t.ID, Target: cmp.Or(chosen, old.Target)})
}

// Start makes t current, opens it again if it was closed, and gives it this
// branch. The task's own target is only the board's word, so the work tree takes
// it only if it is given as chosen.
func Start(c *checkout.Checkout, t *board.Task, chosen string) error {
	target, err := remote.FindTarget(c, chosen)
	if err != nil {
		return err
	}
	if target.Name != t.Target {
		c.Notifyf("task %s is for %s, and this work tree's target is %s; to use its grants, run byleave task start %[1]s --target %[4]s",
			text.Short(t.ID), t.Target, target.Name, text.Shell(t.Target))
	}
	r := t.Record(board.Start, c.Author(), c.Now())
	if r.Branch, err = c.WorkBranch(t.Target); err != nil {
		return err
	}
	if !t.Open(c.Now()) || r.Branch != "" && r.Branch != t.Branch {
		if err := record(c, t, r); err != nil {
			return err
		}
	}
	return adopt(c, t, r.Branch, chosen)
}

// Finish closes t. Its grants stay valid.
func Finish(c *checkout.Checkout, t *board.Task) error {
	if !t.Done() {
		if err := record(c, t, t.Record(board.Finish, c.Author(), c.Now())); err != nil {
			return err
		}
	}
	defer c.Reload()
	return binding.Release(c.Repo.Repo, t.ID)
}

// Refuse answers no to all that t has asked for so far.
func Refuse(c *checkout.Checkout, t *board.Task, reason string) error {
	r := t.Record(board.Refuse, c.Author(), c.Now())
	r.Reason = strings.TrimSpace(reason)
	if r.Reason == "" {
		return errors.New("a refusal needs a reason, which the agent is shown; give one with --reason")
	}
	return record(c, t, r)
}
