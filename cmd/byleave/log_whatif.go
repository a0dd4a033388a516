package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/text"
)

// replayed is how many commits --what-if looks at, unless it is told.
const replayed = 500

func (a *app) whatIf(cmd *cli.Context, c *checkout.Checkout, q audit.Query) error {
	if !cmd.IsSet("limit") && !cmd.IsSet("since") {
		q.Limit = replayed
	}
	cost, err := audit.WhatIf(c, q)
	if err != nil {
		return err
	}
	return a.report(cmd, cost, func(w io.Writer) { showCost(w, cost) })
}

func showCost(w io.Writer, cost *audit.Cost) {
	fmt.Fprintf(w, "Of the last %s on %s, this policy would have stopped %d, for %s.\n",
		text.Count(cost.Commits, "commit"), text.Line(cost.Target), cost.Stopped, text.Count(cost.Signatures, "signature"))
	if len(cost.Parts) == 0 {
		return
	}
	table := newTable(w)
	defer table.Flush()
	fmt.Fprintln(table, "\nSTOPPED\tBY\tFOR\tLATEST")
	for _, part := range cost.Parts {
		by := fmt.Sprint("line ", part.Line)
		if part.Rule != "" {
			by = "rule " + part.Rule
		}
		latest := ""
		if len(part.Commits) > 0 {
			latest = text.Short(string(part.Commits[0].Commit)) + " " + text.Line(text.Cut(part.Commits[0].Subject, 60))
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\n", part.Stopped, by, text.Line(text.Cut(part.Protects, 60)), latest)
	}
}
