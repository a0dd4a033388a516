package query

import (
	"slices"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
)

// An Explanation is all that governs a path.
type Explanation struct {
	Path       string           `json:"path"`
	Protection []Protection     `json:"protection"`
	Rules      []RuleView       `json:"rules"`
	HighImpact []string         `json:"high_impact"` // symbols, by the last index
	Grants     []task.GrantView `json:"grants"`      // the current task's that mention it
	Declared   []ClaimView      `json:"declared"`    // by other open tasks
}

// A Protection is a protect entry as it applies to a path.
type Protection struct {
	Symbol    string          `json:"symbol,omitempty"` // empty for the whole path
	Reason    string          `json:"reason,omitempty"`
	Approvers []string        `json:"approvers"`
	Threshold int             `json:"threshold"`
	Pin       bool            `json:"pin"`
	Changes   []policy.Change `json:"changes,omitempty"` // the kinds that need a grant; empty: all
	Bots      []string        `json:"bots,omitempty"`
}

// A RuleView is a rule of the catalogue.
type RuleView struct {
	ID        string        `json:"id"`
	Title     string        `json:"title"`
	Level     policy.Level  `json:"level"`
	Status    policy.Status `json:"status"`
	Kind      string        `json:"kind"` // pattern, regex, checkpoint or document
	Paths     []string      `json:"paths"`
	Pattern   string        `json:"pattern,omitempty"`
	Removed   bool          `json:"removed,omitempty"` // it judges the lines that a change removes
	Multiline bool          `json:"multiline,omitempty"`
	Layer     string        `json:"layer,omitempty"`
	Skill     string        `json:"skill,omitempty"`
	Text      string        `json:"text"`
}

// A ClaimView is another task's declaration.
type ClaimView struct {
	Task  string `json:"task"`
	Title string `json:"title"`
	Owner string `json:"owner"`
	Scope string `json:"scope"`
}

// ViewRule returns a rule for display.
func ViewRule(r *policy.Rule) RuleView {
	v := RuleView{ID: r.ID, Title: r.Title, Level: r.Level, Status: r.Status, Kind: "document",
		Paths: append([]string{}, r.Paths...), Layer: r.Layer, Skill: r.Skill, Text: r.Text}
	if r.Detect != nil {
		v.Removed = r.Detect.Removed
		v.Multiline = r.Detect.Multiline
	}
	switch {
	case r.Checkpoint:
		v.Kind = "checkpoint"
	case r.Detect != nil && r.Detect.Regex != "":
		v.Kind = "regex"
		v.Pattern = r.Detect.Regex
	case r.Detect != nil:
		v.Kind = "pattern"
		v.Pattern = r.Detect.Literal
	}
	return v
}

// Explain returns what governs a path from the root, which need not exist.
func Explain(c *checkout.Checkout, path string) (Explanation, error) {
	x := Explanation{
		Path:       path,
		Protection: []Protection{},
		Rules:      []RuleView{},
		HighImpact: []string{},
		Grants:     []task.GrantView{},
		Declared:   []ClaimView{},
	}
	work, err := task.OwnWork(c)
	if err != nil {
		return x, err
	}
	p := work.Policy
	for _, e := range p.Entries() {
		applies := Protection{
			Reason:    e.Reason,
			Approvers: append([]string{}, p.Eligible(e)...),
			Threshold: e.Threshold,
			Pin:       e.Pin,
			Changes:   e.Changes,
			Bots:      e.Bots,
		}
		if e.Paths.Match(path) {
			x.Protection = append(x.Protection, applies)
		}
		for _, s := range e.Symbols {
			applies.Symbol = s.String()
			if s.Protects(path) || (scope.Item{Path: path}).Reaches(s.Path) {
				x.Protection = append(x.Protection, applies)
			}
		}
	}
	for _, r := range p.Governing(path) {
		x.Rules = append(x.Rules, ViewRule(r))
	}
	if g, _ := c.CachedGraph(); g != nil && len(p.Gates) > 0 { // doctor reports a damaged index
		for _, s := range g.File(path) {
			if g.HighImpact(s, p.Sensitivity()) {
				x.HighImpact = append(x.HighImpact, s.String())
			}
		}
	}
	_, claims, err := work.Declared(path)
	if err != nil {
		return x, err
	}
	for _, claim := range claims {
		x.Declared = append(x.Declared, ClaimView{Task: claim.Task, Title: claim.Title, Owner: claim.Owner, Scope: claim.Item.String()})
	}
	held, err := work.Grants()
	if err != nil {
		return x, err
	}
	scopes, err := held.Scopes()
	x.Grants = task.GrantViews(slices.DeleteFunc(slices.Clone(scopes), func(c permit.Candidate) bool { return !c.Mentions(path) }))
	return x, err
}

// Narrow drops the protected symbols that have nothing in common with one of the file's own.
func (x *Explanation) Narrow(to scope.Item) {
	x.Protection = slices.DeleteFunc(x.Protection, func(p Protection) bool {
		protected, err := scope.Parse(p.Symbol)
		return err == nil && !protected.Nests(to)
	})
}
