package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// An Outcome is how a declaration stands, for the agent that made it.
type Outcome struct {
	Task      string   `json:"task"`
	State     State    `json:"state"`
	Target    string   `json:"target"`
	Scope     []string `json:"scope"`
	Approvers []string `json:"approvers,omitempty"` // who can still sign
	Grants    []string `json:"grants,omitempty"`
	Reason    string   `json:"reason,omitempty"` // of a refusal
	Message   string   `json:"message"`
}

// deciding returns those of some declared items that give them their state.
func (s Status) deciding(items []scope.Item) []Item {
	state := s.State(items...)
	return slices.DeleteFunc(slices.Clone(s.Items), func(it Item) bool { return it.State != state || !slices.Contains(items, it.Item) })
}

// outcome sums up some items of the declaration. It has no message yet.
func (s Status) outcome(items []scope.Item) Outcome {
	o := Outcome{Task: s.Task.ID, State: s.State(items...), Target: s.Task.Target, Scope: scope.Strings(items)}
	for _, it := range s.deciding(items) {
		o.Approvers = append(o.Approvers, it.Approvers...)
		for _, g := range it.Grants {
			o.Grants = append(o.Grants, g.ID())
		}
	}
	o.Approvers = unique(o.Approvers)
	o.Grants = unique(o.Grants)
	if o.State == Refused {
		o.Reason = s.Task.Refusal.Reason
	}
	return o
}

// word puts an outcome in words. relayed is set if the approvers cannot see the request.
func (s Status) word(o Outcome, items []scope.Item, relayed bool) string {
	deciding := s.deciding(items)
	var named, signers []string
	short := 0
	for _, it := range deciding {
		short = max(short, it.Missing)
		named = append(named, it.Item.String())
		for _, g := range it.Grants {
			signers = append(signers, g.Approver())
		}
	}
	what := fmt.Sprintf("task %s, %s.", text.Short(o.Task), text.Cut(strings.Join(named, ", "), 500))
	switch {
	case o.State == Pending:
		return fmt.Sprintf("pending: %s Ask %s to run: %s", what, Whom(short, o.Approvers), s.command(items, relayed))
	case o.State == Refused:
		return fmt.Sprintf("refused: %s %s says: %s", what, text.Line(s.Task.Refusal.By), text.Line(o.Reason))
	case o.State == Granted:
		message := fmt.Sprintf("granted: %s Signed by %s; go ahead, and end a commit message with the line %s: %s",
			what, text.List(unique(signers), "and"), judge.TaskTrailer, o.Task)
		if slices.ContainsFunc(deciding, func(it Item) bool { return it.Pin }) {
			message += "\nMerging will also take a pinned grant for the finished change: push it, and run byleave ask."
		}
		return message
	case slices.ContainsFunc(deciding, func(it Item) bool { return it.NoKeys }):
		return fmt.Sprintf("declared: %s It is protected, but %s has no approver's key, so nobody can grant it and protection only nudges. "+
			"If your work is for another branch, name that: git config byleave.target BRANCH", what, text.Line(o.Target))
	}
	return "declared: " + what + " No grant is needed."
}

// command returns what an approver runs to answer. One who cannot see the task
// needs to be told its scope and its branch.
func (s Status) command(items []scope.Item, relayed bool) string {
	t := s.Task
	if !relayed {
		return "byleave grant " + text.Short(t.ID)
	}
	command := "byleave grant"
	for _, it := range s.deciding(items) {
		it.Item.Path = ":/" + it.Item.Path
		command += " --scope " + text.Shell(it.Item.String())
	}
	command += " --branch " + text.Shell(cmp.Or(t.Branch, "YOUR-BRANCH")) + " --target " + text.Shell(t.Target)
	return command + " --reason " + text.Shell(text.Line(t.Title))
}

// forkAdvice says how a request can reach the team from a clone that looks like a fork's.
func forkAdvice(c *checkout.Checkout, state State) string {
	if state != Pending || !remote.MayBeFork(c) {
		return ""
	}
	return "\nThe request went to origin. If that is your fork, the team does not see it: run git config byleave.remote upstream and ask again " +
		"or, if you may not push there, open a pull request, which comes to the approvers' inbox by itself."
}

func unique(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
