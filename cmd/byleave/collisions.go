package main

import (
	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/query"
)

func (a *app) collisionsCommand() *cli.Command {
	return &cli.Command{
		Name: "collisions", Category: exploring, Usage: "show where this work and a neighbour's would conflict or break",
		Description: `A neighbour is another work tree of this clone, with its uncommitted work, or a
fetched branch that has moved in 14 days and has not landed. Neighbours are only
read. Run git fetch first to see the newest branches.

byleave collisions
byleave collisions --json`,
		Flags: []cli.Flag{allFlag()},
		Action: a.onGraph(func(cmd *cli.Context, c *checkout.Checkout) error {
			found, err := query.Collisions(c)
			return a.show(cmd, found, err)
		}),
	}
}
