package landing

import (
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// maxSteps bounds the commits of a push that is judged in parts.
const maxSteps = 100

// judgeRebases blocks what a rebase would land that the merge would not. A rebase
// drops merge commits, and commits whose patch the target has, so its result can
// differ. A squash and a fast-forward leave the merge's tree.
func (l *Landing) judgeRebases(v *judge.Verdict, whole part) error {
	if l.Landed || l.request.Final || l.Base == "" || whole.grants == nil {
		return nil
	}
	results, err := l.c.Repo.Rebases(l.Base, l.Head)
	if err != nil {
		return err
	}
	reported := blockedPaths(*v)
	for _, deltas := range results {
		files := change.FromDeltas(l.c.Repo.Repo, deltas)
		if slices.EqualFunc(files, l.Files, func(a, b *change.File) bool { return permit.Pinned(a) == permit.Pinned(b) }) {
			continue
		}
		next, err := l.policyWith(deltas)
		if err != nil {
			return err
		}
		rebased, err := l.judge(newPart(whole.grants.Change, files, next))
		if err != nil {
			return err
		}
		// What blocks the merge as well may be settled by the pin that is still to come.
		for _, block := range rebased.Blocks() {
			if !slices.Contains(reported, block.Path) || !l.landsAlike(block.Path, files) {
				reported = append(reported, block.Path)
				addLandingBlock(v, block, judge.RebaseDiffers{Block: block})
			}
		}
	}
	return nil
}

// landsAlike reports whether files leave a path as the merge does.
func (l *Landing) landsAlike(path string, files []*change.File) bool {
	after := func(files []*change.File) (refs.Entry, bool) {
		if i := slices.IndexFunc(files, func(f *change.File) bool { return f.Path == path }); i >= 0 {
			return files[i].After.Entry, true
		}
		return refs.Entry{}, false
	}
	merged, inMerge := after(l.Files)
	rebased, inRebase := after(files)
	return inMerge == inRebase && merged == rebased
}

// policyWith returns the policy that some changes to the base would leave.
func (l *Landing) policyWith(deltas []refs.Delta) (*policy.Policy, error) {
	deltas = slices.DeleteFunc(slices.Clone(deltas), func(d refs.Delta) bool { return !policy.Holds(d.Path) })
	tree, err := l.c.Repo.Apply(l.Base, deltas)
	if err != nil {
		return nil, err
	}
	return l.policyAt(tree)
}

// addLandingBlock adds a block that wraps another, at most one for a path.
func addLandingBlock(v *judge.Verdict, block judge.Finding, detail judge.Detail) {
	if !slices.ContainsFunc(v.Findings, func(f judge.Finding) bool { return f.Guard == judge.Landings && f.Path == block.Path }) {
		v.Add(judge.Verdict{Findings: []judge.Finding{{Level: policy.Block, Guard: judge.Landings, Path: block.Path, Detail: detail}}})
	}
}

// judgeQueue blocks an entry of a merge queue if those ahead of it do not pass.
// It holds them, and a forge may land it although their own checks have failed.
func (l *Landing) judgeQueue(v *judge.Verdict, whole part) error {
	if l.Landed || l.TargetTip == "" || whole.grants == nil || l.c.Repo.Contains(l.TargetTip, l.Base) {
		return nil
	}
	fork, err := l.c.Repo.MergeBase(l.TargetTip, l.Base)
	if err != nil {
		return err
	}
	c := whole.grants.Change
	c.Base = fork
	c.Head = l.Base
	c.Names = permit.Names{}
	c.Origin = l.origin(0)
	entries, err := permit.Select(c).QueueEntries()
	if err != nil {
		return err
	}
	// Judged together, one entry could pass on another's grant.
	for _, entry := range entries {
		c.Origin = c.Origin.Afresh()
		ahead, err := l.partBetween(c, fork, entry)
		if err != nil {
			return err
		}
		theirs, err := l.judgeInSteps(ahead)
		if err != nil {
			return err
		}
		for _, block := range theirs.Blocks() {
			addLandingBlock(v, block, judge.QueuedAhead{Block: block, Commit: string(entry)})
		}
		fork = entry
	}
	return nil
}

func (l *Landing) partBetween(c permit.Change, base, head refs.ID) (part, error) {
	c.Base = base
	c.Head = head
	files, err := l.filesBetween(base, head)
	if err != nil {
		return part{}, err
	}
	next, err := l.policyAt(head)
	return newPart(c, files, next), err
}

// judgeInSteps judges a part whole. If that blocks a push, it may be several
// changes that each had their own grant, such as two pins of one file, so it is
// judged again in the shortest runs of commits that pass.
func (l *Landing) judgeInSteps(whole part) (judge.Verdict, error) {
	v, err := l.judge(whole)
	if err != nil || !v.Grantable() || whole.grants == nil || whole.grants.Origin == nil {
		return v, err
	}
	c := whole.grants.Change
	steps, err := history.Steps(l.c.Repo, c.Base, c.Head)
	if err != nil || len(steps) < 2 || len(steps) > maxSteps || history.FirstParent(steps[0].Commit) != c.Base {
		return v, err
	}
	if c.Names, err = whole.grants.OwnNames(); err != nil {
		return v, err
	}
	c.SpentBy = c.Base
	var sum judge.Verdict
	passed := c.Base
	for _, step := range steps {
		run, err := l.partBetween(c, passed, step.ID)
		if err != nil {
			return v, err
		}
		verdict, err := l.judge(run)
		if err != nil {
			return v, err
		}
		if !verdict.Blocked() {
			sum.Add(verdict)
			passed = step.ID
		}
	}
	// Each path must have been granted, and not merely changed by harmless halves.
	ungranted := func(path string) bool {
		return !slices.ContainsFunc(sum.Uses, func(u judge.Use) bool { return u.Path == path })
	}
	if passed != c.Head || slices.ContainsFunc(blockedPaths(v), ungranted) {
		return v, nil
	}
	return sum, nil
}
