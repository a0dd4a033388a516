package remote

import (
	"cmp"
	"fmt"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/refs"
)

// FetchBranch brings a branch's remote-tracking ref up to date, if the remote can
// be reached. It is for fetching the logs to report one that cannot.
func FetchBranch(c *checkout.Checkout, name string) {
	if c.Remote() != "" && refs.CheckBranch(name) == nil {
		_ = c.Repo.FetchBranch(c.Remote(), name)
		c.Reload()
	}
}

// FindTarget returns the target with this name, or the work tree's if it is
// empty. A named one must exist, and is fetched if this clone lacks it.
func FindTarget(c *checkout.Checkout, name string) (checkout.Target, error) {
	if name == "" {
		return c.Target()
	}
	t, err := c.TargetNamed(name)
	if err != nil || t.Tip != "" {
		return t, err
	}
	FetchBranch(c, name)
	t, err = c.TargetNamed(name)
	if err == nil && t.Tip == "" {
		err = fmt.Errorf("there is no branch %q; check the name, or fetch it", name)
	}
	return t, err
}

// FetchTarget brings a target up to date, or the work tree's if the name is empty.
// A clone notes the remote's default branch once, when it is made, so this also
// asks whether that still holds.
func FetchTarget(c *checkout.Checkout, name string) {
	if c.Remote() == "" {
		return
	}
	head, err := c.Repo.RemoteHead(c.Remote())
	if err != nil {
		return
	}
	FetchBranch(c, head)
	if known, err := c.DefaultTarget(); err == nil && head != "" && head != known.Name && c.Repo.SetDefaultBranch(c.Remote(), head) == nil {
		c.Notifyf("the default branch of %s is %s, and no longer %s; %[1]s/HEAD now says so", c.Remote(), head, known.Name)
		c.Reload()
	}
	if own, err := c.Target(); err == nil && cmp.Or(name, own.Name) != head {
		FetchBranch(c, cmp.Or(name, own.Name))
	}
}

// MayBeFork reports whether the logs go to origin for want of a setting, in a
// clone that also has an upstream.
func MayBeFork(c *checkout.Checkout) bool {
	get, err := c.Repo.Config()
	return err == nil && c.Remote() == "origin" && get("byleave.remote") == "" && get("remote.upstream.url") != ""
}
