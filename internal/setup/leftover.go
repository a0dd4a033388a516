package setup

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/signing"
)

// A sovereign is a branch that goes by its own keys, as the default branch's policy does not govern it.
type sovereign struct {
	checkout.Target
	policy *policy.Policy
}

// sovereigns returns those among the branches as last fetched, were team the default branch's policy.
func sovereigns(c *checkout.Checkout, main checkout.Target, team *policy.Policy) (found []sovereign, err error) {
	prefix := "refs/heads/"
	if remote := c.Repo.Settings().Remote; remote != "" {
		prefix = "refs/remotes/" + remote + "/"
	}
	tips, err := c.Repo.List(prefix)
	if err != nil {
		return nil, err
	}
	read := map[string]*policy.Policy{} // most branches share a few copies
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		if name == main.Name || name == "HEAD" {
			continue
		}
		files, err := c.Repo.Dir(tips[name], policy.Dir)
		listing := fmt.Sprint(files)
		if err == nil && read[listing] == nil {
			read[listing], err = policy.At(c.Repo.Repo, tips[name])
		}
		if err != nil {
			return nil, fmt.Errorf("the policy of %s: %w", name, err)
		}
		if own := read[listing]; own != nil && policy.Govern(team, name, own) == own {
			found = append(found, sovereign{Target: checkout.Target{Name: name, Tip: tips[name]}, policy: own})
		}
	}
	return found, nil
}

// namesWith returns the approvers of a policy for whom one of keys can sign.
func namesWith(p *policy.Policy, keys []*signing.Key) (names []string) {
	for _, a := range p.Approvers() {
		if slices.ContainsFunc(keys, func(k *signing.Key) bool { return slices.ContainsFunc(a.Keys, k.Shares) }) {
			names = append(names, a.Name)
		}
	}
	return names
}

const leftoverFix = "list each branch that takes changes under targets, with the same id, or remove the key there too; " +
	"a branch that is no target does no harm"

func someBranches(names []string) string {
	if len(names) > Shown {
		names = append(names[:Shown:Shown], fmt.Sprintf("%d more", len(names)-Shown))
	}
	return text.List(names, "and")
}

// warnOfLeftovers says where a leaver's keys will count once the policy after is on the target.
func (p *plan) warnOfLeftovers(leaver policy.Approver, after *policy.Policy) error {
	if names := namesWith(after, leaver.Keys); len(names) > 0 {
		p.warnf("The same key is also %s's, and still counts under that name.", strings.Join(names, "'s and "))
	}
	main, err := p.c.DefaultTarget()
	if err != nil {
		return err
	}
	others, err := sovereigns(p.c, main, after)
	if err != nil {
		return err
	}
	current, err := p.c.Repo.Branch()
	if err != nil {
		return err
	}
	var branches []string
	for _, s := range others {
		if s.Name != current && len(namesWith(s.policy, leaver.Keys)) > 0 {
			branches = append(branches, s.Name)
		}
	}
	if len(branches) > 0 {
		p.warnf("The key still counts for changes into %s, whose keys are not %s's. To end that, %s.",
			someBranches(branches), main.Name, leftoverFix)
	}
	target, err := p.c.Target()
	if target.Name != main.Name {
		p.warnf("This branch is for %s. On %s, and on each branch under its targets, the key counts until it is removed from %[2]s.",
			target.Name, main.Name)
	}
	return err
}

// leftovers warns of each key that the default branch has dropped, and another branch still goes by.
func (d *doctor) leftovers() error {
	main, err := d.DefaultTarget()
	if err != nil {
		return err
	}
	team, err := policy.At(d.Repo.Repo, main.Tip)
	if err != nil || team == nil {
		return err
	}
	others, err := sovereigns(d.Checkout, main, team)
	if err != nil {
		return err
	}
	branches := map[string][]string{}
	for _, s := range others {
		names, err := d.dropped(s, main, team)
		if err != nil {
			return err
		}
		for _, name := range names {
			branches[name] = append(branches[name], s.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(branches)) {
		d.note(Warning, leftoverFix, "a key of %s's was removed from %s, and still counts for changes into %s",
			name, main.Name, someBranches(branches[name]))
	}
	return nil
}

// dropped returns a branch's approvers with a key that the default branch had when they parted, and now lacks.
func (d *doctor) dropped(s sovereign, main checkout.Target, team *policy.Policy) ([]string, error) {
	var extra []*signing.Key
	for _, a := range s.policy.Approvers() {
		extra = append(extra, a.Keys...)
	}
	extra = slices.DeleteFunc(extra, func(k *signing.Key) bool { return approverWith(team, k) != "" })
	if len(extra) == 0 {
		return nil, nil
	}
	base, err := d.Repo.MergeBase(main.Tip, s.Tip)
	if err != nil {
		return nil, err
	}
	then, err := policy.At(d.Repo.Repo, base)
	if err != nil || then == nil {
		return nil, err
	}
	return namesWith(then, extra), nil
}
