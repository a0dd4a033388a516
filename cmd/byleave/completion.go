package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/setup"
)

func (a *app) completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Category: setting, Usage: "print the completion script for a shell",
		ArgsUsage: "bash|zsh|fish|powershell",
		Description: "Put one of these in your shell's start-up file:\n\n" +
			"eval \"$(byleave completion bash)\"\nsource <(byleave completion zsh)\n" +
			"byleave completion fish | source\nbyleave completion powershell | Out-String | Invoke-Expression",
		Before: arguments(1, 1),
		Action: a.completion,
	}
}

type completionScript struct {
	Script string `json:"script"`
}

func (a *app) completion(cmd *cli.Context) error {
	root := completable(&cli.Command{Name: "byleave", Subcommands: a.root().Commands})
	root.Flags = append(root.Flags, setup.Flag{Name: "version", Usage: "print the version"})
	script, err := setup.Completion(cmd.Args().First(), root)
	if err != nil {
		return err
	}
	return a.report(cmd, completionScript{script}, func(w io.Writer) { fmt.Fprint(w, script) })
}

// completable returns what a shell needs to know of a command.
func completable(c *cli.Command) setup.Command {
	out := setup.Command{Name: c.Name, Usage: c.Usage}
	for _, f := range c.Flags {
		if doc, ok := f.(cli.DocGenerationFlag); ok {
			out.Flags = append(out.Flags, setup.Flag{Name: f.Names()[0], Usage: strings.ReplaceAll(doc.GetUsage(), "`", ""), TakesValue: doc.TakesValue()})
		}
	}
	out.Flags = append(out.Flags, setup.Flag{Name: "help", Usage: "show help"})
	for _, sub := range c.VisibleCommands() {
		out.Commands = append(out.Commands, completable(sub))
	}
	return out
}
