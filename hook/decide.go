package hook

import (
	"slices"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
)

// decide turns the findings on a call that has not run yet into the answer.
func (c *call) decide(reviews []*review) {
	blocked := false
	for _, r := range reviews {
		c.unshown(r)
		c.excuse(r)
		blocked = blocked || len(r.blocks()) > 0
	}
	for _, r := range reviews {
		if !blocked {
			c.nudge(r)
		} else if len(r.findings) > 0 {
			// Nothing is recorded, so the nudges come again with the edit that can land.
			c.denials = append(c.denials, c.word(r.tree, blockedLead, r.findings))
			c.fetch(r.tree)
		}
	}
}

// unshown drops the findings that this agent has been shown already.
func (c *call) unshown(r *review) {
	if slices.ContainsFunc(r.findings, func(f judge.Finding) bool { return f.Level != policy.Block }) {
		r.findings = c.recall(r.tree).unshown(r.findings)
	}
}

// nudge records what is about to be shown, and then shows it: as a refusal if
// the agent can be sure that its retry will pass, and otherwise as advice.
func (c *call) nudge(r *review) {
	t := r.tree
	now := c.env.Now()
	known := c.recall(t)
	if len(r.findings) == 0 && !known.holding(r, now) {
		return
	}
	var symbols []string
	for _, f := range r.findings {
		if f.Guard == judge.Gate {
			symbols = append(symbols, f.Symbol)
		}
	}
	asked := t.TakeAsked(known.Armed, symbols)
	var news []judge.Finding
	var held bool
	err := c.record(t, func(m *memory) {
		for _, symbol := range asked {
			m.show(judge.SymbolKey(symbol))
		}
		news = m.unshown(r.findings)
		held = false
		for _, f := range news {
			m.show(f.Key)
		}
		if c.CanNudge() {
			held = m.hold(r, now, interrupts(news))
		}
	})
	if err != nil {
		c.lapse(t, err)
		news = r.findings
		held = false
	}
	if interrupts(news) && err == nil && c.CanNudge() {
		c.denials = append(c.denials, c.word(t, nudgedLead, news)+"\n"+nudgedClose)
		return
	}
	if held {
		c.denials = append(c.denials, heldText)
	}
	if len(news) > 0 {
		c.advise(t, c.word(t, adviceLead, news))
	}
}

func interrupts(findings []judge.Finding) bool {
	return slices.ContainsFunc(findings, func(f judge.Finding) bool { return f.Level == policy.Nudge })
}

// advise passes text to the model now, or after the tool if this agent takes
// none before.
func (c *call) advise(t *tree, text string) {
	if c.CanAdvise() {
		c.advice = append(c.advice, text)
	} else {
		c.journal(t).postpone(text)
	}
}

// fingerprint tells one tool call's effect from another's.
func (r *review) fingerprint() string {
	var parts []string
	for _, f := range r.files {
		content, _ := f.After.Content() // unreadable content is told apart by its path alone
		parts = append(parts, f.Path, string(content))
	}
	return cache.Name(parts...)
}
