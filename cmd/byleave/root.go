package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/version"
)

func (a *app) root() *cli.App {
	commands := a.commands()
	equip(commands)
	return &cli.App{
		Name:                      "byleave",
		HelpName:                  "byleave",
		Usage:                     "make coding agents safe to let loose in a shared repository",
		Version:                   version.String(),
		Commands:                  commands,
		Reader:                    a.stdin,
		Writer:                    a.stdout,
		ErrWriter:                 a.stderr,
		CustomAppHelpTemplate:     overview(commands),
		DisableSliceFlagSeparator: true, // a glob may hold a comma
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // run decides the exit code
	}
}

// equip gives every command what all have in common.
func equip(commands []*cli.Command) {
	for _, c := range commands {
		equip(c.Subcommands)
		c.OnUsageError = usageError
		c.HideHelpCommand = true
		if c.Before == nil && len(c.Subcommands) == 0 {
			c.Before = arguments(0, 0)
		}
		if c.Action != nil && c.Category != forProgram {
			c.Flags = append(c.Flags,
				&cli.BoolFlag{Name: "json", Usage: "print JSON"},
				&cli.BoolFlag{Name: "offline", Usage: "use no network"})
		}
		for _, f := range c.Flags {
			if f, ok := f.(*cli.BoolFlag); ok {
				f.DisableDefaultText = true
			}
		}
	}
}

func usageError(cmd *cli.Context, err error, _ bool) error {
	return fmt.Errorf("%w; see %s --help", err, cmd.Command.HelpName)
}

// overview is the top-level help, with the commands in the order of their use.
func overview(commands []*cli.Command) string {
	var b strings.Builder
	b.WriteString("byleave shows a coding agent what an edit will break, and stops it at protected\ncode until a person has signed a grant with their git key.\n")
	for _, group := range []string{everyday, approving, exploring, setting, forProgram} {
		fmt.Fprintf(&b, "\n%s:\n", group)
		for _, c := range commands {
			if c.Category == group {
				fmt.Fprintf(&b, "  %-14s%s\n", c.Name, c.Usage)
			}
		}
	}
	b.WriteString(`
Examples:
  byleave init                                            set up this repository
  byleave declare infra/db.tf --reason "raise pool size"  ask for a grant
  byleave ask --reason "raise pool size"                  ask for a pin of the pushed branch
  byleave grant                                           answer the waiting requests
  byleave check                                           verify a change, as CI does

byleave COMMAND --help explains a command, and byleave --version gives the version.
Exit codes: 0 fine, 1 a block or a refusal, 2 bad usage or an error.
`)
	return b.String()
}

// arrange rewrites a command line as the commands, then the flags, then the
// arguments, since the flag package stops at the first argument.
func arrange(root *cli.App, args []string) ([]string, error) {
	var path, flags, operands []string
	current := &cli.Command{Subcommands: root.Commands}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			operands = append(operands, args[i+1:]...)
			i = len(args)
		case len(arg) > 1 && arg[0] == '-':
			flags = append(flags, arg)
			if takesValue(current, arg) {
				i++
				if i == len(args) {
					return nil, fmt.Errorf("the flag %s needs a value", arg)
				}
				flags = append(flags, args[i])
			}
		case arg == "help" && len(path) == 0:
			flags = append(flags, "--help")
		case len(current.Subcommands) == 0:
			operands = append(operands, arg)
		case current.Command(arg) == nil:
			return nil, unknownCommand(current, path, arg)
		default:
			current = current.Command(arg)
			path = append(path, arg)
		}
	}
	given := func(names ...string) bool {
		return slices.ContainsFunc(flags, func(f string) bool { return slices.Contains(names, f) })
	}
	switch {
	case given("-h", "--help", "-help"):
		return append(path, "--help"), nil
	case len(path) == 0 && given("-v", "--version"):
		return flags, nil
	case len(path) == 0:
		path = []string{"status"}
	case len(current.Subcommands) > 0 && current.Action == nil:
		return nil, unknownCommand(current, path, "")
	}
	return slices.Concat(path, flags, []string{"--"}, operands), nil
}

func takesValue(c *cli.Command, arg string) bool {
	return slices.ContainsFunc(c.Flags, func(f cli.Flag) bool {
		_, boolean := f.(*cli.BoolFlag)
		return !boolean && slices.Contains(f.Names(), strings.TrimLeft(arg, "-"))
	})
}

func unknownCommand(parent *cli.Command, path []string, typed string) error {
	var names []string
	for _, c := range parent.Subcommands {
		if len(path) > 0 || len(typed) > 1 && strings.HasPrefix(c.Name, typed[:2]) {
			names = append(names, c.Name)
		}
	}
	next := "see byleave --help"
	if len(names) > 0 {
		next = "try " + strings.Join(names, ", ")
	}
	if typed == "" {
		return fmt.Errorf("%s needs a command; %s", strings.Join(path, " "), next)
	}
	return fmt.Errorf("there is no command %q; %s", strings.Join(append(path, typed), " "), next)
}
