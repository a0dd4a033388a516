package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/policy"
)

// A Verdict is the outcome of a case.
type Verdict struct {
	Findings []Finding // blocks first
	Uses     []Use
	BotUses  []BotUse
	Failures []Failure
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

// Blocked reports whether any finding is a block.
func (v Verdict) Blocked() bool { return slices.ContainsFunc(v.Findings, Finding.Blocks) }

// Blocks returns the findings that refuse every time.
func (v Verdict) Blocks() []Finding {
	return slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool { return !f.Blocks() })
}

// Grantable reports whether the verdict is a block that grants would lift.
func (v Verdict) Grantable() bool {
	return v.Blocked() && !slices.ContainsFunc(v.Findings, func(f Finding) bool { return f.Blocks() && len(f.Approvers) == 0 })
}

// Add takes in the verdict on another part of the same change.
func (v *Verdict) Add(other Verdict) {
	v.Findings = append(v.Findings, other.Findings...)
	v.Uses = append(v.Uses, other.Uses...)
	v.BotUses = append(v.BotUses, other.BotUses...)
	v.Failures = append(v.Failures, other.Failures...)
	v.Sort()
}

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
