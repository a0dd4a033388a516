package audit

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/internal/receipt"
	"github.com/byleave/byleave/refs"
)

// straighten finds the merges that took the target into a branch, to which the
// target was then fast-forwarded, and puts the line back through the target's own commits.
func (a *auditor) straighten(receipts map[refs.ID][]receipt.Receipt) error {
	if !slices.ContainsFunc(a.steps, func(s history.Step) bool { return len(s.Brings) > 1 }) {
		return nil
	}
	tips, pins, err := a.signedTips()
	if err != nil {
		return err
	}
	for _, list := range receipts {
		for _, r := range list {
			tips[r.Base] = tips[r.Base] || r.Target == a.target.Name
		}
	}
	undone, err := a.undonePins(pins)
	if err != nil {
		return err
	}
	a.setSteps(history.Straighten(a.steps, func(step history.Step) bool {
		side := step.Brings[1:]
		if slices.ContainsFunc(side, func(c refs.Commit) bool { return tips[c.ID] }) {
			return true
		}
		return !tips[history.FirstParent(step.Commit)] && (mergesBranch(step.Subject(), a.target.Name) || undone(side))
	}))
	return nil
}

// signedTips returns the commits that grants name as the target's tip, and all pinned files.
func (a *auditor) signedTips() (tips map[refs.ID]bool, pins map[grants.PinnedFile]bool, err error) {
	tips = map[refs.ID]bool{}
	pins = map[grants.PinnedFile]bool{}
	entries, err := allEntries(a.log)
	for _, e := range entries {
		tips[e.Statement.Base] = true
		if pin := e.Statement.Pin; pin != nil {
			tips[pin.Commit] = true
			for _, f := range pin.Files {
				pins[f] = true
			}
		}
	}
	return tips, pins, err
}

// undonePins returns a test for merged commits among which a pinned change was made
// and then taken back. A branch has no reason to do that after it has been pinned.
func (a *auditor) undonePins(pins map[grants.PinnedFile]bool) (func(side []refs.Commit) bool, error) {
	var merged []refs.Commit
	for _, step := range a.steps {
		if len(pins) > 0 && len(step.Brings) > 2 {
			merged = append(merged, step.Brings[1:]...)
		}
	}
	changes, err := a.repo.Changes(merged)
	return func(side []refs.Commit) bool {
		made := map[grants.PinnedFile]bool{}
		for _, c := range side {
			for _, d := range changes[c.ID] {
				made[grants.PinnedFile{Path: d.Path, Before: grants.Content(d.Before), After: grants.Content(d.After)}] = true
			}
		}
		for f := range made {
			if pins[f] && made[grants.PinnedFile{Path: f.Path, Before: f.After, After: f.Before}] {
				return true
			}
		}
		return false
	}, err
}

// mergesBranch reports whether a subject is git's own for merging a branch, or a
// remote's copy of it.
func mergesBranch(subject, branch string) bool {
	return strings.HasPrefix(subject, "Merge branch '"+branch+"'") ||
		strings.HasPrefix(subject, "Merge remote-tracking branch '") && strings.Contains(subject, "/"+branch+"'")
}

func allEntries(log *grants.Log) (entries []*grants.Entry, err error) {
	ids, err := log.IDs()
	for _, id := range ids {
		e, err := log.Entry(id)
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, err
}
