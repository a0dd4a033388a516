package checkout

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// An Outcome is how a declaration stands, for the agent that made it.
type Outcome struct {
	Task      string   `json:"task"`
	State     State    `json:"state"`
	Scope     []string `json:"scope"`
	Approvers []string `json:"approvers,omitempty"` // who can still sign
	Grants    []string `json:"grants,omitempty"`
	Reason    string   `json:"reason,omitempty"` // of a refusal
	Message   string   `json:"message"`
}

// Request declares items, publishes that, tells the approvers if it asks them
// anything new, and waits up to limit for their answer. With an
// [*UnpublishedError] the outcome is still good.
func (c *Checkout) Request(items []scope.Item, reason string, limit time.Duration) (Outcome, error) {
	if t, err := c.Target(); err == nil && limit > 0 {
		c.FetchTarget(t.Name) // the answer may be signed with a key that is new there
	}
	c.tryPull()
	task, added, err := c.Declare(items, reason)
	if err != nil {
		return Outcome{}, err
	}
	unpublished := c.Publish()
	s, err := c.Standing(task)
	if err != nil {
		return Outcome{}, err
	}
	if o := s.outcome(items); unpublished == nil && o.State == Pending {
		if added {
			c.Announce(Announcement{Event: policy.AtRequest, Task: task.ID, Title: task.Title, By: c.Author(), Reason: reason,
				Target: task.Target, Branch: task.Branch, Scope: o.Scope, Approvers: o.Approvers})
		}
		if limit > 0 {
			c.Notifyf("waiting up to %s for %s to run byleave grant", text.Span(limit), text.List(o.Approvers, "or"))
			if s, err = c.await(task, items, limit); err != nil {
				return Outcome{}, err
			}
		}
	}
	return s.outcome(items), unpublished
}

// Withdraw drops items from the declaration, and publishes that. With an
// [*UnpublishedError] the outcome is still good.
func (c *Checkout) Withdraw(items []scope.Item) (Outcome, error) {
	c.tryPull()
	task, err := c.drop(items)
	if err != nil {
		return Outcome{}, err
	}
	unpublished := c.Publish()
	s, err := c.Standing(task)
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{Task: task.ID, State: s.State(), Scope: scope.Strings(task.Scope()),
		Message: "dropped from task " + text.Short(task.ID) + ": " + strings.Join(scope.Strings(items), ", ")}, unpublished
}

// outcome words how some items of the declaration stand.
func (s Standing) outcome(items []scope.Item) Outcome {
	o := Outcome{Task: s.Task.ID, State: s.State(items...), Scope: scope.Strings(items)}
	var named, signers []string
	pin := false
	for _, it := range s.Items {
		if !slices.Contains(items, it.Item) || it.State != o.State {
			continue
		}
		named = append(named, it.Item.String())
		o.Approvers = append(o.Approvers, it.Approvers...)
		pin = pin || it.Pin
		for _, g := range it.Grants {
			o.Grants = append(o.Grants, g.ID())
			signers = append(signers, g.Approver())
		}
	}
	o.Approvers = unique(o.Approvers)
	o.Grants = unique(o.Grants)
	what := fmt.Sprintf("%s: task %s, %s.", o.State, text.Short(o.Task), text.Cut(strings.Join(named, ", "), 500))
	switch o.State {
	case Pending:
		o.Message = fmt.Sprintf("%s Ask %s to run: byleave grant %s", what, text.List(o.Approvers, "or"), text.Short(o.Task))
	case Refused:
		o.Reason = s.Task.Refusal.Reason
		o.Message = fmt.Sprintf("%s %s says: %s", what, text.Line(s.Task.Refusal.By), text.Line(o.Reason))
	case Granted:
		o.Message = fmt.Sprintf("%s Signed by %s; go ahead, and end a commit message with the line %s: %s", what,
			text.List(unique(signers), "and"), judge.TaskTrailer, o.Task)
		if pin {
			o.Message += "\nMerging will also take a pinned grant for the finished change."
		}
	default:
		o.Message = "declared" + strings.TrimPrefix(what, string(Opened)) + " No grant is needed."
	}
	return o
}

func unique(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
