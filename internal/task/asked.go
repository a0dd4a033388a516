package task

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Blocked is the state of an offer that no grant would let in.
const Blocked State = "blocked"

// A PinOutcome is how a request for a pin stands, for its author.
type PinOutcome struct {
	State     State    `json:"state"`
	Target    string   `json:"target"`
	Branch    string   `json:"branch"`
	Commit    refs.ID  `json:"commit"`
	Paths     []string `json:"paths"`               // that wait for a pin, or else that have one
	Approvers []string `json:"approvers,omitempty"` // who can still sign
	Reason    string   `json:"reason,omitempty"`    // of a refusal
	Message   string   `json:"message"`
}

// Records returns the ask for an offer, and the refusal of its commit. Either may be nil.
//
// An ask follows its branch to later commits, until what was asked for has landed.
func (o Offer) Records(c *checkout.Checkout) (ask, refusal *board.PinRecord, err error) {
	requests, err := c.Requests()
	if err != nil {
		return nil, nil, err
	}
	if ask, err = requests.Asked(o.Target, o.Branch, c.Now()); err != nil {
		return nil, nil, err
	}
	if ask != nil && hasLanded(c, o.Target, ask.Base, ask.Commit) {
		ask = nil
	}
	refusal, err = requests.Refusal(o.Target, o.Head, ask)
	return ask, refusal, err
}

// OwnOffer returns the checked-out branch as it was last pushed, with its records.
// It uses no network and judges nothing, so the hook may call it.
func OwnOffer(c *checkout.Checkout, target string) (o Offer, ask, refusal *board.PinRecord, err error) {
	o.Target = target
	if o.Branch, err = c.WorkBranch(target); o.Branch == "" {
		return o, nil, nil, err
	}
	if o.Head, err = remote.Pushed(c, o.Branch); o.Head == "" && err == nil {
		o.Head, err = c.Repo.Ref("HEAD") // a fork's branch is on another remote
	}
	if err != nil {
		return o, nil, nil, err
	}
	ask, refusal, err = o.Records(c)
	return o, ask, refusal, err
}

// pushedNeed returns the verdict on the checked-out branch as it was last pushed, or nothing if there is none.
func pushedNeed(c *checkout.Checkout, target string) Need {
	offer, _, _, err := OwnOffer(c, target)
	if err != nil || offer.Branch == "" {
		return Need{}
	}
	needs := LoadNeeds(c)
	defer needs.Save()
	need, _ := needs.Of(offer) // only a cancelled command fails here
	return need
}

// outcomeAfterFetch is [outcomeOf] for one who waits. A new pin may have been signed
// on a later tip of the target than this clone has, and would not hold on this one.
func outcomeAfterFetch(c *checkout.Checkout, offer Offer) (PinOutcome, error) {
	if tip, _ := c.Repo.Tip(grants.LogName(offer.Target)); tip != "" && !LoadNeeds(c).Knows(offer) {
		remote.FetchBranch(c, offer.Target)
	}
	return outcomeOf(c, offer)
}

// outcomeOf returns how an offer stands, by this clone's copies.
func outcomeOf(c *checkout.Checkout, offer Offer) (PinOutcome, error) {
	needs := LoadNeeds(c)
	defer needs.Save()
	need, err := needs.Of(offer)
	if err != nil {
		return PinOutcome{}, err
	}
	_, refusal, err := offer.Records(c)
	o := PinOutcome{Target: offer.Target, Branch: offer.Branch, Commit: offer.Head, Paths: append([]string{}, need.Paths...), Approvers: need.Missing}
	what := fmt.Sprintf("%s at %s, into %s.", text.Line(o.Branch), text.Short(string(o.Commit)), text.Line(o.Target))
	switch {
	case len(need.Paths) > 0 && refusal != nil:
		o.State = Refused
		o.Reason = refusal.Reason
		o.Message = fmt.Sprintf("refused: %s %s says: %s", what, text.Line(refusal.By), text.Line(refusal.Reason))
	case len(need.Paths) > 0:
		o.State = Pending
		o.Message = fmt.Sprintf("pending: %s It takes a pin of %s. Ask %s to run: %s",
			what, text.Line(text.Cut(strings.Join(o.Paths, ", "), 500)), Whom(need.Short, o.Approvers), o.command())
		if need.Obstacle != "" {
			o.Message += "\nA pin will not settle this: " + text.Line(need.Obstacle)
		}
	case hasLanded(c, o.Target, "", o.Commit):
		o.State = Granted
		o.Message = "granted: " + what + " It has landed."
	case need.Obstacle != "":
		o.State = Blocked
		o.Message = "blocked: " + what + " No pin would settle this: " + text.Line(need.Obstacle)
	case len(need.Signers) > 0:
		o.State = Granted
		o.Paths = append(o.Paths, need.Pinned...)
		o.Message = fmt.Sprintf("granted: %s Signed by %s; the check passes.", what, text.List(need.Signers, "and"))
	default:
		o.State = Opened
		o.Message = "open: " + what + " No grant is needed."
	}
	return o, err
}

// command returns what an approver runs to answer, whether or not she can see the request.
func (o PinOutcome) command() string {
	return "byleave grant --pin " + text.Shell(o.Branch) + " --target " + text.Shell(o.Target)
}

// hasLanded reports whether a target has taken a commit's work, in whatever style, since
// it stood at base or, if that is empty, at all. If this clone lacks the commit, it says no.
func hasLanded(c *checkout.Checkout, name string, base, commit refs.ID) bool {
	target, err := c.TargetNamed(name)
	if err != nil || target.Tip == "" || target.Tip == base {
		return false
	}
	fork, _ := c.Repo.MergeBase(commit, target.Tip)
	if fork == "" || fork == commit {
		return fork == commit
	}
	a := newArrival(c, target, cmp.Or(base, fork))
	return a.read() == nil && a.absorbs(a.steps, commit)
}
