package main

import (
	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/query"
)

func (a *app) gateCommand() *cli.Command {
	return &cli.Command{
		Name: "gate", Category: exploring, Usage: "list the high-impact symbols, at which the gate stops an edit",
		Description: "byleave gate --preview\nbyleave gate --preview --sensitivity lenient --all",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "preview", Usage: "list the symbols, which is also the default"},
			&cli.StringFlag{Name: "sensitivity", Usage: "try `LEVEL` in place of the policy's: strict, balanced or lenient"},
			allFlag(),
		},
		Action: a.onGraph(func(cmd *cli.Context, c *checkout.Checkout) error {
			v, err := query.Gate(c, cmd.String("sensitivity"))
			return a.show(cmd, v, err)
		}),
	}
}
