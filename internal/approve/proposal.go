package approve

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// A Proposal is a grant that is ready to be signed.
type Proposal struct {
	approver  *Approver
	policy    *policy.Policy
	names     []string // the approver's
	statement grants.Statement
	ttl       time.Duration

	// What it answers. At most one is set.
	task   *board.Task
	change *offered
	landed *audit.Landed

	wanted bool                // something still waits for this approver
	others []string            // who can give the signatures that it still takes after hers
	notes  map[string][]string // by scope item or pinned path: why it takes leave, and whose
	behind int                 // items after it in the inbox
	radius string
	diff   func(text.Palette) (string, error)

	files    []*change.File // of a pin
	unshown  int            // files of the change that the pin leaves out
	fallback string         // remote_refs as a pinned change would have it
}

// Pins reports whether she signs content, and so must be shown the diff.
func (p *Proposal) Pins() bool { return p.statement.Pin != nil }

// Diff returns the change that the proposal is about, as far as there is one yet.
func (p *Proposal) Diff(paint text.Palette) (string, error) { return p.diff(paint) }

func (p *Proposal) isAmong(approvers []string) bool {
	return slices.ContainsFunc(p.names, func(name string) bool { return slices.Contains(approvers, name) })
}

// leave notes who must still sign after her, where a part waits for n of some approvers.
func (p *Proposal) leave(n int, approvers []string) {
	if p.isAmong(approvers) {
		n--
	}
	for _, name := range approvers {
		if n > 0 && !slices.Contains(p.names, name) && !slices.Contains(p.others, name) {
			p.others = append(p.others, name)
		}
	}
}

// Screen returns what the approver decides by, beside a pin's diff. Nothing that is
// signed is cut short.
func (p *Proposal) Screen(paint text.Palette) string {
	var b strings.Builder
	s := p.statement
	row := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&b, "  %s%s\n", paint.Dim(fmt.Sprintf("%-9s", label)), value)
		}
	}
	b.WriteString(paint.Bold(p.heading()))
	if s.Title != "" {
		b.WriteString(": " + text.Line(s.Title))
	}
	if p.behind > 0 {
		b.WriteString(paint.Dim(fmt.Sprintf("  (%d more waiting)", p.behind)))
	}
	b.WriteByte('\n')
	row("from", p.origin())
	if s.Reason != s.Title {
		row("why", text.Line(s.Reason))
	}
	label, route := p.route()
	row(label, route)
	for _, warning := range p.warnings() {
		row("warning", paint.Yellow(warning))
	}
	label = "scope"
	if s.Pin != nil {
		label = "files"
	}
	for _, item := range covered(s) {
		shown := paint.Bold(text.Code(item))
		if item == "." {
			shown += " (the whole repository)"
		}
		for _, note := range p.notes[item] {
			row(label, shown+"  "+text.Line(note))
			label = ""
			shown = ""
		}
	}
	if p.unshown > 0 {
		row("", paint.Dim("and "+text.Count(p.unshown, "other file")+", not shown and not signed"))
	}
	row("impact", p.radius)
	row("lasts", p.lifetime()+", signed as "+p.names[0])
	return b.String()
}

func (p *Proposal) heading() string {
	switch {
	case p.landed != nil:
		return "Ratify " + text.Short(string(p.landed.Commit))
	case p.change != nil:
		return "Pin " + text.Short(string(p.change.Head))
	case p.task != nil:
		return "Request " + text.Short(p.task.ID)
	}
	return "Grant for a branch"
}

// origin says who is asking, as far as they say so themselves.
func (p *Proposal) origin() string {
	since := func(who string, at time.Time) string {
		return fmt.Sprintf("%s, %s ago", text.Line(who), text.Span(p.approver.c.Now().Sub(at)))
	}
	switch {
	case p.task != nil:
		return since(p.task.Owner, p.task.Updated)
	case p.landed != nil:
		return since(p.landed.Author, p.landed.Time)
	case p.change == nil:
		return ""
	case p.change.ask != nil:
		return since(p.change.ask.By, p.change.ask.At)
	}
	return text.Line(p.change.pull.Author)
}

// route says where the change comes from and goes.
func (p *Proposal) route() (label, route string) {
	s := p.statement
	if p.landed != nil {
		return "landed", "on " + text.Line(s.Target) + " without a grant, after " + text.Short(string(s.Pin.Commit))
	}
	var words []string
	if o := p.change; o != nil && o.PR > 0 {
		words = append(words, pullName(o.PR))
		if o.pull.Draft {
			words = append(words, "(a draft)")
		}
		if o.pull.Fork {
			words = append(words, "from a fork")
		}
	}
	if s.Branch != "" {
		words = append(words, "from branch "+text.Line(s.Branch))
	}
	words = append(words, "into "+text.Line(s.Target))
	if s.Pin != nil {
		words = append(words, "at "+text.Short(string(s.Pin.Commit)))
	}
	return "merging", strings.Join(words, " ")
}

func (p *Proposal) warnings() (warnings []string) {
	if target := p.statement.Target; !isTarget(p.approver.c, target) {
		warnings = append(warnings, text.Line(target)+" is "+ForeignWarning)
	}
	if o := p.change; o != nil && o.ask != nil && o.ask.Commit != o.Head {
		warnings = append(warnings, "the branch has moved since it asked, at "+text.Short(string(o.ask.Commit)))
	}
	for _, f := range p.files {
		if why := unshowable(f.After); why != "" {
			warnings = append(warnings, fmt.Sprintf("%s is %s: you would sign content that was not shown", text.Code(f.Path), why))
		}
	}
	return warnings
}

// ForeignWarning describes a branch that anybody may have made.
const ForeignWarning = "not one of this clone's targets"

func (p *Proposal) lifetime() string {
	switch s := p.statement; {
	case s.Landed != "":
		return "for ever, and lets nothing else in"
	case s.Keep:
		return text.Span(p.ttl) + ", for any number of landings"
	case s.Base != "":
		return text.Span(p.ttl) + " or until it lands"
	}
	return text.Span(p.ttl)
}
