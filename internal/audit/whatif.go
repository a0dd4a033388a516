package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
)

// A Cost is how often a draft policy would have stopped a target's recent commits.
type Cost struct {
	Target     string `json:"target"`
	Commits    int    `json:"commits"`    // that were replayed
	Stopped    int    `json:"stopped"`    // by any entry or rule
	Signatures int    `json:"signatures"` // for each commit, as many as its strictest entry takes
	Parts      []Part `json:"entries"`
}

// A Part is one protect entry's, or one block rule's, share of a [Cost].
type Part struct {
	Line     int    `json:"line,omitempty"` // of an entry, in the config
	Rule     string `json:"rule,omitempty"`
	Protects string `json:"protects"`
	Stopped  int    `json:"stopped"`
	Commits  []Stop `json:"commits"` // newest first

	policy    *policy.Policy // holds this part alone
	threshold int
}

// A Stop is a commit that a part would have stopped.
type Stop struct {
	Commit  refs.ID  `json:"commit"`
	Subject string   `json:"subject"`
	For     []string `json:"for"` // paths and symbols
}

// WhatIf replays the last q.Limit commits of a target under the work tree's policy.
// It uses no network, and the target need have no policy of its own.
func WhatIf(c *checkout.Checkout, q Query) (*Cost, error) {
	parts, err := partsOf(c.Repo.Root())
	if err != nil {
		return nil, err
	}
	t, err := remote.FindTarget(c, q.Target)
	if err != nil {
		return nil, err
	}
	if t.Tip == "" {
		return nil, fmt.Errorf("%s has no commit to replay; name the target with --target", t.Name)
	}
	commits, err := c.Repo.Commits(refs.Walk{From: t.Tip, FirstParent: true, Limit: q.Limit})
	if err != nil {
		return nil, err
	}
	// A first commit, or the last that a shallow clone has, seems to add every file.
	commits = slices.DeleteFunc(commits, func(c refs.Commit) bool { return len(c.Parents) == 0 || c.Time.Before(q.Since) })
	changes, err := c.Repo.Changes(commits)
	if err != nil {
		return nil, err
	}
	cost := &Cost{Target: t.Name, Commits: len(commits), Parts: parts}
	for _, commit := range commits {
		deltas := slices.DeleteFunc(changes[commit.ID], func(d refs.Delta) bool { return policy.Holds(d.Path) })
		if err := cost.add(c, commit, change.FromDeltas(c.Repo.Repo, deltas)); err != nil {
			return nil, fmt.Errorf("commit %s: %w", commit.ID, err)
		}
	}
	return cost, nil
}

// partsOf splits the work tree's policy into one for each entry and each block rule.
func partsOf(root string) ([]Part, error) {
	whole := policy.OnDisk(root)
	if whole == nil {
		return nil, checkout.ErrNoPolicy
	}
	alone := func() *policy.Policy {
		p := policy.Default()
		p.Groups = whole.Groups
		p.KeyFiles = whole.KeyFiles
		p.BotFiles = whole.BotFiles
		return p
	}
	parts := []Part{}
	for _, e := range whole.Protect {
		part := Part{Line: e.Line, Commits: []Stop{}, policy: alone(), threshold: e.Threshold}
		part.Protects = cmp.Or(e.Reason, strings.Join(slices.Concat(e.Paths, scope.Strings(e.Symbols)), ", "))
		part.policy.Protect = []policy.Entry{e}
		parts = append(parts, part)
	}
	for _, r := range whole.Rules {
		if r.Level == policy.Block && r.Status == policy.Active && r.Detect != nil {
			part := Part{Rule: r.ID, Protects: r.Title, Commits: []Stop{}, policy: alone(), threshold: 1}
			part.policy.Rules = []*policy.Rule{r}
			parts = append(parts, part)
		}
	}
	return parts, whole.Err()
}

func (cost *Cost) add(c *checkout.Checkout, commit refs.Commit, files []*change.File) error {
	signatures := 0
	paths := func() ([]string, error) { return c.Paths(commit.Parents[0]) }
	for i := range cost.Parts {
		part := &cost.Parts[i]
		v := judge.Judge(judge.Case{Policy: part.policy, Files: files, Paths: paths})
		if err := v.Err(); err != nil {
			return err
		}
		if len(v.Findings) == 0 {
			continue
		}
		stop := Stop{Commit: commit.ID, Subject: commit.Subject()}
		for _, f := range v.Findings {
			stop.For = append(stop.For, cmp.Or(f.Symbol, f.Path))
		}
		stop.For = slices.Compact(stop.For)
		part.Commits = append(part.Commits, stop)
		part.Stopped++
		signatures = max(signatures, part.threshold)
	}
	cost.Stopped += min(signatures, 1)
	cost.Signatures += signatures
	return nil
}
