package hook

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

// wayForward returns the lines that say what to run about some findings.
func (c *call) wayForward(t *tree, findings []judge.Finding) string {
	const ask = ` --reason "why you need it" --wait 90s`
	var b strings.Builder
	grant, waive, declare := needs(findings)
	if len(grant.items) > 0 {
		fresh := fmt.Sprintf("Ask %s:  %s", text.List(grant.approvers, "or"), c.declare(t, grant.items)+ask)
		b.WriteString(cmp.Or(alreadyAsked(t, grant), fresh) + "\n")
	}
	if len(waive.items) > 0 {
		fresh := fmt.Sprintf("If the rule cannot hold here, ask %s for a waiver:  %s", text.List(waive.approvers, "or"), c.declare(t, waive.items)+ask)
		b.WriteString("Write it another way. " + cmp.Or(alreadyAsked(t, waive), fresh) + "\n")
	}
	if len(declare.items) > 0 {
		fmt.Fprintf(&b, "If it belongs to the task, tell the team:  %s\n", c.declare(t, declare.items))
	}
	if slices.ContainsFunc(findings, func(f judge.Finding) bool { return f.Guard == judge.Pins }) {
		b.WriteString(cmp.Or(pinAdvice(t), "Once the work is committed and pushed, ask for the pin:  "+task.AskCommand) + "\n")
	} else if len(grant.items) > 0 {
		_ = briefRefusal(&b, t) // the block stands without it
	}
	return b.String()
}

// alreadyAsked says how the task's request stands, if it takes in all that is needed.
func alreadyAsked(t *tree, n need) string {
	current, _ := t.work.Current() // the scope guard reports the error
	if current.Task == nil {
		return ""
	}
	declared := current.Task.Scope()
	var asked []scope.Item
	for _, needed := range n.items {
		i := slices.IndexFunc(declared, func(it scope.Item) bool { return it.Contains(needed) })
		if i < 0 {
			return ""
		}
		asked = append(asked, declared[i])
	}
	// This lists the target's files, so it comes last.
	status, err := task.StatusOf(t.Checkout, current.Task)
	if err != nil {
		return ""
	}
	if status.State(asked...) == task.Pending && status.MayBePinned(t.Checkout) {
		return "" // declaring again brings the request back to the inbox
	}
	id := text.Short(current.ID)
	switch refusal := current.Task.Refusal; status.State(asked...) {
	case task.Pending:
		return fmt.Sprintf("Task %s has asked %s already. Do other work meanwhile, or wait for the answer:  byleave status --wait 90s",
			id, text.List(n.approvers, "or"))
	case task.Refused:
		return fmt.Sprintf("Task %s has asked, and %s refused: %q. Find another way, or tell the user.",
			id, text.Line(text.Cut(refusal.By, 80)), text.Cut(refusal.Reason, 500))
	}
	return ""
}

type need struct {
	items     []scope.Item
	approvers []string
}

// needs sorts what the findings ask for into grants, waivers and mere declarations.
func needs(findings []judge.Finding) (grant, waive, declare need) {
	for _, f := range findings {
		if len(f.Needs) == 0 {
			continue
		}
		n := &declare
		if f.Guard == judge.Content {
			n = &waive
		} else if f.Blocks() {
			n = &grant
		}
		n.items = append(n.items, f.Needs...)
		for _, name := range f.Approvers {
			if !slices.Contains(n.approvers, name) {
				n.approvers = append(n.approvers, name)
			}
		}
	}
	return grant, waive, declare
}

// few returns at most maxAsked items. Of too many, the deepest give way to their
// folders, so that one command still asks for all that is needed.
func few(items []scope.Item) []scope.Item {
	depth := func(it scope.Item) int { return strings.Count(strings.TrimSuffix(it.Path, "/"), "/") }
	for {
		seen := map[scope.Item]bool{}
		deepest := 0
		items = slices.DeleteFunc(items, func(it scope.Item) bool {
			repeat := seen[it]
			seen[it] = true
			deepest = max(deepest, depth(it))
			return repeat
		})
		if len(items) <= maxAsked || deepest == 0 {
			return items[:min(len(items), maxAsked)]
		}
		for i, it := range items {
			if depth(it) == deepest {
				items[i] = scope.Item{Path: path.Dir(path.Clean(it.Path)) + "/", Rule: it.Rule}
			}
		}
	}
}

// declare returns the command that declares items from where the agent stands.
func (c *call) declare(t *tree, items []scope.Item) string {
	command := "byleave declare"
	from := "."
	if at, ok := c.here(); ok && at.tree == t {
		from = at.path
	} else {
		command = "cd " + text.Shell(t.root) + " && " + command
	}
	for _, it := range few(items) {
		if rel, err := filepath.Rel(from, it.Path); err == nil {
			it.Path = filepath.ToSlash(rel)
		}
		if strings.HasPrefix(it.Path, "-") || strings.HasPrefix(it.Path, ":") {
			it.Path = "./" + it.Path
		}
		command += " " + text.Shell(it.String())
	}
	return command
}
