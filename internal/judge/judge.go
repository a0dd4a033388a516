// Package judge is the only place where a verdict is made.
//
// [Judge] takes a change, a policy and what is known of grants, declarations and
// ranks, and returns findings. It reads no clock, disk or network of its own:
// what may be costly to know comes in as a function, which is called only if a
// guard needs it. The hook and the check both come here, so they agree.
//
// Each guard stands alone. One that cannot do its work yields a [Failure] and
// the others go on; the hook then fails open, and the check fails closed.
package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// A Case is a change with all that bears on it. Only Policy is required.
type Case struct {
	Policy *policy.Policy
	Files  []*change.File

	// Landing is set when the change is about to be merged. Then an entry with
	// pin: true takes pins alone, and Next is the policy as it would land.
	Landing bool
	Next    *policy.Policy

	// Permits returns the grants that the change may use for a path.
	Permits func(path string) (Permits, error)
	// Ranks returns the symbol graph, or nil if there is none.
	Ranks func() (*graph.Graph, error)
	// Declared returns the current task's scope, and others' claims on a path.
	Declared func(path string) (own []scope.Item, others []board.Claim, err error)
}

// Permits is what the grant log holds for one path.
type Permits struct {
	Valid    []*grants.Grant
	Rejected []*grants.Rejection // to explain a block; the most telling comes last
}

// A Guard is one of the things that byleave watches for.
type Guard string

// The guards.
const (
	Protection Guard = "protection" // protected paths and symbols
	Content    Guard = "content"    // rules with a detector
	Gate       Guard = "gate"       // high-impact symbols
	Checkpoint Guard = "checkpoint" // new files in governed places
	Overlap    Guard = "overlap"    // code that another task has declared
	Scope      Guard = "scope"      // edits outside the declaration
	Validity   Guard = "policy"     // a change that would break the policy
	Trailer    Guard = "trailer"    // a commit that must name its task
	Callers    Guard = "callers"    // callers that a changed signature leaves behind
)

// A Finding is one thing that a guard has to say about a change.
type Finding struct {
	Level   policy.Level `json:"level"`
	Guard   Guard        `json:"guard"`
	Path    string       `json:"path"`
	Line    int          `json:"line,omitempty"`
	Symbol  string       `json:"symbol,omitempty"`
	Rule    string       `json:"rule,omitempty"`
	Message string       `json:"message"`

	// Needs is the scope whose grant would settle a block, and Approvers is who
	// can give it. With Pin, only a pinned grant will do.
	Needs     []scope.Item `json:"needs,omitempty"`
	Approvers []string     `json:"approvers,omitempty"`
	Pin       bool         `json:"pin,omitempty"`

	// Key is the same for findings that are worth saying only once.
	Key string `json:"-"`
}

// A Use is a grant that settled what would have been a finding.
type Use struct {
	Path  string
	Grant *grants.Grant
}

// A Failure is a guard that could not do its work.
type Failure struct {
	Guard Guard
	Err   error
}

func (f Failure) Error() string { return fmt.Sprintf("the %s guard cannot work: %v", f.Guard, f.Err) }
func (f Failure) Unwrap() error { return f.Err }

// A Verdict is the outcome of a case.
type Verdict struct {
	Findings []Finding // blocks first
	Uses     []Use
	Failures []Failure
}

// Blocked reports whether any finding is a block.
func (v Verdict) Blocked() bool { return len(v.Findings) > 0 && v.Findings[0].Level == policy.Block }

// Sort puts blocks first, then nudges, then advisories.
func (v Verdict) Sort() {
	order := []policy.Level{policy.Block, policy.Nudge, policy.Advisory}
	slices.SortStableFunc(v.Findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(order, a.Level), slices.Index(order, b.Level))
	})
}

// Err returns the first failure, for a door that fails closed.
func (v Verdict) Err() error {
	if len(v.Failures) == 0 {
		return nil
	}
	return v.Failures[0]
}

// Judge runs every guard over every file of a case.
func Judge(c Case) Verdict {
	t := trial{Case: c, entries: c.Policy.Entries()}
	guards := []struct {
		name Guard
		run  func(*change.File) error
	}{
		{Protection, t.protectPath}, {Protection, t.protectSymbols}, {Content, t.content}, {Gate, t.gate},
		{Checkpoint, t.checkpoint}, {Overlap, t.overlap}, {Scope, t.scope},
	}
	for _, f := range c.Files {
		t.rules = c.Policy.Governing(f.Path)
		t.first = len(t.Findings)
		for _, guard := range guards {
			if err := isolated(guard.run, f); err != nil {
				t.Failures = append(t.Failures, Failure{guard.name, err})
			}
		}
	}
	t.validity()
	t.Sort()
	return t.Verdict
}

// isolated keeps a fault in one guard from costing the others.
func isolated(guard func(*change.File) error, f *change.File) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%s: internal error: %v", f.Path, p)
		}
	}()
	return guard(f)
}

// A trial is a case on its way to a verdict.
type trial struct {
	Case
	Verdict
	entries []policy.Entry
	rules   []*policy.Rule // those that govern the file at hand
	first   int            // where its findings begin
}

func (t *trial) find(f Finding) { t.Findings = append(t.Findings, f) }
