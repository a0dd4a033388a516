package landing

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// Judge returns the verdict on the landing, given the grants in log. With a nil
// log it is the verdict without any. Whatever cannot be established is an error.
func (l *Landing) Judge(log *grants.Log) (judge.Verdict, error) {
	if l.Policy == nil {
		return judge.Judge(judge.Case{Policy: policy.Default(), Stage: judge.Landing, Next: l.Next}), nil
	}
	if err := CheckLanguages(l.Policy, l.c.Repo, l.Tree); err != nil {
		return judge.Verdict{}, err
	}
	whole, err := l.whole(log)
	if err != nil {
		return judge.Verdict{}, err
	}
	l.judged = whole.grants
	v, err := l.judgeInSteps(whole)
	if err != nil {
		return v, err
	}
	for _, more := range []func(*judge.Verdict, part) error{l.judgeRebases, l.judgeQueue, l.judgeNext} {
		if err := more(&v, whole); err != nil {
			return v, err
		}
	}
	return v, nil
}

// Selection returns the grants behind the last verdict, or nil if it had no log.
func (l *Landing) Selection() *permit.Selection { return l.judged }

// A part is some files as they would land, with the grants that they may use.
type part struct {
	files  []*change.File
	next   *policy.Policy
	grants *permit.Selection // nil if there is no log
}

func (l *Landing) whole(log *grants.Log) (part, error) {
	if log == nil {
		return part{files: l.Files, next: l.Next}, nil
	}
	c := permit.Change{
		Repo:   l.c.Repo,
		Forge:  l.request.Forge,
		Policy: l.Policy,
		Remote: l.Remote,
		Log:    log,
		Verify: permit.Trust(l.Policy, l.Target, l.c.Now()).Verify,
		Now:    l.c.Now(),
		Base:   l.Base,
		Head:   l.Head,
		Names:  permit.Names{Tasks: l.request.Tasks, Branches: l.request.Sources},
	}
	var err error
	switch {
	case len(l.request.Sources) > 0:
	case l.request.Base != "":
		c.Origin = l.origin(l.request.PR)
	case l.request.Guess:
		c.Names.Branches, err = l.guess(log)
	}
	return newPart(c, l.Files, l.Next), err
}

func (l *Landing) origin(pr int) *permit.Origin {
	return &permit.Origin{Target: l.Target, Owner: l.request.Owner, PR: pr, Landed: l.Landed}
}

func newPart(c permit.Change, files []*change.File, next *policy.Policy) part {
	c.File = permit.Among(files)
	return part{files: files, next: next, grants: permit.Select(c)}
}

// guess returns the branch that the head goes by in this clone, if the base
// remote has that branch at that commit. A fork's branch is not there.
func (l *Landing) guess(log *grants.Log) (branches []string, err error) {
	name := l.branchIn(l.request.Head)
	if name == "" || name == "HEAD" {
		if name, err = l.c.Repo.Branch(); err != nil {
			return nil, err
		}
	}
	// Under once, a receipt may know the branch as one that keeps a grant.
	entries, err := log.ForBranch(name)
	if err != nil || len(entries) == 0 && !l.Policy.Once {
		return nil, err
	}
	if l.Remote == "" {
		return []string{name}, nil
	}
	tips, err := l.c.Repo.RemoteBranches(l.Remote)
	if err != nil {
		return nil, err
	}
	if tips[name] == l.Head {
		return []string{name}, nil
	}
	if len(entries) > 0 {
		l.c.Notifyf("there are grants for the branch %s, but the base remote's is not at this head; if it is no fork's, push it, or pass --source %s",
			name, text.Shell(name))
	}
	return nil, nil
}

// judge returns the verdict on a part. What its names leave blocked is traced to
// its source, and judged again.
func (l *Landing) judge(p part) (judge.Verdict, error) {
	k := judge.Case{Policy: l.Policy, Files: p.files, Stage: judge.Landing, Next: p.next}
	if l.Policy.GateBlocks() {
		k.Ranks = l.Graph
	}
	base := l.Base
	if p.grants != nil {
		base = p.grants.Base
		k.Permits = p.grants.Permits
		k.Bots = p.grants.Bots
	}
	k.Paths = func() ([]string, error) { return l.c.Paths(base) }
	v := judge.Judge(k)
	if v.Err() != nil || !v.Grantable() || p.grants == nil {
		return v, v.Err()
	}
	found, err := p.grants.Trace(blockedPaths(v))
	if found {
		v = judge.Judge(k)
	}
	return v, cmp.Or(err, v.Err())
}

func blockedPaths(v judge.Verdict) (paths []string) {
	for _, f := range v.Blocks() {
		paths = append(paths, f.Path)
	}
	return slices.Compact(paths)
}

// judgeNext reports the protected symbols that the landing would leave without
// anything to protect.
func (l *Landing) judgeNext(v *judge.Verdict, _ part) error {
	if l.Next == nil {
		return nil
	}
	missing, err := judge.Missing(l.Next, func(path string) (change.State, error) { return l.c.Stored(l.Tree, path) })
	v.Add(judge.Verdict{Findings: missing})
	return err
}
