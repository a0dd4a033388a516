package task

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/byleave/byleave/internal/advise"
	"github.com/byleave/byleave/internal/binding"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A Declaration is the command line of byleave declare.
type Declaration struct {
	Items  []scope.Item
	Reason string
	Target string        // of a new task; the work tree's if empty
	Wait   time.Duration // for an approver's answer
}

// Declare adds to the current task's declaration, publishes that, tells the
// approvers if it asks them anything new, and waits for their answer. With a
// [*remote.UnpublishedError] the outcome is still good.
func Declare(c *checkout.Checkout, d Declaration) (Outcome, error) {
	remote.FetchTarget(c, d.Target)
	_, _ = remote.Fetch(c) // the record is worth keeping without it, and publishing says what is wrong
	t, added, err := Record(c, d)
	if err != nil {
		return Outcome{}, err
	}
	_, unpublished := remote.Publish(c, "")
	s, err := StatusOf(c, t)
	if err != nil {
		return Outcome{}, err
	}
	// An account that may push only its own branch can still be told of a grant.
	relayed := errors.Is(unpublished, refs.ErrRefused)
	if o := s.outcome(d.Items); o.State == Pending && (unpublished == nil || relayed) {
		if added && !relayed {
			announce(c, t, d.Reason, o)
		}
		if d.Wait > 0 {
			c.Notifyf("waiting up to %s for %s to run: %s", text.Span(d.Wait), text.List(o.Approvers, "or"), s.command(d.Items, relayed))
			if s, err = await(c, t, d); err != nil {
				return Outcome{}, err
			}
		}
	}
	o := s.outcome(d.Items)
	o.Message = s.word(o, d.Items, relayed) + forkAdvice(c, o.State)
	if relayed && o.State == Granted {
		return o, nil
	}
	return o, unpublished
}

func announce(c *checkout.Checkout, t *board.Task, reason string, o Outcome) {
	advise.Announce(c, advise.Announcement{
		Event:     policy.AtRequest,
		Task:      t.ID,
		Title:     t.Title,
		By:        c.Author(),
		Reason:    reason,
		Target:    t.Target,
		Branch:    t.Branch,
		Scope:     o.Scope,
		Approvers: o.Approvers,
	})
}

// Record stores a declaration in this clone, making a task if there is none. It
// reports whether that told the board anything new.
func Record(c *checkout.Checkout, d Declaration) (t *board.Task, added bool, err error) {
	p, err := c.Policy()
	if err != nil {
		return nil, false, err
	}
	if err := p.CheckWaivers(d.Items); err != nil {
		return nil, false, err
	}
	for _, problem := range p.UnknownKeys() {
		c.Notifyf("%v", problem)
	}
	reason := strings.TrimSpace(d.Reason)
	t, records, err := taskFor(c, d)
	if err != nil {
		return nil, false, err
	}
	r := t.Record(board.Declare, c.Author(), c.Now())
	r.Reason = reason
	// The inbox drops what pins have stood in for, so declaring that again is a new request.
	need := sync.OnceValue(func() Need { return pushedNeed(c, t.Target) })
	r.Scope = slices.DeleteFunc(slices.Clone(d.Items), func(it scope.Item) bool {
		return slices.ContainsFunc(t.Declarations(), func(have board.Declaration) bool {
			return have.Item == it && (reason == "" || reason == have.Reason) && !need().Answers(have)
		})
	})
	added = len(r.Scope) > 0
	if added {
		records = append(records, r)
	}
	return t, added, record(c, t, records...)
}

// taskFor returns the task that a declaration goes to, with the records that make
// it or that give it this branch.
func taskFor(c *checkout.Checkout, d Declaration) (*board.Task, []board.Record, error) {
	choice, err := Current(c)
	if err != nil {
		return nil, nil, err
	}
	t := choice.Task
	if t == nil || d.Target != "" && d.Target != t.Target {
		create, err := claim(c, d)
		t = new(board.Task)
		t.Apply(create)
		return t, []board.Record{create}, err
	}
	start := t.Record(board.Start, c.Author(), c.Now())
	if t.Branch == "" {
		start.Branch, err = c.WorkBranch(t.Target)
	}
	if start.Branch == "" && t.Open(c.Now()) {
		return t, nil, err
	}
	return t, []board.Record{start}, err
}

// claim returns the record that makes a task for a first declaration, and makes it
// current. Declarations that race agree on the id of the one that binds it first.
func claim(c *checkout.Checkout, d Declaration) (board.Record, error) {
	title := cmp.Or(strings.TrimSpace(d.Reason), "Change "+strings.Join(scope.Strings(d.Items), ", "))
	seen, _, _ := c.Binding() // one that cannot be read is being replaced
	b, err := c.Board()
	if err != nil {
		return board.Record{}, err
	}
	bound, err := b.Task(seen.Task)
	if err != nil {
		return board.Record{}, err
	}
	create, err := draft(c, text.Cut(title, 80), d.Target)
	if err != nil {
		return create, err
	}
	if seen.Task != "" && bound == nil { // a rival has bound it, and has yet to record it
		create.Task = seen.Task
	}
	holds, err := binding.Swap(c.Repo.Repo, create.Branch, seen, binding.Binding{Task: create.Task, Target: cmp.Or(d.Target, seen.Target)})
	if err != nil {
		return create, WriteFailure(err)
	}
	create.Task = holds.Task
	markExamined(c, create.Target, create.Task)
	return create, nil
}

// await fetches the logs until the declared items are no longer pending, or the
// time is up, and returns how the task then stands.
func await(c *checkout.Checkout, t *board.Task, d Declaration) (s Status, err error) {
	err = remote.Poll(c, d.Wait, func() (bool, error) {
		if t, err = Find(c, t.ID); err != nil {
			return false, err
		}
		s, err = StatusOf(c, t)
		return s.State(d.Items...) != Pending, err
	})
	return s, err
}

// Drop takes items out of the current task's declaration, and publishes that. With
// a [*remote.UnpublishedError] the outcome is still good.
func Drop(c *checkout.Checkout, items []scope.Item) (Outcome, error) {
	t, err := Fetch(c, "")
	if err != nil {
		return Outcome{}, err
	}
	r := t.Record(board.Drop, c.Author(), c.Now())
	for _, it := range items {
		i := slices.IndexFunc(t.Scope(), func(have scope.Item) bool { return have.Contains(it) && it.Contains(have) })
		if i < 0 {
			return Outcome{}, fmt.Errorf("task %s has not declared %s; byleave task show lists what it has", text.Short(t.ID), it)
		}
		r.Scope = append(r.Scope, t.Scope()[i])
	}
	if err := record(c, t, r); err != nil {
		return Outcome{}, err
	}
	_, unpublished := remote.Publish(c, "")
	s, err := StatusOf(c, t)
	if err != nil {
		return Outcome{}, err
	}
	message := "dropped from task " + text.Short(t.ID) + ": " + strings.Join(scope.Strings(items), ", ")
	return Outcome{Task: t.ID, State: s.State(), Target: t.Target, Scope: scope.Strings(t.Scope()), Message: message}, unpublished
}
