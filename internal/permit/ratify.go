package permit

import (
	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/refs"
)

// Ratifications returns the valid ratifications of a commit, from the log that holds
// those. The trust is that of the policy before the commit.
func Ratifications(log *grants.Log, trust grants.Trust, commit refs.ID) (valid []*grants.Grant, err error) {
	entries, err := log.Ratifying(commit)
	for _, e := range entries {
		if g, rejected := trust.VerifyLanded(e, commit); rejected == nil {
			valid = append(valid, g)
		}
	}
	return valid, err
}

// addRatifications offers those that are for exactly what the commit did to a path.
func (s *Selection) addRatifications(p *judge.Permits, path string) error {
	for _, g := range s.Ratified {
		f, err := s.File(path)
		if err != nil {
			return err
		}
		if f != nil && g.Pins(Pinned(f)) {
			p.Pins = append(p.Pins, judge.Pin{Grant: g})
		}
	}
	return nil
}
