package landing

import (
	"errors"
	"fmt"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Log returns the target's grant log, from the base remote and no cache. The
// caller closes it.
func (l *Landing) Log() (*grants.Log, error) {
	name := grants.LogName(l.Target)
	if l.Remote == "" {
		tip, err := l.c.Repo.Tip(name)
		if err != nil {
			return nil, err
		}
		return grants.At(l.c.Repo, l.Target, tip)
	}
	// A change that moves the logs may have had its grant refused in the old
	// place. Reading both adds only what is signed, and hides no revocation.
	prefixes := []string{l.Policy.RemoteRefs}
	if l.Next != nil && l.Next.RemoteRefs != l.Policy.RemoteRefs {
		prefixes = append(prefixes, l.Next.RemoteRefs)
	}
	var tips []refs.ID
	for _, prefix := range prefixes {
		tip, err := l.c.Repo.FetchLog(l.Remote, prefix, name)
		if err != nil {
			return nil, unreachable(err)
		}
		tips = append(tips, tip)
	}
	return grants.At(l.c.Repo, l.Target, tips...)
}

// Judge returns the verdict on the landing, given the grants in log. With a nil
// log it is the verdict without any. Whatever cannot be established is an error.
func (l *Landing) Judge(log *grants.Log) (judge.Verdict, error) {
	k := judge.Case{Policy: l.Policy, Files: l.Files, Landing: true, Next: l.Next}
	if l.Policy == nil {
		k.Policy = policy.Default()
		k.Files = nil
	}
	if err := CheckLanguages(k.Policy, l.c.Repo, l.Tree); err != nil {
		return judge.Verdict{}, err
	}
	if k.Policy.GateBlocks() {
		k.Ranks = l.Graph
	}
	if log != nil {
		var b *checkout.Bearer
		k.Permits = func(path string) (judge.Permits, error) {
			if b == nil {
				b = &checkout.Bearer{Log: log, Trust: checkout.Trust(l.Policy, l.Target, l.c.Now()), Stale: l.stale}
				if err := l.name(b); err != nil {
					return judge.Permits{}, err
				}
			}
			return b.Permits(path)
		}
	}
	verdict := judge.Judge(k)
	if err := verdict.Err(); err != nil || l.Next == nil {
		return verdict, err
	}
	missing, err := judge.Missing(l.Next, func(path string) (change.State, error) { return l.c.Stored(l.Tree, path) })
	verdict.Findings = append(verdict.Findings, missing...)
	return verdict, err
}

// CheckLanguages refuses a policy that needs symbols in a language which this
// build cannot read.
func CheckLanguages(p *policy.Policy, repo *refs.Repo, tree refs.ID) error {
	if len(graph.Off()) == 0 {
		return nil
	}
	var paths []string
	for _, e := range p.Protect {
		for _, s := range e.Symbols {
			paths = append(paths, s.Path)
		}
	}
	if p.GateBlocks() {
		files, err := repo.Files(tree)
		if err != nil {
			return err
		}
		for _, f := range files {
			if graph.Wanted(f.Path) {
				paths = append(paths, f.Path)
			}
		}
	}
	for _, path := range paths {
		if language, on := graph.LanguageOf(path); language != "" && !on {
			return errors.Join(fmt.Errorf("the policy needs the symbols of %s", text.Line(path)), &graph.OffError{Language: language})
		}
	}
	return nil
}

func (l *Landing) stale(pin *grants.Pin, path string) (string, error) {
	touched, known := l.touched[pin.Commit]
	if !known && pin.Commit != l.Base {
		// Git fails on a commit that it lacks, which is not in the history either.
		if common, _ := l.c.Repo.MergeBase(pin.Commit, l.Base); common != pin.Commit {
			return "was pinned on a commit that is not in " + l.Target + "'s history", nil
		}
		var err error
		if touched, err = l.c.Repo.Touched(pin.Commit, l.Base); err != nil {
			return "", err
		}
		l.touched[pin.Commit] = touched
	}
	return judge.Stale(pin, path, l.Files, touched), nil
}
