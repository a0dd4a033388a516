// Package permit picks the grants that a change may use. The hook, every form of
// the check, status and log all ask here, so they cannot disagree.
//
// A scope grant is the change's if the change names its task or its branch, and
// it has not been spent. A pin is the change's if all of it lands as signed, and
// none of it has landed before. Whether those grants are enough is for the judge.
package permit

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// A Change is how some work presents itself to a target's grant log.
type Change struct {
	Repo   *git.Repo
	Forge  Forge
	Policy *policy.Policy
	Log    *grants.Log
	// Verify says whether an entry counts. As a rule it is a [grants.Trust]'s.
	Verify func(*grants.Entry) (*grants.Grant, error)
	Now    time.Time // when a bot's key must be valid

	Base refs.ID // the target as the change meets it
	Head refs.ID // its last commit, if it has any; the trailers since Base count
	// SpentBy is the commit whose history can have spent a grant, if that is not
	// Base: the parts of one push do not spend each other's.
	SpentBy refs.ID

	// Remote is the base remote. If it is empty, this repository's own refs and objects are all there is.
	Remote string

	Names Names
	// Ratified is for a change that is one commit of the target: see [Ratifications].
	Ratified []*grants.Grant
	// Origin, if set, finds more names for a change that others have reshaped.
	Origin *Origin
	// File returns a path as Base has it and as it would land, or nil if the change
	// leaves it alone. Without it, pins are left out.
	File func(path string) (*change.File, error)
}

// Names is what a change calls its scope grants by.
type Names struct {
	Tasks    []string // ids, or prefixes of them
	Branches []string
	Grants   []string // full ids, as receipts give them
}

// Join returns the names of both.
func (n Names) Join(other Names) Names {
	return Names{
		Tasks:    unique(n.Tasks, other.Tasks),
		Branches: unique(n.Branches, other.Branches),
		Grants:   unique(n.Grants, other.Grants),
	}
}

