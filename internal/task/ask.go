package task

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/advise"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// An Asking is the command line of byleave ask.
type Asking struct {
	Branch string // the checked-out one if empty
	Reason string
	Target string
	Wait   time.Duration // for an approver's answer
}

// Ask asks for a pin of a pushed branch, tells the approvers if that is new, and
// waits for their answer. Asking again adds nothing, unless the commit or the reason
// is another. With a [*remote.UnpublishedError] the outcome is still good.
func Ask(c *checkout.Checkout, a Asking) (PinOutcome, error) {
	remote.FetchTarget(c, a.Target)
	_, _ = remote.Fetch(c) // the record is worth keeping without it, and publishing says what is wrong
	offer, t, err := offerFor(c, a)
	if err != nil {
		return PinOutcome{}, err
	}
	o, err := outcomeOf(c, offer)
	if err != nil || len(o.Paths) == 0 || o.State == Granted {
		return o, err
	}
	ask, err := recordAsk(c, offer, t, strings.TrimSpace(a.Reason))
	if err != nil {
		return PinOutcome{}, err
	}
	_, unpublished := remote.Publish(c, "")
	if o, err = outcomeOf(c, offer); err != nil {
		return o, err
	}
	// An account that may push only its own branch can still be told of a grant.
	relayed := errors.Is(unpublished, refs.ErrRefused)
	if o.State == Pending && ask != nil && unpublished == nil {
		announceAsk(c, ask, o)
	}
	if o.State == Pending && a.Wait > 0 && (unpublished == nil || relayed) {
		c.Notifyf("waiting up to %s for %s to run: %s", text.Span(a.Wait), text.List(o.Approvers, "or"), o.command())
		err = remote.Poll(c, a.Wait, func() (done bool, err error) {
			o, err = outcomeAfterFetch(c, offer)
			return o.State != Pending, err
		})
	}
	if relayed && o.State == Pending {
		o.Message += "\nThe approvers' inbox does not have this request. Pass that command on, or open a pull request, which comes there by itself."
	}
	o.Message += forkAdvice(c, o.State)
	if err != nil || relayed && o.State == Granted {
		return o, err
	}
	return o, unpublished
}

// offerFor returns what is asked for, with its task if it has one.
func offerFor(c *checkout.Checkout, a Asking) (o Offer, t *board.Task, err error) {
	here, err := c.Repo.Branch()
	if err != nil {
		return o, nil, err
	}
	o.Branch = strings.TrimPrefix(cmp.Or(a.Branch, here), c.Repo.Settings().Remote+"/")
	if o.Branch == "" {
		return o, nil, errors.New("no branch is checked out; name the pushed one: byleave ask BRANCH")
	}
	if err := refs.CheckBranch(o.Branch); err != nil {
		return o, nil, err
	}
	if o.Branch == here {
		choice, _ := Current(c) // a pin needs no task
		t = choice.Task
	} else if t, err = taskOn(c, o.Branch); err != nil {
		return o, nil, err
	}
	if o.Branch != here && a.Target == "" {
		a.Target = targetOf(c, o.Branch, t)
		remote.FetchBranch(c, a.Target)
	}
	target, err := remote.FindTarget(c, a.Target)
	if err != nil {
		return o, nil, err
	}
	o.Target = target.Name
	if o.Branch == o.Target {
		return o, nil, fmt.Errorf("%s is the target; push the work on a branch of its own and ask for that, or name another --target", o.Target)
	}
	if _, err := c.TargetPolicy(target); err != nil {
		return o, nil, err
	}
	o.Head, err = pushedHead(c, o.Branch)
	return o, t, err
}

func taskOn(c *checkout.Checkout, branch string) (*board.Task, error) {
	b, err := c.Board()
	if err != nil {
		return nil, err
	}
	return b.OnBranch(branch, c.Now())
}

// targetOf returns the target of a branch that is not checked out: its task's, or else
// the one that it was cut from. It returns "" if there is no better than the work tree's.
func targetOf(c *checkout.Checkout, branch string, t *board.Task) string {
	if t != nil {
		return t.Target
	}
	targets, _ := c.Targets() // finding the work tree's meets any error again
	tips := c.Repo.BranchTips(branch)
	if len(targets) < 2 || len(tips) == 0 {
		return ""
	}
	name, _ := c.NearestTarget(branch, tips[0])
	return name
}

// pushedHead returns the commit that an approver would be shown. It refuses if
// that lacks work which this clone has.
func pushedHead(c *checkout.Checkout, branch string) (refs.ID, error) {
	head, err := remote.BranchesOf(c).Fetch(branch)
	if err != nil {
		return "", err
	}
	own, err := c.Repo.Ref("refs/heads/" + branch)
	name := c.Repo.Settings().Remote
	push := "git push " + text.Shell(name) + " " + text.Shell(branch)
	switch {
	case err != nil:
		return "", err
	case head == "" && own == "":
		return "", fmt.Errorf("there is no branch %q; check the name", branch)
	case head == "":
		return "", fmt.Errorf("%s is not on %s, where an approver would read it; run %s first. From a fork, open a pull request, "+
			"which comes to the approvers' inbox by itself", branch, name, push)
	case own != "" && !c.Repo.Contains(head, own):
		return "", fmt.Errorf("%s has commits that are not pushed, and a pin is for what is; run %s first", branch, push)
	}
	return head, nil
}

// recordAsk stores an ask in this clone. It returns nil if that would say nothing new.
func recordAsk(c *checkout.Checkout, o Offer, t *board.Task, reason string) (*board.PinRecord, error) {
	earlier, refusal, err := o.Records(c)
	if err != nil {
		return nil, err
	}
	target, err := c.TargetNamed(o.Target)
	if err != nil {
		return nil, err
	}
	ask := &board.PinRecord{Kind: board.Ask, By: c.Author(), Target: o.Target, Base: target.Tip, Branch: o.Branch, Commit: o.Head, Reason: reason}
	if t != nil {
		ask.Task = t.ID
	}
	repeat := reason == "" || earlier != nil && reason == earlier.Reason
	if repeat && (refusal != nil || earlier != nil && earlier.Commit == o.Head) {
		return nil, nil
	}
	if repeat && earlier != nil {
		ask.Reason = earlier.Reason
	}
	if refusal != nil {
		c.Notifyf("asking again for a commit that %s has refused: %s", text.Line(refusal.By), text.Line(refusal.Reason))
	}
	return ask, RecordPin(c, ask)
}

// RecordPin stores an ask or a refusal in this clone.
func RecordPin(c *checkout.Checkout, r *board.PinRecord) error {
	requests, err := c.Requests()
	if err != nil {
		return err
	}
	defer c.Reload()
	if err := requests.Append(r, c.Now()); err != nil {
		return WriteFailure(err)
	}
	return nil
}

func announceAsk(c *checkout.Checkout, ask *board.PinRecord, o PinOutcome) {
	advise.Announce(c, advise.Announcement{
		Event:     policy.AtRequest,
		Task:      ask.Task,
		Title:     text.Cut(cmp.Or(ask.Reason, "Pin "+ask.Branch), 80),
		By:        ask.By,
		Reason:    ask.Reason,
		Target:    ask.Target,
		Branch:    ask.Branch,
		Scope:     o.Paths,
		Approvers: o.Approvers,
		Head:      string(ask.Commit),
	})
}
