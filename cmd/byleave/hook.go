package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/hook"
)

// hookCommand is only the hook's entry in the help. A real call goes straight to
// [app.hook], which builds no command table and can make no usage error.
func (a *app) hookCommand() *cli.Command {
	return &cli.Command{
		Name: "hook", Category: forProgram, Usage: "judge one event of a coding agent, read from stdin",
		Description: "byleave init registers this with each agent. It prints nothing to let an edit\n" +
			"through, refuses through JSON, and lets the edit through if it fails itself.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "agent", Usage: "the caller's `NAME`, where the payload does not tell"},
			&cli.StringFlag{Name: "event", Usage: "the event's `NAME`, where the payload does not tell"},
		},
		Action: func(cmd *cli.Context) error { return cli.ShowSubcommandHelp(cmd) },
	}
}

func isHookCall(args []string) bool {
	return len(args) > 0 && args[0] == "hook" && !slices.Contains(args, "--help") && !slices.Contains(args, "-h")
}

func (a *app) hook(ctx context.Context, args []string) int {
	// Go exits with 2 on a fatal error, which agents read as a block. With this it
	// dies by a signal, which they do not.
	debug.SetTraceback("crash")
	// The process is over before collecting would pay.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(512 << 20)

	o := hook.Options{Dir: a.env.Dir, Environ: a.env.Environ, Now: a.env.Now, Executable: a.exe}
	flags := flag.NewFlagSet("hook", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.Agent, "agent", "", "")
	flags.StringVar(&o.Event, "event", "", "")
	if err := flags.Parse(args); err != nil {
		fmt.Fprintln(a.stderr, "byleave: the hook did not run:", err)
		return 0
	}
	return hook.Run(ctx, a.stdin, a.stdout, a.stderr, o)
}
