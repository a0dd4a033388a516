package approve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// request returns the proposal for what an item's task still needs of this approver.
func (a *Approver) request(item Item) (*Proposal, error) {
	p, s, err := a.forTask(item.Task, "")
	if err != nil {
		return nil, err
	}
	items := slices.DeleteFunc(s.Items, func(it task.Item) bool {
		return it.State != task.Pending || !p.isAmong(it.Approvers) || !slices.Contains(item.Paths, it.Item.String())
	})
	if len(items) == 0 {
		return p, nil
	}
	p.wanted = true
	return p.withScope(items)
}

// Task returns the proposal for a task that the approver has named: what it lacks,
// refused items included, or else all its protected items afresh.
func (a *Approver) Task(id, branch string) (*Proposal, error) {
	p, s, err := a.forTask(id, a.Target)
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
		const message = "%s is not an approver of what task %s has declared; byleave task show %[2]s says who is"
		return nil, Refusal{fmt.Sprintf(message, p.names[0], text.Short(s.Task.ID))}
	}
	if lacking := slices.DeleteFunc(slices.Clone(items), func(it task.Item) bool { return it.State == task.Granted }); len(lacking) > 0 {
		items = lacking
	}
	return p.withScope(items)
}

// Scope returns the proposal for a scope of the approver's choosing, for a task,
// a branch or both.
func (a *Approver) Scope(id, branch string, chosen []scope.Item) (p *Proposal, err error) {
	var s task.Status
	switch {
	case id != "":
		p, s, err = a.forTask(id, a.Target)
	case branch != "":
		p, err = a.forTarget(a.Target)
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
	return p.withScope(items)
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

func (p *Proposal) withScope(items []task.Item) (*Proposal, error) {
	var chosen []scope.Item
	var declarations []board.Declaration
	p.notes = map[string][]string{}
	for _, it := range items {
		chosen = append(chosen, it.Item)
		declarations = append(declarations, it.Declaration)
		p.notes[it.Item.String()] = []string{note(it.Request)}
		p.leave(it.Missing, it.Approvers)
	}
	p.statement.Scope = scope.Strings(chosen)
	p.statement.Reason = cmp.Or(p.statement.Reason, reasonsOf(declarations))
	p.diff = func(paint text.Palette) (string, error) { return p.branchDiff(chosen, paint) }
	p.radius = radiusOfScope(p.approver.c, chosen)
	return p, p.limitLandings()
}

// limitLandings says which landings can spend a scope grant. Without grants.once it
// writes nothing, as an earlier release would call the grant malformed.
func (p *Proposal) limitLandings() error {
	a := p.approver
	if !p.policy.Once {
		if a.Keep {
			a.c.Notifyf("--keep changes nothing, as the policy on %s lacks grants.once and so spends no grant", p.statement.Target)
		}
		return nil
	}
	target, err := a.c.TargetNamed(p.statement.Target)
	p.statement.Base = target.Tip
	p.statement.Keep = a.Keep
	return err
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
