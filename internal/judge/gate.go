package judge

import (
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
)

// SymbolKey returns the key of the nudge for a symbol, written path::Name.
func SymbolKey(symbol string) string { return "symbol " + symbol }

// maxGated is how many nudges for one file carry their blast radius.
const maxGated = 5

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
	high := slices.DeleteFunc(g.File(f.Path), func(s graph.Symbol) bool { return gateLevel(t.Policy, g, s) == policy.Off })
	if len(high) == 0 {
		return g.Err()
	}
	touches, err := f.Touched()
	if err != nil {
		return err
	}
	told := 0
	for _, touch := range touches {
		i := slices.IndexFunc(high, func(s graph.Symbol) bool { return s.Name == touch.Name && s.Kind == touch.Kind })
		if i < 0 {
			continue
		}
		level := gateLevel(t.Policy, g, high[i])
		if level == policy.Nudge && touch.Remote {
			continue
		}
		detail := HighImpact{How: touch.How}
		if told < maxGated {
			detail.Radius = new(g.Summarize(high[i], 6))
		}
		told++
		if err := g.Err(); err != nil {
			return err
		}
		finding := symbolFinding(Gate, f, touch)
		finding.Detail = detail
		if level == policy.Nudge {
			finding.Level = level
			finding.Key = SymbolKey(finding.Symbol)
			finding.Needs = nil
			t.find(finding)
		} else if err := t.require(f, symbolDemand(anyone(), f, touch), finding); err != nil {
			return err
		}
	}
	return nil
}

// gateLevel returns the level at which the policy's gates stop a symbol.
func gateLevel(p *policy.Policy, g *graph.Graph, s graph.Symbol) policy.Level {
	level := policy.Off
	for _, gate := range p.Gates {
		if level != policy.Block && g.HighImpact(s, gate.Sensitivity) {
			level = gate.Level
		}
	}
	return level
}
