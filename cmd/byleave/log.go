package main

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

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
byleave log infra/db.tf --limit 0
byleave log --since 2026-03-01 --approver ana
byleave log --grants
byleave log --what-if`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "target", Usage: "the `BRANCH` to read"},
			&cli.IntFlag{Name: "limit", Value: 50, Usage: "show at most `N` commits; 0 shows all"},
			&cli.StringFlag{Name: "since", Usage: "only from `WHEN` on: a date such as 2026-03-01, or a duration such as 30d"},
			&cli.StringFlag{Name: "approver", Usage: "only what `NAME` signed"},
			&cli.BoolFlag{Name: "self", Usage: "only what its own author approved"},
			&cli.BoolFlag{Name: "grants", Usage: "list every grant, and whether it is live"},
			&cli.BoolFlag{Name: "what-if", Usage: "count the commits that the work tree's policy would have stopped, of the last 500 or --limit"},
		},
		Before: arguments(0, 1),
		Action: a.inCheckout(a.log),
	}
}

func (a *app) log(cmd *cli.Context, c *checkout.Checkout) error {
	q, err := logQuery(cmd, c)
	switch {
	case err != nil:
		return err
	case cmd.Bool("what-if"):
		return a.whatIf(cmd, c, q)
	case cmd.Bool("grants"):
		return a.listGrants(cmd, c, q)
	}
	r, err := audit.Log(c, q)
	if err != nil {
		return err
	}
	return a.report(cmd, r, func(w io.Writer) { showLog(w, r, a.palette(a.stdout)) })
}

func logQuery(cmd *cli.Context, c *checkout.Checkout) (q audit.Query, err error) {
	q = audit.Query{Target: cmd.String("target"), Limit: cmd.Int("limit"), Approver: cmd.String("approver"), Self: cmd.Bool("self")}
	switch {
	case q.Limit < 0:
		return q, errors.New("--limit takes a number of commits, or 0 for all")
	case cmd.Bool("what-if") && (cmd.Bool("grants") || q.Self || q.Approver != "" || cmd.NArg() > 0):
		return q, errors.New("--what-if goes only with --target, --limit and --since")
	case cmd.Bool("grants") && q.Self:
		return q, errors.New("--self is about commits, and does not go with --grants")
	}
	if cmd.IsSet("since") {
		if q.Since, err = parseSince(cmd.String("since"), c.Now()); err != nil {
			return q, err
		}
		if !cmd.IsSet("limit") {
			q.Limit = 0
		}
	}
	if typed := cmd.Args().First(); typed != "" {
		rooted, err := c.Path(typed)
		if err != nil {
			return q, fmt.Errorf("%q %w", typed, err)
		}
		q.Path = strings.TrimPrefix(path.Clean("/"+rooted), "/")
	}
	return q, nil
}

// parseSince reads a date, which starts at midnight UTC, a time, or how long ago.
func parseSince(typed string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, typed); err == nil {
			return at, nil
		}
	}
	ago, err := text.ParseDuration(typed)
	if err != nil {
		return now, fmt.Errorf("--since %q is neither a date such as 2026-03-01 nor a duration such as 30d", typed)
	}
	return now.Add(-ago), nil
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
		case audit.Granted, audit.Ratified, audit.ByBot:
			colour = paint.Green
		case audit.Ungranted:
			colour = paint.Red
		}
		fmt.Fprintf(w, "  %s%s", colour(fmt.Sprintf("%-11s", e.Status)), text.Line(text.Cut(strings.Join(slices.Concat(e.Paths, e.Symbols), ", "), 400)))
		if e.Grant != "" {
			fmt.Fprintf(w, ": grant %s from %s, by %s", text.Short(e.Grant), e.Approver, e.Link)
		}
		if e.Bot != "" {
			fmt.Fprint(w, ": signed by "+e.Bot)
		}
		if e.Self {
			fmt.Fprint(w, paint.Yellow(", self-approved"))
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
