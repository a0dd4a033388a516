package judge

import (
	"slices"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// reached returns the entries that changing what an item names could meet.
func (p Forecast) reached(it scope.Item) (entries []policy.Entry, err error) {
	if it.Rule != "" {
		e := anyone()
		e.Reason = "a waiver of the rule " + it.Rule
		return []policy.Entry{e}, nil
	}
	paths, err := p.paths(it)
	if err != nil {
		return nil, err
	}
	existing := sync.OnceValues(func() (scope.PathSet, error) {
		all, err := p.Paths()
		return scope.NewPathSet(all), err
	})
	for _, e := range p.Policy.Entries() {
		met, err := meets(e, it, paths, existing)
		if err == nil && !met {
			met, err = p.meetsAsLink(e, it)
		}
		if err != nil {
			return nil, err
		}
		if met {
			entries = append(entries, e)
		}
	}
	if gated, err := p.gated(it, paths); gated || err != nil {
		e := anyone()
		e.Reason = "high-impact code"
		return append(entries, e), err
	}
	return entries, nil
}

// meets reports whether an entry could stop a change to what an item names, in
// paths or in a file that the entry suggests.
func meets(e policy.Entry, it scope.Item, paths []string, existing func() (scope.PathSet, error)) (bool, error) {
	samples := e.Paths.Samples()
	for _, symbol := range e.Symbols {
		samples = append(samples, symbol.Sample())
	}
	samples = slices.DeleteFunc(samples, func(path string) bool { return !it.Reaches(path) })
	for _, path := range slices.Concat(paths, samples) {
		symbols := slices.DeleteFunc(symbolsIn(e, path), func(s scope.Item) bool { return !it.Nests(s) })
		// Declaring a Terraform file does not mean to act on its neighbours' blocks, unless it says so.
		if len(symbols) > 0 && lang.FolderWide(path) && (it.Symbol != "" || isOverride(path)) {
			return true, nil
		}
		bySymbol := slices.ContainsFunc(symbols, func(s scope.Item) bool { return s.Protects(path) })
		if !bySymbol && !e.Paths.Match(path) {
			continue
		}
		if len(e.Changes) == 0 {
			return true, nil
		}
		set, err := existing()
		if err != nil {
			return false, err
		}
		if couldStop(e, path, set.Same(path), bySymbol) {
			return true, nil
		}
	}
	return false, nil
}

// couldStop reports whether a kind of change that an entry lists can happen to a
// file that it protects. same is the target's files that are one with it.
func couldStop(e policy.Entry, path string, same []string, bySymbol bool) bool {
	switch {
	case len(same) == 0:
		return e.Stops(policy.Add)
	case bySymbol || !slices.Contains(same, path):
		return true
	}
	return e.Stops(policy.Modify) || e.Stops(policy.Delete)
}

// meetsAsLink reports whether an item is a submodule or symlink that stands for
// something that an entry protects.
func (p Forecast) meetsAsLink(e policy.Entry, it scope.Item) (bool, error) {
	path := it.Sample()
	if p.IsLink == nil || !it.IsPath() || !holdsProtected(e, path) {
		return false, nil
	}
	return p.IsLink(path)
}

// paths returns the files that an item reaches, and one that it might.
func (p Forecast) paths(it scope.Item) ([]string, error) {
	if it.InOneFile() {
		return []string{it.Path}, nil
	}
	all, err := p.Paths()
	if anchor := it.Anchor(); anchor != "." {
		from, _ := slices.BinarySearch(all, anchor)
		to, _ := slices.BinarySearch(all, anchor+"0") // "0" follows "/"
		all = all[from:to]
	}
	return append(slices.DeleteFunc(slices.Clone(all), func(path string) bool { return !it.Reaches(path) }), it.Sample()), err
}

// gated reports whether an item holds a symbol that the gate blocks.
func (p Forecast) gated(it scope.Item, paths []string) (bool, error) {
	if !p.Policy.GateBlocks() {
		return false, nil
	}
	g, err := p.Ranks()
	if g == nil {
		return false, err
	}
	itself := scope.Item{Symbol: it.Symbol}
	members := scope.Item{Symbol: it.Symbol + ".*"}
	for _, path := range paths {
		for _, s := range g.File(path) {
			named := it.Symbol == "" || itself.Matches(s.Name, "") || members.Matches(s.Name, "")
			if named && gateFor(p.Policy, g, s).Level == policy.Block {
				return true, nil
			}
		}
	}
	return false, g.Err()
}
