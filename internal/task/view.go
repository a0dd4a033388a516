package task

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/permit"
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

// ViewOf returns a task in full.
func ViewOf(c *checkout.Checkout, t *board.Task) (View, error) {
	s, err := StatusOf(c, t)
	if err != nil {
		return View{}, err
	}
	v := View{Summary: summarize(t, s.Overall(c.Now())), Declarations: []DeclarationView{}, Grants: []GrantView{}}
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
	selection, err := permit.ForTask(c, forge.Any, target, t.ID, t.Branch)
	if errors.Is(err, checkout.ErrNoPolicy) {
		return v, nil
	}
	if err != nil {
		return v, err
	}
	scopes, err := selection.Scopes()
	v.Grants = GrantViews(scopes)
	return v, err
}

// GrantViews returns scope grants for display.
func GrantViews(scopes []permit.Candidate) []GrantView {
	views := []GrantView{}
	for _, c := range scopes {
		v := GrantView{ID: c.ID, Scope: c.Statement.Scope, Expires: c.Statement.Expires, Valid: c.Grant != nil}
		if v.Valid {
			v.Approver = c.Grant.Approver()
		} else {
			v.Problem = c.Rejection.Cause
		}
		views = append(views, v)
	}
	return views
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
