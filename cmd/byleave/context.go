package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/query"
)

func (a *app) contextCommand() *cli.Command {
	return &cli.Command{
		Name: "context", Category: exploring, Usage: "show the source most relevant to a task, and what protects it",
		ArgsUsage: "TEXT",
		Description: `TEXT describes the task, or names a symbol or a file.

byleave context "retry the token refresh when it times out"
byleave context auth/token.go::Verify --budget 1500`,
		Flags:  []cli.Flag{&cli.IntFlag{Name: "budget", Value: query.DefaultBudget, Usage: "print at most about `N` tokens in all"}},
		Before: arguments(1, -1),
		Action: a.onGraph(func(cmd *cli.Context, c *checkout.Checkout) error {
			reading, err := query.Context(c, strings.Join(cmd.Args().Slice(), " "), cmd.Int("budget"))
			return a.show(cmd, reading, err)
		}),
	}
}
