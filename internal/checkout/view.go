package checkout

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/text"
)

// A View is a task in full, for a person or an agent to read.
type View struct {
	Summary
	Declarations []DeclarationView `json:"declarations"`
	Grants       []GrantView       `json:"grants"`
	Refusal      string            `json:"refusal,omitempty"`
}

// A DeclarationView is one declared item.
type DeclarationView struct {
	Scope     string   `json:"scope"`
	Reason    string   `json:"reason,omitempty"`
	State     State    `json:"state"`
	Approvers []string `json:"approvers,omitempty"` // who can still sign
}

// A GrantView is a scope grant, and why it does not count if it does not.
type GrantView struct {
	ID       string    `json:"id"`
	Approver string    `json:"approver,omitempty"`
	Scope    []string  `json:"scope"`
	Expires  time.Time `json:"expires"`
	Valid    bool      `json:"valid"`
	Problem  string    `json:"problem,omitempty"`
}

// FetchTask is [Checkout.FindTask] after a fetch. A dead remote matters only if
// this clone does not know the task.
func (c *Checkout) FetchTask(prefix string) (*board.Task, error) {
	unreachable := c.Pull()
	t, err := c.FindTask(prefix)
	if err != nil {
		return nil, errors.Join(err, unreachable)
	}
	return t, nil
}

// View returns a task in full.
func (c *Checkout) View(t *board.Task) (View, error) {
	s, err := c.Standing(t)
	if err != nil {
		return View{}, err
	}
	v := View{Summary: Summarize(t, s.Overall(c.Now())), Declarations: []DeclarationView{}, Grants: []GrantView{}}
	for _, it := range s.Items {
		v.Declarations = append(v.Declarations, DeclarationView{Scope: it.Item.String(), Reason: it.Reason, State: it.State, Approvers: it.Approvers})
		if it.State == Refused {
			v.Refusal = t.Refusal.By + ": " + t.Refusal.Reason
		}
	}
	target, err := c.TargetNamed(t.Target)
	if err != nil {
		return v, err
	}
	b, err := c.BearerOf(target, t.ID, t.Branch)
	if errors.Is(err, ErrNoPolicy) {
		return v, nil
	} else if err != nil {
		return v, err
	}
	v.Grants, err = b.Views()
	return v, err
}

// Views returns the scope grants that the bearer names.
func (b *Bearer) Views() ([]GrantView, error) {
	named, err := b.Named()
	views := []GrantView{}
	for _, e := range named {
		v := GrantView{ID: e.ID, Scope: e.Statement.Scope, Expires: e.Statement.Expires}
		var rejection *grants.Rejection
		if g, err := b.Verify(e); errors.As(err, &rejection) {
			v.Problem = rejection.Cause
		} else {
			v.Valid = true
			v.Approver = g.Approver()
		}
		views = append(views, v)
	}
	return views, err
}

// Describe puts the task in lines of text.
func (v View) Describe(now time.Time) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Task %s (%s): %s\n  by %s, ", text.Short(v.ID), v.State, text.Line(v.Title), text.Line(v.Owner))
	if v.Branch != "" {
		fmt.Fprintf(&b, "on %s, ", text.Line(v.Branch))
	}
	fmt.Fprintf(&b, "for %s\n", text.Line(v.Target))
	for _, d := range v.Declarations {
		state := string(d.State)
		if d.State == Opened {
			state = "declared"
		}
		fmt.Fprintf(&b, "  %-9s%s", state, d.Scope)
		if d.Reason != "" {
			fmt.Fprintf(&b, "  (%s)", text.Line(d.Reason))
		}
		b.WriteByte('\n')
	}
	if v.Refusal != "" {
		fmt.Fprintf(&b, "  refused by %s\n", text.Line(v.Refusal))
	}
	for _, g := range v.Grants {
		b.WriteString("  " + g.Describe(now) + "\n")
	}
	return b.String()
}

// Describe puts the grant in a line.
func (g GrantView) Describe(now time.Time) string {
	what := text.Cut(strings.Join(g.Scope, ", "), 300)
	if !g.Valid {
		return fmt.Sprintf("grant %s for %s %s", text.Short(g.ID), what, text.Line(g.Problem))
	}
	return fmt.Sprintf("grant %s from %s, %s left: %s", text.Short(g.ID), g.Approver, text.Span(g.Expires.Sub(now)), what)
}
