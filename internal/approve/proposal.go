package approve

import (
	"fmt"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A Proposal is a grant that is ready to be signed.
type Proposal struct {
	approver  *Approver
	policy    *policy.Policy
	names     []string // the approver's
	statement grants.Statement
	ttl       time.Duration

	task   *board.Task       // the request that it answers, if any
	notes  map[string]string // by scope item or pinned path: why it takes leave, and whose
	behind int               // requests after it in the inbox
	radius string
	diff   func(text.Palette) (string, error)

	head     refs.ID // of a pin
	pr       int
	unshown  int    // files of the change that the pin leaves out
	fallback string // remote_refs as a pinned change would have it
}

// Refusable reports whether there is a request to say no to.
func (p *Proposal) Refusable() bool { return p.task != nil }

// Diff returns the change that the proposal is about, as far as there is one yet.
func (p *Proposal) Diff(paint text.Palette) (string, error) { return p.diff(paint) }

// Screen returns what the approver decides by. Nothing that is signed is cut short.
func (p *Proposal) Screen(paint text.Palette) (string, error) {
	var b strings.Builder
	s := p.statement
	row := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&b, "  %s%s\n", paint.Dim(fmt.Sprintf("%-9s", label)), value)
		}
	}
	if s.Pin != nil {
		diff, err := p.diff(paint)
		if err != nil {
			return "", err
		}
		b.WriteString(diff + "\n" + paint.Bold("Pin "+text.Short(string(p.head))))
	} else if s.Task != "" {
		b.WriteString(paint.Bold("Request " + text.Short(s.Task)))
	} else {
		b.WriteString(paint.Bold("Grant for a branch"))
	}
	if s.Title != "" {
		b.WriteString(": " + text.Line(s.Title))
	}
	if p.behind > 0 {
		b.WriteString(paint.Dim(fmt.Sprintf("  (%d more waiting)", p.behind)))
	}
	b.WriteByte('\n')
	if p.task != nil {
		row("from", fmt.Sprintf("%s, %s ago", text.Line(p.task.Owner), text.Span(p.approver.c.Now().Sub(p.task.Updated))))
	}
	if s.Reason != s.Title {
		row("why", text.Line(s.Reason))
	}
	where := "into " + text.Line(s.Target)
	if s.Branch != "" {
		where = "from branch " + text.Line(s.Branch) + " " + where
	}
	if s.Pin != nil {
		where += " at " + text.Short(string(s.Pin.Commit))
	}
	row("merging", where)
	label := "scope"
	if s.Pin != nil {
		label = "files"
	}
	for _, item := range covered(s) {
		shown := paint.Bold(text.Line(item))
		if item == "." {
			shown += " (the whole repository)"
		}
		row(label, strings.TrimSpace(shown+"  "+text.Line(p.notes[item])))
		label = ""
	}
	if p.unshown > 0 {
		row("", paint.Dim("and "+text.Count(p.unshown, "other file")+", not shown and not signed"))
	}
	row("impact", p.radius)
	row("lasts", text.Span(p.ttl)+", signed as "+p.names[0])
	return b.String(), nil
}
