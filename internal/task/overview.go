package task

import (
	"time"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/scope"
)

// A Summary is a task as the board shows it.
type Summary struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	State   State     `json:"state"`
	Owner   string    `json:"owner"`
	Target  string    `json:"target"`
	Branch  string    `json:"branch,omitempty"`
	Scope   []string  `json:"scope"`
	Updated time.Time `json:"updated"`
}

// summarize returns a task's summary in a given state.
func summarize(t *board.Task, state State) Summary {
	return Summary{
		ID:      t.ID,
		Title:   t.Title,
		State:   state,
		Owner:   t.Owner,
		Target:  t.Target,
		Branch:  t.Branch,
		Scope:   scope.Strings(t.Scope()),
		Updated: t.Updated,
	}
}

// Overview returns the open tasks, or with closed all of them, oldest first. It
// first closes those whose work has landed.
func Overview(c *checkout.Checkout, closed bool) ([]Summary, error) {
	_, _ = Current(c) // of its own task, a work tree can tell more surely
	b, err := c.Board()
	if err != nil {
		return nil, err
	}
	tasks, err := b.Tasks()
	if err != nil {
		return nil, err
	}
	now := c.Now()
	byTarget := map[string][]*board.Task{}
	for _, t := range tasks {
		if t.Open(now) {
			byTarget[t.Target] = append(byTarget[t.Target], t)
		}
	}
	for target, open := range byTarget {
		closeLanded(c, target, open)
	}
	states := loadStates(c)
	summaries := make([]Summary, 0, len(tasks))
	for _, t := range tasks {
		switch {
		case t.Open(now):
			state, err := states.of(t)
			if err != nil {
				return nil, err
			}
			summaries = append(summaries, summarize(t, state))
		case closed:
			summaries = append(summaries, summarize(t, Status{Task: t}.Overall(now)))
		}
	}
	states.save()
	return summaries, nil
}
