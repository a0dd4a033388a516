package ci

import (
	"slices"
	"time"

	"github.com/byleave/byleave/internal/judge"
)

// A Report is the outcome of a check.
type Report struct {
	OK bool `json:"ok"` // no finding is a block

	// The verdict holds for these tips, and for no others.
	Target    string `json:"target,omitempty"`
	TargetTip string `json:"target_tip,omitempty"`
	Base      string `json:"base,omitempty"` // what the change was measured against
	Head      string `json:"head,omitempty"`

	Findings []Finding `json:"findings"`       // blocks first
	Grants   []Grant   `json:"grants"`         // those that let something in
	Next     string    `json:"next,omitempty"` // the command that settles the blocks
	Remarks  []string  `json:"remarks"`

	Bots  []BotFile   `json:"bots,omitempty"`  // the files that a bot's signed commits let in
	Rules []RuleTotal `json:"rules,omitempty"` // for the whole work tree, the findings by rule

	Receipts int    `json:"receipts,omitempty"` // how many this check has added
	Picture  string `json:"picture,omitempty"`  // the blast radius, in Mermaid
}

// A Finding is one thing that a guard has to say.
type Finding struct {
	Level   string `json:"level"` // block, nudge or advisory
	Guard   string `json:"guard"`
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Symbol  string `json:"symbol,omitempty"`
	Rule    string `json:"rule,omitempty"`
	Message string `json:"message"`
}

// A Grant is a verified grant, with the paths that it let in.
type Grant struct {
	ID       string    `json:"id"`
	Approver string    `json:"approver"`
	Pinned   bool      `json:"pinned"`
	Task     string    `json:"task,omitempty"`
	Title    string    `json:"title,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Expires  time.Time `json:"expires"`
	Paths    []string  `json:"paths"`
}

// A BotFile is a protected file that needed no grant, since a bot signed its change.
type BotFile struct {
	Path string `json:"path"`
	Bot  string `json:"bot"`
}

func (r *Report) remark(message string) {
	if !slices.Contains(r.Remarks, message) {
		r.Remarks = append(r.Remarks, message)
	}
}

func (r *Report) take(v judge.Verdict) {
	r.OK = !v.Blocked()
	greeted := map[string]bool{}
	for _, f := range v.Findings {
		if f.Guard == judge.Checkpoint && greeted[f.Key] {
			continue
		}
		greeted[f.Key] = true
		r.Findings = append(r.Findings, Finding{
			Level:   string(f.Level),
			Guard:   string(f.Guard),
			Path:    f.Path,
			Line:    f.Line,
			Symbol:  f.Symbol,
			Rule:    f.Rule,
			Message: f.Message(),
		})
	}
	for _, use := range v.BotUses {
		r.Bots = append(r.Bots, BotFile(use))
	}
	for _, use := range v.Uses {
		i := slices.IndexFunc(r.Grants, func(g Grant) bool { return g.ID == use.Grant.ID() })
		if i < 0 {
			s := use.Grant.Statement()
			i = len(r.Grants)
			r.Grants = append(r.Grants, Grant{
				ID:       use.Grant.ID(),
				Approver: use.Grant.Approver(),
				Pinned:   s.Pin != nil,
				Task:     s.Task,
				Title:    s.Title,
				Reason:   s.Reason,
				Expires:  s.Expires,
				Paths:    nil,
			})
		}
		// Uses come file by file, so a repeat is the last path.
		if paths := r.Grants[i].Paths; len(paths) == 0 || paths[len(paths)-1] != use.Path {
			r.Grants[i].Paths = append(paths, use.Path)
		}
	}
}
