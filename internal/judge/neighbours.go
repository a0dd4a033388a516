package judge

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
)

// overlapNearby warns of a symbol that a neighbour has really changed.
func (t *trial) overlapNearby(f *change.File) error {
	if t.Nearby == nil {
		return nil
	}
	changed := t.Nearby(f)
	if len(changed) == 0 {
		return nil
	}
	touches, err := f.Touched()
	named := 0
	for _, theirs := range changed {
		i := slices.IndexFunc(touches, func(touch change.Touch) bool { return touch.Name == theirs.Name && f.Rewrites(touch) })
		if i < 0 || named == maxNeighbours {
			continue
		}
		named++
		finding := symbolFinding(Overlap, f, touches[i])
		finding.Level = policy.Nudge
		finding.Needs = nil
		finding.Detail = theirs
		finding.Key = "nearby " + theirs.Neighbour + " " + finding.Symbol
		t.find(finding)
	}
	return err
}

// Finding returns the nudge for breaks between a session and a neighbour.
func (c Collided) Finding() Finding {
	symbol := c.Breaks[0].Symbol
	path, _, _ := strings.Cut(symbol, "::")
	return Finding{Level: policy.Nudge, Guard: Collision, Path: path, Symbol: symbol, Detail: c}
}
