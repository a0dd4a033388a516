package judge

import (
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
)

// SymbolKey returns the key of the nudge for a symbol, written path::Name.
func SymbolKey(symbol string) string { return "symbol " + symbol }

// maxGated is how many findings of one level, in one file, carry their blast radius.
const maxGated = 5

// How many dependents a finding names. Advice is read in passing.
const (
	namedInNudge  = 6
	namedInAdvice = 3
)

// gate stops a change at a high-impact symbol, with what depends on it.
func (t *trial) gate(f *change.File) error {
	if language, _ := graph.LanguageOf(f.Path); language == "" || len(t.Policy.Gates) == 0 || t.Ranks == nil || f.Created() {
		return nil
	}
	g, err := t.Ranks()
	if g == nil || err != nil {
		return err
	}
	// Most files hold no such symbol, and are never parsed.
	high := slices.DeleteFunc(g.File(f.Path), func(s graph.Symbol) bool { return gateFor(t.Policy, g, s).Level == policy.Off })
	if len(high) == 0 {
		return g.Err()
	}
	touches, err := f.Touched()
	if err != nil {
		return err
	}
	told := map[policy.Level]int{}
	for _, touch := range touches {
		i := slices.IndexFunc(high, func(s graph.Symbol) bool { return s.Name == touch.Name && s.Kind == touch.Kind })
		if i < 0 {
			continue
		}
		level, detail := weigh(gateFor(t.Policy, g, high[i]), f, touch)
		if level == policy.Off {
			continue
		}
		if told[level] < maxGated {
			detail.Radius = new(g.Summarize(high[i], dependentsNamed(level)))
		}
		told[level]++
		if err := g.Err(); err != nil {
			return err
		}
		if err := t.findGated(f, touch, level, detail); err != nil {
			return err
		}
	}
	return nil
}

func dependentsNamed(level policy.Level) int {
	if level == policy.Advisory {
		return namedInAdvice
	}
	return namedInNudge
}

// weigh returns the level at which a gate meets a touch. One that blocks makes no exceptions.
func weigh(gate policy.Gate, f *change.File, touch change.Touch) (policy.Level, HighImpact) {
	detail := HighImpact{How: touch.How}
	if gate.Level == policy.Block {
		return policy.Block, detail
	}
	detail.Slight = f.Slight(touch)
	switch {
	case touch.Remote:
		return policy.Off, detail
	case detail.Slight != "":
		return policy.Advisory, detail
	case touch.How == change.Signature || touch.How == change.Deletion:
		return policy.Nudge, detail
	}
	return gate.Bodies, detail
}

func (t *trial) findGated(f *change.File, touch change.Touch, level policy.Level, detail HighImpact) error {
	finding := symbolFinding(Gate, f, touch)
	finding.Detail = detail
	if level == policy.Block {
		return t.require(f, symbolDemand(anyone(), f, touch), finding)
	}
	finding.Level = level
	finding.Needs = nil
	finding.Key = SymbolKey(finding.Symbol)
	if level == policy.Advisory {
		// Advice must not use up the nudge that a later, larger change deserves.
		finding.SaidBy = finding.Key
		finding.Key = "advice on " + finding.Key
	}
	t.find(finding)
	return nil
}

// gateFor returns the strictest of the policy's gates that stops a symbol, or one that is off.
func gateFor(p *policy.Policy, g *graph.Graph, s graph.Symbol) policy.Gate {
	found := policy.Gate{Level: policy.Off}
	for _, gate := range p.Gates {
		if gate.Level == policy.Block && g.Blocks(s, gate.Sensitivity) {
			return gate
		}
		if g.HighImpact(s, gate.Sensitivity) {
			found = gate
			found.Level = policy.Nudge
		}
	}
	return found
}
