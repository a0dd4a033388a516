package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/query"
)

func (a *app) indexCommand() *cli.Command {
	return &cli.Command{
		Name: "index", Category: exploring, Usage: "bring the symbol graph up to date",
		Description: `The other commands do this by themselves. Only changed files are read again.

byleave index
byleave index --dump > edges.jsonl`,
		Flags: []cli.Flag{&cli.BoolFlag{Name: "dump", Usage: "print every edge as a line of JSON"}, allFlag()},
		Action: a.onGraph(func(cmd *cli.Context, c *checkout.Checkout) error {
			x, err := query.Index(c)
			if err != nil || !cmd.Bool("dump") {
				return a.show(cmd, x, err)
			}
			x.Show(a.stderr, query.Style{})
			w := bufio.NewWriterSize(a.stdout, 64<<10)
			return cmp.Or(query.Dump(c, w), w.Flush())
		}),
	}
}

func allFlag() cli.Flag { return &cli.BoolFlag{Name: "all", Usage: "cut no list short"} }

// show prints what a question returned.
func (a *app) show(cmd *cli.Context, result interface{ Show(io.Writer, query.Style) }, err error) error {
	if err != nil {
		return err
	}
	return a.report(cmd, result, func(w io.Writer) {
		result.Show(w, query.Style{Palette: a.palette(a.stdout), All: cmd.Bool("all")})
	})
}

// onGraph is [app.inCheckout] for a command that may have to build the index.
func (a *app) onGraph(action func(*cli.Context, *checkout.Checkout) error) cli.ActionFunc {
	return a.inCheckout(func(cmd *cli.Context, c *checkout.Checkout) error {
		if isTerminal(a.stderr) && c.Getenv("TERM") != "dumb" {
			c.Progress = progressBar(a.stderr, c.Now)
		}
		return action(cmd, c)
	})
}

// progressBar draws nothing for work that is soon done, and leaves nothing behind.
func progressBar(w io.Writer, now func() time.Time) func(done, total int) {
	const width, pause, erase = 30, 100 * time.Millisecond, "\r\x1b[K"
	last := now()
	drawn := false
	return func(done, total int) {
		switch {
		case done == total && drawn:
			fmt.Fprint(w, erase)
		case done < total && now().Sub(last) >= pause:
			last = now()
			drawn = true
			fmt.Fprintf(w, "%sIndexing [%-*s] %d%%", erase, width, strings.Repeat("=", width*done/total), 100*done/total)
		}
	}
}
