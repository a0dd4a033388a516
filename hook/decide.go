package hook

import (
	"slices"

	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/session"
)

// decide turns the findings on a call that has not run yet into the answer.
func (c *call) decide(reviews []*review) {
	blocked := false
	for _, r := range reviews {
		c.dropShown(r)
		c.dropHarmless(r)
		blocked = blocked || len(r.blocks()) > 0
	}
	for _, r := range reviews {
		if !blocked {
			c.nudge(r)
		} else if len(r.findings) > 0 {
			// Nothing is recorded, so the nudges come again with the edit that can land.
			c.denials = append(c.denials, c.message(r.tree, blockedLead, r.findings))
			c.fetch(r.tree)
		}
	}
}

// dropShown drops the findings that this agent has been shown already.
func (c *call) dropShown(r *review) {
	if slices.ContainsFunc(r.findings, func(f judge.Finding) bool { return f.Level != policy.Block }) {
		r.findings = c.session.Recall(r.tree.Checkout).Unshown(r.findings)
	}
}

// nudge records what is about to be shown, and then shows it: as a refusal if
// the agent can be sure that its retry will pass, and otherwise as advice.
func (c *call) nudge(r *review) {
	t := r.tree
	now := c.env.Now()
	known := c.session.Recall(t.Checkout)
	if len(r.findings) == 0 && !known.Holding(r.files, now) {
		return
	}
	var symbols []string
	for _, f := range r.findings {
		if f.Guard == judge.Gate {
			symbols = append(symbols, f.Symbol)
		}
	}
	asked := session.TakeAsked(t.Checkout, known.Armed, symbols)
	var news []judge.Finding
	var held bool
	err := c.session.Record(t.Checkout, func(m *session.Memory) {
		for _, symbol := range asked {
			m.Show(judge.SymbolKey(symbol))
		}
		news = m.Unshown(r.findings)
		held = false
		for _, f := range news {
			m.Show(f.Key)
		}
		if c.CanNudge() {
			held = m.Hold(r.files, now, interrupts(news))
		}
	})
	if err != nil {
		c.failOpen(t, err)
		news = r.findings
		held = false
	}
	if interrupts(news) && err == nil && c.CanNudge() {
		c.denials = append(c.denials, c.message(t, nudgedLead, news)+"\n"+nudgedClose)
		return
	}
	if held {
		c.denials = append(c.denials, heldText)
	}
	if len(news) > 0 {
		c.tell(t, c.message(t, adviceLead, news))
	}
}

func interrupts(findings []judge.Finding) bool {
	return slices.ContainsFunc(findings, func(f judge.Finding) bool { return f.Level == policy.Nudge })
}

// tell passes text to the model now, or after the tool if this agent takes
// none before.
func (c *call) tell(t *tree, text string) {
	if c.CanAdvise() {
		c.advice = append(c.advice, text)
	} else {
		t.journal.Postpone(text)
	}
}
