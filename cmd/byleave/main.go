// Command byleave makes coding agents safe to let loose in a shared repository.
//
// Each command is one file that turns flags into a call, and the result into
// text or JSON, always through [app.report]: the JSON is the result itself, and the
// text is drawn from it. Data goes to stdout and all else to stderr. The exit code is 0
// when all is well, 1 for a block or a refusal, and 2 for bad usage or an error.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
)

func main() {
	dir, _ := os.Getwd() // opening the repository reports a folder that is gone
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, env: checkout.Env{Dir: dir, Environ: os.Environ(), Now: time.Now}}
	a.exe, _ = os.Executable() // without it, nothing is refreshed in the background
	os.Exit(a.run(context.Background(), os.Args[1:]))
}

// The groups of commands in the help.
const (
	everyday   = "Everyday"
	approving  = "Approving"
	exploring  = "Understanding code"
	setting    = "Setting up"
	forProgram = "Called by agents and by git"
)

func (a *app) commands() []*cli.Command {
	return []*cli.Command{
		a.statusCommand(),
		a.declareCommand(),
		a.askCommand(),
		a.checkCommand(),
		a.boardCommand(),
		a.taskCommand(),
		a.syncCommand(),

		a.inboxCommand(),
		a.grantCommand(),
		a.refuseCommand(),
		a.revokeCommand(),
		a.logCommand(),

		a.initCommand(),
		a.keyCommand(),
		a.doctorCommand(),
		a.blastRadiusCommand(),
		a.impactCommand(),
		a.collisionsCommand(),
		a.whyCommand(),
		a.contextCommand(),
		a.gateCommand(),
		a.indexCommand(),
		a.explainCommand(),
		a.rulesCommand(),
		a.completionCommand(),

		a.hookCommand(),
		a.mcpCommand(),
		a.receiveCommand(),
	}
}

func (a *app) run(ctx context.Context, args []string) int {
	if isHookCall(args) {
		return a.hook(ctx, args[1:])
	}
	// Every line has the prefix, so that none can pass for a command to a CI runner.
	a.env.Notify = func(message string) {
		fmt.Fprintln(a.stderr, "byleave:", forge.Defuse(text.Lines(message, "byleave: ")))
	}
	root := a.root()
	args, err := arrange(root, args)
	if err == nil {
		err = root.RunContext(ctx, append([]string{root.Name}, args...))
	}
	if err != nil && !errors.Is(err, errReported) {
		a.env.Notify(err.Error())
	}
	return exitCode(err)
}

// errReported ends a command whose output already shows a block or a refusal.
var errReported = errors.New("reported")

func exitCode(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported), errors.As(err, new(approve.Refusal)), errors.As(err, new(*remote.UnpublishedError)):
		return 1
	}
	return 2
}

// unless returns errReported if ok is false.
func unless(ok bool) error {
	if ok {
		return nil
	}
	return errReported
}
