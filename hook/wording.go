package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/judge"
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

// message puts findings into one message, followed by the way forward.
func (c *call) message(t *tree, lead string, findings []judge.Finding) string {
	var b strings.Builder
	b.WriteString(lead)
	var explained []string
	findings = distinct(findings)
	for i, f := range findings {
		if i == maxShown || b.Len() > maxWords/2 {
			fmt.Fprintf(&b, "And %s.\n", text.Count(len(findings)-i, "more finding"))
			break
		}
		message := f.Message()
		if f.Guard.Traits().EachLine && slices.Contains(explained, f.Rule) {
			message = f.Headline()
		}
		explained = append(explained, f.Rule)
		b.WriteString(text.Cut(text.Lines(message, ""), maxWords/2) + "\n")
	}
	b.WriteString(c.wayForward(t, findings))
	return strings.TrimSuffix(b.String(), "\n")
}

// distinct keeps the first of the findings that say the same, such as those on
// several new files under one checkpoint. Each line that breaks a rule is kept.
func distinct(findings []judge.Finding) []judge.Finding {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(findings), func(f judge.Finding) bool {
		repeat := seen[f.Key] && f.Key != "" && !f.Guard.Traits().EachLine
		seen[f.Key] = true
		return repeat
	})
}
