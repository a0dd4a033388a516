package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) grantCommand() *cli.Command {
	return &cli.Command{
		Name: "grant", Category: approving, Usage: "answer the waiting requests, or sign a grant with your git key",
		ArgsUsage: "[TASK]",
		Description: `byleave grant                                 go through the waiting requests
byleave grant 7f3a --ttl 2h                   answer one task
byleave grant --scope infra/ --branch fix-db  grant without a request
byleave grant --pr 42                         pin a finished change, after reading its diff`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "scope", Usage: "grant this `SCOPE` in place of what was declared"},
			&cli.StringFlag{Name: "branch", Usage: "the source `BRANCH` that may use the grant"},
			&cli.StringFlag{Name: "ttl", Usage: "the grant lasts for `DURATION` (default: 7d)"},
			&cli.StringFlag{Name: "pin", Usage: "pin the change at `REV`"},
			&cli.IntFlag{Name: "pr", Usage: "pin the pull or merge request `N`", DefaultText: "none"},
			&cli.StringFlag{Name: "target", Usage: "the `BRANCH` that the grant is for"},
			&cli.StringFlag{Name: "reason", Usage: "`TEXT` to sign in place of the requester's reason"},
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "sign without asking"},
		},
		Before: arguments(0, 1),
		Action: a.inCheckout(a.grant),
	}
}

// grantResult is the last grant signed, with all of them.
type grantResult struct {
	*approve.Signed
	Grants []*approve.Signed `json:"grants"`
}

func (a *app) grant(cmd *cli.Context, c *checkout.Checkout) error {
	approver, err := approve.New(c)
	if err != nil {
		return err
	}
	approver.Reason = cmd.String("reason")
	if approver.TTL, err = duration(cmd, "ttl"); err != nil {
		return err
	} else if cmd.IsSet("ttl") && approver.TTL < time.Second {
		return errors.New("--ttl must be at least 1s")
	}
	proposals, err := proposalsFor(cmd, c, approver)
	if err != nil {
		return err
	}
	result := grantResult{Grants: []*approve.Signed{}}
	ask := a.prompt()
	asked := 0
	for p, failure := range proposals {
		if failure != nil {
			err = failure
			break
		}
		asked++
		var signed *approve.Signed
		signed, err = a.answer(p, ask, cmd.Bool("yes"))
		if signed != nil {
			result.Signed = signed
			result.Grants = append(result.Grants, signed)
			if !cmd.Bool("json") { // at once, before the next request's screen
				fmt.Fprintf(a.stdout, "%s grant %s as %s for %s, until %s.\n", a.palette(a.stdout).Green("Signed"), text.Short(signed.ID), signed.Approver,
					text.Line(text.Cut(strings.Join(signed.Scope, ", "), 200)), signed.Expires.Format("2006-01-02 15:04 MST"))
			}
		}
		if err != nil {
			break
		}
	}
	if err != nil && result.Signed == nil {
		return err
	}
	return cmp.Or(a.report(cmd, result, func(w io.Writer) {
		if asked == 0 {
			fmt.Fprintln(w, "No request is waiting for you.")
		}
	}), err)
}

// proposalsFor returns what the command line asks to be signed.
func proposalsFor(cmd *cli.Context, c *checkout.Checkout, approver *approve.Approver) (approve.Proposals, error) {
	id := cmd.Args().First()
	target := cmd.String("target")
	branch := cmd.String("branch")
	pin := cmd.IsSet("pin") || cmd.IsSet("pr")
	items, err := c.Scope(cmd.StringSlice("scope"))
	switch {
	case err != nil:
		return nil, err
	case pin && (len(items) > 0 || branch != "" || cmd.IsSet("pin") && cmd.IsSet("pr")):
		return nil, errors.New("a pin is for exact content; give either --pin or --pr, without --scope or --branch")
	case pin && cmd.String("pin") == "" && cmd.Int("pr") <= 0:
		return nil, errors.New("--pin takes a revision, and --pr a number from 1 up")
	}
	unreachable := approver.Refresh(target)
	switch {
	case pin:
		return approve.One(approver.Pin(cmd.String("pin"), cmd.Int("pr"), target, id)), nil
	case len(items) > 0:
		return approve.One(approver.Scope(id, target, branch, items)), nil
	case id != "":
		if _, err := task.Find(c, id); err != nil {
			return nil, errors.Join(err, unreachable)
		}
		return approve.One(approver.Task(id, target, branch)), nil
	case branch != "":
		return nil, errors.New("--branch needs a task or --scope")
	}
	return approver.Inbox(target), unreachable
}

// answer shows one proposal and does what the approver says.
func (a *app) answer(p *approve.Proposal, ask prompt, yes bool) (*approve.Signed, error) {
	paint := a.palette(a.stderr)
	screen, err := p.Screen(paint)
	if err != nil {
		return nil, err
	}
	fmt.Fprint(a.stderr, "\n"+screen)
	for !yes {
		switch choice, err := ask.choose("Sign?", "yes", "no", "diff", "skip"); {
		case err != nil || choice == "skip":
			return nil, err
		case choice == "no" && !p.Refusable():
			return nil, approve.Refusal{Message: "nothing was signed"}
		case choice == "no":
			reason, _ := ask.ask("Why not? The agent is shown this:") // silence is an answer too
			if err = p.Refuse(cmp.Or(reason, "no reason given")); remote.Kept(err) {
				fmt.Fprintln(a.stderr, paint.Red("Refused."))
			}
			return nil, err
		case choice == "diff":
			diff, err := p.Diff(paint)
			fmt.Fprint(a.stderr, diff)
			if err != nil {
				a.env.Notify(err.Error())
			}
		default:
			yes = true
		}
	}
	return p.Sign()
}
