package permit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/refs"
)

// Trace looks further for the grants of paths that the change's names do not
// settle. It finds the branch or pull request that, merged, would leave a path just
// as it lands, and lets that path use its grants. It reports whether it found any.
func (s *Selection) Trace(paths []string) (found bool, err error) {
	if s.Origin == nil || s.Base == "" {
		return false, nil
	}
	if _, err := s.names(); err != nil || s.Origin.explained {
		return false, err
	}
	candidates, err := s.Origin.candidates(s)
	if err != nil {
		return false, err
	}
	merges := map[refs.ID]refs.ID{}
	for _, path := range paths {
		names, err := s.tracePath(path, candidates, merges)
		if err != nil {
			return false, err
		}
		if names.Tasks, err = FullTaskIDs(s.Log, names.Tasks); err != nil {
			return false, err
		}
		s.found = s.found.Join(names)
		// A grant that seemed spent may not be, for the branch that has been found.
		maps.DeleteFunc(s.checked, func(_ string, c Candidate) bool { return c.Grant == nil })
		if s.traced[path], err = s.named(names); err != nil {
			return false, err
		}
		found = found || len(s.traced[path]) > 0
	}
	return found, nil
}

// candidates fetches the refs that a change may have come from: the branches that
// have grants, the latest pull requests, and some other branches.
func (o *Origin) candidates(s *Selection) ([]string, error) {
	var granted, pulls, others []string
	for _, ref := range slices.Sorted(maps.Keys(o.refs)) {
		name, isBranch := strings.CutPrefix(ref, branchPrefix)
		entries, err := s.Log.ForBranch(name)
		switch {
		case err != nil:
			return nil, err
		case s.Forge.PullNumber(ref) > 0:
			pulls = append(pulls, ref)
		case !isBranch || name == o.Target || refname.IsOurs(s.Policy.RemoteRefs, ref):
		case len(entries) > 0:
			granted = append(granted, ref)
		default:
			others = append(others, ref)
		}
	}
	slices.SortFunc(pulls, func(a, b string) int { return s.Forge.PullNumber(b) - s.Forge.PullNumber(a) })
	all := unique(granted, o.numbered, pulls[:min(len(pulls), maxTraced)], others[:min(len(others), maxTraced)])
	return all, o.fetch(s, all...)
}

func (s *Selection) tracePath(path string, candidates []string, merges map[refs.ID]refs.ID) (names Names, err error) {
	o := s.Origin
	f, err := s.File(path)
	if f == nil || err != nil {
		return names, err
	}
	orphaned := false
	for _, ref := range candidates {
		head := o.refs[ref]
		if !s.wouldLand(head, f, merges) {
			continue
		}
		more, err := o.namesAt(s, head)
		if err != nil {
			return names, err
		}
		names = names.Join(more)
		orphaned = orphaned || len(more.Branches) == 0 && !slices.Contains(o.named, head)
	}
	if orphaned && o.Landed && len(names.Branches) == 0 {
		names.Grants, err = s.ofDeletedBranches(path)
	}
	return names, err
}

// wouldLand reports whether merging head would leave a file just as it lands.
func (s *Selection) wouldLand(head refs.ID, f *change.File, merges map[refs.ID]refs.ID) bool {
	if e, err := s.Repo.Entry(head, f.Path); head == "" || err != nil || e == f.Before.Entry {
		return false
	}
	tree, known := merges[head]
	if !known {
		tree, _ = s.Repo.Merge(s.Base, head) // what does not merge did not land
		merges[head] = tree
	}
	e, err := s.Repo.Entry(tree, f.Path)
	return tree != "" && err == nil && e == f.After.Entry
}

// ofDeletedBranches returns the unused grants for a path whose branch is gone.
// Once a forge has deleted a pull request's branch, git no longer knows its name.
func (s *Selection) ofDeletedBranches(path string) (ids []string, err error) {
	all, err := s.Log.IDs()
	if err != nil {
		return nil, err
	}
	for _, id := range all {
		e, err := s.Log.Entry(id)
		if err != nil {
			return nil, err
		}
		signed := e.Statement
		if signed.Pin != nil || signed.Branch == "" || s.Origin.refs[branchPrefix+signed.Branch] != "" || !e.Mentions(path) {
			continue
		}
		c, err := s.verify(e)
		if err != nil {
			return nil, err
		}
		if c.Grant == nil {
			continue
		}
		_, used, err := s.firstUse(c.Grant, cmp.Or(s.SpentBy, s.Base))
		if err != nil {
			return nil, err
		}
		if !used || signed.Keep {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Stacked returns the branches that were built on a change which has just landed.
func (s *Selection) Stacked() (branches []string, err error) {
	o := s.Origin
	if _, err := s.names(); err != nil || o == nil {
		return nil, err
	}
	candidates, err := o.candidates(s)
	if err != nil {
		return nil, err
	}
	sources := append([]refs.ID{s.Head}, o.heads...)
	for _, ref := range candidates {
		name, isBranch := strings.CutPrefix(ref, branchPrefix)
		tip := o.refs[ref]
		buildsOn := func(source refs.ID) bool {
			shared, _ := s.Repo.MergeBase(tip, source) // without one, nothing is shared
			return shared != "" && shared != tip && !s.Repo.Contains(s.Base, shared)
		}
		if isBranch && !slices.Contains(sources, tip) && slices.ContainsFunc(sources, buildsOn) {
			branches = append(branches, name)
		}
	}
	return branches, nil
}
