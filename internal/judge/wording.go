package judge

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// The bounds on what a message quotes, in bytes and items.
const (
	maxQuote    = 120
	maxRuleText = 1500
	maxCallers  = 8
)

// Subject says what was found, without whose grant it needs or any background.
// It has no full stop.
func (f Finding) Subject() string { return f.Detail.sentence(f) }

// Why is the subject for a reader who is shown the path beside it.
func (f Finding) Why() string {
	if d, ok := f.Detail.(ProtectedPath); ok {
		return "is protected" + against(d.Changes) + inBrackets(d.Reason)
	}
	return f.Subject()
}

// Headline says what was found, and what it takes.
func (f Finding) Headline() string {
	_, quotes := f.Detail.(Breach)
	switch s := f.Shortfall; {
	case quotes:
		return f.Subject() // it ends in the quoted line
	case s.NoKeys:
		return f.Subject() + ". The target branch has no approver's key yet, so nobody could grant it and protection only nudges."
	case s.Wanted == 0:
		return f.Subject() + "."
	case s.Narrow != nil:
		return fmt.Sprintf("%s, and %s. Grant %s covers only some of its symbols, and this change is not seen to stay within them.",
			f.Subject(), f.lacks(), text.Short(s.Narrow.ID()))
	}
	return f.Subject() + ", and " + f.lacks() + "."
}

// Message is the headline, followed by lines of background where there is any.
func (f Finding) Message() string {
	lines := []string{f.Headline()}
	if d, ok := f.Detail.(interface{ background(Finding) []string }); ok {
		lines = append(lines, d.background(f)...)
	}
	return strings.Join(lines, "\n")
}

// lacks says why the grants at hand are not enough.
func (f Finding) lacks() string {
	s := f.Shortfall
	noun := "grant"
	if f.Pin {
		noun = "pinned grant"
	}
	who := text.List(f.Approvers, "or")
	needs := "needs a " + noun + " from " + who
	if s.Wanted > 1 {
		needs = fmt.Sprintf("needs %ss from %d approvers: it has %d, and %s can sign", noun, s.Wanted, s.Have, who)
	}
	switch {
	case s.Rejected != nil:
		return s.Rejected.Error() + ". It " + needs
	case s.Outsider != nil:
		return fmt.Sprintf("grant %s is signed by %s, who is not one of its approvers. It %s", text.Short(s.Outsider.ID()), s.Outsider.Approver(), needs)
	}
	return needs
}

func (ProtectedPath) sentence(f Finding) string {
	return text.Line(f.Path) + " " + f.Why()
}

func (d ProtectedSymbol) sentence(f Finding) string {
	return touching(d.How, f.Symbol) + ". It is protected" + against(d.Changes) + inBrackets(d.Reason)
}

func (d HighImpact) sentence(f Finding) string {
	said := touching(d.How, f.Symbol)
	switch d.Slight {
	case change.NewMember:
		said = "This adds a member to " + text.Line(f.Symbol)
	case change.NewText:
		said = "This changes text in " + text.Line(f.Symbol)
	case change.NewVersion:
		said = "This changes a version in " + text.Line(f.Symbol)
	}
	return said + ", a high-impact symbol"
}

func (d HighImpact) background(Finding) []string {
	if d.Radius == nil {
		return nil
	}
	return radiusLines(*d.Radius)
}

func (MissingPin) sentence(f Finding) string {
	return "Merging still takes a pin: " + text.Line(f.Path) + " is granted only for the work"
}

func (d Breach) sentence(f Finding) string {
	place := f.Path
	if f.Line > 0 {
		place = fmt.Sprintf("%s:%d", f.Path, f.Line)
	}
	place = text.Line(place)
	if d.Rule.Detect.Removed {
		place = "Removing " + place
	}
	quote := strings.TrimSpace(d.Text)
	if d.Rule.Detect.Multiline {
		quote = strings.Join(strings.Fields(quote), " ")
	}
	return fmt.Sprintf("%s breaks the rule %s: %s", place, titled(d.Rule), text.Cut(quote, maxQuote))
}

func (d Breach) background(f Finding) []string {
	return append(ruleText(d.Rule), failedWaiver(f)...)
}

