package remote

import (
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/refs"
)

// Pushed returns the commit at which this clone last saw a branch on the remote,
// or "". Without a remote, this repository's own branches are the team's.
func Pushed(c *checkout.Checkout, branch string) (refs.ID, error) {
	if err := refs.CheckBranch(branch); err != nil {
		return "", err
	}
	if remote := c.Repo.Settings().Remote; remote != "" {
		return c.Repo.Ref("refs/remotes/" + remote + "/" + branch)
	}
	return c.Repo.Ref("refs/heads/" + branch)
}

// Branches is the remote's branches, listed when they are first asked for. If the
// remote cannot be reached, this clone's copies stand in.
type Branches struct {
	c      *checkout.Checkout
	listed bool
	tips   map[string]refs.ID // nil if the remote has not answered
}

// BranchesOf returns the branches of a checkout's remote.
func BranchesOf(c *checkout.Checkout) *Branches { return &Branches{c: c} }

// All returns the tip of each branch, or nil if the remote has not answered.
func (b *Branches) All() map[string]refs.ID {
	if !b.listed && b.c.Remote() != "" {
		if tips, err := b.c.Repo.RemoteBranches(b.c.Remote()); err == nil { // fetching the logs reports a dead remote
			b.tips = tips
		}
	}
	b.listed = true
	return b.tips
}

// Tip returns where a branch is, or "". It fetches nothing.
func (b *Branches) Tip(name string) (refs.ID, error) {
	if tips := b.All(); tips != nil {
		return tips[name], nil
	}
	return Pushed(b.c, name)
}

// Fetch is [Branches.Tip], and brings this clone's copy up to date.
func (b *Branches) Fetch(name string) (refs.ID, error) {
	tip, err := b.Tip(name)
	if tip == "" || err != nil {
		return "", err
	}
	known, err := Pushed(b.c, name)
	if err == nil && known != tip {
		FetchBranch(b.c, name)
	}
	return tip, err
}
