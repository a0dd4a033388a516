package main

import (
	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/query"
)

func (a *app) whyCommand() *cli.Command {
	return &cli.Command{
		Name: "why", Category: exploring, Usage: "show a symbol's own history: its commits, reverts, tasks and grants",
		ArgsUsage: "SYMBOL", Description: symbolHelp + "\n\nbyleave why auth/token.go::Verify\nbyleave why buildGraph --all",
		Flags: []cli.Flag{allFlag()}, Before: arguments(1, 1),
		Action: a.onGraph(func(cmd *cli.Context, c *checkout.Checkout) error {
			story, err := query.Why(c, cmd.Args().First())
			return a.show(cmd, story, err)
		}),
	}
}
