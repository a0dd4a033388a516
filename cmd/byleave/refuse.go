package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) refuseCommand() *cli.Command {
	return &cli.Command{
		Name: "refuse", Category: approving, Usage: "say no to a task's request",
		ArgsUsage: "TASK", Description: `byleave refuse 7f3a --reason "change the module, not production"`,
		Flags:  []cli.Flag{&cli.StringFlag{Name: "reason", Usage: "`TEXT` that the agent is shown"}},
		Before: arguments(1, 1),
		Action: a.inCheckout(a.refuse),
	}
}

type refuseResult struct {
	Task   string     `json:"task"`
	State  task.State `json:"state"`
	Reason string     `json:"reason"`
}

func (a *app) refuse(cmd *cli.Context, c *checkout.Checkout) error {
	t, err := task.Fetch(c, cmd.Args().First())
	if err != nil {
		return err
	}
	if err = approve.Refuse(c, t, cmd.String("reason")); !remote.Kept(err) {
		return err
	}
	return cmp.Or(a.say(cmd, refuseResult{Task: t.ID, State: task.Refused, Reason: t.Refusal.Reason}, "Refused task %s: %s", text.Short(t.ID), text.Line(t.Title)), err)
}