func unique(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// A Forge is what this package needs to know of code hosts.
type Forge interface {
	// HeadRefs returns the refs at which a pull request's head may be.
	HeadRefs(number int) []string
	// HeadPrefixes returns the prefixes of all such refs.
	HeadPrefixes() []string
	// PullNumber returns the pull request of such a ref, or 0.
	PullNumber(ref string) int
	// QueuedPull returns the pull request of a merge queue's branch, or 0.
	QueuedPull(branch string) int
	// ParseMerge returns what the message of a merge or a squash says of its source.
	ParseMerge(message string) (pr int, owner, branch string)
}

// A Selection is the grants of one change. It reads and verifies each at most
// once, when it is first asked for. It is not safe for concurrent use.
type Selection struct {
	Change

	names   func() (Names, error)
	scopes  func() ([]Candidate, error)
	traced  map[string][]Candidate // by path: see [Selection.Trace]
	found   Names                  // all that tracing has found
	checked map[string]Candidate   // scope grants, by id
	pins    map[string]pinStatus   // by id
	bots    map[string][]string    // by path
	pasts   map[refs.ID]*interval  // by its two ends
	works   map[refs.ID]*interval  // by head
}

// A Candidate is a grant of the change's. Either Grant or Rejection is set.
type Candidate struct {
	*grants.Entry
	Grant     *grants.Grant
	Rejection *grants.Rejection
}

// Select returns the selection for a change.
func Select(c Change) *Selection {
	s := &Selection{
		Change:  c,
		traced:  map[string][]Candidate{},
		checked: map[string]Candidate{},
		pins:    map[string]pinStatus{},
		bots:    map[string][]string{},
		pasts:   map[refs.ID]*interval{},
		works:   map[refs.ID]*interval{},
	}
	s.names = sync.OnceValues(s.findNames)
	s.scopes = sync.OnceValues(func() ([]Candidate, error) {
		names, err := s.names()
		if err != nil {
			return nil, err
		}
		return s.named(names)
	})
	return s
}

// AllNames returns the change's names with those of its trailers and its origin.
// The tasks are full ids.
func (s *Selection) AllNames() (Names, error) {
	names, err := s.names()
	return names.Join(s.found), err
}

// OwnNames is [Selection.AllNames] without those that tracing has found, which
// hold for one path each.
func (s *Selection) OwnNames() (Names, error) { return s.names() }

// Scopes returns the scope grants that the change names, whether they count or not.
func (s *Selection) Scopes() ([]Candidate, error) { return s.scopes() }

// Valid returns those of them that count.
func (s *Selection) Valid() (valid []*grants.Grant, err error) {
	scopes, err := s.scopes()
	for _, c := range scopes {
		if c.Grant != nil {
			valid = append(valid, c.Grant)
		}
	}
	return valid, err
}

// Permits returns the change's grants for the file at path. It says nothing of
// those that were made for other changes.
func (s *Selection) Permits(path string) (p judge.Permits, err error) {
	scopes, err := s.scopes()
	if err != nil {
		return p, err
	}
	for _, c := range slices.Concat(scopes, s.traced[path]) {
		switch {
		case !c.Mentions(path):
		case c.Grant != nil:
			p.Scopes = append(p.Scopes, c.Grant)
		default:
			p.Rejected = append(p.Rejected, c.Rejection)
		}
	}
	if err := s.addPins(&p, path); err != nil {
		return p, err
	}
	err = s.addRatifications(&p, path)
	return p, err
}

func (s *Selection) findNames() (Names, error) {
	trailers, err := Trailers(s.Repo, s.Base, s.Head)
	if err != nil {
		return Names{}, err
	}
	names := s.Names.Join(Names{Tasks: trailers})
	if s.Origin != nil {
		more, err := s.Origin.names(s)
		if err != nil {
			return Names{}, err
		}
		names = names.Join(more)
	}
	names.Tasks, err = FullTaskIDs(s.Log, names.Tasks)
	return names, err
}

// named returns the scope grants that go by some names, whose tasks are full ids.
func (s *Selection) named(names Names) ([]Candidate, error) {
	var entries []*grants.Entry
	for _, branch := range names.Branches {
		more, err := s.Log.ForBranch(branch)
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
	}
	for _, task := range names.Tasks {
		more, err := s.Log.ForTask(task)
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
	}
	for _, id := range names.Grants {
		e, err := s.Log.Entry(id)
		if err != nil {
			return nil, err
		}
		if e != nil && e.Statement.Pin == nil {
			entries = append(entries, e)
		}
	}
	var candidates []Candidate
	for _, e := range entries {
		if slices.ContainsFunc(candidates, func(c Candidate) bool { return c.ID == e.ID }) {
			continue
		}
		c, err := s.check(e)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, c)
	}
	return candidates, nil
}

// check verifies a scope grant, and sees whether it has been spent.
func (s *Selection) check(e *grants.Entry) (Candidate, error) {
	if c, known := s.checked[e.ID]; known {
		return c, nil
	}
	c, err := s.verify(e)
	if err != nil {
		return c, err
	}
	if c.Grant != nil {
		cause, _, err := s.Exhausted(c.Grant)
		if err != nil {
			return c, err
		}
		if cause != "" {
			c = reject(e, cause)
		}
	}
	s.checked[e.ID] = c
	return c, nil
}

func (s *Selection) verify(e *grants.Entry) (Candidate, error) {
	g, err := s.Verify(e)
	if rejection, ok := errors.AsType[*grants.Rejection](err); ok {
		return Candidate{Entry: e, Rejection: rejection}, nil
	}
	return Candidate{Entry: e, Grant: g}, err
}

func reject(e *grants.Entry, cause string) Candidate {
	return Candidate{Entry: e, Rejection: &grants.Rejection{Entry: e, Cause: cause}}
}

// Trust returns what a target's policy says about grants at a time.
func Trust(p *policy.Policy, target string, now time.Time) grants.Trust {
	t := grants.Trust{Policy: p.ID, Target: target, MaxTTL: p.MaxTTL, Revoked: p.Revoked, Now: now}
	for _, a := range p.Approvers() {
		t.Approvers = append(t.Approvers, grants.Approver{Name: a.Name, Keys: a.Keys})
	}
	return t
}
