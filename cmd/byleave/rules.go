package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/query"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) rulesCommand() *cli.Command {
	return &cli.Command{
		Name: "rules", Category: setting, Usage: "list the rule catalogue, or test it",
		Description: "A rule is one file, " + policy.RulesDir + "/ID.md. Both commands read the work tree's.",
		Subcommands: []*cli.Command{
			{Name: "list", Usage: "list every rule, enforced or not", Action: a.inCheckout(a.rulesList)},
			{Name: "test", Usage: "try each rule on its own examples, and name those that can never match", Action: a.inCheckout(a.rulesTest)},
		},
	}
}

type ruleList struct {
	Rules []query.RuleView `json:"rules"`
}

func (a *app) rulesList(cmd *cli.Context, c *checkout.Checkout) error {
	p, err := draftPolicy(c)
	if err != nil {
		return err
	}
	list := ruleList{Rules: []query.RuleView{}}
	for _, r := range p.Rules {
		list.Rules = append(list.Rules, query.ViewRule(r))
	}
	return cmp.Or(a.report(cmd, list, func(w io.Writer) {
		if len(list.Rules) == 0 {
			fmt.Fprintf(w, "No rules. Add one as %s/ID.md.\n", policy.RulesDir)
			return
		}
		table := newTable(w)
		defer table.Flush()
		fmt.Fprintln(table, "RULE\tLEVEL\tSTATUS\tKIND\tPATHS\tTITLE")
		for _, r := range list.Rules {
			kind := r.Kind
			if r.Removed {
				kind += " (removed)"
			}
			paths := cmp.Or(strings.Join(r.Paths, " "), "all")
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", r.ID, r.Level, r.Status, kind, text.Line(paths), text.Line(r.Title))
		}
	}), p.Err())
}

func (a *app) rulesTest(cmd *cli.Context, c *checkout.Checkout) error {
	p, err := draftPolicy(c)
	if err != nil {
		return err
	}
	result := p.TestRules()
	return cmp.Or(a.report(cmd, result, func(w io.Writer) {
		for _, f := range result.Failures {
			fmt.Fprintf(w, "%s %s\n", f.Rule, text.Line(f.Message))
		}
		fmt.Fprintf(w, "%s, %s, %d wrong\n", text.Count(result.Rules, "rule"), text.Count(result.Examples, "example"), len(result.Failures))
	}), p.Err(), unless(result.OK))
}

// draftPolicy returns the work tree's own copy of the policy, as its author would
// see it, or the target's if it has none.
func draftPolicy(c *checkout.Checkout) (*policy.Policy, error) {
	if p := policy.OnDisk(c.Repo.Root()); p != nil {
		return p, nil
	}
	return c.Policy()
}
