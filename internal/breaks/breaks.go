// Package breaks finds the references that a change stops from working: a name
// that no longer resolves, a call that no longer fits, a type that no longer meets
// an interface, or a literal its type.
//
// The index says which files a change could break. Each language then checks
// those in the result, and where it finds a fault, in the base too. No language
// here knows as much as its compiler, so a fault is a break only if the base does
// not have it and the change explains it. The less sure the language is, the more
// that takes; what falls short is advice.
package breaks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A Break is a reference that worked at the base and no longer does.
type Break struct {
	Symbol string `json:"symbol"` // what changed, written path::Name
	Path   string `json:"path"`   // where the reference is, in the result
	Line   int    `json:"line"`
	Why    string `json:"why"`
}

// A Report is what [Find] found, by path and line.
type Report struct {
	Breaks []Break
	// Advice holds the references that may have broken, where the types that
	// byleave knows cannot tell.
	Advice []Break
}

// Options says how much [Find] looks for.
type Options struct {
	// Advice asks for [Report.Advice], which takes up to twice as long.
	Advice bool
}

// Find returns the breaks between the Before and the After of files. Every other
// file is as tree has it, in both. It writes nothing, and once ctx is done it
// returns at once, with the cause.
func Find(ctx context.Context, tree graph.Tree, files []*change.File, o Options) (Report, error) {
	edits, err := editsOf(files)
	if len(edits) == 0 || err != nil {
		return Report{}, err
	}
	type outcome struct {
		report Report
		err    error
	}
	done := make(chan outcome, 1)
	// A type checker cannot be interrupted, so it is left to wind down by itself.
	go func() {
		var result outcome
		defer func() {
			if p := recover(); p != nil {
				result.err = fmt.Errorf("looking for breaks: internal error: %v", p)
			}
			done <- result
		}()
		result.report, result.err = find(ctx, tree, edits, o)
	}()
	select {
	case result := <-done:
		return result.report, result.err
	case <-ctx.Done():
		return Report{}, context.Cause(ctx)
	}
}

// Concerns reports, from their names alone, whether any of files could break a reference.
func Concerns(files []*change.File) bool {
	return slices.ContainsFunc(files, func(f *change.File) bool { return graph.Checked(f.Path) })
}

// AltersDeclarations reports whether files do more to any source than change a
// function's body or add a declaration. Little else can cause a break, and telling
// takes no index.
func AltersDeclarations(files []*change.File) bool {
	return slices.ContainsFunc(files, func(f *change.File) bool {
		if !graph.Checked(f.Path) || !f.Before.Exists() {
			return false
		}
		touches := touchesIn(f)
		return !f.After.Exists() || slices.ContainsFunc(touches, func(t touch) bool {
			owner := touch{Symbol: lang.Symbol{Path: t.Path, Name: ownerOf(t.Name)}, how: change.Addition}
			return t.how != change.Addition || owner.Name != "" && !slices.Contains(touches, owner)
		})
	})
}

// BySymbol groups breaks, in the order in which their symbols first come.
func BySymbol(list []Break) (groups [][]Break) {
	index := map[string]int{}
	for _, b := range list {
		if _, ok := index[b.Symbol]; !ok {
			index[b.Symbol] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[b.Symbol]] = append(groups[index[b.Symbol]], b)
	}
	return groups
}

// editsOf reads those of files that the graph has a use for.
func editsOf(files []*change.File) (edits []graph.Edit, err error) {
	for _, f := range files {
		if !graph.Checked(f.Path) || f.Vague {
			continue
		}
		e := graph.Edit{Path: f.Path}
		for side, state := range [...]change.State{graph.Base: f.Before, graph.Result: f.After} {
			if !state.Mode.IsFile() {
				continue
			}
			content, err := state.Content()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", f.Path, err)
			}
			e.Content[side] = append([]byte{}, content...) // an empty file is still one
		}
		edits = append(edits, e)
	}
	return edits, nil
}

func find(ctx context.Context, tree graph.Tree, edits []graph.Edit, o Options) (Report, error) {
	c, err := graph.Compare(ctx, tree, edits)
	if err != nil {
		return Report{}, err
	}
	defer c.Close()
	s := &search{Comparison: c, changes: newChanges(edits)}
	result := c.Sites(graph.Result, c.Suspects())
	var doubtful []string
	for path, sites := range result {
		if slices.ContainsFunc(sites, func(site lang.Site) bool { return s.needsBase(site, o) }) {
			doubtful = append(doubtful, path)
		}
	}
	var earlier []string
	for _, path := range doubtful {
		earlier = append(earlier, s.changes.origins(path)...)
	}
	slices.Sort(earlier)
	base := c.Sites(graph.Base, slices.Compact(earlier))
	for _, path := range doubtful {
		s.compare(path, s.recall(path, base), result[path])
	}
	report := Report{Breaks: distinct(s.report.Breaks)}
	if o.Advice {
		report.Advice = slices.DeleteFunc(distinct(s.report.Advice), func(b Break) bool {
			_, broken := slices.BinarySearchFunc(report.Breaks, b, byPlace)
			return broken
		})
	}
	return report, c.Err()
}

// Merge returns the breaks of several reports as one.
func Merge(reports ...Report) (all Report) {
	for _, r := range reports {
		all.Breaks = append(all.Breaks, r.Breaks...)
		all.Advice = append(all.Advice, r.Advice...)
	}
	return Report{Breaks: distinct(all.Breaks), Advice: distinct(all.Advice)}
}

func byPlace(a, b Break) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Symbol, b.Symbol))
}

// distinct sorts breaks, and keeps the first that each line has for a symbol.
func distinct(list []Break) []Break {
	slices.SortStableFunc(list, byPlace)
	return slices.CompactFunc(list, func(a, b Break) bool { return byPlace(a, b) == 0 })
}