func (d TooLarge) sentence(f Finding) string {
	s := fmt.Sprintf("%s is larger than %d MiB, so ", text.Line(f.Path), refs.MaxBlob>>20)
	if d.Rule.Level != policy.Block {
		return s + "no rule was tried on it"
	}
	return s + "it cannot be held against the rule " + titled(d.Rule) + ". Get a waiver, or except the file in the rule's paths"
}

func (TooLarge) background(f Finding) []string { return failedWaiver(f) }

func failedWaiver(f Finding) []string {
	if f.Shortfall.Rejected == nil {
		return nil
	}
	return []string{"Its waiver does not count: " + f.Shortfall.Rejected.Error() + "."}
}

func (d NewFile) sentence(f Finding) string {
	s := text.Line(f.Path) + " is a new file under the rule " + titled(d.Rule)
	if d.Rule.Layer != "" {
		s += ". Layer: " + d.Rule.Layer
	}
	if d.Rule.Skill != "" {
		s += ". Use the skill " + d.Rule.Skill
	}
	return s
}

func (d NewFile) background(Finding) []string {
	lines := ruleText(d.Rule)
	var others []string
	for _, rule := range d.Others {
		others = append(others, titled(rule))
	}
	if len(others) > 0 {
		lines = append(lines, "These rules govern it too: "+text.Cut(strings.Join(others, "; "), 4000)+".")
	}
	return lines
}

// The board is anyone's to write, so its text is quoted and kept short.
func (d Claimed) sentence(f Finding) string {
	c := d.Claim
	return fmt.Sprintf("Another task is working on %s: %s has declared %s for task %s, %q. Your changes may collide",
		text.Line(f.Path), text.Line(text.Cut(c.Owner, 80)), c.Item, text.Short(c.Task), text.Cut(c.Title, maxQuote))
}

func (d ChangedNearby) sentence(f Finding) string {
	did := "changed the " + string(d.How) + " of"
	switch d.How {
	case change.Addition:
		did = "added"
	case change.Deletion:
		did = "removed, renamed or moved"
	}
	return fmt.Sprintf("Unlanded work in %s has already %s %s. Your changes may collide", d.Neighbour, did, text.Line(f.Symbol))
}

func (d Collided) sentence(f Finding) string {
	references := text.Count(len(d.Breaks), "reference")
	if d.Theirs {
		return fmt.Sprintf("Once merged, your change to %s breaks %s written in %s", text.Line(f.Symbol), references, d.Neighbour)
	}
	return fmt.Sprintf("Once merged, the change to %s in %s breaks %s that you wrote", text.Line(f.Symbol), d.Neighbour, references)
}

func (d Collided) background(Finding) []string {
	return append(breakLines(d.Breaks, "collisions"), "Whichever lands second must be mended. The neighbour's files are not yours to edit.")
}

func (d Undeclared) sentence(Finding) string {
	return d.Item.String() + " is outside your task's declaration"
}

func (d MissingTrailer) sentence(f Finding) string {
	return fmt.Sprintf("The change to %s relies on grant %s, which does not name this branch, so CI will not find it",
		text.Line(f.Path), text.Short(d.Grant.ID()))
}

func (d MissingTrailer) background(Finding) []string {
	return []string{"Add this to git commit: --trailer " + text.Shell(TaskTrailer+": "+d.Grant.Statement().Task)}
}

func (d Broken) sentence(f Finding) string {
	verb := " breaks "
	if d.Unsure {
		verb = " may break "
	}
	return "The change to " + text.Line(f.Symbol) + verb + text.Count(len(d.Breaks), "reference")
}

func (d Broken) background(Finding) []string { return breakLines(d.Breaks, "impact") }

// breakLines lists the first few breaks, and names the command that lists the rest.
func breakLines(list []breaks.Break, command string) (lines []string) {
	for _, b := range list[:min(len(list), maxCallers)] {
		lines = append(lines, fmt.Sprintf("  %s:%d: %s", text.Line(b.Path), b.Line, text.Line(text.Cut(b.Why, 2*maxQuote))))
	}
	if rest := len(list) - len(lines); rest > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more: byleave %s lists them", rest, command))
	}
	return lines
}

