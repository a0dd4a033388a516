package task

import (
	"slices"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
)

// Await fetches the logs until the work's own requests are answered, or the time is
// up, and returns how they then stand.
func Await(c *checkout.Checkout, limit time.Duration) (state State, err error) {
	err = remote.Poll(c, limit, func() (done bool, err error) {
		state, err = ownState(c)
		return state != Pending, err
	})
	return state, err
}

// ownState sums up the current task's declaration and the branch's request for a pin.
func ownState(c *checkout.Checkout) (State, error) {
	target, err := c.Target()
	if err != nil {
		return "", err
	}
	ask, err := ownAsk(c, target.Name)
	if err != nil {
		return "", err
	}
	if ask != nil && !ask.is(Granted) && !ask.is(Opened) {
		return ask.State, nil
	}
	var s Status
	choice, err := Current(c)
	if choice.Task != nil && err == nil {
		s, err = StatusOf(c, choice.Task)
	}
	if !ask.is(Granted) {
		return s.State(), err
	}
	// Nobody is asked for a scope grant where the pins have been signed.
	s.Items = slices.DeleteFunc(s.Items, func(it Item) bool { return slices.ContainsFunc(ask.Paths, it.Item.Reaches) })
	s.Items = append(s.Items, Item{State: Granted})
	return s.State(), err
}

// ownAsk returns how the branch's request for a pin stands, or nil if it has neither
// asked nor been refused.
func ownAsk(c *checkout.Checkout, target string) (*PinOutcome, error) {
	offer, ask, refusal, err := OwnOffer(c, target)
	if ask == nil && refusal == nil {
		return nil, err
	}
	o, err := outcomeAfterFetch(c, offer)
	return &o, err
}

func (o *PinOutcome) is(state State) bool { return o != nil && o.State == state }
