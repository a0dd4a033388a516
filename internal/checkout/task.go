package checkout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// errNoTask reports a work tree without a current task.
var errNoTask = errors.New("there is no current task; give an id, or make one with byleave task new TITLE")

// Board returns this clone's copy of the board.
func (c *Checkout) Board() (*board.Board, error) {
	return c.board.get(func() (*board.Board, error) {
		b, err := board.Open(c.Repo)
		if err == nil {
			c.reportSkipped(board.Log, b.Skipped)
		}
		return b, err
	})
}

// current is the task that the work tree is on. Its id outlives the board's
// failure and the task's closing, since grants depend on neither.
type current struct {
	id   string
	task *board.Task // nil unless open, or named in the environment
}

func (c *Checkout) findCurrent() (cur current, err error) {
	if named := strings.TrimSpace(c.Getenv("BYLEAVE_TASK")); named != "" {
		if cur.task, err = c.FindTask(named); err != nil {
			return current{id: named}, fmt.Errorf("$BYLEAVE_TASK: %w", err)
		}
		return current{cur.task.ID, cur.task}, nil
	}
	bound, inherited, err := c.binding()
	if err != nil {
		return cur, err
	}
	cur.id = bound.Task
	b, err := c.Board()
	if err != nil {
		return cur, err
	}
	if bound.Task != "" {
		cur.task, err = b.Task(bound.Task)
		if cur.task != nil && !cur.task.Open(c.Now()) {
			cur.task = nil
		}
	}
	if err != nil || cur.task != nil && !inherited {
		return cur, err
	}
	branch, err := c.workBranch(bound.Target)
	if err != nil || branch == "" {
		return cur, err
	}
	own, err := b.OnBranch(branch, c.Now())
	if own != nil {
		cur = current{own.ID, own}
	}
	return cur, err
}

// Task returns the current task, or nil: $BYLEAVE_TASK, else this branch's, else
// the work tree's if this is the target branch, a detached HEAD or a branch that
// was made since.
func (c *Checkout) Task() (*board.Task, error) {
	cur, err := c.current.get(c.findCurrent)
	return cur.task, err
}

// TaskID returns the id whose grants apply here, even if the board cannot be read.
func (c *Checkout) TaskID() string {
	cur, _ := c.current.get(c.findCurrent) // Task reports the error
	return cur.id
}

// FindTask returns the task whose id starts with prefix, or the current task if
// that is empty.
func (c *Checkout) FindTask(prefix string) (*board.Task, error) {
	if prefix == "" {
		t, err := c.Task()
		if t == nil && err == nil {
			err = errNoTask
		}
		return t, err
	}
	b, err := c.Board()
	if err != nil {
		return nil, err
	}
	return b.Find(prefix)
}

// Author returns how the user appears on the board.
func (c *Checkout) Author() string {
	get, _ := c.Repo.Config() // without it, the environment still has a name
	return text.Cut(cmp.Or(c.Getenv("GIT_AUTHOR_NAME"), get("user.name"), get("user.email"), c.Getenv("USER"), "someone"), 200)
}

// record stores records for t in this clone, and folds them into it.
func (c *Checkout) record(t *board.Task, records ...board.Record) error {
	if len(records) == 0 {
		return nil
	}
	defer c.forget()
	if err := board.Append(c.Repo, c.Now(), records...); err != nil {
		return writeFailure(err)
	}
	for _, r := range records {
		t.Apply(r)
	}
	return nil
}

// writeFailure points an agent in a sandbox to the way out.
func writeFailure(err error) error {
	for _, sign := range []string{"Read-only file system", "Permission denied", "insufficient permission", "Operation not permitted"} {
		if strings.Contains(err.Error(), sign) {
			return fmt.Errorf("%w. The git directory is read-only here, as in an agent's sandbox: use the declare tool of byleave's MCP server, which runs outside it", err)
		}
	}
	return err
}

// NewTask makes a task and makes it current. An empty target is the work tree's.
func (c *Checkout) NewTask(title, target string) (*board.Task, error) {
	t := new(board.Task)
	create, adopt, err := c.draftTask(title, target)
	if err == nil {
		err = c.record(t, create)
	}
	if err == nil {
		err = adopt()
	}
	return t, err
}

// draftTask returns the record that makes a task, and the step that makes it
// current once that is stored.
func (c *Checkout) draftTask(title, chosen string) (r board.Record, adopt func() error, err error) {
	target, err := c.TargetOr(chosen)
	if err != nil {
		return r, nil, err
	}
	r = (&board.Task{ID: ledger.RandomID()}).Record(board.Create, c.Author(), c.Now())
	r.Title = strings.TrimSpace(title)
	r.Target = target.Name
	if r.Branch, err = c.workBranch(target.Name); err != nil {
		return r, nil, err
	}
	old, _, _ := c.binding() // one that cannot be read is being replaced
	return r, func() error { return c.bind(r.Branch, binding{r.Task, cmp.Or(chosen, old.Target)}) }, nil
}

