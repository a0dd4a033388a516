package judge

import (
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
)

// A Guard is one of the things that byleave watches for.
type Guard string

// The guards.
const (
	Protection Guard = "protection"
	Content    Guard = "content"
	Gate       Guard = "gate"
	Checkpoint Guard = "checkpoint"
	Overlap    Guard = "overlap"
	Scope      Guard = "scope"
	Trailer    Guard = "trailer"
	Pins       Guard = "pin"
	Callers    Guard = "callers"
	Collision  Guard = "collision"
	Signing    Guard = "signing"
	Switches   Guard = "switch"
	Stop       Guard = "stop"
	Validity   Guard = "policy"
	Landings   Guard = "landing"
	Advise     Guard = "advise"
)

// Traits are how the doors treat a guard's findings.
type Traits struct {
	InHook  bool `json:"in_hook"`
	InCheck bool `json:"in_check"`
	// IgnoredFiles is set if the guard also watches files that git ignores.
	IgnoredFiles bool `json:"ignored_files"`
	// EachLine is set if findings with one key are each worth showing, since each
	// is about a line of its own.
	EachLine bool `json:"each_line"`
}

type fileGuard func(*trial, *change.File) error

// A guard is one row of the table. One without functions is run by a door, which
// alone knows the event that it is about.
type guard struct {
	name Guard
	Traits
	settings  func(*policy.Policy) []setting
	perFile   []fileGuard
	perChange func(*trial)
}

// A setting is a level at which a guard speaks, and what makes it.
type setting struct {
	level   policy.Level
	trigger string
}

// guards lists every guard, in the order in which they run.
var guards = []guard{{
	name:     Protection,
	Traits:   Traits{InHook: true, InCheck: true, IgnoredFiles: true},
	settings: protectionSettings,
	perFile:  []fileGuard{(*trial).protectPath, (*trial).protectSymbols},
}, {
	name:     Content,
	Traits:   Traits{InHook: true, InCheck: true, EachLine: true},
	settings: contentSettings,
	perFile:  []fileGuard{(*trial).content},
}, {
	name:     Gate,
	Traits:   Traits{InHook: true, InCheck: true},
	settings: gateSettings,
	perFile:  []fileGuard{(*trial).gate},
}, {
	name:     Checkpoint,
	Traits:   Traits{InHook: true, InCheck: true},
	settings: always(policy.Nudge, "a new file appears under a rule with when: create"),
	perFile:  []fileGuard{(*trial).checkpoint},
}, {
	name:     Overlap,
	Traits:   Traits{InHook: true},
	settings: always(policy.Nudge, "another open task has declared the code, or a neighbour has changed the symbol"),
	perFile:  []fileGuard{(*trial).overlap, (*trial).overlapNearby},
}, {
	name:     Scope,
	Traits:   Traits{InHook: true},
	settings: scopeSettings,
	perFile:  []fileGuard{(*trial).scope},
}, {
	name:     Trailer,
	Traits:   Traits{InHook: true},
	settings: always(policy.Nudge, "a commit relies on a grant that does not name its branch"),
}, {
	name:     Pins,
	Traits:   Traits{InHook: true},
	settings: always(policy.Nudge, "finished work under pin: true has a scope grant and no pin"),
}, {
	name:     Callers,
	Traits:   Traits{InHook: true},
	settings: always(policy.Nudge, "the agent stops, and a reference that it has broken is not mended"),
}, {
	name:     Collision,
	Traits:   Traits{InHook: true},
	settings: always(policy.Nudge, "the agent stops, and its changes and a neighbour's together break a reference"),
}, {
	name:     Signing,
	Traits:   Traits{InHook: true},
	settings: always(policy.Block, "an agent runs byleave grant, revoke or refuse"),
}, {
	name:     Switches,
	Traits:   Traits{InHook: true, IgnoredFiles: true},
	settings: always(policy.Block, "an agent writes a setting that switches the hook off"),
}, {
	name:     Stop,
	Traits:   Traits{InHook: true},
	settings: always(policy.Nudge, "the agent stops with changes that would fail CI"),
}, {
	name:      Validity,
	Traits:    Traits{InCheck: true},
	settings:  always(policy.Block, "a merge would leave the policy invalid or without a key"),
	perChange: (*trial).validity,
}, {
	name:     Landings,
	Traits:   Traits{InCheck: true},
	settings: always(policy.Block, "a rebase, or an earlier entry of the merge queue, would land what has no grant"),
}, {
	name:     Advise,
	Traits:   Traits{InHook: true},
	settings: always(policy.Advisory, "a session starts, a file is edited, or a request is made or answered"),
}}

func always(level policy.Level, trigger string) func(*policy.Policy) []setting {
	return func(*policy.Policy) []setting { return []setting{{level: level, trigger: trigger}} }
}

func protectionSettings(p *policy.Policy) []setting {
	level := policy.Block
	if len(p.KeyFiles) == 0 {
		level = policy.Nudge
	}
	return []setting{{level: level, trigger: "a protected path or symbol changes without a grant"}}
}

func contentSettings(*policy.Policy) (all []setting) {
	for _, level := range []policy.Level{policy.Block, policy.Nudge, policy.Advisory} {
		all = append(all, setting{level: level, trigger: "an added or removed line matches a rule of level " + string(level)})
	}
	return all
}

func gateSettings(p *policy.Policy) (all []setting) {
	const trigger = "a high-impact symbol changes"
	if len(p.Gates) == 0 {
		return []setting{{level: policy.Off, trigger: trigger}}
	}
	for _, gate := range p.Gates {
		all = append(all, setting{level: gate.Level, trigger: trigger + " (sensitivity " + string(gate.Sensitivity) + ")"})
		switch {
		case gate.Level == policy.Block:
		case gate.Bodies == policy.Advisory:
			all = append(all, setting{level: policy.Advisory, trigger: "such a change leaves the signature alone, or only adds a member"})
		default:
			all = append(all, setting{level: policy.Advisory, trigger: "such a change only adds a member, or alters text or a version"})
		}
	}
	return all
}

func scopeSettings(p *policy.Policy) []setting {
	return []setting{{level: p.ScopeLevel, trigger: "an edit lies outside the task's declaration"}}
}

// Traits returns the guard's traits.
func (g Guard) Traits() Traits {
	return guards[slices.IndexFunc(guards, func(row guard) bool { return row.name == g })].Traits
}

// A Description says when a guard speaks up, and how loudly.
type Description struct {
	Guard   Guard        `json:"guard"`
	Trigger string       `json:"trigger"`
	Level   policy.Level `json:"level"`
	Once    bool         `json:"once"` // it refuses only once
	Traits
}

// Describe lists the guards as a policy sets them.
func Describe(p *policy.Policy) []Description {
	var all []Description
	for _, g := range guards {
		for _, s := range g.settings(p) {
			all = append(all, Description{Guard: g.name, Trigger: s.trigger, Level: s.level, Once: s.level == policy.Nudge, Traits: g.Traits})
		}
	}
	return all
}
