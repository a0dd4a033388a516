package approve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/query"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

const noCode = "no blast radius: it holds no code whose references byleave reads"

func unknownRadius(err error) string { return "blast radius unknown: " + text.Line(err.Error()) }

// radiusOfScope says what depends on the code in a scope, in her own work tree.
func radiusOfScope(c *checkout.Checkout, items []scope.Item) string {
	paths, err := c.Repo.WorkFiles()
	if err != nil {
		return unknownRadius(err)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		language, _ := graph.LanguageOf(path)
		return language == "" || !slices.ContainsFunc(items, func(it scope.Item) bool { return it.Reaches(path) })
	})
	if len(paths) == 0 {
		return noCode
	}
	return radius(c, func(g *graph.Graph) (roots []graph.Symbol) {
		for _, path := range paths {
			roots = append(roots, slices.DeleteFunc(g.File(path), func(s graph.Symbol) bool {
				return !slices.ContainsFunc(items, func(it scope.Item) bool {
					return it.Symbol == "" && it.Reaches(path) || it.Names(path, s.Name, string(s.Kind))
				})
			})...)
		}
		return roots
	})
}

// radiusOfChange says what depends on the symbols that some files' changes touch.
func radiusOfChange(c *checkout.Checkout, files []*change.File) string {
	var touched []scope.Item
	nothing := noCode
	for _, f := range files {
		if language, _ := graph.LanguageOf(f.Path); language == "" {
			continue
		}
		nothing = "no blast radius: it changes no declaration"
		touches, _ := f.Touched() // the diff shows what cannot be parsed
		for _, t := range touches {
			touched = append(touched, scope.Item{Path: f.Path, Symbol: t.Name})
		}
	}
	if len(touched) == 0 {
		return nothing
	}
	return radius(c, func(g *graph.Graph) (roots []graph.Symbol) {
		for _, it := range touched {
			roots = append(roots, g.Lookup(it.Path, it.Symbol)...)
		}
		return roots
	})
}

func radius(c *checkout.Checkout, roots func(*graph.Graph) []graph.Symbol) string {
	g, _, err := c.WorkGraph()
	if err != nil {
		return unknownRadius(err)
	}
	reach, err := query.ReachOf(c, roots(g))
	if err != nil {
		return unknownRadius(err)
	}
	lines := []string{fmt.Sprintf("blast radius of %s, %s risk", text.Count(reach.Total, "dependent"), reach.Risk)}
	if reach.LowerBound != "" {
		lines[0] += " (a lower bound: " + text.Line(reach.LowerBound) + ")"
	}
	nearest := slices.DeleteFunc(reach.Dependents, func(d query.Dependent) bool { return !d.Counts() && (d.Unseen == "" || d.Test) })
	for _, d := range nearest[:min(len(nearest), 4)] {
		line := text.Line(d.Symbol)
		if d.Unseen != "" {
			line += " (potential)"
		}
		lines = append(lines, line)
	}
	if len(reach.Unread) > 0 {
		lines = append(lines, "not read: "+reach.Unread.String())
	}
	return strings.Join(lines, "\n           ")
}
