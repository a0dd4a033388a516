package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/query"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) explainCommand() *cli.Command {
	return &cli.Command{
		Name: "explain", Category: exploring, Usage: "say what governs a path, or what each guard does",
		ArgsUsage: "[PATH]", Description: "byleave explain infra/db.tf\nbyleave explain package.json::scripts\nbyleave explain",
		Before: arguments(0, 1), Action: a.inCheckout(a.explain),
	}
}

type guardList struct {
	Guards []judge.Description `json:"guards"`
}

func (a *app) explain(cmd *cli.Context, c *checkout.Checkout) error {
	p, err := c.Policy()
	if errors.Is(err, checkout.ErrNoPolicy) && cmd.NArg() == 0 {
		p = policy.Default()
		err = nil
	}
	if err != nil {
		return err
	}
	if err := p.Err(); err != nil {
		return err
	}
	if cmd.NArg() == 0 {
		guards := judge.Describe(p)
		return a.report(cmd, guardList{guards}, func(w io.Writer) { showGuards(w, guards) })
	}
	items, err := c.Scope(cmd.Args().Slice())
	if err != nil {
		return err
	}
	x, err := query.Explain(c, strings.TrimSuffix(items[0].Path, "/"))
	if err != nil {
		return err
	}
	x.Narrow(items[0])
	return a.report(cmd, x, func(w io.Writer) { showExplanation(w, x, c.Now()) })
}

func showGuards(w io.Writer, guards []judge.Description) {
	table := newTable(w)
	defer table.Flush()
	fmt.Fprintln(table, "GUARD\tLEVEL\tREFUSES\tIN\tTRIGGER")
	for _, g := range guards {
		refuses := "never"
		if g.Once {
			refuses = "once"
		} else if g.Level == policy.Block {
			refuses = "every time"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", g.Guard, g.Level, refuses, doors(g.Traits), g.Trigger)
	}
}

func doors(t judge.Traits) string {
	switch {
	case t.InHook && t.InCheck:
		return "hook, check"
	case t.InHook:
		return "hook"
	}
	return "check"
}

func showExplanation(w io.Writer, x query.Explanation, now time.Time) {
	fmt.Fprintln(w, text.Line(x.Path))
	if len(x.Protection)+len(x.Rules) == 0 {
		fmt.Fprintln(w, "  is not protected, and no rule governs it")
	}
	for _, p := range x.Protection {
		fmt.Fprintf(w, "  %s protected (%s), and a change needs %s from %s", strings.TrimSpace(p.Symbol+" is"), text.Line(cmp.Or(p.Reason, "no reason given")),
			text.Count(p.Threshold, "grant"), cmp.Or(text.List(p.Approvers, "or"), "an approver, once the target has one"))
		if len(p.Changes) > 0 {
			fmt.Fprintf(w, "; only for changes: %s", p.Changes)
		}
		if len(p.Bots) > 0 {
			fmt.Fprintf(w, "; none for commits signed by %s", text.List(p.Bots, "or"))
		}
		if p.Pin {
			fmt.Fprint(w, "; merging takes a pin")
		}
		fmt.Fprintln(w)
	}
	for _, r := range x.Rules {
		fmt.Fprintf(w, "  rule %s (%s, %s): %s\n", r.ID, r.Level, r.Kind, text.Line(r.Title))
		if r.Layer+r.Skill != "" {
			fmt.Fprintf(w, "    layer %s, skill %s\n", text.Line(cmp.Or(r.Layer, "-")), text.Line(cmp.Or(r.Skill, "-")))
		}
	}
	for _, symbol := range x.HighImpact {
		fmt.Fprintf(w, "  %s is high-impact\n", text.Line(symbol))
	}
	for _, g := range x.Grants {
		fmt.Fprintln(w, " ", g.Describe(now))
	}
	for _, d := range x.Declared {
		fmt.Fprintf(w, "  %s has declared %s for task %s: %s\n", text.Line(d.Owner), d.Scope, text.Short(d.Task), text.Line(d.Title))
	}
}
