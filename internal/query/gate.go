package query

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// A GateResult lists the symbols at which the gate stops an edit.
type GateResult struct {
	Enabled     bool             `json:"enabled"`
	Level       policy.Level     `json:"level"`
	Sensitivity lang.Sensitivity `json:"sensitivity"`
	Ranked      int              `json:"ranked"` // how many symbols there are outside tests
	Symbols     []GatedSymbol    `json:"symbols"`
	Unread      graph.Unread     `json:"unread"`

	onlyNudged int // under a gate that blocks
	noPolicy   bool
}

// A GatedSymbol is a high-impact symbol.
type GatedSymbol struct {
	Symbol     string    `json:"symbol"`
	Kind       lang.Kind `json:"kind"`
	Percentile float64   `json:"percentile"`
	Dependents int       `json:"dependents"` // confirmed and likely, outside tests
	Direct     int       `json:"direct"`
	LowerBound bool      `json:"lower_bound"`
}

// Gate returns the high-impact symbols, highest first, at the sensitivity with
// that name, or the policy's if the name is empty.
func Gate(c *checkout.Checkout, sensitivity string) (GateResult, error) {
	p, exists, err := policyOf(c)
	if err == nil {
		err = p.Err()
	}
	if err != nil {
		return GateResult{}, err
	}
	v := GateResult{Enabled: exists && len(p.Gates) > 0, Level: policy.Off, Sensitivity: p.Sensitivity(), Symbols: []GatedSymbol{}, noPolicy: !exists}
	if v.Enabled {
		v.Level = p.Gates[0].Level
	}
	if sensitivity != "" {
		if v.Sensitivity, err = graph.ParseSensitivity(sensitivity); err != nil {
			return v, err
		}
	}
	g, report, err := c.WorkGraph()
	if err != nil {
		return v, err
	}
	v.Unread = report.Unread
	for s := range g.Symbols() {
		if s.Name != "" && !s.Test {
			v.Ranked++
		}
		blocks := g.Blocks(s, v.Sensitivity)
		if g.HighImpact(s, v.Sensitivity) && !blocks {
			v.onlyNudged++
		}
		if g.HighImpact(s, v.Sensitivity) || blocks && v.Level == policy.Block {
			sum := g.Summarize(s, 0)
			v.Symbols = append(v.Symbols, GatedSymbol{
				Symbol:     s.String(),
				Kind:       s.Kind,
				Percentile: s.Percentile,
				Dependents: sum.Total,
				Direct:     sum.Direct,
				LowerBound: sum.LowerBound != "",
			})
		}
	}
	slices.SortStableFunc(v.Symbols, func(a, b GatedSymbol) int { return cmp.Compare(b.Percentile, a.Percentile) })
	return v, g.Err()
}

// Show writes the result as text.
func (v GateResult) Show(w io.Writer, s Style) {
	fmt.Fprintf(w, "High-impact at sensitivity %s: %d of %s.\n", v.Sensitivity, len(v.Symbols), text.Count(v.Ranked, "symbol"))
	switch {
	case v.noPolicy:
		fmt.Fprintln(w, "The gate is off, as this repository has no policy; byleave init turns it on.")
	case !v.Enabled:
		fmt.Fprintf(w, "The gate is off; gate.enabled in %s turns it on.\n", policy.ConfigPath)
	case v.Level == policy.Block:
		fmt.Fprintln(w, "The gate blocks: changing a high-impact symbol takes a grant.")
		if v.onlyNudged > 0 {
			fmt.Fprintf(w, "It only nudges at %d of them, which rank so high through Vue, Svelte or Astro files.\n", v.onlyNudged)
		}
	default:
		fmt.Fprintln(w, "The gate nudges: an agent's first edit to a high-impact symbol is refused, with its blast radius.")
	}
	showUnread(w, v.Unread)
	shown, rest := truncate(s, v.Symbols, 40)
	if len(shown) > 0 {
		fmt.Fprintln(w, s.Bold("\nPERCENTILE  DEPENDENTS  DIRECT  SYMBOL"))
	}
	for _, g := range shown {
		dependents := fmt.Sprint(g.Dependents)
		if g.LowerBound {
			dependents = "≥" + dependents
		}
		fmt.Fprintf(w, "%10.1f  %10s  %6d  %s\n", g.Percentile, dependents, g.Direct, text.Line(g.Symbol))
	}
	if rest > 0 {
		fmt.Fprintln(w, s.more(rest)+s.Dim("; --all lists everything"))
	}
}
