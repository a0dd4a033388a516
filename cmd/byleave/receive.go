package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/receive"
)

func (a *app) receiveCommand() *cli.Command {
	return &cli.Command{
		Name: "receive", Category: forProgram, Usage: "judge a push on the server, as git's pre-receive hook",
		Description: "byleave init --server installs this. It reads the push's updates from stdin, judges\n" +
			"those of targets as check would, and lets targets, logs and notes only move forward.\nIf it fails itself, the push is refused.",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "landed", Usage: "as the post-receive hook: write the receipts, and close the tasks"}},
		Action: a.receive,
	}
}

func (a *app) receive(cmd *cli.Context) error {
	if isTerminal(a.stdin) {
		return errors.New("receive is for git to run, with a push's updates on stdin; byleave init --server sets that up")
	}
	updates, err := receive.ReadUpdates(a.stdin)
	if err != nil {
		return err
	}
	if cmd.Bool("landed") {
		return receive.Record(cmd.Context, a.env, updates)
	}
	refusals, err := receive.Judge(cmd.Context, a.env, updates)
	if err != nil {
		return err
	}
	for _, refusal := range refusals {
		a.env.Notify(refusal.Error())
	}
	return unless(len(refusals) == 0)
}
