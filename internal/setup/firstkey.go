package setup

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/signing"
)

// addFirstKey makes the user the approver of a repository that has none. Where
// it cannot, it tells her how to become one, and the rest of init goes ahead.
func (p *plan) addFirstKey(existing *policy.Policy, confirm func(string) bool) error {
	_, theirs, err := targetPolicy(p.c)
	if err != nil {
		return err
	}
	name := ownName(p.c)
	key, err := ownKey(p.c)
	for _, team := range []*policy.Policy{policy.OnDisk(p.root), theirs} {
		if team == nil || len(team.KeyFiles) == 0 {
			continue
		}
		if err == nil && approverWith(team, key) == "" {
			p.stepf("The approvers are %s, and your key was not added. To become one, run: byleave key add %s", text.List(team.Names(), "and"), name)
		}
		return nil
	}
	if errors.Is(err, signing.ErrNoKey) {
		key = p.offerSSHKey(name, confirm)
		if key == nil {
			return nil
		}
	} else if err != nil {
		p.warnf("Your git signing key was not added: %v. Mend that, then run: byleave key add %s", err, name)
		return nil
	}
	if err := key.Check(p.c.Now()); err != nil {
		p.warnf("Your git signing key was not added: %v. Then run: byleave key add %s", err, name)
		return nil
	}
	p.Approver = name
	return p.addKeys(cmp.Or(existing, policy.Default()), name, []*signing.Key{key})
}

// approverWith returns the name under which a policy has key, or "".
func approverWith(p *policy.Policy, key *signing.Key) string {
	for _, a := range p.Approvers() {
		if slices.ContainsFunc(a.Keys, func(k *signing.Key) bool { return k.Fingerprint() == key.Fingerprint() }) {
			return a.Name
		}
	}
	return ""
}

// offerSSHKey returns the key that the user agrees to sign with, or nil.
func (p *plan) offerSSHKey(name string, confirm func(string) bool) *signing.Key {
	path, key := p.findSSHKey()
	shown := "~/.ssh/" + text.Shell(filepath.Base(path))
	making := ""
	if key == nil {
		shown = "~/.ssh/byleave.pub"
		making = "ssh-keygen -t ed25519 -f ~/.ssh/byleave\n"
	} else if confirm != nil && !p.DryRun && confirm("Git has no signing key here. Sign grants with "+shown+", and set that in this repository's git config?") {
		p.first = append(p.first, func() error {
			return cmp.Or(p.c.Repo.SetConfig("gpg.format", "ssh"), p.c.Repo.SetConfig("user.signingkey", path))
		})
		return key
	}
	p.stepf("Git has no signing key here, so nobody can grant yet. Use one with a passphrase, which an agent cannot type:\n"+
		"%sgit config gpg.format ssh\ngit config user.signingkey %s\nbyleave key add %s %[2]s", making, shown, name)
	return nil
}

// findSSHKey returns the user's best SSH key: one on a hardware token if she has it.
func (p *plan) findSSHKey() (path string, key *signing.Key) {
	home := cmp.Or(p.c.Getenv("HOME"), p.c.Getenv("USERPROFILE"))
	if home == "" {
		return "", nil
	}
	for _, pattern := range []string{"id_*_sk.pub", "id_ed25519.pub", "id_*.pub", "*.pub"} {
		paths, _ := filepath.Glob(filepath.Join(home, ".ssh", pattern)) // no match, no offer
		for _, path := range paths {
			if keys, err := readKeys(path); err == nil && keys[0].Check(p.c.Now()) == nil {
				return path, keys[0]
			}
		}
	}
	return "", nil
}

// ownName derives an approver's name from the user's git identity.
func ownName(c *checkout.Checkout) string {
	get, _ := c.Repo.Config() // without an identity there is still a name
	mailbox, host, _ := strings.Cut(get("user.email"), "@")
	if strings.HasPrefix(host, "users.noreply.") {
		// Forges put the account's number before its name.
		if i := strings.IndexAny(mailbox, "+-"); i > 0 && strings.Trim(mailbox[:i], "0123456789") == "" {
			mailbox = mailbox[i+1:]
		}
	}
	mailbox, _, _ = strings.Cut(mailbox, "+")
	for _, name := range []string{mailbox, strings.Join(strings.Fields(get("user.name")), "-"), c.Getenv("USER")} {
		name = strings.ToLower(name)
		if policy.CheckName(name) == nil {
			return name
		}
	}
	return "owner"
}
