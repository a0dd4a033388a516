package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) statusCommand() *cli.Command {
	return &cli.Command{
		Name: "status", Category: everyday, Usage: "show your task, its grants, waiting requests and what to run next",
		Action: a.inCheckout(a.status),
	}
}

func (a *app) status(cmd *cli.Context, c *checkout.Checkout) error {
	if _, err := remote.Fetch(c); err != nil {
		return err
	}
	s, err := task.HomeOf(c)
	if err != nil {
		return err
	}
	return a.report(cmd, s, func(w io.Writer) {
		paint := a.palette(a.stdout)
		if s.Task != nil {
			fmt.Fprint(w, s.Task.Describe(c.Now()))
		} else {
			fmt.Fprintf(w, "No current task. The target is %s.\n", text.Line(s.Target))
			for _, g := range s.Grants {
				fmt.Fprintln(w, " ", g.Describe(c.Now()))
			}
		}
		if n := len(s.Requests); n > 0 {
			fmt.Fprintf(w, "\nWaiting for an approver: %s\n", text.Count(n, "request"))
			showTasks(w, s.Requests[:min(n, 10)])
		}
		for _, warning := range s.Warnings {
			fmt.Fprintln(w, "\n"+paint.Yellow(text.Line(warning)))
		}
		fmt.Fprintln(w, "\nNext:", paint.Bold(text.Line(s.Next)))
	})
}
