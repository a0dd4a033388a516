package ci

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// local judges work that is not committed yet, as the hook would: by the work
// tree's task and view of the policy, and with a scope grant enough to go on.
func (r *Report) local(c *checkout.Checkout, o Options) error {
	if err := c.Pull(); err != nil {
		return err
	}
	target, err := c.TargetOr(o.Target)
	if err != nil {
		return err
	}
	p, err := c.PolicyOf(target)
	if err != nil {
		return err
	}
	if err := p.Err(); err != nil {
		return err
	}
	base, err := c.Base(target)
	if err != nil {
		return err
	}
	tree, files, err := uncommitted(c, o.Subject, target.Tip, base)
	if err != nil {
		return err
	}
	if err := landing.CheckLanguages(p, c.Repo, tree); err != nil {
		return err
	}
	b, err := localBearer(c, o, target)
	if err != nil {
		return err
	}
	b.Stale = func(pin *grants.Pin, path string) (string, error) { return judge.Stale(pin, path, files.all, nil), nil }
	k := judge.Case{Policy: p, Files: files.judged, Permits: b.Permits}
	if p.GateBlocks() {
		k.Ranks = c.Ranks
	}
	verdict := judge.Judge(k)
	if err := verdict.Err(); err != nil {
		return err
	}
	missing, err := judge.Missing(p, c.OnDisk)
	verdict.Findings = append(verdict.Findings, missing...)
	r.Target = target.Name
	r.TargetTip = string(target.Tip)
	r.Base = string(base)
	r.take(verdict)
	r.Next = declaration(c, verdict)
	return err
}

type localFiles struct {
	all    []*change.File // since the merge base
	judged []*change.File
}

// uncommitted returns the tree to judge and how it differs from the merge base.
// A file that is as the target has it came from there, and a file that the next
// commit leaves alone is not that commit's to answer for.
func uncommitted(c *checkout.Checkout, subject Subject, tip, base refs.ID) (tree refs.ID, files localFiles, err error) {
	settled := []refs.ID{tip}
	if subject == Staged {
		var head refs.ID
		if head, err = c.Repo.Ref("HEAD"); err == nil {
			settled = append(settled, head)
			tree, err = c.Repo.Staged()
		}
	} else {
		tree, err = c.Repo.Unstaged()
	}
	if err != nil {
		return "", files, err
	}
	deltas, err := c.Repo.Diff(base, tree)
	if err != nil {
		return "", files, err
	}
	files.all = change.FromDeltas(c.Repo, deltas)
	files.judged = slices.Clone(files.all)
	for _, commit := range settled {
		if commit == base {
			continue
		}
		if deltas, err = c.Repo.Diff(commit, tree); err != nil {
			return "", files, err
		}
		differs := map[string]bool{}
		for _, d := range deltas {
			differs[d.Path] = true
		}
		files.judged = slices.DeleteFunc(files.judged, func(f *change.File) bool { return !differs[f.Path] })
	}
	return tree, files, nil
}

func localBearer(c *checkout.Checkout, o Options, target checkout.Target) (*checkout.Bearer, error) {
	branch, err := c.Repo.Branch()
	if err != nil {
		return nil, err
	}
	if o.Source != "" {
		branch = o.Source
	}
	b, err := c.BearerOf(target, c.TaskID(), branch)
	if err != nil {
		return nil, err
	}
	head, err := c.Repo.Ref("HEAD")
	if err != nil {
		return nil, err
	}
	named, err := c.Trailers(target.Tip, head)
	if err == nil {
		b.Tasks, err = landing.FullTaskIDs(b.Log, slices.Concat(b.Tasks, named, o.Tasks))
	}
	return b, err
}

// declaration returns the command that asks for what a verdict's blocks need.
func declaration(c *checkout.Checkout, v judge.Verdict) string {
	var words []string
	for _, f := range v.Findings {
		for _, it := range f.Needs {
			if here, err := c.Path("."); err != nil || here != "." {
				it = scope.Item{Path: ":/" + it.Path, Symbol: it.Symbol, Rule: it.Rule}
			}
			if word := text.Shell(it.String()); !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
	}
	if len(words) == 0 {
		return ""
	}
	if slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(strings.TrimPrefix(w, "'"), "-") }) {
		return `byleave declare --reason "why you need it" -- ` + strings.Join(words, " ")
	}
	return "byleave declare " + strings.Join(words, " ") + ` --reason "why you need it"`
}
