// Package recipe holds ready-made parts of a policy, and finds those that fit a
// repository.
//
// Each folder under recipes is one recipe: protect.yaml is its part of the
// config, and each .md file is a rule. docs/recipes.md shows the same text.
package recipe

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

//go:embed recipes
var recipes embed.FS

// A Recipe is protect entries and rules that serve one purpose.
type Recipe struct {
	Name    string
	Entries []policy.Entry
	Rules   []policy.File // at their paths in a repository
}

// All returns every recipe, sorted by name.
func All() (all []Recipe) {
	for _, name := range Names() {
		all = append(all, read(name))
	}
	return all
}

func read(name string) Recipe {
	r := Recipe{Name: name}
	paths, _ := fs.Glob(recipes, "recipes/"+name+"/*") // the pattern is well formed
	for _, p := range paths {
		data, _ := recipes.ReadFile(p) // it is compiled in
		if path.Ext(p) == ".md" {
			r.Rules = append(r.Rules, policy.File{Path: policy.RulesDir + "/" + path.Base(p), Data: data})
		} else {
			r.Entries = policy.Parse([]policy.File{config(string(data))}).Protect
		}
	}
	return r
}

// config returns a whole config with this part in it.
func config(part string) policy.File {
	return policy.File{Path: policy.ConfigPath, Data: []byte("version: 1\nid: recipe\n" + part)}
}

// Names returns the names of all recipes.
func Names() (names []string) {
	folders, _ := recipes.ReadDir("recipes") // it is compiled in
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	return names
}

// Fitting returns the recipes that bear on a repository with these files, each
// without the symbols, entries and rules that bear on none of them.
func Fitting(files []string) (fitting []Recipe) {
	for _, r := range All() {
		if r.narrow(files) {
			fitting = append(fitting, r)
		}
	}
	return fitting
}

// narrow drops the parts that bear on none of files, and reports whether any is left.
// An entry keeps all its paths, which may be for files to come.
func (r *Recipe) narrow(files []string) bool {
	found := func(match func(path string) bool) bool { return slices.ContainsFunc(files, match) }
	for i, e := range r.Entries {
		r.Entries[i].Symbols = slices.DeleteFunc(e.Symbols, func(it scope.Item) bool { return !found(it.Reaches) })
	}
	r.Entries = slices.DeleteFunc(r.Entries, func(e policy.Entry) bool { return len(e.Symbols) == 0 && !found(e.Paths.Match) })
	r.Rules = slices.DeleteFunc(r.Rules, func(f policy.File) bool { return !found(policy.Parse([]policy.File{f}).Rules[0].Governs) })
	return len(r.Entries)+len(r.Rules) > 0
}

// Protect returns the recipe's entries as lines to put under protect in a config.
func (r Recipe) Protect() string {
	var b strings.Builder
	for _, e := range r.Entries {
		fmt.Fprintf(&b, "  - reason: %q\n", e.Reason)
		if len(e.Changes) > 0 {
			fmt.Fprintf(&b, "    changes: %s\n", flowList(e.Changes))
		}
		if len(e.Paths) > 0 {
			fmt.Fprintf(&b, "    paths: %s\n", flowList(e.Paths))
		}
		if len(e.Symbols) > 0 {
			b.WriteString("    symbols:\n")
		}
		for _, it := range e.Symbols {
			fmt.Fprintf(&b, "      - %q\n", it)
		}
	}
	return b.String()
}

func flowList[T ~string](values []T) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = strconv.Quote(string(v))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
