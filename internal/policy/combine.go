package policy

import "slices"

// Combine returns the policy that holds in a work tree. Keys, advise commands
// and all that blocks come from the target's copy. The work tree's copy can add
// blocks, never remove them, and decides whatever only nudges or reports. Either
// may be nil, and a config that cannot be read yields to the other.
func Combine(target, local *Policy) *Policy {
	if local == nil {
		return target
	}
	p := Default()
	p.takeConfig(local)
	p.Advise = nil
	p.Targets = nil
	p.Once = false
	p.Follow = false
	p.Rules = local.Rules
	p.Problems = local.Problems
	p.Warnings = local.Warnings
	if target == nil {
		return p
	}
	if target.ID != "" {
		p.takeConfig(target)
	}
	if target.ID != "" && local.ID != "" {
		p.ScopeLevel = local.ScopeLevel
		if local.RemoteRefs != target.RemoteRefs {
			p.ProposedRefs = local.RemoteRefs
		}
		p.Groups = union(target.Groups, local.Groups, sameGroupName)
		p.Protect = union(target.Protect, local.Protect, Entry.Equal)
		p.Gates = union(blockingGates(target), local.Gates, equal)
	}
	p.Rules = union(blockingRules(target), local.Rules, sameRule)
	p.KeyFiles = target.KeyFiles
	p.BotFiles = target.BotFiles
	p.Problems = union(local.Problems, target.Problems, equal)
	if target.Governed {
		// The work tree's keys are the branch's own, which count for nothing.
		stale, _ := local.checkSigners()
		p.Problems = without(p.Problems, stale)
		p.Governed = true
	}
	return p
}

func blockingGates(p *Policy) []Gate {
	return slices.DeleteFunc(slices.Clone(p.Gates), func(g Gate) bool { return g.Level != Block })
}

func blockingRules(p *Policy) []*Rule {
	return slices.DeleteFunc(slices.Clone(p.Rules), func(r *Rule) bool { return r.Level != Block || r.Status != Active })
}

// union returns a, and then those of b that a lacks.
func union[T any](a, b []T, same func(T, T) bool) []T {
	all := slices.Clone(a)
	for _, v := range b {
		if !slices.ContainsFunc(a, func(have T) bool { return same(have, v) }) {
			all = append(all, v)
		}
	}
	return all
}

// without returns those of a that b lacks.
func without[T comparable](a, b []T) []T {
	return slices.DeleteFunc(slices.Clone(a), func(v T) bool { return slices.Contains(b, v) })
}

func equal[T comparable](a, b T) bool { return a == b }

func sameGroupName(a, b Group) bool { return a.Name == b.Name }

func sameRuleID(a, b *Rule) bool { return a.ID == b.ID }

// sameRule reports whether b, beside a, would find nothing new.
func sameRule(a, b *Rule) bool {
	if a.ID != b.ID || !slices.Equal(a.Paths, b.Paths) || (a.Detect == nil) != (b.Detect == nil) {
		return false
	}
	return a.Detect == nil || a.Detect.Search == b.Detect.Search
}
