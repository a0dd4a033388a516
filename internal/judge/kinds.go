package judge

import (
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// An entry with changes stops an edit only if the whole change is of a listed
// kind too. So a file that the branch has added can be edited under changes:
// [modify], and the hook agrees with the check.

// stopsFile reports whether an entry's paths stop this kind of change to a file.
func (t *trial) stopsFile(e policy.Entry, f *change.File) (bool, error) {
	stops := func(f *change.File) bool {
		switch {
		case f.Before.Exists() && f.After.Exists():
			return e.Stops(policy.Modify)
		case f.Before.Exists():
			return e.Stops(policy.Delete)
		}
		return f.After.Exists() && e.Stops(policy.Add)
	}
	if matches := e.Paths.Match(f.Path); !matches || len(e.Changes) == 0 {
		return matches, nil
	}
	if !stops(f) {
		return false, nil
	}
	whole, err := t.whole()
	return err == nil && stops(whole.byPath[f.Path]), err
}

// stoppedTouches returns what a change does to a file's symbols that takes a
// grant under an entry.
func (t *trial) stoppedTouches(e policy.Entry, f *change.File) ([]change.Touch, error) {
	items := symbolsIn(e, f.Path)
	// Where neither additions nor deletions are stopped, one of each could pass for no modification.
	modifyOnly := slices.Equal(e.Changes, []policy.Change{policy.Modify})
	touches, err := listedTouches(e, items, f, func(string) bool { return modifyOnly })
	if len(touches) == 0 || len(e.Changes) == 0 {
		return touches, err
	}
	whole, err := t.whole()
	if err != nil {
		return nil, err
	}
	moves, err := whole.moves(e, f.Path)
	if err != nil {
		return nil, err
	}
	netTouches, err := listedTouches(e, items, whole.byPath[f.Path], func(name string) bool { return modifyOnly && moves.gone[name] })
	if err != nil {
		return nil, err
	}
	stopped := map[string]bool{}
	for _, touch := range netTouches {
		if !moves.moved[symbolAt{path: f.Path, Symbol: touch.Symbol}] {
			stopped[touch.Name] = true
		}
	}
	return slices.DeleteFunc(touches, func(touch change.Touch) bool { return !stopped[touch.Name] }), nil
}

// listedTouches returns the touches to the symbols that items name which are of
// a kind that the entry lists. So is an addition that replaces a symbol of its name.
func listedTouches(e policy.Entry, items []scope.Item, f *change.File, replaces func(name string) bool) ([]change.Touch, error) {
	touches, err := protectedTouches(items, f)
	if len(touches) == 0 || len(e.Changes) == 0 || f.Unreadable() {
		return touches, err
	}
	transient := map[change.Symbol]bool{}
	for _, touch := range touches {
		transient[touch.Symbol] = comesOrGoes(touch)
	}
	// A member that comes or goes also modifies the protected symbol that stays around it.
	stays := func(s change.Symbol) bool { return !transient[s] && takesIn(items, s) }
	return slices.DeleteFunc(touches, func(touch change.Touch) bool {
		// Overloads are one symbol, so it is their number that tells.
		gained := f.DeclarationsGained(touch.Symbol)
		listed := touch.How == change.Unparsed || actsOnBlock(f.Path, touch) ||
			gained > 0 && (e.Stops(policy.Add) || replaces(touch.Name)) ||
			gained < 0 && e.Stops(policy.Delete) ||
			slices.ContainsFunc(touch.Within, stays) && e.Stops(policy.Modify)
		return !listed
	}), nil
}
