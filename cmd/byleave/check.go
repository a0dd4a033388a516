package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/forge"
)

func (a *app) checkCommand() *cli.Command {
	return &cli.Command{
		Name: "check", Category: everyday, Usage: "verify a change against the target's policy and grants, as CI does",
		Description: `It judges what merging would land. On GitHub and GitLab it finds the target, the
head and the source branch by itself.

byleave check
byleave check --target develop --head 4f2a9c1 --source fix-pool
byleave check --worktree
byleave check --all`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "remote", Usage: "the base `REMOTE`, by name or URL"},
			&cli.StringFlag{Name: "target", Usage: "the `BRANCH` to merge into (default: the remote's default branch)"},
			&cli.StringFlag{Name: "head", Usage: "the `REV` to merge (default: HEAD)"},
			&cli.StringFlag{Name: "base", Usage: "judge against `REV` in place of the tip: after a push, or in a merge queue"},
			&cli.StringFlag{Name: "source", Usage: "the change's `BRANCH`, whose grants count; never a fork's"},
			&cli.StringSliceFlag{Name: "task", Usage: "a task `ID` whose grants count"},
			&cli.BoolFlag{Name: "staged", Usage: "judge what the next commit would change"},
			&cli.BoolFlag{Name: "worktree", Usage: "judge the work so far, committed or not"},
			&cli.BoolFlag{Name: "all", Usage: "hold the whole work tree against the rules, old violations too"},
			&cli.BoolFlag{Name: "receipt", Usage: "after a pass, record the grants used in refs/notes/byleave, and publish that"},
			&cli.StringFlag{Name: "format", Usage: "`FORMAT`: text, json, markdown or github (the default on GitHub)"},
		},
		Action: a.check,
	}
}

func (a *app) check(cmd *cli.Context) error {
	format, err := a.checkFormat(cmd)
	if err != nil {
		return err
	}
	o := ci.Options{
		Dir: a.env.Dir, Environ: a.env.Environ, Now: a.env.Now, Offline: cmd.Bool("offline"),
		Remote: cmd.String("remote"), Target: cmd.String("target"), Head: cmd.String("head"), Base: cmd.String("base"),
		Source: cmd.String("source"), Tasks: cmd.StringSlice("task"),
		Receipt: cmd.Bool("receipt"), Picture: format == "markdown" || format == "github",
	}
	for flag, subject := range map[string]ci.Subject{"staged": ci.Staged, "worktree": ci.Worktree, "all": ci.All} {
		if cmd.Bool(flag) && o.Subject != ci.Merge {
			return errors.New("--staged, --worktree and --all exclude each other; give one")
		} else if cmd.Bool(flag) {
			o.Subject = subject
		}
	}
	r, unrecorded := ci.Check(cmd.Context, o)
	if r == nil {
		return unrecorded
	}
	for _, remark := range r.Remarks {
		a.env.Notify(remark)
	}
	err = a.report(cmd, r, func(w io.Writer) {
		switch format {
		case "markdown":
			fmt.Fprint(w, r.Markdown())
		case "github":
			fmt.Fprint(w, r.Annotations())
		default:
			fmt.Fprint(w, r.Text(bool(a.palette(a.stdout))))
		}
	})
	if format == "github" {
		err = cmp.Or(err, forge.AppendSummary(a.env.Getenv, r.Markdown()))
	}
	if unrecorded != nil {
		a.env.Notify(unrecorded.Error())
	}
	return cmp.Or(err, unless(r.OK && unrecorded == nil))
}

func (a *app) checkFormat(cmd *cli.Context) (string, error) {
	switch format := cmd.String("format"); {
	case !slices.Contains([]string{"", "text", "json", "markdown", "github"}, format):
		return "", fmt.Errorf("--format %q is not one of text, json, markdown or github", format)
	case format == "json" || cmd.Bool("json"):
		return "json", cmd.Set("json", "true")
	case format == "" && forge.Annotates(a.env.Getenv):
		return "github", nil
	default:
		return format, nil
	}
}
