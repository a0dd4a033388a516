package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) grantCommand() *cli.Command {
	return &cli.Command{
		Name:      "grant",
		Category:  approving,
		Usage:     "go through the inbox, or sign a grant with your git key",
		ArgsUsage: "[TASK]",
		Description: `byleave grant                                 go through the inbox
byleave grant 7f3a --ttl 2h                   answer one task
byleave grant --scope infra/ --branch fix-db  grant without a request
byleave grant --pr 42 --pr 43                 pin finished changes, after reading their diffs
byleave grant --landed 4f2a9c1                ratify what landed without a grant`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "scope", Usage: "grant this `SCOPE` in place of what was declared"},
			&cli.StringFlag{Name: "branch", Usage: "the source `BRANCH` that may use the grant"},
			&cli.StringFlag{Name: "ttl", Usage: "the grant lasts for `DURATION` (default: 7d)"},
			&cli.BoolFlag{Name: "keep", Usage: "under grants.once, a scope grant outlives its first landing"},
			&cli.StringSliceFlag{Name: "pin", Usage: "pin the change at `REV`"},
			&cli.IntSliceFlag{Name: "pr", Usage: "pin the pull or merge request `N`"},
			&cli.StringSliceFlag{Name: "landed", Usage: "ratify the `COMMIT` of the target"},
			&cli.StringFlag{Name: "target", Usage: "the `BRANCH` that the grant is for"},
			&cli.StringFlag{Name: "reason", Usage: "`TEXT` to sign in place of the requester's reason"},
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "sign without asking; from the inbox, only declared scopes"},
		},
		Before: arguments(0, 1),
		Action: a.inCheckout(a.grant),
	}
}

// grantResult is the last grant signed, with all of them.
type grantResult struct {
	*approve.Signed
	IDs    []string          `json:"ids"`
	Grants []*approve.Signed `json:"grants"`
}

func (a *app) grant(cmd *cli.Context, c *checkout.Checkout) error {
	approver, err := approverFor(cmd, c)
	if err != nil {
		return err
	}
	s := &sitting{app: a, c: c, prompt: a.prompt(), yes: cmd.Bool("yes")}
	proposals, err := s.proposalsFor(cmd, approver)
	if err != nil {
		return err
	}
	result := grantResult{IDs: []string{}, Grants: []*approve.Signed{}}
	err = s.answerAll(proposals, func(signed *approve.Signed) {
		result.Signed = signed
		result.IDs = append(result.IDs, signed.ID)
		result.Grants = append(result.Grants, signed)
		if !cmd.Bool("json") { // at once, before the next screen
			showSigned(a.stdout, signed, a.palette(a.stdout))
		}
	})
	if err != nil && result.Signed == nil {
		return err
	}
	return cmp.Or(a.report(cmd, result, func(w io.Writer) {
		if s.shown == 0 && s.leftOut == 0 {
			fmt.Fprintln(w, "No request is waiting for you.")
		}
	}), err)
}

func approverFor(cmd *cli.Context, c *checkout.Checkout) (*approve.Approver, error) {
	approver, err := approve.New(c)
	if err != nil {
		return nil, err
	}
	approver.Target = cmd.String("target")
	approver.Reason = cmd.String("reason")
	approver.Keep = cmd.Bool("keep")
	if approver.TTL, err = duration(cmd, "ttl"); err != nil {
		return nil, err
	}
	if cmd.IsSet("ttl") && approver.TTL < time.Second {
		return nil, errors.New("--ttl must be at least 1s")
	}
	return approver, nil
}

func showSigned(w io.Writer, s *approve.Signed, paint text.Palette) {
	until := "until " + s.Expires.Format("2006-01-02 15:04 MST")
	if s.Landed != "" {
		until = "which ratifies " + text.Short(string(s.Landed))
	}
	fmt.Fprintf(w, "%s grant %s as %s for %s, %s.%s\n", paint.Green("Signed"), text.Short(s.ID), s.Approver,
		text.Line(text.Cut(strings.Join(s.Scope, ", "), 200)), until, approve.DescribeRechecks(s.Rechecked))
	if len(s.Missing) > 0 {
		fmt.Fprintf(w, "That is not enough alone: it still waits for %s.\n", text.List(s.Missing, "or"))
	}
}

// namedChanges returns the changes that --pin and --pr name.
func namedChanges(revs []string, prs []int) (changes []approve.Change, err error) {
	if slices.Contains(revs, "") || slices.ContainsFunc(prs, func(pr int) bool { return pr <= 0 }) {
		return nil, errors.New("--pin takes a revision, and --pr a number from 1 up")
	}
	for _, rev := range revs {
		changes = append(changes, approve.Change{Rev: rev})
	}
	for _, pr := range prs {
		changes = append(changes, approve.Change{PR: pr})
	}
	return changes, nil
}

// proposalsFor returns what the command line asks to be signed.
func (s *sitting) proposalsFor(cmd *cli.Context, approver *approve.Approver) (approve.Proposals, error) {
	id := cmd.Args().First()
	branch := cmd.String("branch")
	landed := cmd.StringSlice("landed")
	changes, err := namedChanges(cmd.StringSlice("pin"), cmd.IntSlice("pr"))
	if err != nil {
		return nil, err
	}
	items, err := s.c.Scope(cmd.StringSlice("scope"))
	scoped := len(items) > 0 || branch != "" || approver.Keep
	switch {
	case err != nil:
		return nil, err
	case len(changes) > 0 && scoped:
		return nil, errors.New("a pin is for exact content; give --pin or --pr without --scope, --branch or --keep")
	case len(landed) > 0 && (scoped || len(changes) > 0 || id != "" || approver.TTL > 0):
		return nil, errors.New("a ratification is for one commit as it landed, and never expires; --landed goes only with --target, --reason and --yes")
	}
	unreachable := approver.Refresh()
	s.named = true
	switch {
	case len(landed) > 0:
		return approve.Each(landed, approver.Ratify), nil
	case len(changes) > 0:
		return approve.Each(changes, func(change approve.Change) (*approve.Proposal, error) { return approver.Pin(change, id) }), nil
	case len(items) > 0:
		return approve.One(approver.Scope(id, branch, items)), nil
	case id != "":
		if _, err := task.Find(s.c, id); err != nil {
			return nil, errors.Join(err, unreachable)
		}
		return approve.One(approver.Task(id, branch)), nil
	case branch != "":
		return nil, errors.New("--branch needs a task or --scope")
	case unreachable != nil:
		return nil, unreachable
	}
	s.named = false
	return s.walk(approver)
}

// walk returns the proposals of the inbox. Unless she is there to read them, those are
// only the declared scopes: anybody can open a pull request.
func (s *sitting) walk(approver *approve.Approver) (approve.Proposals, error) {
	l, err := approver.List()
	if err != nil {
		return nil, err
	}
	for _, gap := range l.Gaps {
		s.env.Notify(gap)
	}
	items := slices.DeleteFunc(slices.Clone(l.Items), func(it approve.Item) bool { return s.yes && it.Kind != approve.ScopeItem })
	s.leftOut = len(l.Items) - len(items)
	if s.leftOut > 0 {
		s.c.Notifyf("--yes signs only declared scopes, and leaves out %s; read those with byleave grant, or name them with --pr, --pin or --landed",
			text.Count(s.leftOut, "other item"))
	}
	return approver.Walk(items), nil
}
