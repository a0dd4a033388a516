package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) taskCommand() *cli.Command {
	target := func() []cli.Flag {
		return []cli.Flag{&cli.StringFlag{Name: "target", Usage: "the `BRANCH` that the work will be merged into"}}
	}
	return &cli.Command{
		Name: "task", Category: everyday, Usage: "make, resume, show or close a task",
		Description: "byleave task new \"Raise the pool size\"\nbyleave task start 7f3a\nbyleave task done",
		Subcommands: []*cli.Command{
			{Name: "new", Usage: "make a task, and make it current", ArgsUsage: "TITLE", Flags: target(), Before: arguments(1, -1), Action: a.inCheckout(a.taskNew)},
			{Name: "start", Usage: "make a task current", ArgsUsage: "ID", Flags: target(), Before: arguments(1, 1), Action: a.inCheckout(a.taskStart)},
			{Name: "show", Usage: "show a task, its declaration and its grants", ArgsUsage: "[ID]", Before: arguments(0, 1), Action: a.inCheckout(a.taskShow)},
			{Name: "done", Usage: "close a task; its grants stay valid", ArgsUsage: "[ID]", Before: arguments(0, 1), Action: a.inCheckout(a.taskDone)},
		},
	}
}

func (a *app) taskNew(cmd *cli.Context, c *checkout.Checkout) error {
	t, err := task.New(c, strings.Join(cmd.Args().Slice(), " "), cmd.String("target"))
	if err != nil {
		return err
	}
	return a.taskChanged(cmd, c, t, "Made")
}

func (a *app) taskStart(cmd *cli.Context, c *checkout.Checkout) error {
	t, err := task.Fetch(c, cmd.Args().First())
	if err != nil {
		return err
	}
	if err := task.Start(c, t, cmd.String("target")); err != nil {
		return err
	}
	return a.taskChanged(cmd, c, t, "Started")
}

func (a *app) taskDone(cmd *cli.Context, c *checkout.Checkout) error {
	t, err := task.Fetch(c, cmd.Args().First())
	if err != nil {
		return err
	}
	if err := task.Finish(c, t); err != nil {
		return err
	}
	return a.taskChanged(cmd, c, t, "Closed")
}

func (a *app) taskChanged(cmd *cli.Context, c *checkout.Checkout, t *board.Task, verb string) error {
	_, unpublished := remote.Publish(c, "")
	view, err := task.ViewOf(c, t)
	if err != nil {
		return cmp.Or(unpublished, err)
	}
	return cmp.Or(a.say(cmd, view, "%s task %s: %s", verb, t.ID, text.Line(t.Title)), unpublished)
}

func (a *app) taskShow(cmd *cli.Context, c *checkout.Checkout) error {
	if _, err := remote.Fetch(c); err != nil {
		return err
	}
	t, err := task.Find(c, cmd.Args().First())
	if err != nil {
		return err
	}
	view, err := task.ViewOf(c, t)
	if err != nil {
		return err
	}
	return a.report(cmd, view, func(w io.Writer) { fmt.Fprint(w, view.Describe(c.Now())) })
}
