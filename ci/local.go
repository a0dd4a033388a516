package ci

import (
	"context"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// local judges work that is not committed yet, as the hook would: by the work
// tree's task and view of the policy, and with a scope grant enough to go on.
func (r *Report) local(c *checkout.Checkout, o Options) error {
	if _, err := remote.Fetch(c); err != nil {
		return err
	}
	target, err := remote.FindTarget(c, o.Target)
	if err != nil {
		return err
	}
	p, err := c.TargetPolicy(target)
	if err != nil {
		return err
	}
	if err := p.Err(); err != nil {
		return err
	}
	tree, settled, err := uncommitted(c, o.Subject)
	if err != nil {
		return err
	}
	if err := landing.CheckLanguages(p, c.Repo, tree); err != nil {
		return err
	}
	work := task.WorkOn(c, target, p)
	work.Names = permit.Names{Tasks: o.Tasks, Branches: strings.Fields(o.Source)}
	verdict, err := work.Judge(tree, settled...)
	if err != nil {
		return err
	}
	missing, err := judge.Missing(p, c.OnDisk)
	if err != nil {
		return err
	}
	verdict.Add(judge.Verdict{Findings: missing})
	base, err := c.Base(target)
	r.Target = target.Name
	r.TargetTip = string(target.Tip)
	r.Base = string(base)
	r.take(verdict)
	if o.Subject == Worktree && base != "" {
		r.adviseOfBreaks(c, func(ctx context.Context) (breaks.Report, error) { return workBreaks(ctx, c, base, tree) })
	}
	r.Next = declaration(c, verdict)
	if r.Next == "" && slices.ContainsFunc(verdict.Findings, func(f judge.Finding) bool { return f.Guard == judge.Pins }) {
		r.Next = task.AskCommand
	}
	return err
}

// uncommitted returns the tree to judge. A file that the next commit leaves as HEAD
// has it is settled, and not that commit's to answer for.
func uncommitted(c *checkout.Checkout, subject Subject) (tree refs.ID, settled []refs.ID, err error) {
	if subject != Staged {
		tree, err = c.Repo.Unstaged()
		return tree, nil, err
	}
	head, err := c.Repo.Ref("HEAD")
	if err != nil {
		return "", nil, err
	}
	tree, err = c.Repo.Staged()
	return tree, []refs.ID{head}, err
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
