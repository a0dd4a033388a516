package judge

import (
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// protectPath demands a grant for each entry that protects the file as a whole.
func (t *trial) protectPath(f *change.File) error {
	entries := slices.DeleteFunc(slices.Clone(t.entries), func(e policy.Entry) bool { return !e.Paths.Match(f.Path) })
	if t.Stage == Landing && policy.Holds(f.Path) {
		if refreshed(f) {
			return nil
		}
		entries = append(entries, t.stakeholders(f)...)
	}
	// Symbol grants cover the file if the change stays within them.
	covers := func(own []*grants.Grant) (bool, error) {
		if slices.ContainsFunc(own, func(g *grants.Grant) bool { return g.CoversPath(f.Path) }) {
			return true, nil
		}
		return f.Confined(func(s change.Symbol) bool { return slices.ContainsFunc(own, coversSymbols(f.Path, s)) })
	}
	for _, e := range strictest(t.Policy, entries) {
		finding := Finding{Guard: Protection, Detail: ProtectedPath{Reason: e.Reason}, Needs: []scope.Item{scope.ForPath(f.Path)}}
		before := len(t.Findings)
		if err := t.require(f, demand{Entry: e, covers: covers}, finding); err != nil {
			return err
		}
		// Finding the line takes a diff, which only the check's annotations are worth.
		if t.Stage == Landing && len(t.Findings) > before {
			t.Findings[before].Line = f.FirstLine()
		}
	}
	return nil
}

// strictest drops each entry that is met whenever another is, so that one file
// is not reported twice for the same missing signature.
func strictest(p *policy.Policy, entries []policy.Entry) (kept []policy.Entry) {
	implies := func(a, b policy.Entry) bool {
		outsider := func(name string) bool { return !slices.Contains(p.Eligible(b), name) }
		return a.Pin == b.Pin && a.Threshold >= b.Threshold && !slices.ContainsFunc(p.Eligible(a), outsider)
	}
	for _, e := range entries {
		if !slices.ContainsFunc(kept, func(k policy.Entry) bool { return implies(k, e) }) {
			kept = append(slices.DeleteFunc(kept, func(k policy.Entry) bool { return implies(e, k) }), e)
		}
	}
	return kept
}

// protectSymbols demands a grant for each protected symbol that the change touches.
func (t *trial) protectSymbols(f *change.File) error {
	for _, e := range t.entries {
		for _, protected := range e.Symbols {
			if protected.Path != f.Path {
				continue
			}
			touches, err := f.Touched()
			if err != nil {
				return err
			}
			if how := f.Hidden(protected.Symbol); how != "" {
				hidden := change.Symbol{Name: protected.Symbol}
				touches = append(touches, change.Touch{Symbol: hidden, How: how, Within: []change.Symbol{hidden}})
				protected.Kind = ""
			}
			for _, touch := range touches {
				if !within(touch, f.Path, protected) {
					continue
				}
				finding := symbolFinding(Protection, f, touch)
				finding.Detail = ProtectedSymbol{How: touch.How, Reason: e.Reason}
				if err := t.require(f, symbolDemand(e, f, touch), finding); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// symbolDemand is met by a grant for the symbol, for one that encloses it, or
// for the file. Only the last will do once the file does not parse.
func symbolDemand(e policy.Entry, f *change.File, touch change.Touch) demand {
	covers := coversSymbols(f.Path, touch.Within...)
	if touch.Remote {
		covers = func(g *grants.Grant) bool { return g.CoversPath(f.Path) }
	}
	// Beside later changes to the file, the symbol must still land as it was pinned.
	seenIn := func(shown *change.File) (bool, error) {
		drift := change.File{Path: f.Path, Before: shown.After, After: f.After}
		touches, err := drift.Touched()
		same := !slices.ContainsFunc(touches, func(t change.Touch) bool { return t.Name == touch.Name })
		return same && drift.Hidden(touch.Name) == "", err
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
	finding := Finding{Guard: guard, Path: f.Path, Line: touch.Line, Symbol: item.String(), Needs: []scope.Item{item}}
	if touch.Remote {
		finding.Needs = []scope.Item{scope.ForPath(f.Path)}
	}
	return finding
}

// Missing reports each protected symbol that does not exist, and so protects
// nothing. state returns what is at a path.
func Missing(p *policy.Policy, state func(path string) (change.State, error)) ([]Finding, error) {
	var findings []Finding
	for _, e := range p.Protect {
		for _, protected := range e.Symbols {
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
