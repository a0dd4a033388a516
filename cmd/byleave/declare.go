package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
)

func (a *app) declareCommand() *cli.Command {
	return &cli.Command{
		Name: "declare", Category: everyday, Usage: "say what your task will change, and ask for the grants it needs",
		ArgsUsage: "SCOPE...",
		Description: `A scope item is a path, a directory, a glob, a symbol (FILE::Name) or a waiver
(rule:ID@PATH). A task is made if there is none.

byleave declare infra/db.tf --reason "raise pool size" --wait 90s
byleave declare 'src/**/*.sql' auth/token.go::Verify
byleave declare --drop infra/db.tf`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "reason", Usage: "`TEXT` that tells the approver why"},
			&cli.StringFlag{Name: "wait", Usage: "wait up to `DURATION` for the answer; exit 1 unless granted"},
			&cli.StringFlag{Name: "target", Usage: "the `BRANCH` that the work will be merged into (default: the one that it was cut from)"},
			&cli.BoolFlag{Name: "drop", Usage: "take the items out of the declaration"},
		},
		Before: arguments(1, -1),
		Action: a.inCheckout(a.declare),
	}
}

func (a *app) declare(cmd *cli.Context, c *checkout.Checkout) error {
	wait, err := duration(cmd, "wait")
	if err != nil {
		return err
	}
	items, err := c.Scope(cmd.Args().Slice())
	if err != nil {
		return err
	}
	if cmd.Bool("drop") {
		return a.drop(cmd, c, items)
	}
	o, unpublished := task.Declare(c, task.Declaration{Items: items, Reason: cmd.String("reason"), Target: cmd.String("target"), Wait: wait})
	if !remote.Kept(unpublished) {
		return unpublished
	}
	return cmp.Or(a.say(cmd, o, "%s", o.Message), unpublished, unless(!denied(cmd, o.State)))
}

func (a *app) drop(cmd *cli.Context, c *checkout.Checkout, items []scope.Item) error {
	o, unpublished := task.Drop(c, items)
	if !remote.Kept(unpublished) {
		return unpublished
	}
	return cmp.Or(a.say(cmd, o, "%s", o.Message), unpublished)
}
