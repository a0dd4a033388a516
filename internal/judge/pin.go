package judge

import (
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/text"
)

// Pinned returns a stored file's change as a pin records it.
func Pinned(f *change.File) grants.PinnedFile {
	return grants.PinnedFile{Path: f.Path, Before: grants.Content(f.Before.Entry), After: grants.Content(f.After.Entry)}
}

// Stale says why a pin does not hold for path in a change, or "". touched is the
// sorted paths that the target has changed since the pin was signed.
//
// A pin holds for its files together: one cannot land while another is left
// out. If another has changed again, that one gets a finding of its own.
func Stale(pin *grants.Pin, path string, files []*change.File, touched []string) string {
	landing := make(map[string]grants.PinnedFile, len(files))
	for _, f := range files {
		landing[f.Path] = Pinned(f)
	}
	for _, signed := range pin.Files {
		now, changed := landing[signed.Path]
		if _, moved := slices.BinarySearch(touched, signed.Path); moved || changed && now.Before != signed.Before {
			return "is stale: the target has changed " + text.Line(signed.Path) + " since it was pinned"
		}
		if !changed {
			return "is pinned to a change that also has " + text.Line(signed.Path)
		}
		if signed.Path == path && now.After != signed.After {
			return "is pinned to other content of this file"
		}
	}
	return ""
}
