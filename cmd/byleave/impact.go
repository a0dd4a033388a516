package main

import (
	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/query"
)

func (a *app) impactCommand() *cli.Command {
	return &cli.Command{
		Name: "impact", Category: exploring, Usage: "show the symbols that this branch has changed, and what they may break",
		Description: `It compares the work tree, uncommitted and untracked files too, with its merge
base with the target.

byleave impact
byleave impact --target release/2.0 --json`,
		Flags: []cli.Flag{&cli.StringFlag{Name: "target", Usage: "compare with `BRANCH` in place of the task's target"}, allFlag()},
		Action: a.onGraph(func(cmd *cli.Context, c *checkout.Checkout) error {
			effect, err := query.Impact(c, cmd.String("target"))
			return a.show(cmd, effect, err)
		}),
	}
}
