package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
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
		finding := symbolFinding(Gate, f, touch)
		finding.Message += ", a high-impact symbol"
		var radius string
		told++
		if told <= maxGated {
			radius = "\n" + describe(g.Summarize(high[i], 6))
		}
		if err := g.Err(); err != nil {
			return err
		}
		before := len(t.Findings)
		if level == policy.Nudge {
			finding.Level = level
			finding.Key = SymbolKey(finding.Symbol)
			finding.Needs = nil
			finding.Message += "."
			t.find(finding)
		} else if err := t.require(f, symbolDemand(anyone(), f, touch), finding); err != nil {
			return err
		}
		if len(t.Findings) > before {
			t.Findings[before].Message += radius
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

// describe puts a blast radius in a few lines.
func describe(s graph.Summary) string {
	var b strings.Builder
	if s.LowerBound != "" {
		b.WriteString("At least ")
	}
	fmt.Fprintf(&b, "%s, %d direct, %s risk:", text.Count(s.Total, "dependent"), s.Direct, s.Risk)
	for _, d := range s.Top {
		b.WriteString("\n  " + text.Line(d.String()))
		if d.Confidence != lang.Confirmed {
			fmt.Fprintf(&b, " (%s)", d.Confidence)
		}
	}
	if rest := s.Total - len(s.Top); rest > 0 {
		fmt.Fprintf(&b, "\n  and %d more", rest)
	}
	if len(s.TestFiles) > 0 {
		b.WriteString("\nTests to run: " + text.Line(strings.Join(s.TestFiles, ", ")))
	}
	if s.LowerBound != "" {
		b.WriteString("\nThis is a lower bound: " + text.Line(s.LowerBound))
	}
	return b.String()
}

// A Stranded is a symbol whose signature changed or which was deleted, with the
// confirmed direct dependents that did not change along with it.
type Stranded struct {
	Symbol  graph.Symbol
	How     change.How
	Callers []graph.Symbol
}

// Strands returns what a change leaves behind. The graph must know the symbols
// as they were before it.
func Strands(g *graph.Graph, files []*change.File) ([]Stranded, error) {
	touched := map[string]bool{}
	var all []Stranded
	for _, f := range files {
		touches, err := f.Touched()
		if err != nil {
			return nil, err
		}
		touched[f.Path] = true // stands for the code outside any symbol
		for _, touch := range touches {
			touched[f.Path+"::"+touch.Name] = true
			for _, s := range g.Lookup(f.Path, touch.Name) {
				if s.Kind == touch.Kind && (touch.How == change.Signature || touch.How == change.Deletion) {
					all = append(all, Stranded{Symbol: s, How: touch.How})
				}
			}
		}
	}
	for i, s := range all {
		for _, d := range g.Blast(s.Symbol).Dependents {
			relies := s.How == change.Deletion || d.Relation == lang.Calls || d.Relation == lang.Implements
			if d.Depth == 1 && d.Confidence == lang.Confirmed && relies && !touched[d.String()] {
				all[i].Callers = append(all[i].Callers, d.Symbol)
			}
		}
	}
	return slices.DeleteFunc(all, func(s Stranded) bool { return len(s.Callers) == 0 }), g.Err()
}

// Finding words what was left behind.
func (s Stranded) Finding() Finding {
	var names []string
	for _, caller := range s.Callers[:min(len(s.Callers), 8)] {
		names = append(names, text.Line(caller.String()))
	}
	if rest := len(s.Callers) - len(names); rest > 0 {
		names = append(names, fmt.Sprintf("%d more", rest))
	}
	what := "The signature of %s changed"
	if s.How == change.Deletion {
		what = "%s was deleted"
	}
	return Finding{
		Level: policy.Nudge, Guard: Callers, Path: s.Symbol.Path, Line: s.Symbol.Line, Symbol: s.Symbol.String(),
		Message: fmt.Sprintf(what+", and these callers are untouched: %s.", text.Line(s.Symbol.String()), text.List(names, "and")),
	}
}
