package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) inboxCommand() *cli.Command {
	return &cli.Command{
		Name:     "inbox",
		Category: approving,
		Usage:    "list what waits for a signature",
		Description: `It lists declared scopes, changes that wait for a pin, and what has landed without
a grant. It signs nothing: byleave grant goes through the same list.

byleave inbox
byleave inbox --watch`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "target", Usage: "list only what is for this `BRANCH`"},
			&cli.BoolFlag{Name: "watch", Usage: "stay open, and ring the terminal for each new item"},
			&cli.StringFlag{Name: "every", Usage: "with --watch, look again after each `DURATION` (default: 5s)"},
		},
		Action: a.inCheckout(a.inbox),
	}
}

func (a *app) inbox(cmd *cli.Context, c *checkout.Checkout) error {
	pause, err := duration(cmd, "every")
	switch {
	case err != nil:
		return err
	case !cmd.IsSet("every"):
		pause = 5 * time.Second
	case !cmd.Bool("watch") || pause < time.Second:
		return errors.New("--every goes with --watch, and must be at least 1s")
	}
	inbox := approve.NewInbox(c)
	inbox.Target = cmd.String("target")
	l, err := readInbox(inbox)
	if err != nil {
		return err
	}
	for _, gap := range l.Gaps {
		a.env.Notify(gap)
	}
	err = a.report(cmd, l, func(w io.Writer) {
		if len(l.Items) == 0 {
			fmt.Fprintln(w, "Nothing is waiting for a signature.")
			return
		}
		showItems(w, l.Items)
		fmt.Fprintln(w, "\nAn approver answers these with: byleave grant")
	})
	if err != nil || !cmd.Bool("watch") {
		return err
	}
	return a.watch(cmd, inbox, l, pause)
}

// readInbox lists what is current or, if the remote is down, what this clone has.
func readInbox(inbox *approve.Inbox) (approve.Listing, error) {
	unreachable := inbox.Refresh()
	l, err := inbox.List()
	if unreachable != nil {
		l.Gaps = append(l.Gaps, "this list is by this clone's copies, which may be stale: "+unreachable.Error())
	}
	return l, err
}

// watch reports each item that is new since the last look, until it is interrupted.
func (a *app) watch(cmd *cli.Context, inbox *approve.Inbox, last approve.Listing, pause time.Duration) error {
	ctx, stop := signal.NotifyContext(cmd.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	var watcher approve.Watcher
	watcher.News(last)
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		l, err := readInbox(inbox)
		if err != nil { // such as a policy that is being mended
			l = approve.Listing{Items: last.Items, Gaps: []string{err.Error()}}
		}
		for _, gap := range l.Gaps {
			if !slices.Contains(last.Gaps, gap) && ctx.Err() == nil {
				a.env.Notify(gap)
			}
		}
		if err := a.ring(cmd, l, watcher.News(l)); err != nil {
			return err
		}
		last = l
	}
}

// ring shows the new items. Under --json it prints the whole list again, as a line.
func (a *app) ring(cmd *cli.Context, l approve.Listing, news []approve.Item) error {
	if len(news) == 0 {
		return nil
	}
	bells := strings.Repeat("\a", len(news))
	if cmd.Bool("json") {
		fmt.Fprint(a.stderr, bells)
	}
	return a.report(cmd, l, func(w io.Writer) {
		fmt.Fprintf(w, "\n%sNew at %s:\n", bells, a.env.Now().Format("15:04"))
		showItems(w, news)
	})
}

func showItems(w io.Writer, items []approve.Item) {
	table := newTable(w)
	defer table.Flush()
	fmt.Fprintln(table, "KIND\tWHAT\tINTO\tFROM\tTITLE\tWAITS FOR\tPATHS")
	for _, it := range items {
		what := it.Name()
		if it.Draft {
			what += " (draft)"
		}
		from := text.Line(text.Cut(it.From, 24))
		if it.Fork {
			from += " (fork)"
		}
		target := text.Line(it.Target)
		if it.Foreign {
			target += " (" + approve.ForeignWarning + ")"
		}
		title := text.Line(text.Cut(it.Title, 50))
		paths := text.Line(text.Cut(strings.Join(it.Paths, " "), 200))
		whom := task.Whom(it.Signatures, it.Missing)
		fmt.Fprintln(table, strings.Join([]string{string(it.Kind), what, target, from, title, whom, paths}, "\t"))
	}
}
