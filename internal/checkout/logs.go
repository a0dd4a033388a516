package checkout

import (
	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/text"
)

// Requests returns this clone's copy of the asks for pins, and their refusals.
func (c *Checkout) Requests() (*board.Requests, error) {
	return c.requests.get(func() (*board.Requests, error) {
		q, err := board.OpenRequests(c.Repo.Repo)
		if err == nil {
			c.reportSkipped("the log of requests", q.Skipped)
		}
		return q, err
	})
}

// Board returns this clone's copy of the board.
func (c *Checkout) Board() (*board.Board, error) {
	return c.board.get(func() (*board.Board, error) {
		b, err := board.Open(c.Repo.Repo)
		if err == nil {
			c.reportSkipped("the board", b.Skipped)
		}
		return b, err
	})
}

// Grants returns this clone's copy of a target's grant log.
func (c *Checkout) Grants(target string) (*grants.Log, error) {
	return c.log(refname.Grants(target), func() (*grants.Log, error) { return grants.Open(c.Repo.Repo, target) })
}

// Ratifications returns this clone's copy of the log of a target's ratifications.
func (c *Checkout) Ratifications(target string) (*grants.Log, error) {
	return c.log(refname.Landed(target), func() (*grants.Log, error) { return grants.OpenLanded(c.Repo.Repo, target) })
}

func (c *Checkout) log(name string, open func() (*grants.Log, error)) (*grants.Log, error) {
	if log := c.logs[name]; log != nil {
		return log, nil
	}
	log, err := open()
	if err != nil {
		return nil, err
	}
	c.logs[name] = log
	c.reportSkipped("the log "+name, log.Skipped)
	return log, nil
}

func (c *Checkout) reportSkipped(where string, skipped func() []string) {
	if c.Notify == nil {
		return
	}
	if reports := skipped(); len(reports) > 0 {
		c.Notifyf("skipped %s in %s, such as %s", text.Count(len(reports), "malformed record"), where, reports[0])
	}
}
