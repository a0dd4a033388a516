package judge

import (
	"github.com/byleave/byleave/internal/policy"
)

// A Description says when a guard speaks up, and how loudly.
type Description struct {
	Guard   Guard        `json:"guard"`
	Trigger string       `json:"trigger"`
	Level   policy.Level `json:"level"`
	Once    bool         `json:"once"` // it refuses only once
}

// The guards that are the hook's own, and make no finding about a file.
const (
	Signing Guard = "signing"
	Stop    Guard = "stop"
	Advise  Guard = "advise"
)

// Describe lists the guards as a policy sets them.
func Describe(p *policy.Policy) []Description {
	var all []Description
	add := func(guard Guard, level policy.Level, trigger string) {
		all = append(all, Description{Guard: guard, Trigger: trigger, Level: level, Once: level == policy.Nudge})
	}
	protection := policy.Block
	if len(p.KeyFiles) == 0 {
		protection = policy.Nudge
	}
	add(Protection, protection, "a protected path or symbol changes without a grant")
	for _, level := range []policy.Level{policy.Block, policy.Nudge, policy.Advisory} {
		add(Content, level, "an added line matches a rule of level "+string(level))
	}
	for _, gate := range p.Gates {
		add(Gate, gate.Level, "a high-impact symbol changes (sensitivity "+string(gate.Sensitivity)+")")
	}
	if len(p.Gates) == 0 {
		add(Gate, policy.Off, "a high-impact symbol changes")
	}
	add(Checkpoint, policy.Nudge, "a new file appears under a rule with when: create")
	add(Overlap, policy.Nudge, "another open task has declared the code")
	add(Scope, p.ScopeLevel, "an edit lies outside the task's declaration")
	add(Trailer, policy.Nudge, "a commit relies on a grant that does not name its branch")
	add(Signing, policy.Block, "an agent runs byleave grant, revoke or refuse")
	add(Stop, policy.Nudge, "the agent stops with changes that would fail CI, or with callers left behind")
	add(Validity, policy.Block, "a merge would leave the policy invalid or without a key")
	add(Advise, policy.Advisory, "a session starts, a file is edited, or a request is made or answered")
	return all
}
