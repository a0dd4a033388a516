package main

import (
	"cmp"
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
)

func (a *app) revokeCommand() *cli.Command {
	return &cli.Command{
		Name: "revoke", Category: approving, Usage: "end a grant",
		ArgsUsage: "GRANT", Description: "byleave revoke 4be1",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "reason", Usage: "`TEXT` to sign with the revocation"},
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "revoke without asking"},
		},
		Before: arguments(1, 1),
		Action: a.inCheckout(a.revoke),
	}
}

type revokeResult struct {
	ID        string `json:"id"`
	Target    string `json:"target"`
	Revoked   bool   `json:"revoked"`
	Rechecked []int  `json:"rechecked,omitempty"` // the pull requests whose checks are running again
}

func (a *app) revoke(cmd *cli.Context, c *checkout.Checkout) error {
	approver, err := approve.New(c)
	if err != nil {
		return err
	}
	approver.Reason = cmd.String("reason")
	_, unreachable := remote.Fetch(c)
	held, err := approver.Find(cmd.Args().First())
	if err != nil {
		return errors.Join(err, unreachable)
	}
	if !cmd.Bool("yes") && !held.Revoked {
		if sure, err := a.prompt().confirm("Revoke " + held.Describe() + "?"); !sure {
			return cmp.Or[error](err, approve.Refusal{Message: "nothing was revoked"})
		}
	}
	rechecked, err := approver.Revoke(held)
	if !remote.Kept(err) {
		return err
	}
	result := revokeResult{ID: held.ID, Target: held.Target, Revoked: true, Rechecked: rechecked}
	return cmp.Or(a.say(cmd, result, "Revoked %s.%s", held.Describe(), approve.DescribeRechecks(rechecked)), err)
}
