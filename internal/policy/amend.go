package policy

import (
	"slices"

	"github.com/byleave/byleave/internal/scope"
)

// Affected returns the entries that a change to one of the policy's files could
// weaken. next is the policy after the whole change, or nil. With all, the change
// is not to any one entry, and bears on them all.
func (p *Policy) Affected(path string, next *Policy) (entries []Entry, all bool) {
	if next == nil {
		next = new(Policy)
	}
	// The entries of a target branch rely on the groups and bots too, and cannot be seen from here.
	shared := len(p.Targets) > 0
	isConfig := path == ConfigPath
	switch {
	case within(KeysDir, path),
		within(ConfigPath, path) && !isConfig, // on some systems this takes the config's place
		within(BotsDir, path) && shared,
		isConfig && !p.trustsAs(next),
		isConfig && shared && !sameSet(p.Groups, next.Groups, Group.equal):
		return p.Protect, true
	}
	for _, e := range p.Protect {
		regrouped := len(e.Approvers) > 0 && !sameSet(p.Eligible(e), next.Eligible(e), equal)
		altered := regrouped || !slices.ContainsFunc(next.Protect, e.Equal)
		if isConfig && altered || slices.ContainsFunc(e.Bots, func(bot string) bool { return isBotFile(bot, path) }) {
			entries = append(entries, e)
		}
	}
	return entries, false
}

// trustsAs reports whether two policies agree on which grants count, and where.
func (p *Policy) trustsAs(o *Policy) bool {
	return p.ID == o.ID && p.MaxTTL == o.MaxTTL && p.RemoteRefs == o.RemoteRefs && p.Once == o.Once && p.Follow == o.Follow &&
		slices.Equal(p.Revoked, o.Revoked) && sameSet(p.Targets, o.Targets, equal)
}

// within reports whether path is at, in or above a place in the policy, on any system.
func within(place, path string) bool { return scope.Patterns{"/" + place}.MatchLink(path) }

func isBotFile(bot, path string) bool {
	return within(BotsDir+"/"+bot+".pub", path) || within(BotsDir+"/"+bot+".asc", path)
}

func (g Group) equal(o Group) bool { return g.Name == o.Name && sameSet(g.Members, o.Members, equal) }

func sameSet[T any](a, b []T, same func(T, T) bool) bool {
	return len(union(a, b, same)) == len(a) && len(union(b, a, same)) == len(b)
}

// NewWarnings returns the warnings that p has and old lacks, wherever they stand
// in their files.
func (p *Policy) NewWarnings(old *Policy) []Problem {
	same := func(a, b Problem) bool { return a.Path == b.Path && a.Message == b.Message }
	return union(old.Warnings, p.Warnings, same)[len(old.Warnings):]
}
