package task

import (
	"slices"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// Home is where things stand in a work tree.
type Home struct {
	Target   string      `json:"target"`
	Task     *View       `json:"task"`
	Ask      *PinOutcome `json:"ask"`      // this branch's request for a pin, or the refusal of one
	Grants   []GrantView `json:"grants"`   // those that the work here may use
	Requests []Summary   `json:"requests"` // tasks that wait for an approver
	Warnings []string    `json:"warnings"`
	Next     string      `json:"next"` // the command that most likely comes next
}

// HomeOf returns where things stand, by this clone's copy of the logs.
func HomeOf(c *checkout.Checkout) (Home, error) {
	w, err := OwnWork(c)
	if err != nil {
		return Home{}, err
	}
	if err := w.Policy.Err(); err != nil {
		return Home{}, err
	}
	h := Home{Target: w.Target.Name}
	choice, err := w.Current()
	if choice.Task != nil {
		h.Task = new(View)
		*h.Task, err = ViewOf(c, choice.Task)
	}
	if err != nil {
		return h, err
	}
	selection, err := w.Grants()
	if err != nil {
		return h, err
	}
	scopes, err := selection.Scopes()
	if err != nil {
		return h, err
	}
	h.Grants = GrantViews(scopes)
	if h.Requests, err = Overview(c, false); err != nil {
		return h, err
	}
	h.Requests = slices.DeleteFunc(h.Requests, func(t Summary) bool { return t.State != Pending })
	if h.Ask, err = ownAsk(c, h.Target); err != nil {
		return h, err
	}
	unpinned := w.missingPins(h.Grants)
	h.Warnings = w.warnings(unpinned, h.Ask.is(Pending))
	h.Next = h.next(w, len(unpinned) > 0)
	return h, nil
}

// missingPins returns the findings on granted work that takes pins to merge.
func (w *Work) missingPins(held []GrantView) []judge.Finding {
	if !slices.ContainsFunc(held, func(g GrantView) bool { return g.Valid }) {
		return nil
	}
	tree, err := w.c.Repo.Unstaged()
	if err != nil {
		return nil
	}
	v, _ := w.Judge(tree) // check --worktree says what cannot be judged
	return slices.DeleteFunc(v.Findings, func(f judge.Finding) bool { return f.Guard != judge.Pins })
}

func (w *Work) warnings(unpinned []judge.Finding, asked bool) []string {
	warnings := []string{}
	if len(w.Policy.KeyFiles) == 0 {
		warnings = append(warnings, w.Target.Name+" has no approver's key yet, so protection only nudges.")
	}
	missing, err := judge.Missing(w.Policy, w.c.OnDisk)
	if err != nil {
		warnings = append(warnings, err.Error())
	}
	for _, f := range missing {
		warnings = append(warnings, f.Message())
	}
	for _, f := range unpinned[:min(len(unpinned), 3)] {
		warning := f.Message()
		if asked {
			warning += " You have asked already."
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

func (h Home) next(w *Work, unpinned bool) string {
	switch {
	case len(w.Policy.KeyFiles) == 0:
		if local := policy.OnDisk(w.c.Repo.Root()); local == nil || len(local.KeyFiles) == 0 {
			return "byleave key add NAME"
		}
		return "commit " + policy.Dir + " and get it onto " + h.Target
	case h.Ask.is(Pending):
		return h.Ask.command() + "  (run by an approver)"
	case h.Ask.is(Refused):
		return "change the branch and push it, or " + AskCommand + " with a new reason"
	case h.Ask.is(Granted) && !unpinned:
		return "byleave check"
	case h.Task != nil && h.Task.State == Pending:
		return "byleave grant " + text.Short(h.Task.ID) + "  (run by an approver)"
	case unpinned:
		return AskCommand
	case len(h.Requests) > 0:
		return "byleave grant"
	case h.Task == nil || len(h.Task.Scope) == 0:
		return DeclareCommand
	case h.Task.State == Refused:
		return "byleave declare --drop PATH, or declare it again with a new --reason"
	}
	return "byleave check --worktree"
}

// DeclareCommand is how work begins.
const DeclareCommand = `byleave declare PATH --reason "why"`

// AskCommand asks for a pin of the checked-out branch, once that is pushed.
const AskCommand = `byleave ask --reason "why it should land"`