// StartTask makes t current, opens it again if it was closed, and gives it this
// branch. The task's own target is only the board's word, so the work tree takes
// it only if it is given as target.
func (c *Checkout) StartTask(t *board.Task, chosen string) error {
	target, err := c.TargetOr(chosen)
	if err != nil {
		return err
	}
	if target.Name != t.Target {
		c.Notifyf("task %s is for %s, and this work tree's target is %s; to use its grants, run byleave task start %[1]s --target %[4]s",
			text.Short(t.ID), t.Target, target.Name, text.Shell(t.Target))
	}
	r := t.Record(board.Start, c.Author(), c.Now())
	if r.Branch, err = c.workBranch(t.Target); err != nil {
		return err
	}
	if !t.Open(c.Now()) || r.Branch != "" && r.Branch != t.Branch {
		if err := c.record(t, r); err != nil {
			return err
		}
	}
	old, _, _ := c.binding() // one that cannot be read is being replaced
	return c.bind(r.Branch, binding{t.ID, cmp.Or(chosen, old.Target)})
}

// FinishTask closes t. Its grants stay valid.
func (c *Checkout) FinishTask(t *board.Task) error {
	if !t.Done() {
		if err := c.record(t, t.Record(board.Finish, c.Author(), c.Now())); err != nil {
			return err
		}
	}
	return c.unbind(t.ID)
}

// Declare adds items to the current task's declaration, making a task if there
// is none. It reports whether that told the board anything new.
func (c *Checkout) Declare(items []scope.Item, reason string) (t *board.Task, added bool, err error) {
	p, err := c.Policy()
	if err != nil {
		return nil, false, err
	}
	if err := p.CheckWaivers(items); err != nil {
		return nil, false, err
	}
	if t, err = c.Task(); err != nil {
		return nil, false, err
	}
	reason = strings.TrimSpace(reason)
	var records []board.Record
	adopt := func() error { return nil }
	if t == nil {
		var create board.Record
		title := text.Cut(cmp.Or(reason, "Change "+strings.Join(scope.Strings(items), ", ")), 80)
		if create, adopt, err = c.draftTask(title, ""); err != nil {
			return nil, false, err
		}
		t = new(board.Task)
		records = []board.Record{create}
		t.Apply(create)
	}
	start := t.Record(board.Start, c.Author(), c.Now())
	if t.Branch == "" {
		if start.Branch, err = c.workBranch(t.Target); err != nil {
			return nil, false, err
		}
	}
	if start.Branch != "" || !t.Open(c.Now()) {
		records = append(records, start)
	}
	r := t.Record(board.Declare, start.By, c.Now())
	r.Reason = reason
	r.Scope = slices.DeleteFunc(slices.Clone(items), func(it scope.Item) bool {
		return slices.ContainsFunc(t.Declarations(), func(d board.Declaration) bool {
			return d.Item == it && (reason == "" || reason == d.Reason)
		})
	})
	added = len(r.Scope) > 0
	if added {
		records = append(records, r)
	}
	if err := c.record(t, records...); err != nil {
		return nil, false, err
	}
	return t, added, adopt()
}

// drop takes items out of the current task's declaration.
func (c *Checkout) drop(items []scope.Item) (*board.Task, error) {
	t, err := c.FindTask("")
	if err != nil {
		return nil, err
	}
	r := t.Record(board.Drop, c.Author(), c.Now())
	for _, it := range items {
		i := slices.IndexFunc(t.Scope(), func(have scope.Item) bool { return have.Contains(it) && it.Contains(have) })
		if i < 0 {
			return nil, fmt.Errorf("task %s has not declared %s; byleave task show lists what it has", text.Short(t.ID), it)
		}
		r.Scope = append(r.Scope, t.Scope()[i])
	}
	return t, c.record(t, r)
}

// Refuse answers no to all that t has asked for so far.
func (c *Checkout) Refuse(t *board.Task, reason string) error {
	r := t.Record(board.Refuse, c.Author(), c.Now())
	r.Reason = strings.TrimSpace(reason)
	if r.Reason == "" {
		return errors.New("a refusal needs a reason, which the agent is shown; give one with --reason")
	}
	return c.record(t, r)
}

// declared returns the current task's scope and the other open tasks' claims on
// the file at path.
func (c *Checkout) declared(path string) (own []scope.Item, others []board.Claim, err error) {
	b, err := c.Board()
	if err != nil {
		return nil, nil, err
	}
	t, err := c.Task()
	if err != nil {
		return nil, nil, err
	}
	if t != nil {
		own = t.Scope()
	}
	others, err = b.Claims(path, c.Now())
	return own, slices.DeleteFunc(others, func(claim board.Claim) bool { return claim.Task == c.TaskID() }), err
}
