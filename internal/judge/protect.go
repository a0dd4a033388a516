package judge

import (
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// protectPath demands a grant for each entry that protects the file as a whole.
func (t *trial) protectPath(f *change.File) error {
	amends := t.Stage == Landing && policy.Holds(f.Path)
	if amends && refreshed(f) {
		return nil
	}
	entries, err := t.wholeFileEntries(f)
	if err != nil {
		return err
	}
	if amends {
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
		finding := Finding{Guard: Protection, Detail: ProtectedPath{Reason: e.Reason, Changes: e.Changes}, Needs: []scope.Item{scope.ForPath(f.Path)}}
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

// wholeFileEntries returns the entries under which the change to a file takes a
// grant, whatever its content.
func (t *trial) wholeFileEntries(f *change.File) (entries []policy.Entry, err error) {
	for _, e := range t.entries {
		stops, err := t.stopsFile(e, f)
		if err != nil {
			return nil, err
		}
		if stops {
			entries = append(entries, e)
			continue
		}
		standsIn, err := t.standsIn(e, f)
		if err != nil {
			return nil, err
		}
		if standsIn {
			e.Changes = nil
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// standsIn reports whether f could take the place of something that an entry
// protects, so that nobody can say what changes there.
func (t *trial) standsIn(e policy.Entry, f *change.File) (bool, error) {
	symbols := symbolsIn(e, f.Path)
	if f.Before.IsLink() || f.After.IsLink() {
		return holdsProtected(e, f.Path) || len(symbols) > 0, nil
	}
	// A name such as auth.go. is in no language, and is auth.go on Windows.
	if lang.Of(f.Path) == "" && slices.ContainsFunc(symbols, func(it scope.Item) bool { return !it.Reaches(f.Path) }) {
		return true, nil
	}
	if !f.Created() || len(symbols) == 0 && !e.Paths.Match(f.Path) {
		return false, nil
	}
	return t.hasTwin(f.Path)
}

// holdsProtected reports whether an entry protects a link at path, or something beneath it.
func holdsProtected(e policy.Entry, path string) bool {
	return e.Paths.MatchLink(path) || slices.ContainsFunc(e.Symbols, func(it scope.Item) bool { return it.LiesBeneath(path) })
}

// strictest drops each entry that is met whenever another is, so that one file
// is not reported twice for the same missing signature.
func strictest(p *policy.Policy, entries []policy.Entry) (kept []policy.Entry) {
	implies := func(a, b policy.Entry) bool {
		return a.Pin == b.Pin && a.Threshold >= b.Threshold && subset(p.Eligible(a), p.Eligible(b)) && subset(a.Bots, b.Bots)
	}
	for _, e := range entries {
		if !slices.ContainsFunc(kept, func(k policy.Entry) bool { return implies(k, e) }) {
			kept = append(slices.DeleteFunc(kept, func(k policy.Entry) bool { return implies(e, k) }), e)
		}
	}
	return kept
}

func subset(a, b []string) bool {
	return !slices.ContainsFunc(a, func(name string) bool { return !slices.Contains(b, name) })
}
