package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/recipe"
	"github.com/byleave/byleave/internal/text"
)

// A Recipe is ready-made entries and rules that the team may want.
type Recipe struct {
	Name     string   `json:"name"`
	Protects []string `json:"protects"` // its entries' reasons
}

func (p *plan) suggestRecipes(config *policy.Policy, files []string) {
	for _, r := range recipe.Fitting(files) {
		suggested := Recipe{Name: r.Name}
		for _, e := range lacking(config, r.Entries) {
			suggested.Protects = append(suggested.Protects, e.Reason)
		}
		if len(suggested.Protects) > 0 {
			p.Recipes = append(p.Recipes, suggested)
		}
	}
	if len(p.Recipes) > 0 {
		p.stepf("To take the recipes that fit, or name some, and see how many recent commits they would have stopped:\n" +
			"byleave init --recipe all\nbyleave log --what-if")
	}
}

// lacking returns the entries that a policy does not have. They go by their reasons, so that a team can edit the rest.
func lacking(config *policy.Policy, entries []policy.Entry) []policy.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e policy.Entry) bool {
		return slices.ContainsFunc(config.Protect, func(have policy.Entry) bool { return have.Reason == e.Reason })
	})
}

// chooseRecipes returns the recipes with these names: what fits of each, or all of one that does not fit yet.
func chooseRecipes(given, files []string) (chosen []recipe.Recipe, err error) {
	if len(given) == 0 {
		return nil, nil
	}
	names := strings.Split(strings.ToLower(strings.Join(given, ",")), ",")
	for _, name := range names {
		if name != "all" && !slices.Contains(recipe.Names(), name) {
			return nil, fmt.Errorf("--recipe %q: choose %s, or all for those that fit", name, text.List(recipe.Names(), "or"))
		}
	}
	fitting := recipe.Fitting(files)
	for _, whole := range recipe.All() {
		i := slices.IndexFunc(fitting, func(r recipe.Recipe) bool { return r.Name == whole.Name })
		named := slices.Contains(names, whole.Name)
		if i >= 0 && (named || slices.Contains(names, "all")) {
			chosen = append(chosen, fitting[i])
		} else if named {
			chosen = append(chosen, whole)
		}
	}
	return chosen, nil
}

// addRecipes returns config with the recipes' entries, and plans their rules. What is there already stays as it is.
func (p *plan) addRecipes(config string, names, files []string) (string, error) {
	chosen, err := chooseRecipes(names, files)
	if err != nil || len(names) == 0 {
		return config, err
	}
	if len(chosen) == 0 {
		p.warnf("No recipe fits the files here. To take one for files to come, name it: %s.", text.List(recipe.Names(), "or"))
	}
	have := parseConfig(config)
	lines := ""
	for _, r := range chosen {
		r.Entries = lacking(have, r.Entries)
		lines += r.Protect()
		for _, rule := range r.Rules {
			old, err := p.read(rule.Path)
			if err != nil {
				return "", err
			}
			if old == nil {
				p.files = append(p.files, file{Path: rule.Path, New: rule.Data, What: "rule"})
			}
		}
	}
	return extend(config, "protect", lines)
}
