package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) boardCommand() *cli.Command {
	return &cli.Command{
		Name: "board", Category: everyday, Usage: "list the team's open tasks and what each has declared",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "list closed tasks too"}},
		Action: a.inCheckout(func(cmd *cli.Context, c *checkout.Checkout) error {
			if _, err := remote.Fetch(c); err != nil {
				return err
			}
			tasks, err := task.Overview(c, cmd.Bool("all"))
			if err != nil {
				return err
			}
			return a.report(cmd, taskList{tasks}, func(w io.Writer) { showTasks(w, tasks) })
		}),
	}
}

type taskList struct {
	Tasks []task.Summary `json:"tasks"`
}

func showTasks(w io.Writer, tasks []task.Summary) {
	if len(tasks) == 0 {
		fmt.Fprintln(w, "No open tasks. Make one with: byleave task new TITLE")
		return
	}
	table := newTable(w)
	defer table.Flush()
	fmt.Fprintln(table, "TASK\tSTATE\tOWNER\tTITLE\tSCOPE")
	for _, t := range tasks {
		fmt.Fprintln(table, text.Short(t.ID)+"\t"+string(t.State)+"\t"+text.Line(text.Cut(t.Owner, 24))+"\t"+
			text.Line(text.Cut(t.Title, 60))+"\t"+text.Cut(strings.Join(t.Scope, " "), 200))
	}
}
