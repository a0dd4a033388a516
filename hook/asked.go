package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/session"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

// pinAdvice says how the branch's request for a pin stands. It is empty if there is none.
func pinAdvice(t *tree) string {
	_, ask, refusal, _ := task.OwnOffer(t.Checkout, t.work.Target.Name) // without the log, asking again does no harm
	switch {
	case refusal != nil:
		return wordRefusal(refusal)
	case ask != nil:
		return "This branch has asked already for its pin. Push any further commits, and wait for the answer:  byleave ask --wait 90s"
	}
	return ""
}

func wordRefusal(r *board.PinRecord) string {
	return fmt.Sprintf("%s refused to pin this branch at %s: %q. Change it and push, or tell the user.",
		text.Line(text.Cut(r.By, 80)), text.Short(string(r.Commit)), text.Cut(r.Reason, 500))
}

// briefRefusal reminds a new session of a refusal that stands.
func briefRefusal(b *strings.Builder, t *tree) error {
	_, _, refusal, err := task.OwnOffer(t.Checkout, t.work.Target.Name)
	if refusal != nil {
		b.WriteString(wordRefusal(refusal) + "\n")
	}
	return err
}

// stopForRefusal sends the agent back, once, to hear that its branch was refused.
func (c *call) stopForRefusal(t *tree) error {
	_, _, refusal, err := task.OwnOffer(t.Checkout, t.work.Target.Name)
	if refusal == nil {
		return err
	}
	said := wordRefusal(refusal)
	key := cache.Name(said)
	if slices.Contains(c.session.Recall(t.Checkout).Stopped, key) {
		return nil
	}
	if err := c.session.Record(t.Checkout, func(m *session.Memory) { m.Stopped = append(m.Stopped, key) }); err != nil {
		return err
	}
	if !slices.ContainsFunc(c.denials, func(denial string) bool { return strings.Contains(denial, said) }) {
		c.denials = append(c.denials, stopLead+said+"\n"+stopClose)
	}
	return nil
}
