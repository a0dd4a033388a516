package checkout

import (
	"errors"
	"fmt"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/policy"
)

// ErrNoPolicy reports a repository in which byleave is not set up.
var ErrNoPolicy = errors.New("this repository has no " + policy.ConfigPath + "; run byleave init")

type policyKey struct {
	target   string
	combined bool // with the work tree's copy
}

// Policy returns the policy that holds in the work tree: see [policy.Combine].
// Its problems are in it, not in the error.
func (c *Checkout) Policy() (*policy.Policy, error) {
	t, err := c.Target()
	if err != nil {
		return nil, err
	}
	return c.TargetPolicy(t)
}

// TargetPolicy returns the policy for work on any target. The work tree's copy
// takes part only for the work tree's own target.
func (c *Checkout) TargetPolicy(t Target) (*policy.Policy, error) {
	own, err := c.Target()
	if err != nil {
		return nil, err
	}
	p, err := c.loadPolicy(t, t == own && !c.Repo.Bare())
	if p == nil && err == nil {
		err = ErrNoPolicy
	}
	return p, err
}

// defaultPolicy says which branches are targets. Whoever judges by it meets any error again.
func (c *Checkout) defaultPolicy() *policy.Policy {
	if main, err := c.DefaultTarget(); err == nil {
		if p, _ := c.loadPolicy(main, !c.Repo.Bare()); p != nil {
			return p
		}
	}
	return policy.Default()
}

func (c *Checkout) loadPolicy(t Target, combined bool) (*policy.Policy, error) {
	key := policyKey{target: t.Name, combined: combined}
	if p, known := c.policies[key]; known {
		return p, nil
	}
	main, err := c.DefaultTarget()
	if err != nil {
		return nil, err
	}
	var p *policy.Policy
	if combined {
		p, err = c.combinedPolicy(main, t)
	} else {
		p, err = c.storedPolicy(main, t)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy of %s: %w", t.Name, err)
	}
	c.policies[key] = p
	return p, nil
}

func (c *Checkout) storedPolicy(main, t Target) (*policy.Policy, error) {
	own, err := policy.At(c.Repo.Repo, t.Tip)
	if err != nil || t.Name == main.Name {
		return own, err
	}
	governing, err := policy.At(c.Repo.Repo, main.Tip)
	return policy.Govern(governing, t.Name, own), err
}

// combinedPolicy is cached, since the hook needs it on every edit.
func (c *Checkout) combinedPolicy(main, t Target) (*policy.Policy, error) {
	path := c.Repo.CachePath(c.Repo.Name(), "policy-"+cache.Name(t.Name))
	stamp := string(main.Tip) + " " + string(t.Tip) + policy.DiskStamp(c.Repo.Root())
	if value, ok := cache.Load(path, stamp); ok {
		if value == "" {
			return nil, nil
		}
		d := cache.NewDecoder(value)
		p := policy.Get(d)
		if d.Err() == nil {
			return p, nil
		}
	}
	stored, err := c.storedPolicy(main, t)
	if err != nil {
		return nil, err
	}
	p := policy.Combine(stored, policy.OnDisk(c.Repo.Root()))
	var e cache.Encoder
	if p != nil {
		policy.Put(&e, p)
	}
	_ = cache.Store(path, stamp, e.String()) // it can be parsed again
	return p, nil
}
