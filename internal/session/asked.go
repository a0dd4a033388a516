package session

import (
	"encoding/json"
	"maps"
	"time"

	"github.com/byleave/byleave/internal/checkout"
)

// asked is when each symbol's blast radius was last asked for in a work tree.
// Neither the command line nor MCP knows the agent's session, so the hook takes
// each over for the first session that edits the symbol.
type asked map[string]time.Time

// askedFor is how long an answer is assumed to be in the agent's mind.
const askedFor = 2 * time.Hour

// NoteAsked records that the blast radius of symbols has been shown, so that the
// hook does not repeat it. Where that cannot be recorded, the hook merely does.
func NoteAsked(c *checkout.Checkout, symbols ...string) {
	updateAsked(c, func(all asked) {
		for _, s := range symbols {
			all[s] = c.Now()
		}
	})
}

// TakeAsked returns those of symbols that were asked for after since, and
// forgets that they were.
func TakeAsked(c *checkout.Checkout, since time.Time, symbols []string) (taken []string) {
	updateAsked(c, func(all asked) {
		taken = nil
		for _, s := range symbols {
			if all[s].After(since) {
				taken = append(taken, s)
				delete(all, s)
			}
		}
	})
	return taken
}

func updateAsked(c *checkout.Checkout, update func(asked)) {
	if c.ReadOnly {
		return
	}
	_ = c.Repo.UpdateLocal("asked/"+c.Repo.Name(), func(data []byte) []byte {
		all := asked{}
		_ = json.Unmarshal(data, &all) // a damaged one starts afresh
		maps.DeleteFunc(all, func(_ string, at time.Time) bool { return c.Now().Sub(at) > askedFor })
		before := maps.Clone(all)
		update(all)
		if maps.Equal(all, before) {
			return nil
		}
		data, _ = json.Marshal(all) // strings and times always encode
		return data
	})
}
