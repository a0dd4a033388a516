package policy

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/refs"
)

func (r *reader) targets(n *yaml.Node) (patterns []string) {
	r.list(n, func(n *yaml.Node) {
		pattern := strings.TrimSpace(r.text(n))
		// Forges' jobs take the same patterns, and agree only on the stars.
		odd := strings.ContainsAny(pattern, "{}“”‘’") || strings.HasPrefix(pattern, "!") || strings.HasPrefix(pattern, "refs/")
		if odd || refs.CheckBranch(strings.ReplaceAll(pattern, "*", "x")) != nil {
			r.fail(n, `%q names no branch; write a name such as stable, or a pattern with * or ** such as "release/*"`, pattern)
		}
		patterns = append(patterns, pattern)
	})
	return patterns
}

// Governs reports whether branch is one of the policy's targets.
func (p *Policy) Governs(branch string) bool {
	return slices.ContainsFunc(p.Targets, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, branch) })
}

// Govern returns the policy of a branch other than the default one, given the
// default branch's policy and the branch's own. Either may be nil.
//
// It returns own itself unless main lists the branch among its targets, and own
// has the same id or none. Then main supplies the keys, the bots, the commands
// and the place of the logs, and its groups replace those of the same name. The
// entries, rules, gates and limits of both hold.
func Govern(main *Policy, branch string, own *Policy) *Policy {
	if main == nil || !main.Governs(branch) || own != nil && own.ID != "" && own.ID != main.ID {
		return own
	}
	p := Default()
	p.takeConfig(main)
	p.Governed = true
	p.KeyFiles = main.KeyFiles
	p.BotFiles = main.BotFiles
	p.Rules = main.Rules
	p.Problems = main.Problems
	p.Warnings = main.Warnings
	if own == nil {
		return p
	}
	if own.ID != "" {
		p.Groups = union(main.Groups, own.Groups, sameGroupName)
		p.Protect = union(own.Protect, main.Protect, Entry.Equal)
		p.Gates = union(blockingGates(main), own.Gates, equal)
		p.ScopeLevel = own.ScopeLevel
		p.MaxTTL = min(main.MaxTTL, own.MaxTTL)
		p.Revoked = union(main.Revoked, own.Revoked, equal)
		p.Once = main.Once || own.Once
	}
	p.Rules = union(union(blockingRules(own), blockingRules(main), sameRule), union(own.Rules, main.Rules, sameRuleID), sameRule)

	// The branch's own keys no longer say who can sign. An entry that main's keys
	// cannot meet keeps blocking, and must not stop every other change.
	staleProblems, staleWarnings := own.checkSigners()
	unmet, warnings := p.checkSigners()
	p.Problems = union(main.Problems, without(own.Problems, staleProblems), equal)
	p.Warnings = union(main.Warnings, slices.Concat(without(own.Warnings, staleWarnings), unmet, warnings), equal)
	return p
}
