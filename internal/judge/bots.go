package judge

import (
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
)

// A BotUse is a bot whose signed commits settled what would have been a finding.
type BotUse struct{ Path, Bot string }

// signedByBot reports whether one of an entry's bots accounts for the change to
// a file, and records that. No bot opens the policy.
func (t *trial) signedByBot(e policy.Entry, f *change.File) (bool, error) {
	if len(e.Bots) == 0 || t.Bots == nil || policy.Holds(f.Path) {
		return false, nil
	}
	signers, err := t.Bots(f.Path)
	i := slices.IndexFunc(signers, func(bot string) bool { return slices.Contains(e.Bots, bot) })
	if i < 0 || err != nil {
		return false, err
	}
	// Files are judged one at a time, so a repeat is the last use.
	use := BotUse{Path: f.Path, Bot: signers[i]}
	if last := len(t.BotUses) - 1; last < 0 || t.BotUses[last] != use {
		t.BotUses = append(t.BotUses, use)
	}
	return true, nil
}
