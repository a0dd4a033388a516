package judge

import (
	"slices"

	"github.com/byleave/byleave/internal/change"
)

// checkpoint greets a new file with the conventions of the place.
func (t *trial) checkpoint(f *change.File) error {
	if !f.Created() {
		return nil
	}
	for i, rule := range t.rules {
		if !rule.Checkpoint {
			continue
		}
		key := "create " + rule.ID
		if rule.OncePerPath {
			key += " " + f.Path
		}
		detail := NewFile{Rule: rule, Others: slices.Concat(t.rules[:i], t.rules[i+1:])}
		t.find(Finding{Level: rule.Level, Guard: Checkpoint, Path: f.Path, Rule: rule.ID, Detail: detail, Key: key})
	}
	return nil
}
