package approve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// radiusOfScope says what depends on the code in a scope, in her own work tree.
func radiusOfScope(c *checkout.Checkout, items []scope.Item) string {
	paths, err := c.Repo.WorkFiles()
	paths = slices.DeleteFunc(paths, func(path string) bool {
		language, _ := graph.LanguageOf(path)
		return language == "" || !slices.ContainsFunc(items, func(it scope.Item) bool { return it.Reaches(path) })
	})
	return radius(c, err, len(paths) > 0, func(g *graph.Graph) (roots []graph.Symbol) {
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
	for _, f := range files {
		if language, _ := graph.LanguageOf(f.Path); language == "" {
			continue
		}
		touches, _ := f.Touched() // the diff shows what cannot be parsed
		for _, t := range touches {
			touched = append(touched, scope.Item{Path: f.Path, Symbol: t.Name})
		}
	}
	return radius(c, nil, len(touched) > 0, func(g *graph.Graph) (roots []graph.Symbol) {
		for _, it := range touched {
			roots = append(roots, g.Lookup(it.Path, it.Symbol)...)
		}
		return roots
	})
}

func radius(c *checkout.Checkout, err error, anyCode bool, roots func(*graph.Graph) []graph.Symbol) string {
	if err == nil && !anyCode {
		return "no blast radius: it holds no code that byleave reads"
	}
	var g *graph.Graph
	if err == nil {
		g, _, err = c.WorkGraph()
	}
	if err != nil {
		return "blast radius unknown: " + text.Line(err.Error())
	}
	blast := g.Blast(roots(g)...)
	dependents := slices.DeleteFunc(blast.Dependents, func(d graph.Dependent) bool { return !d.Counts() })
	said := fmt.Sprintf("blast radius of %s, %s risk", text.Count(len(dependents), "dependent"), blast.Risk)
	if blast.LowerBound != "" {
		said += " (a lower bound)"
	}
	var nearest []string
	for _, d := range dependents[:min(len(dependents), 4)] {
		nearest = append(nearest, "\n           "+text.Line(d.String()))
	}
	return said + strings.Join(nearest, "")
}