func (PolicyRemoved) sentence(Finding) string {
	return "The change would remove the policy, and every later check would fail. Keep " + policy.ConfigPath
}

func (d PolicyInvalid) sentence(Finding) string {
	return "The change would leave the policy invalid: " + d.Problem.Error()
}

func (d PolicyFutile) sentence(Finding) string {
	return "The change adds something to the policy that cannot work: " + d.Warning.Error()
}

func (LastKeyRemoved) sentence(Finding) string {
	return "The change would remove the policy's last key, and nobody could grant again. Add the new key in the same change"
}

func (MissingSymbol) sentence(f Finding) string {
	return "The protected symbol " + f.Symbol + " does not exist. Correct its name in " + policy.ConfigPath + ", or remove it"
}

func (RebaseDiffers) sentence(f Finding) string {
	return "Landed by rebase, this branch would leave " + text.Line(f.Path) + " otherwise than a merge does, and no grant covers that. " +
		"Rebase or squash the branch, so that its commits add up to what is to land"
}

func (d RebaseDiffers) background(Finding) []string { return []string{d.Block.Subject() + "."} }

func (d QueuedAhead) sentence(Finding) string {
	return "This entry contains an earlier one, " + text.Short(d.Commit) + ", which does not pass. Take that one out of the queue"
}

func (d QueuedAhead) background(Finding) []string { return []string{d.Block.Headline()} }

// against names the kinds of change that an entry stops, unless it stops all.
func against(kinds []policy.Change) string {
	if len(kinds) == 0 {
		return ""
	}
	nouns := map[policy.Change]string{policy.Add: "additions", policy.Modify: "edits", policy.Delete: "deletion"}
	var words []string
	for _, kind := range kinds {
		words = append(words, nouns[kind])
	}
	return " against " + text.List(words, "and")
}

// touching says what a change does to a symbol.
func touching(how change.How, symbol string) string {
	symbol = text.Line(symbol)
	switch how {
	case change.Deletion:
		return "This is a deletion of " + symbol
	case change.Addition:
		return "This adds " + symbol
	case change.Context:
		return "This changes what surrounds " + symbol + ": what encloses it, its position, or another statement that assigns it"
	case change.Unparsed:
		return "This leaves the file with a syntax error, which counts as a change to " + symbol
	}
	return "This changes the " + string(how) + " of " + symbol
}

// radiusLines puts a blast radius in a few lines.
func radiusLines(s graph.Summary) []string {
	total := fmt.Sprintf("%s, %d direct, %s risk:", text.Count(s.Total, "dependent"), s.Direct, s.Risk)
	if s.LowerBound != "" {
		total = "At least " + total
	}
	lines := []string{total}
	for _, d := range s.Top {
		line := strings.TrimSuffix(fmt.Sprintf("  %s:%d: %s", text.Line(d.Path), d.At, text.Line(d.Name)), ": ")
		if d.Depth > 1 {
			line += ", through " + text.Line(cmp.Or(d.Via.Name, d.Via.Path))
		}
		if d.Confidence != lang.Confirmed {
			line += " (" + d.Confidence.String() + ")"
		}
		lines = append(lines, line)
	}
	if rest := s.Total - len(s.Top); rest > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", rest))
	}
	if len(s.TestFiles) > 0 {
		lines = append(lines, "Tests to run: "+text.Line(strings.Join(s.TestFiles, ", ")))
	}
	if s.LowerBound != "" {
		lines = append(lines, "This is a lower bound: "+text.Line(s.LowerBound))
	}
	return lines
}

// titled names a rule by its id, and by its title if it has one.
func titled(r *policy.Rule) string {
	if r.Title == r.ID {
		return r.ID
	}
	return r.ID + inBrackets(r.Title)
}

func ruleText(r *policy.Rule) []string {
	if r.Text == "" {
		return nil
	}
	return []string{text.Cut(r.Text, maxRuleText)}
}

func inBrackets(remark string) string {
	if remark == "" {
		return ""
	}
	return " (" + remark + ")"
}
