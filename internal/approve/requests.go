package approve

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/advise"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Refresh fetches the logs and a target, so that she decides on what is current.
// A dead remote does not stop her signing: publishing will say so.
func (a *Approver) Refresh(target string) (unreachable error) {
	remote.FetchTarget(a.c, target)
	_, unreachable = remote.Fetch(a.c)
	return unreachable
}

// Proposals come one at a time, each drawn up when the last has been answered.
type Proposals = iter.Seq2[*Proposal, error]

// One returns a single proposal, or its error.
func One(p *Proposal, err error) Proposals {
	return func(yield func(*Proposal, error) bool) { yield(p, err) }
}

// Inbox returns the requests that wait for this approver, oldest first, for one
// target or for all.
func (a *Approver) Inbox(target string) Proposals {
	return func(yield func(*Proposal, error) bool) {
		own, err := a.c.Policy()
		if err == nil {
			err = own.Err()
		}
		var tasks []task.Summary
		if err == nil {
			tasks, err = task.Overview(a.c, false)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		home, _ := a.c.Target() // reading the policy took it
		tasks = slices.DeleteFunc(tasks, func(t task.Summary) bool {
			return t.State != task.Pending || target != "" && t.Target != target
		})
		for i, t := range tasks {
			p, err := a.request(t.ID)
			// Anyone can name any target on the board, and must not close her inbox that way.
			if err != nil && t.Target != cmp.Or(target, home.Name) {
				if !errors.As(err, new(Refusal)) { // else she is merely no approver there
					a.c.Notifyf("passed over request %s, for %s: %v", text.Short(t.ID), t.Target, err)
				}
				continue
			}
			if p != nil {
				p.behind = len(tasks) - 1 - i
			}
			if (p != nil || err != nil) && !yield(p, err) {
				return
			}
		}
	}
}

// request returns the proposal for what a task still needs of this approver, or
// nil if it waits only for others.
func (a *Approver) request(id string) (*Proposal, error) {
	p, s, err := a.forTask(id, "")
	if err != nil {
		return nil, err
	}
	items := slices.DeleteFunc(s.Items, func(it task.Item) bool { return it.State != task.Pending || !p.isAmong(it.Approvers) })
	if len(items) == 0 {
		return nil, nil
	}
	return p.withScope(items), nil
}

// Task returns the proposal for a task that the approver has named: what it lacks,
// refused items included, or else all its protected items afresh.
func (a *Approver) Task(id, target, branch string) (*Proposal, error) {
	p, s, err := a.forTask(id, target)
	if err != nil {
		return nil, err
	}
	p.statement.Branch = cmp.Or(branch, p.statement.Branch)
	items := slices.DeleteFunc(s.Items, func(it task.Item) bool { return !it.Protected })
	if len(items) == 0 {
		return nil, Refusal{fmt.Sprintf("task %s has declared nothing that needs a grant; to give one all the same, name it with --scope", text.Short(s.Task.ID))}
	}
	items = slices.DeleteFunc(items, func(it task.Item) bool { return !p.isAmong(it.Eligible) })
	if len(items) == 0 {
		return nil, Refusal{fmt.Sprintf("%s is not an approver of what task %s has declared; byleave task show %[2]s says who is", p.names[0], text.Short(s.Task.ID))}
	}
	if lacking := slices.DeleteFunc(slices.Clone(items), func(it task.Item) bool { return it.State == task.Granted }); len(lacking) > 0 {
		items = lacking
	}
	return p.withScope(items), nil
}

// Scope returns the proposal for a scope of the approver's choosing, for a task,
// a branch or both.
func (a *Approver) Scope(id, target, branch string, chosen []scope.Item) (p *Proposal, err error) {
	var s task.Status
	switch {
	case id != "":
		p, s, err = a.forTask(id, target)
	case branch != "":
		p, err = a.forTarget(target)
	default:
		err = errors.New("--scope needs somebody to be for; name a task, or give --branch")
	}
	if err != nil {
		return nil, err
	}
	p.statement.Branch = cmp.Or(branch, p.statement.Branch)
	if branch != "" {
		if err := refs.CheckBranch(branch); err != nil {
			return nil, err
		}
	}
	if p.statement.Branch == p.statement.Target {
		return nil, fmt.Errorf("%s is the target, and so no change's source branch; give the branch that the work is on", p.statement.Target)
	}
	t, err := a.c.TargetNamed(p.statement.Target)
	if err != nil {
		return nil, err
	}
	forecast, err := task.ForecastFor(a.c, t)
	if err != nil {
		return nil, err
	}
	if err := p.policy.CheckWaivers(chosen); err != nil {
		return nil, err
	}
	items := make([]task.Item, len(chosen))
	for i, it := range chosen {
		items[i].Item = it
		if j := slices.IndexFunc(s.Items, func(d task.Item) bool { return d.Item.Overlaps(it) }); j >= 0 {
			items[i].Reason = s.Items[j].Reason
		}
		if items[i].Request, err = forecast.Request(it, nil); err != nil {
			return nil, err
		}
	}
	return p.withScope(items), nil
}

func (a *Approver) forTarget(name string) (*Proposal, error) {
	target, err := remote.FindTarget(a.c, name)
	if err != nil {
		return nil, err
	}
	p, err := a.c.TargetPolicy(target)
	if err != nil {
		return nil, err
	}
	return a.propose(p, target.Name)
}

func (a *Approver) forTask(id, target string) (p *Proposal, s task.Status, err error) {
	t, err := task.Find(a.c, id)
	if err != nil {
		return nil, s, err
	}
	if target != "" {
		t.Target = target
	}
	if own, err := a.c.Target(); err == nil && own.Name != t.Target {
		remote.FetchBranch(a.c, t.Target)
	}
	if p, err = a.forTarget(t.Target); err != nil {
		return nil, s, err
	}
	p.task = t
	p.statement.Task = t.ID
	p.statement.Title = t.Title
	if t.Branch != t.Target {
		p.statement.Branch = t.Branch
	}
	s, err = task.StatusOf(a.c, t)
	return p, s, err
}

func (p *Proposal) isAmong(approvers []string) bool {
	return slices.ContainsFunc(p.names, func(name string) bool { return slices.Contains(approvers, name) })
}

func (p *Proposal) withScope(items []task.Item) *Proposal {
	var chosen []scope.Item
	var reasons []string
	p.notes = map[string]string{}
	for _, it := range items {
		chosen = append(chosen, it.Item)
		if it.Reason != "" && !slices.Contains(reasons, it.Reason) {
			reasons = append(reasons, it.Reason)
		}
		p.notes[it.Item.String()] = note(it.Request)
	}
	p.statement.Scope, p.statement.Reason = scope.Strings(chosen), cmp.Or(p.statement.Reason, strings.Join(reasons, "; "))
	p.diff = func(paint text.Palette) (string, error) { return p.branchDiff(chosen, paint) }
	p.radius = radiusOfScope(p.approver.c, chosen)
	return p
}

// note says why an item takes leave, and whose is still missing.
func note(r judge.Request) string {
	if !r.Protected {
		return "not protected"
	}
	parts := slices.Clone(r.Reasons)
	for _, g := range r.Grants {
		parts = append(parts, "signed by "+g.Approver())
	}
	if r.Missing > 0 {
		parts = append(parts, fmt.Sprintf("%s missing, from %s", text.Count(r.Missing, "signature"), text.List(r.Approvers, "or")))
	}
	if r.Pin {
		parts = append(parts, "merging takes a pin too")
	}
	return strings.Join(parts, "; ")
}

// Refuse answers no to a task's request, publishes that, and announces it.
func Refuse(c *checkout.Checkout, t *board.Task, reason string) error {
	if err := task.Refuse(c, t, reason); err != nil {
		return err
	}
	if _, err := remote.Publish(c, ""); err != nil {
		return err
	}
	advise.Announce(c, advise.Announcement{Event: policy.AtDecision, Decision: "refused", Task: t.ID, Title: t.Title, By: t.Refusal.By,
		Reason: t.Refusal.Reason, Target: t.Target, Branch: t.Branch, Scope: scope.Strings(t.Scope())})
	return nil
}

// Refuse answers no to the request behind the proposal.
func (p *Proposal) Refuse(reason string) error { return Refuse(p.approver.c, p.task, reason) }
