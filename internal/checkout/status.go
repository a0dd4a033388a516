package checkout

import (
	"slices"

	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// A Status is where things stand in a work tree.
type Status struct {
	Target   string      `json:"target"`
	Task     *View       `json:"task"`
	Grants   []GrantView `json:"grants"`   // those of the task and the branch
	Requests []Summary   `json:"requests"` // tasks that wait for an approver
	Warnings []string    `json:"warnings"`
	Next     string      `json:"next"` // the command that most likely comes next
}

// Status returns where things stand, by this clone's copy of the logs.
func (c *Checkout) Status() (Status, error) {
	p, err := c.SoundPolicy()
	if err != nil {
		return Status{}, err
	}
	target, _ := c.Target() // reading the policy took it
	s := Status{Target: target.Name, Warnings: []string{}}
	if len(p.KeyFiles) == 0 {
		s.Warnings = append(s.Warnings, target.Name+" has no approver's key yet, so protection only nudges.")
	}
	missing, err := judge.Missing(p, c.OnDisk)
	if err != nil {
		s.Warnings = append(s.Warnings, err.Error())
	}
	for _, f := range missing {
		s.Warnings = append(s.Warnings, f.Message)
	}
	task, err := c.Task()
	if task != nil {
		s.Task = new(View)
		*s.Task, err = c.View(task)
	}
	if err != nil {
		return s, err
	}
	bearer, err := c.Bearer()
	if err != nil {
		return s, err
	}
	if s.Grants, err = bearer.Views(); err != nil {
		return s, err
	}
	s.Requests, err = c.Overview(false)
	s.Requests = slices.DeleteFunc(s.Requests, func(t Summary) bool { return t.State != Pending })
	s.Next = s.next(p, c.Repo.Root())
	return s, err
}

func (s Status) next(p *policy.Policy, root string) string {
	switch {
	case len(p.KeyFiles) == 0:
		if local := policy.OnDisk(root); local == nil || len(local.KeyFiles) == 0 {
			return "byleave key add NAME"
		}
		return "commit " + policy.Dir + " and get it onto " + s.Target
	case s.Task != nil && s.Task.State == Pending:
		return "byleave grant " + text.Short(s.Task.ID) + "  (run by an approver)"
	case len(s.Requests) > 0:
		return "byleave grant"
	case s.Task == nil || len(s.Task.Scope) == 0:
		return `byleave declare PATH --reason "why"`
	case s.Task.State == Refused:
		return "byleave declare --drop PATH, or declare it again with a new --reason"
	}
	return "byleave check --worktree"
}
