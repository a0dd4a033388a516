package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
)

func (a *app) refuseCommand() *cli.Command {
	return &cli.Command{
		Name:      "refuse",
		Category:  approving,
		Usage:     "say no to a task's request, or to a finished change",
		ArgsUsage: "[TASK]",
		Description: `byleave refuse 7f3a --reason "change the module, not production"
byleave refuse --pr 42 --reason "the pool is too large"`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "reason", Usage: "`TEXT` that the author is shown"},
			&cli.StringFlag{Name: "pin", Usage: "refuse to pin `BRANCH` at its present commit"},
			&cli.IntFlag{Name: "pr", Usage: "refuse to pin the pull or merge request `N`", DefaultText: "none"},
			&cli.StringFlag{Name: "target", Usage: "the `BRANCH` that the change is for"},
		},
		Before: arguments(0, 1),
		Action: a.inCheckout(a.refuse),
	}
}

func (a *app) refuse(cmd *cli.Context, c *checkout.Checkout) error {
	change := approve.Change{Rev: cmd.String("pin"), PR: cmd.Int("pr")}
	named := []bool{cmd.NArg() > 0, change.Rev != "", change.PR > 0}
	if len(slices.DeleteFunc(named, func(given bool) bool { return !given })) != 1 {
		return errors.New("name one thing to refuse: a task, --pin BRANCH or --pr N")
	}
	approver, err := approve.New(c)
	if err != nil {
		return err
	}
	approver.Target = cmd.String("target")
	var refused *approve.Refused
	if cmd.NArg() == 0 {
		_ = approver.Refresh() // publishing says what is wrong
		refused, err = approver.RefuseChange(change, cmd.String("reason"))
	} else {
		refused, err = refuseTask(cmd, c, approver)
	}
	if !remote.Kept(err) {
		return err
	}
	return cmp.Or(a.say(cmd, refused, "%s", refused.Describe()), err)
}

func refuseTask(cmd *cli.Context, c *checkout.Checkout, approver *approve.Approver) (*approve.Refused, error) {
	t, err := task.Fetch(c, cmd.Args().First())
	if err != nil {
		return nil, err
	}
	return approver.RefuseTask(t, cmd.String("reason"))
}
