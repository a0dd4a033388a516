// Package judge is the only place where a verdict is made.
//
// [Judge] takes a change, a policy and what is known of grants, declarations and
// ranks, and returns findings. It reads no clock, disk or network of its own:
// what may be costly to know comes in as a function, which is called only if a
// guard needs it. The hook and the check both come here, so they agree.
//
// A [Finding] is data. Its words are all in wording.go, and the guards that make
// findings are the rows of the table in guards.go.
//
// Each guard stands alone. One that cannot do its work yields a [Failure] and
// the others go on; the hook then fails open, and the check fails closed.
package judge

import (
	"fmt"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// A Stage is how far a change has come.
type Stage int

// The stages. They differ in what an entry with pin: true takes.
const (
	Editing   Stage = iota // one scope grant lets the work go on
	Finishing              // the same, with a reminder of the pins that are still missing
	Landing                // only pins count
)

// A Case is a change with all that bears on it. Only Policy is required.
type Case struct {
	Policy *policy.Policy
	Files  []*change.File

	Stage Stage
	Next  *policy.Policy // at Landing, the policy as it would land

	// SoFar returns how the work already differs from the base, where Files is only
	// its latest step. Entries with changes go by the whole.
	SoFar func() ([]*change.File, error)
	// Paths returns the base's files, of which a new one may be another spelling.
	Paths func() ([]string, error)
	// Bots returns the bots whose signed chain of commits accounts for all of the
	// change to a path. It may be called more than once for a path.
	Bots func(path string) ([]string, error)
	// Permits returns the grants that the change may use for a path.
	Permits func(path string) (Permits, error)
	// Ranks returns the symbol graph, or nil if there is none.
	Ranks func() (*graph.Graph, error)
	// Declared returns the current task's scope, and others' claims on a path.
	Declared func(path string) (own []scope.Item, others []board.Claim, err error)
	// Nearby returns the symbols of a file that neighbours have changed.
	Nearby func(*change.File) []ChangedNearby
}

// Permits is the grants that a change may use for one path.
type Permits struct {
	Scopes   []*grants.Grant
	Pins     []Pin
	Rejected []*grants.Rejection // the change's own grants that do not count; the most telling comes last
}

// A Pin is a pinned grant that holds for a change.
type Pin struct {
	*grants.Grant
	// Shown is the change to the file as the approver saw it, if it lands beside
	// later changes. It is nil if the file lands exactly as pinned.
	Shown *change.File
}

// Judge runs every guard over a case.
func Judge(c Case) Verdict {
	t := trial{Case: c, entries: c.Policy.Entries()}
	for _, f := range c.Files {
		t.rules = c.Policy.Governing(f.Path)
		t.first = len(t.Findings)
		for _, g := range guards {
			for _, run := range g.perFile {
				if err := t.isolated(run, f); err != nil {
					t.Failures = append(t.Failures, Failure{Guard: g.name, Err: err})
				}
			}
		}
	}
	for _, g := range guards {
		if g.perChange != nil {
			g.perChange(&t)
		}
	}
	t.Sort()
	return t.Verdict
}

// A trial is a case on its way to a verdict.
type trial struct {
	Case
	Verdict
	entries []policy.Entry
	rules   []*policy.Rule // those that govern the file at hand
	first   int            // where its findings begin

	// These are worked out on first use.
	wholeChange *wholeChange
	basePaths   scope.PathSet
}

// isolated keeps a fault in one guard from costing the others.
func (t *trial) isolated(run fileGuard, f *change.File) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%s: internal error: %v", f.Path, p)
		}
	}()
	return run(t, f)
}

func (t *trial) find(f Finding) { t.Findings = append(t.Findings, f) }
