package hook

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// Some clients label every refusal a hook error, so each says that it is meant.
const (
	blockedLead = "byleave: blocked on purpose. "
	nudgedLead  = "byleave: paused once, on purpose, so that you see this first. "
	nudgedClose = "Nothing was changed. Act on this if it matters, or repeat the same call: it will go through."
	heldText    = "byleave: held on purpose, because another edit to this file was just paused, and they should land together. " +
		"Read that notice, then repeat both edits: they will go through."
	adviceLead = "byleave: "
	afterLead  = "byleave: what just ran made a change that CI will reject. "
	afterClose = "Otherwise take back what you changed there."
	stopLead   = "byleave: before you stop. "
	stopClose  = "This is said once, on purpose. Settle it, or tell the user why it stands."
)

// The bounds that keep an answer short, and its command inside any client's limit.
const (
	maxShown = 6
	maxWords = 7000 // bytes
	maxAsked = 20
)

// word puts findings into one message, followed by the way forward.
func (c *call) word(t *tree, lead string, findings []judge.Finding) string {
	var b strings.Builder
	b.WriteString(lead)
	var explained []string
	findings = distinct(findings)
	for i, f := range findings {
		if i == maxShown || b.Len() > maxWords/2 {
			fmt.Fprintf(&b, "And %s.\n", text.Count(len(findings)-i, "more finding"))
			break
		}
		message := f.Message
		if f.Guard == judge.Content && slices.Contains(explained, f.Rule) {
			message, _, _ = strings.Cut(message, "\n")
		}
		explained = append(explained, f.Rule)
		b.WriteString(text.Cut(text.Lines(message, ""), maxWords/2) + "\n")
	}
	grant, waive, declare := needs(findings)
	const ask = ` --reason "why you need it" --wait 90s`
	if len(grant.items) > 0 {
		fmt.Fprintf(&b, "Ask %s:  %s\n", text.List(grant.approvers, "or"), c.declare(t, grant.items)+ask)
	}
	if len(waive.items) > 0 {
		fmt.Fprintf(&b, "Write it another way. If the rule cannot hold here, ask %s for a waiver:  %s\n", text.List(waive.approvers, "or"), c.declare(t, waive.items)+ask)
	}
	if len(declare.items) > 0 {
		fmt.Fprintf(&b, "If it belongs to the task, tell the team:  %s\n", c.declare(t, declare.items))
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// distinct keeps the first of the findings that say the same, such as those on
// several new files under one checkpoint. Each line that breaks a rule is kept.
func distinct(findings []judge.Finding) []judge.Finding {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(findings), func(f judge.Finding) bool {
		repeat := seen[f.Key] && f.Key != "" && f.Guard != judge.Content
		seen[f.Key] = true
		return repeat
	})
}

type need struct {
	items     []scope.Item
	approvers []string
}

// needs sorts what the findings ask for into grants, waivers and mere declarations.
func needs(findings []judge.Finding) (grant, waive, declare need) {
	for _, f := range findings {
		n := &declare
		if f.Guard == judge.Content {
			n = &waive
		} else if f.Level == policy.Block {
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
