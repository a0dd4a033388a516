package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"text/tabwriter"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/text"
)

// app is the process's link to the world, which commands use in place of os.
type app struct {
	env            checkout.Env
	exe            string
	stdin          io.Reader
	stdout, stderr io.Writer
}

// longWait is a --wait that outlasts the usual timeout of a call to the remote.
const longWait = 20 * time.Second

// inCheckout makes an action of a function that works in the current work tree.
func (a *app) inCheckout(action func(*cli.Context, *checkout.Checkout) error) cli.ActionFunc {
	return func(cmd *cli.Context) error {
		env := a.env
		env.Offline = cmd.Bool("offline")
		ctx := cmd.Context
		// A silent remote must not hold a command up for longer than it was to wait.
		if wait, _ := duration(cmd, "wait"); wait > 0 && wait < longWait { // the command reports a bad value
			ctx = gitcmd.WithTimeout(ctx, max(wait, 2*time.Second))
		}
		c, err := checkout.Open(ctx, env)
		if err != nil {
			return err
		}
		defer c.Close()
		return action(cmd, c)
	}
}

// report prints a command's result: value under --json, and else what show writes.
func (a *app) report(cmd *cli.Context, value any, show func(w io.Writer)) error {
	w := bufio.NewWriterSize(a.stdout, 64<<10)
	if cmd.Bool("json") {
		enc := json.NewEncoder(w)
		enc.SetEscapeHTML(false)
		if isTerminal(a.stdout) {
			enc.SetIndent("", "  ")
		}
		if err := enc.Encode(value); err != nil {
			return err
		}
	} else {
		show(w)
	}
	return w.Flush()
}

// say is [app.report] for a result that fits in a line.
func (a *app) say(cmd *cli.Context, value any, format string, args ...any) error {
	return a.report(cmd, value, func(w io.Writer) { fmt.Fprintf(w, format+"\n", args...) })
}

// newTable returns a writer that lines up tab-separated columns when flushed.
func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// palette returns the colours that suit a stream.
func (a *app) palette(stream io.Writer) text.Palette {
	return text.Palette(isTerminal(stream) && a.env.Getenv("NO_COLOR") == "" && a.env.Getenv("TERM") != "dumb")
}

// arguments checks that a command got between least and most arguments. A
// negative most is no limit.
func arguments(least, most int) cli.BeforeFunc {
	return func(cmd *cli.Context) error {
		switch n := cmd.NArg(); {
		case n < least:
			return fmt.Errorf("an argument is missing; the usage is: %s %s", cmd.Command.HelpName, cmd.Command.ArgsUsage)
		case n > most && most >= 0:
			return fmt.Errorf("unexpected argument %q; see %s --help, and put quotes around text with spaces", cmd.Args().Get(most), cmd.Command.HelpName)
		}
		return nil
	}
}

// duration returns the value of a flag such as --wait 90s, or 0 if it is not set.
func duration(cmd *cli.Context, flag string) (time.Duration, error) {
	if !cmd.IsSet(flag) {
		return 0, nil
	}
	d, err := text.ParseDuration(cmd.String(flag))
	if err != nil {
		return 0, fmt.Errorf("--%s: %w", flag, err)
	}
	return d, nil
}

// orEmpty makes a nil slice [] in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
