package main

import (
	"fmt"
	"io"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/setup"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) keyCommand() *cli.Command {
	return &cli.Command{
		Name: "key", Category: setting, Usage: "add, list or remove approvers",
		Description: "Approvers are the files in " + policy.KeysDir + ". A key counts once it is on the target.\n\n" +
			"byleave key add ana\nbyleave key add bo bo.pub\ngpg --armor --export cy@example.com | byleave key add cy -\nbyleave key remove bo",
		Subcommands: []*cli.Command{
			{
				Name: "add", Usage: "add the public key in FILE, or else your git signing key", ArgsUsage: "NAME [FILE]",
				Before: arguments(1, 2), Action: a.inCheckout(a.keyAdd),
			},
			{Name: "list", Usage: "list the keys of the work tree and the target", Action: a.inCheckout(a.keyList)},
			{Name: "remove", Usage: "remove all the keys of an approver", ArgsUsage: "NAME", Before: arguments(1, 1), Action: a.inCheckout(a.keyRemove)},
		},
	}
}

func (a *app) keyAdd(cmd *cli.Context, c *checkout.Checkout) error {
	r, err := setup.AddKey(c, cmd.Args().Get(0), cmd.Args().Get(1), a.stdin)
	if err != nil {
		return err
	}
	if len(r.Changes) == 0 {
		return a.keysChanged(cmd, r, "Nothing to change: %s already has %s.\n")
	}
	return a.keysChanged(cmd, r, "Added %s with %s:\n")
}

func (a *app) keyRemove(cmd *cli.Context, c *checkout.Checkout) error {
	r, err := setup.RemoveKey(c, cmd.Args().First())
	if err != nil {
		return err
	}
	return a.keysChanged(cmd, r, "Removed %s with %s:\n")
}

func (a *app) keysChanged(cmd *cli.Context, r *setup.KeyResult, headline string) error {
	return a.report(cmd, r, func(w io.Writer) {
		fmt.Fprintf(w, headline, r.Name, text.List(r.Fingerprints, "and"))
		showChanges(w, r.Changes)
		a.showSteps(w, r.Warnings, r.Steps)
	})
}

type keyList struct {
	Keys []setup.KeyView `json:"keys"`
}

func (a *app) keyList(cmd *cli.Context, c *checkout.Checkout) error {
	keys, err := setup.Keys(c)
	if err != nil {
		return err
	}
	return a.report(cmd, keyList{keys}, func(w io.Writer) {
		if len(keys) == 0 {
			fmt.Fprintln(w, "No approvers. Add one with byleave key add NAME.")
			return
		}
		table := newTable(w)
		defer table.Flush()
		fmt.Fprintln(table, "NAME\tFORMAT\tFINGERPRINT\tEXPIRES\tSTATUS\tON TARGET")
		for _, k := range keys {
			expires := "never"
			onTarget := "yes"
			if !k.Expires.IsZero() {
				expires = k.Expires.Format(time.DateOnly)
			}
			if !k.OnTarget {
				onTarget = "not yet"
			} else if !k.InWorkTree {
				onTarget = "yes, but not here"
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", k.Name, k.Format, k.Fingerprint, expires, k.Status, onTarget)
		}
	})
}
