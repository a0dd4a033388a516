package main

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) statusCommand() *cli.Command {
	return &cli.Command{
		Name:     "status",
		Category: everyday,
		Usage:    "show your task, its grants, waiting requests and what to run next",
		Flags:    []cli.Flag{&cli.StringFlag{Name: "wait", Usage: "wait up to `DURATION` for the answer to your request; exit 1 unless granted"}},
		Action:   a.inCheckout(a.status),
	}
}

type statusResult struct {
	task.Home
	Pins   []approve.Item `json:"pins"`   // that were asked for, and wait
	Landed []approve.Item `json:"landed"` // without a grant, and not ratified
}

func (a *app) status(cmd *cli.Context, c *checkout.Checkout) error {
	wait, err := duration(cmd, "wait")
	if err != nil {
		return err
	}
	inbox := approve.NewInbox(c)
	if err := inbox.Refresh(); err != nil {
		return err
	}
	var awaited task.State
	if cmd.IsSet("wait") {
		if awaited, err = task.Await(c, wait); err != nil {
			return err
		}
	}
	l, err := inbox.ListFinished()
	if err != nil {
		return err
	}
	s := statusResult{Pins: l.Of(approve.PinItem), Landed: l.Of(approve.LandedItem)}
	if s.Home, err = task.HomeOf(c); err != nil {
		return err
	}
	if len(l.Items) > 0 && s.Next == task.DeclareCommand {
		s.Next = "byleave grant"
	}
	s.Warnings = append(s.Warnings, l.Gaps...)
	err = a.report(cmd, s, func(w io.Writer) { s.show(w, c.Now(), a.palette(a.stdout)) })
	return cmp.Or(err, unless(!denied(cmd, awaited)))
}

// maxListed bounds each list of other people's requests.
const maxListed = 10

func (s statusResult) show(w io.Writer, now time.Time, paint text.Palette) {
	if s.Task != nil {
		fmt.Fprint(w, s.Task.Describe(now))
	} else {
		fmt.Fprintf(w, "No current task. The target is %s.\n", text.Line(s.Target))
		for _, g := range s.Grants {
			fmt.Fprintln(w, " ", g.Describe(now))
		}
	}
	if s.Ask != nil {
		fmt.Fprintln(w, "\nPin", s.Ask.Message)
	}
	if n := len(s.Requests); n > 0 {
		fmt.Fprintf(w, "\nWaiting for an approver: %s\n", text.Count(n, "request"))
		showTasks(w, s.Requests[:min(n, maxListed)])
	}
	if n := len(s.Pins); n > 0 {
		fmt.Fprintf(w, "\nWaiting for a pin: %s\n", text.Count(n, "change"))
		showItems(w, s.Pins[:min(n, maxListed)])
	}
	if n := len(s.Landed); n > 0 {
		fmt.Fprintf(w, "\n%s %s, until ratified with byleave grant --landed COMMIT\n", paint.Red("Landed without a grant:"), text.Count(n, "commit"))
		showItems(w, s.Landed[:min(n, maxListed)])
	}
	for _, warning := range s.Warnings {
		fmt.Fprintln(w, "\n"+paint.Yellow(text.Line(warning)))
	}
	fmt.Fprintln(w, "\nNext:", paint.Bold(text.Line(s.Next)))
}
