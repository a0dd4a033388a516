package checkout

import (
	"errors"
	"fmt"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/policy"
)

// ErrNoPolicy reports a repository in which byleave is not set up.
var ErrNoPolicy = errors.New("this repository has no " + policy.ConfigPath + "; run byleave init")

// Policy returns the policy that holds in the work tree: see [policy.Combine].
// Its problems are in it, not in the error.
func (c *Checkout) Policy() (*policy.Policy, error) {
	t, err := c.Target()
	if err != nil {
		return nil, err
	}
	return c.PolicyOf(t)
}

// SoundPolicy is [Checkout.Policy] for commands that refuse a policy with problems.
func (c *Checkout) SoundPolicy() (*policy.Policy, error) {
	p, err := c.Policy()
	if err != nil {
		return nil, err
	}
	return p, p.Err()
}

// WorkPolicy returns the work tree's own copy of the policy, as its author would
// see it, or the target's if it has none.
func (c *Checkout) WorkPolicy() (*policy.Policy, error) {
	if p := policy.OnDisk(c.Repo.Root()); p != nil {
		return p, nil
	}
	return c.Policy()
}

// FallBack makes the work tree's copy serve as the policy, keys and all, because
// the target's cannot be read. It returns nil if there is no such copy.
func (c *Checkout) FallBack() *policy.Policy {
	p := policy.OnDisk(c.Repo.Root())
	if t, err := c.Target(); p != nil && err == nil {
		p.Advise, c.policies[t.Name] = nil, p
		return p
	}
	return nil
}

// PolicyOf returns the policy for work on any target. The work tree's copy takes
// part only for the work tree's own target.
func (c *Checkout) PolicyOf(t Target) (*policy.Policy, error) {
	p, ok := c.policies[t.Name]
	if !ok {
		own, err := c.Target()
		if err != nil {
			return nil, err
		}
		if t == own {
			p, err = c.combined(t)
		} else {
			p, err = policy.At(c.Repo, t.Tip)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the policy of %s: %w", t.Name, err)
		}
		c.policies[t.Name] = p
	}
	if p == nil {
		return nil, ErrNoPolicy
	}
	return p, nil
}

func (c *Checkout) policyStamp(t Target) string {
	return "policy 1 " + string(t.Tip) + policy.DiskStamp(c.Repo.Root())
}

func (c *Checkout) combined(t Target) (p *policy.Policy, err error) {
	path := c.Repo.CachePath(c.Repo.Name(), "policy")
	stamp := c.policyStamp(t)
	if value, ok := cache.Load(path, stamp); ok {
		d := cache.NewDecoder(value)
		if d.Bool() {
			p = policy.Get(d)
		}
		if d.Err() == nil {
			return p, nil
		}
	}
	if p, err = policy.At(c.Repo, t.Tip); err != nil {
		return nil, err
	}
	p = policy.Combine(p, policy.OnDisk(c.Repo.Root()))
	var e cache.Encoder
	e.Bool(p != nil)
	if p != nil {
		policy.Put(&e, p)
	}
	_ = cache.Store(path, stamp, e.String()) // it can be parsed again
	return p, nil
}
