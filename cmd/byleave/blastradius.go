package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/query"
)

const symbolHelp = `SYMBOL is PATH::Name, PATH::Type.Method, a name that only one symbol has, or a
file. PATH is relative to the working directory, or to the root.`

func (a *app) blastRadiusCommand() *cli.Command {
	return &cli.Command{
		Name: "blast-radius", Category: exploring, Usage: "show what a change to a symbol may break, and the tests to run",
		ArgsUsage: "SYMBOL",
		Description: symbolHelp + `

byleave blast-radius auth/token.go::Verify
byleave blast-radius buildGraph --all
byleave blast-radius src/graph.ts --format mermaid`,
		Flags:  []cli.Flag{&cli.StringFlag{Name: "format", Value: "text", Usage: "print `FORMAT`: text, json or mermaid"}, allFlag()},
		Before: arguments(1, 1), Action: a.onGraph(a.blastRadius),
	}
}

func (a *app) blastRadius(cmd *cli.Context, c *checkout.Checkout) error {
	format := strings.ToLower(cmd.String("format"))
	switch format {
	case "text", "mermaid":
	case "json":
		if err := cmd.Set("json", "true"); err != nil {
			return err
		}
	default:
		return fmt.Errorf("--format: there is no format %q; use text, json or mermaid", cmd.String("format"))
	}
	r, err := query.Blast(c, cmd.Args().First())
	if err == nil && format == "mermaid" {
		return a.report(cmd, r, func(w io.Writer) { fmt.Fprint(w, r.Mermaid()) })
	}
	return a.show(cmd, r, err)
}
