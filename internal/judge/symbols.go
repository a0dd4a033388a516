package judge

import (
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// protectSymbols demands a grant for each protected symbol that the change touches.
func (t *trial) protectSymbols(f *change.File) error {
	for _, e := range t.entries {
		touches, err := t.stoppedTouches(e, f)
		if err != nil {
			return err
		}
		// What comes or goes with a symbol that is reported needs no finding of its own.
		reported := map[change.Symbol]bool{}
		for _, touch := range touches {
			if slices.ContainsFunc(touch.Within, func(s change.Symbol) bool { return reported[s] }) {
				continue
			}
			finding := symbolFinding(Protection, f, touch)
			finding.Detail = ProtectedSymbol{How: touch.How, Reason: e.Reason, Changes: e.Changes}
			before := len(t.Findings)
			if err := t.require(f, symbolDemand(e, f, touch), finding); err != nil {
				return err
			}
			reported[touch.Symbol] = len(t.Findings) > before && comesOrGoes(touch)
		}
	}
	return nil
}

func comesOrGoes(touch change.Touch) bool {
	return touch.How == change.Addition || touch.How == change.Deletion
}

// symbolsIn returns the symbols of an entry that the file at path may hold or act on.
func symbolsIn(e policy.Entry, path string) (items []scope.Item) {
	for _, it := range e.Symbols {
		if besideProtected(it, path) {
			it.Kind = ""
			items = append(items, it)
		} else if it.Protects(path) {
			items = append(items, it)
		}
	}
	return items
}

// protectedTouches returns what a change does, or may do unseen, to the symbols
// that items name.
func protectedTouches(items []scope.Item, f *change.File) (touches []change.Touch, err error) {
	if len(items) == 0 {
		return nil, nil
	}
	all, err := f.Touched()
	if err != nil {
		return nil, err
	}
	// A wildcard may match anything in what cannot be read, and only a grant for the file covers that.
	if i := slices.IndexFunc(items, scope.Item.HasWildName); i >= 0 && f.Unreadable() {
		touch := unseen(items[i].Symbol, change.Unparsed)
		touch.Remote = true
		return []change.Touch{touch}, nil
	}
	for _, touch := range all {
		if takesIn(items, touch.Within...) {
			touches = append(touches, touch)
		}
	}
	for _, it := range items {
		if how := f.Hidden(it.Symbol); how != "" && !it.HasWildName() {
			touches = append(touches, unseen(it.Symbol, how))
		}
	}
	return touches, nil
}

func unseen(name string, how change.How) change.Touch {
	symbol := change.Symbol{Name: name}
	return change.Touch{Symbol: symbol, How: how, Within: []change.Symbol{symbol}}
}

// takesIn reports whether any of items names any of symbols.
func takesIn(items []scope.Item, symbols ...change.Symbol) bool {
	return slices.ContainsFunc(symbols, func(s change.Symbol) bool {
		return slices.ContainsFunc(items, func(it scope.Item) bool { return it.Matches(s.Name, string(s.Kind)) })
	})
}

// symbolDemand is met by a grant for the symbol, for one that encloses it, or
// for the file. Only the last will do once the file does not parse.
func symbolDemand(e policy.Entry, f *change.File, touch change.Touch) demand {
	covers := coversSymbols(f.Path, touch.Within...)
	if touch.Remote {
		covers = func(g *grants.Grant) bool { return g.CoversPath(f.Path) }
	}
	// Beside later changes to the file, the pin must have changed the symbol, and it
	// must still land as it was pinned.
	seenIn := func(shown *change.File) (bool, error) {
		named := func(t change.Touch) bool { return t.Name == touch.Name }
		if touches, err := shown.Touched(); !slices.ContainsFunc(touches, named) {
			return false, err
		}
		drift := change.File{Path: f.Path, Before: shown.After, After: f.After}
		touches, err := drift.Touched()
		return !slices.ContainsFunc(touches, named) && drift.Hidden(touch.Name) == "", err
	}
	return demand{Entry: e, covers: coveredByOne(covers), seenIn: seenIn}
}

func coversSymbols(path string, symbols ...change.Symbol) func(*grants.Grant) bool {
	return func(g *grants.Grant) bool {
		return slices.ContainsFunc(symbols, func(s change.Symbol) bool { return g.CoversSymbol(path, s.Name, string(s.Kind)) })
	}
}

// symbolFinding begins a finding about a symbol that a change touches.
func symbolFinding(guard Guard, f *change.File, touch change.Touch) Finding {
	item := scope.Item{Path: f.Path, Symbol: touch.Name}
	finding := Finding{Guard: guard, Path: f.Path, Line: touch.Line, Symbol: item.String(), Needs: []scope.Item{scope.ForSymbol(f.Path, touch.Name)}}
	if touch.Remote {
		finding.Needs = []scope.Item{scope.ForPath(f.Path)}
	}
	return finding
}

// Missing reports each protected symbol that is not in the one file that it
// names, and so protects nothing. state returns what is at a path.
func Missing(p *policy.Policy, state func(path string) (change.State, error)) ([]Finding, error) {
	var findings []Finding
	for _, e := range p.Protect {
		for _, protected := range e.Symbols {
			if !protected.InOneFile() || slices.Contains(e.Changes, policy.Add) {
				continue
			}
			s, err := state(protected.Path)
			if err != nil {
				return nil, err
			}
			symbols, err := (&change.File{Path: protected.Path, After: s}).Touched()
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(symbols, func(t change.Touch) bool { return within(t, protected.Path, protected) }) {
				findings = append(findings, Finding{
					Level: policy.Advisory, Guard: Validity, Path: policy.ConfigPath, Line: e.Line, Symbol: protected.String(),
					Detail: MissingSymbol{},
				})
			}
		}
	}
	return findings, nil
}
