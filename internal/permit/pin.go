package permit

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Pinned returns a stored file's change as a pin records it.
func Pinned(f *change.File) grants.PinnedFile {
	return grants.PinnedFile{Path: f.Path, Before: grants.Content(f.Before.Entry), After: grants.Content(f.After.Entry)}
}

// Shown returns a pinned file as its approver saw it.
func Shown(repo *git.Repo, signed grants.PinnedFile) *change.File {
	return &change.File{
		Path:   signed.Path,
		Before: change.Stored(repo.Repo, refs.Entry(signed.Before)),
		After:  change.Stored(repo.Repo, refs.Entry(signed.After)),
	}
}

// A pinStatus is how a pin stands for the change. Neither Grant nor Rejection is
// set for the pin of some other change.
type pinStatus struct {
	Candidate
	followed map[string]*change.File // the files that land beside later changes, as they were shown
}

func (s *Selection) addPins(p *judge.Permits, path string) error {
	if s.File == nil {
		return nil
	}
	entries, err := s.Log.Pinning(path)
	if err != nil {
		return err
	}
	for _, e := range entries {
		status, known := s.pins[e.ID]
		if !known {
			if status, err = s.checkPin(e); err != nil {
				return err
			}
			s.pins[e.ID] = status
		}
		if status.Grant != nil {
			p.Pins = append(p.Pins, judge.Pin{Grant: status.Grant, Shown: status.followed[path]})
		} else if status.Rejection != nil {
			p.Rejected = append(p.Rejected, status.Rejection)
		}
	}
	return nil
}

// checkPin decides on a pin as a whole: it holds for all of its files, or for none.
func (s *Selection) checkPin(e *grants.Entry) (pinStatus, error) {
	verified, err := s.verify(e)
	if err != nil {
		return pinStatus{}, err
	}
	// Only a pin that counts is worth the diffs that following it takes.
	m, err := s.match(e.Statement.Pin, s.Policy.Follow && verified.Grant != nil)
	if err != nil {
		return pinStatus{}, err
	}
	if m.problem == "" && verified.Grant != nil {
		if m.problem, _, err = s.Exhausted(verified.Grant); err != nil {
			return pinStatus{}, err
		}
	}
	ours, err := s.isOurs(e, m)
	switch {
	case err != nil || !ours:
		return pinStatus{}, err
	case verified.Grant != nil && m.problem != "":
		return pinStatus{Candidate: reject(e, m.problem)}, nil
	}
	return pinStatus{Candidate: verified, followed: m.followed}, nil
}

// isOurs reports whether a pin was evidently made for this change: some of it
// lands as signed, one of the change's commits had it so, or it names this branch
// or task and has not landed yet.
func (s *Selection) isOurs(e *grants.Entry, m match) (bool, error) {
	if m.landing > 0 {
		return true, nil
	}
	names, err := s.names()
	if err != nil {
		return false, err
	}
	signed := e.Statement
	if m.startsAlike && (slices.Contains(names.Branches, signed.Branch) || slices.Contains(names.Tasks, signed.Task)) {
		return true, nil
	}
	own, err := s.work(s.Head)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(signed.Pin.Files, func(f grants.PinnedFile) bool {
		return f.After.ID != "" && slices.Contains(own.versions[f.Path], refs.Entry(f.After))
	}), nil
}

// A match compares a pin's files with the change's.
type match struct {
	problem     string // why the first file that differs does, to complete "grant 4be1 …"
	landing     int    // how many files land as signed
	startsAlike bool   // the target still has one of the files as the pin found it
	followed    map[string]*change.File
}

func (s *Selection) match(pin *grants.Pin, follow bool) (match, error) {
	m := match{followed: map[string]*change.File{}}
	for _, signed := range pin.Files {
		f, err := s.File(signed.Path)
		if err != nil {
			return m, err
		}
		path := text.Line(signed.Path)
		if f == nil {
			m.problem = cmp.Or(m.problem, "is pinned to a change that also has "+path)
			continue
		}
		sameStart := f.Before.Entry == refs.Entry(signed.Before)
		sameEnd := isContent(f.After, signed.After)
		m.startsAlike = m.startsAlike || sameStart
		switch shown := Shown(s.Repo, signed); {
		case sameStart && sameEnd:
			m.landing++
		case sameStart:
			m.problem = cmp.Or(m.problem, "is pinned to other content of "+path)
		case follow && s.follows(shown, f):
			m.landing++
			m.followed[signed.Path] = shown
		default:
			m.problem = cmp.Or(m.problem, stale(signed.Path))
		}
	}
	return m, nil
}

func stale(path string) string {
	return "is stale: the target has changed " + text.Line(path) + " since it was pinned"
}

// isContent reports whether a state is what was signed. A work tree's has no id.
func isContent(state change.State, signed grants.Content) bool {
	if state.ID != "" {
		return state.Entry == refs.Entry(signed)
	}
	return state.Is(refs.Entry(signed))
}

// landedBefore is [Selection.Exhausted] for a pin. It looks at every commit since the
// signing, since a fast-forward can push the target's own off its first-parent line.
func (s *Selection) landedBefore(signed grants.Statement) (cause string, landed bool, err error) {
	pin := signed.Pin
	if pin.Commit == s.Base {
		return "", false, nil
	}
	if !s.Repo.Contains(s.Base, pin.Commit) {
		return "was pinned on a commit that is not in " + signed.Target + "'s history", false, nil
	}
	past, err := s.past(pin.Commit, s.Base)
	if err != nil {
		return "", false, err
	}
	for _, f := range pin.Files {
		following := s.Policy.Follow && !policy.Holds(f.Path)
		if s.hasLanded(f, past.versions[f.Path], following) {
			return stale(f.Path) + ", and has had this change once already", true, nil
		}
		if !following && past.touched[f.Path] {
			cause = cmp.Or(cause, stale(f.Path))
		}
	}
	return cause, false, nil
}

// Among returns a [Change.File] for a change whose files are all known.
func Among(files []*change.File) func(path string) (*change.File, error) {
	byPath := make(map[string]*change.File, len(files))
	for _, f := range files {
		byPath[f.Path] = f
	}
	return func(path string) (*change.File, error) { return byPath[path], nil }
}
