package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

func (a *app) syncCommand() *cli.Command {
	return &cli.Command{
		Name: "sync", Category: everyday, Usage: "fetch the board and the grants, and publish this clone's records",
		Description: "Other commands do this by themselves. Run it after working offline, or to repair\na log that was rewound or deleted on the remote.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "fetch", Usage: "only fetch"},
			&cli.StringFlag{Name: "wait", Usage: "give up on a remote that is silent for `DURATION` (default: 20s)"},
		},
		Action: a.inCheckout(a.sync),
	}
}

type syncResult struct {
	Remote    string   `json:"remote"`
	Received  []string `json:"received"`
	Published []string `json:"published"`
	Repaired  []string `json:"repaired"`
}

func (a *app) sync(cmd *cli.Context, c *checkout.Checkout) error {
	_, err := duration(cmd, "wait")
	if err != nil {
		return err
	}
	var done refs.Synced
	if cmd.Bool("fetch") {
		done, err = remote.Fetch(c)
		remote.Warm(c)
	} else {
		done, err = remote.Publish(c, "")
	}
	if errors.Is(err, refs.ErrRefused) && task.Answered(c) {
		c.Notifyf("the remote takes no records from this account, so the task stays in this clone; its grants have arrived")
		err = nil
	}
	if unpublished := new(remote.UnpublishedError); errors.Is(err, refs.ErrFetch) && errors.As(err, &unpublished) {
		return fmt.Errorf("%w\nThis clone's records are kept. Check the remote and your credentials, then run byleave sync again", unpublished.Cause)
	} else if err != nil {
		return err
	}
	r := syncResult{
		Remote:    c.Remote(),
		Received:  orEmpty(done.Received),
		Published: orEmpty(done.Published),
		Repaired:  orEmpty(done.Repaired),
	}
	return a.report(cmd, r, func(w io.Writer) {
		if r.Remote == "" {
			fmt.Fprintln(w, "No remote is in use, so all stays in this clone.")
			return
		}
		fmt.Fprintf(w, "In sync with %s.\n", text.Line(r.Remote))
		for i, logs := range [][]string{r.Received, r.Published, r.Repaired} {
			if len(logs) > 0 {
				fmt.Fprintf(w, "  %s: %s\n", []string{"received", "published", "repaired"}[i], text.Line(strings.Join(logs, ", ")))
			}
		}
	})
}
