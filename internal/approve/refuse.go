package approve

import (
	"errors"
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/advise"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A Refused is an answer of no that has just been given.
type Refused struct {
	Task   string     `json:"task"`
	State  task.State `json:"state"`
	Reason string     `json:"reason"`
	Target string     `json:"target"`
	Branch string     `json:"branch,omitempty"`
	PR     int        `json:"pr,omitempty"`
	Commit refs.ID    `json:"commit,omitempty"`
	Posted bool       `json:"posted"` // the reason is on the pull request

	what string
}

// Describe puts the refusal in a line.
func (r *Refused) Describe() string {
	if r.Posted {
		return "Refused " + r.what + ", and posted the reason there."
	}
	return "Refused " + r.what
}

// RefuseTask answers no to a task's request, publishes that, and announces it. With a
// [*remote.UnpublishedError] the refusal has still been made.
func (a *Approver) RefuseTask(t *board.Task, reason string) (*Refused, error) {
	if err := task.Refuse(a.c, t, reason); err != nil {
		return nil, err
	}
	r := &Refused{Task: t.ID, State: task.Refused, Reason: t.Refusal.Reason, Target: t.Target, Branch: t.Branch}
	r.what = "task " + text.Short(t.ID) + ": " + text.Line(t.Title)
	return r, a.publishRefusal(r, t.Title, scope.Strings(t.Scope()))
}

// RefuseChange is [Approver.RefuseTask] for a finished change, at its present commit.
func (a *Approver) RefuseChange(named Change, reason string) (*Refused, error) {
	o, l, err := a.locate(named)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	v, err := l.Judge(nil)
	if err != nil {
		return nil, err
	}
	paths, _ := task.Lacking(v.Findings)
	return a.refuse(o, paths, reason)
}

func (a *Approver) refuse(o offered, paths []string, reason string) (*Refused, error) {
	c := a.c
	reason = strings.TrimSpace(reason)
	if reason == "" {
		return nil, errors.New("a refusal needs a reason, which the author is shown; give one with --reason")
	}
	record := &board.PinRecord{Kind: board.Refuse, By: c.Author(), Target: o.Target, Commit: o.Head, Branch: o.Branch, PR: o.PR, Reason: reason}
	if o.ask != nil {
		record.Task = o.ask.Task
	}
	if err := task.RecordPin(c, record); err != nil {
		return nil, err
	}
	r := &Refused{Task: record.Task, State: task.Refused, Reason: reason, Target: o.Target, Branch: o.Branch, PR: o.PR, Commit: o.Head}
	short := text.Short(string(o.Head))
	r.what = o.name() + " at " + short
	if o.PR > 0 {
		r.Posted = a.pulls.comment(o.pull, fmt.Sprintf("%s has refused to pin %s:\n\n%s", record.By, short, reason))
	} else if _, err := a.pulls.open(); worthSaying(err) {
		c.Notifyf("if a pull request is open for this, post the reason there by hand: %v", err)
	}
	return r, a.publishRefusal(r, o.pull.Title, append([]string{}, paths...))
}

func (a *Approver) publishRefusal(r *Refused, title string, items []string) error {
	if _, err := remote.Publish(a.c, ""); err != nil {
		return err
	}
	advise.Announce(a.c, advise.Announcement{
		Event:    policy.AtDecision,
		Decision: "refused",
		Task:     r.Task,
		Title:    title,
		By:       a.c.Author(),
		Reason:   r.Reason,
		Target:   r.Target,
		Branch:   r.Branch,
		Scope:    items,
		Head:     string(r.Commit),
		PR:       r.PR,
	})
	return nil
}

// Refusable reports whether there is an author to say no to.
func (p *Proposal) Refusable() bool {
	return p.task != nil || p.change != nil && (p.change.Branch != "" || p.change.PR > 0)
}

// Refuse answers no to the request behind the proposal.
func (p *Proposal) Refuse(reason string) (*Refused, error) {
	if p.change != nil {
		return p.approver.refuse(*p.change, covered(p.statement), reason)
	}
	return p.approver.RefuseTask(p.task, reason)
}
