package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
)

func (a *app) askCommand() *cli.Command {
	return &cli.Command{
		Name:      "ask",
		Category:  everyday,
		Usage:     "ask an approver to pin a finished change that you have pushed",
		ArgsUsage: "[BRANCH]",
		Description: `Asking again resumes the wait. After a refusal, push a change or give a new reason.

byleave ask --reason "raise pool size" --wait 90s
byleave ask fix-db --target release/2`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "reason", Usage: "`TEXT` that tells the approver why"},
			&cli.StringFlag{Name: "wait", Usage: "wait up to `DURATION` for the answer; exit 1 unless granted"},
			&cli.StringFlag{Name: "target", Usage: "the `BRANCH` that the work will be merged into (default: the one that it was cut from)"},
		},
		Before: arguments(0, 1),
		Action: a.inCheckout(a.ask),
	}
}

func (a *app) ask(cmd *cli.Context, c *checkout.Checkout) error {
	wait, err := duration(cmd, "wait")
	if err != nil {
		return err
	}
	o, unpublished := task.Ask(c, task.Asking{Branch: cmd.Args().First(), Reason: cmd.String("reason"), Target: cmd.String("target"), Wait: wait})
	if !remote.Kept(unpublished) {
		return unpublished
	}
	return cmp.Or(a.say(cmd, o, "%s", o.Message), unpublished, unless(!denied(cmd, o.State)))
}

// denied reports whether a request's state makes its command exit 1.
func denied(cmd *cli.Context, state task.State) bool {
	return state == task.Refused || state == task.Blocked || state == task.Pending && cmd.IsSet("wait")
}
