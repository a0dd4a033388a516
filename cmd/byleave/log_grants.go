package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/text"
)

type grantList struct {
	Grants []audit.Grant `json:"grants"`
}

func (a *app) listGrants(cmd *cli.Context, c *checkout.Checkout, q audit.Query) error {
	all, err := audit.Grants(c, q)
	if err != nil {
		return err
	}
	return a.report(cmd, grantList{Grants: all}, func(w io.Writer) { showGrants(w, all) })
}

func showGrants(w io.Writer, all []audit.Grant) {
	if len(all) == 0 {
		fmt.Fprintln(w, "No such grant has been signed.")
		return
	}
	table := newTable(w)
	defer table.Flush()
	fmt.Fprintln(table, "GRANT\tSTATE\tAPPROVER\tKIND\tTARGET\tSIGNED\tREASON\tSCOPE")
	for _, g := range all {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", text.Short(g.ID), g.State, g.Approver, g.Kind, text.Line(g.Target),
			g.Issued.Format(time.DateOnly), text.Line(text.Cut(g.Reason, 60)), text.Line(text.Cut(strings.Join(g.Scope, " "), 200)))
	}
}
