package main

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) logCommand() *cli.Command {
	return &cli.Command{
		Name: "log", Category: approving, Usage: "show who let each protected change into the target",
		ArgsUsage: "[PATH]",
		Description: `Each grant is verified against the policy and the keys that the target had then.

byleave log
byleave log infra/db.tf --limit 0`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "target", Usage: "the `BRANCH` to read"},
			&cli.IntFlag{Name: "limit", Value: 50, Usage: "show at most `N` commits; 0 shows all"},
		},
		Before: arguments(0, 1),
		Action: a.inCheckout(a.log),
	}
}

func (a *app) log(cmd *cli.Context, c *checkout.Checkout) error {
	q := audit.Query{Target: cmd.String("target"), Limit: cmd.Int("limit")}
	if q.Limit < 0 {
		return errors.New("--limit takes a number of commits, or 0 for all")
	}
	if typed := cmd.Args().First(); typed != "" {
		rooted, err := c.Path(typed)
		if err != nil {
			return fmt.Errorf("%q %w", typed, err)
		}
		q.Path = strings.TrimPrefix(path.Clean("/"+rooted), "/")
	}
	r, err := audit.Log(c, q)
	if err != nil {
		return err
	}
	return a.report(cmd, r, func(w io.Writer) { showLog(w, r, a.palette(a.stdout)) })
}

func showLog(w io.Writer, r *audit.Report, paint text.Palette) {
	if len(r.Entries) == 0 {
		fmt.Fprintf(w, "No protected change has landed there on %s.\n", text.Line(r.Target))
	}
	for i, e := range r.Entries {
		if i == 0 || e.Commit != r.Entries[i-1].Commit {
			fmt.Fprintf(w, "%s %s %s %s\n", paint.Bold(text.Short(string(e.Commit))), e.Time.Format("2006-01-02"),
				text.Line(text.Cut(e.Subject, 100)), paint.Dim("("+text.Line(e.Author)+")"))
		}
		colour := paint.Yellow
		switch e.Status {
		case audit.Granted:
			colour = paint.Green
		case audit.Ungranted:
			colour = paint.Red
		}
		fmt.Fprintf(w, "  %s%s", colour(fmt.Sprintf("%-11s", e.Status)), text.Line(text.Cut(strings.Join(slices.Concat(e.Paths, e.Symbols), ", "), 400)))
		if e.Grant != "" {
			fmt.Fprintf(w, ": grant %s from %s, by %s", text.Short(e.Grant), e.Approver, e.Link)
		}
		if e.Reason != "" {
			fmt.Fprintf(w, " (%s)", text.Line(text.Cut(e.Reason, 400)))
		}
		fmt.Fprintln(w)
		if e.Detail != "" {
			fmt.Fprintf(w, "%13s%s\n", "", paint.Dim(text.Line(e.Detail)))
		}
	}
	if r.More {
		fmt.Fprintln(w, "There are older ones; --limit 0 shows all.")
	}
}
