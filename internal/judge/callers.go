package judge

import (
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/policy"
)

// FindBrokenCallers returns the callers that a change leaves behind. The graph must know the symbols
// as they were before it.
func FindBrokenCallers(g *graph.Graph, files []*change.File) ([]BrokenCallers, error) {
	touched := map[string]bool{}
	var all []BrokenCallers
	for _, f := range files {
		if lang.HasKeys(f.Path) { // nothing refers to a key
			continue
		}
		touches, err := f.Touched()
		if err != nil {
			return nil, err
		}
		touched[f.Path] = true // stands for the code outside any symbol
		for _, touch := range touches {
			touched[f.Path+"::"+touch.Name] = true
			for _, s := range g.Lookup(f.Path, touch.Name) {
				if s.Kind == touch.Kind && (touch.How == change.Signature || touch.How == change.Deletion) {
					all = append(all, BrokenCallers{Symbol: s, How: touch.How})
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
	return slices.DeleteFunc(all, func(s BrokenCallers) bool { return len(s.Callers) == 0 }), g.Err()
}

// Finding returns the nudge about the callers.
func (b BrokenCallers) Finding() Finding {
	return Finding{Level: policy.Nudge, Guard: Callers, Path: b.Symbol.Path, Line: b.Symbol.Line, Symbol: b.Symbol.String(), Detail: b}
}
