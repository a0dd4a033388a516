package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/setup"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) doctorCommand() *cli.Command {
	return &cli.Command{
		Name: "doctor", Category: setting, Usage: "try the hooks, and check policy, keys, remote, forge, logs and index",
		Description: "It runs each agent's hook command on a write that should be refused, and changes\nnothing. Warnings exit 0, and failures exit 1.\n\n" +
			"byleave doctor\nbyleave doctor --offline --json",
		Action: func(cmd *cli.Context) error {
			a.env.ReadOnly = true
			return a.inCheckout(a.doctor)(cmd)
		},
	}
}

func (a *app) doctor(cmd *cli.Context, c *checkout.Checkout) error {
	d := setup.Doctor(c)
	colour := a.palette(a.stdout)
	marks := map[setup.Health]string{setup.Fine: colour.Green("ok  "), setup.Warning: colour.Yellow("warn"), setup.Failure: colour.Red("FAIL")}
	return cmp.Or(a.report(cmd, d, func(w io.Writer) {
		const indent = "              "
		count := map[setup.Health]int{}
		for _, check := range d.Checks {
			count[check.Status]++
			fmt.Fprintf(w, "%s  %-6s  %s\n", marks[check.Status], check.Area, text.Lines(check.Message, indent))
			if check.Fix != "" {
				fmt.Fprintf(w, "%s%s %s\n", indent, colour.Dim("fix:"), text.Lines(check.Fix, indent+"     "))
			}
		}
		fmt.Fprintf(w, "\n%s, %s\n", text.Count(count[setup.Failure], "failure"), text.Count(count[setup.Warning], "warning"))
	}), unless(d.OK))
}
