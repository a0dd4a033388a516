package setup

import (
	"cmp"
	"errors"
	"strings"

	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/signing"
)

// expiresSoon is how long before a key expires the team should hear of it.
const expiresSoon = 30 * text.Day

func (d *doctor) keys() error {
	// Before any key is on the target, those that are on their way matter.
	team := d.policy
	if len(team.KeyFiles) == 0 {
		team = cmp.Or(policy.OnDisk(d.Repo.Root()), team)
		fix := "commit " + policy.KeysDir + " and get it onto " + d.target.Name
		if len(team.KeyFiles) == 0 {
			fix = "byleave key add " + ownName(d.Checkout) + ", then " + fix
		}
		d.note(Warning, fix, "%s has no approver's key, so protection only nudges", d.target.Name)
	}
	people := map[string]bool{}
	for _, a := range team.Approvers() {
		renew := "have " + a.Name + " extend or replace it, then run byleave key add " + a.Name + " FILE"
		for _, k := range a.Keys {
			if err := k.Check(d.Now()); err != nil {
				d.note(Warning, renew, "%s cannot sign: %v", a.Name, err)
				continue
			}
			people[a.Person] = true
			if left := k.Expires().Sub(d.Now()); !k.Expires().IsZero() && left < expiresSoon {
				d.note(Warning, renew, "%s's key expires in %s, and its grants with it", a.Name, text.Span(left))
			}
		}
	}
	switch {
	case len(people) == 0 && len(team.KeyFiles) > 0:
		d.note(Failure, "extend a key and add it again, or have an administrator merge a new one past the check",
			"no approver's key can sign, so nobody can grant")
	case len(people) == 1:
		d.note(Warning, "byleave key add NAME FILE, for a colleague or a spare key",
			"there is a sole approver; if that key is lost, nobody can grant or add another")
	default:
		d.unanimous(team, people)
	}
	err := errors.Join(d.leftovers(), d.ownKey(team))
	d.otherwise("%s can grant", text.List(team.Names(), "and"))
	return err
}

// unanimous warns of each entry that needs every one of its approvers who can
// sign. Replacing a key takes each entry's threshold, so one leaver would stop that too.
func (d *doctor) unanimous(team *policy.Policy, canSign map[string]bool) {
	for _, e := range team.Protect {
		people := map[string]bool{}
		var names []string
		for _, name := range team.Eligible(e) {
			if person := team.Person(name); canSign[person] && !people[person] {
				people[person] = true
				names = append(names, name)
			}
		}
		if len(names) > 0 && len(names) <= e.Threshold {
			d.note(Warning, "give it one more approver than its threshold",
				"the entry at %s:%d needs all of its approvers (%s), so one leaver would lock the policy", policy.ConfigPath, e.Line, strings.Join(names, ", "))
		}
	}
}

func (d *doctor) ownKey(team *policy.Policy) error {
	s, err := d.Signer()
	if err != nil {
		return err
	}
	key, err := s.PublicKey(d.Context())
	switch {
	case errors.Is(err, signing.ErrNoKey):
		d.note(Fine, "", "git has no signing key here, so you can ask for grants but give none")
	case err != nil:
		d.note(Warning, "correct git's user.signingkey", "your signing key cannot be read: %v", err)
	case approverWith(team, key) == "":
		d.note(Warning, "if you are to approve: byleave key add "+ownName(d.Checkout),
			"your key %s is not an approver's on %s, so your grants would not count", key.Fingerprint(), d.target.Name)
	default:
		d.guardedKey(s, key)
	}
	return nil
}

func (d *doctor) guardedKey(s signing.Settings, key *signing.Key) {
	fix := "give it a passphrase (ssh-keygen -p) and keep it out of ssh-agent, or use a hardware key"
	if key.Format() == signing.OpenPGP {
		fix = "give it a passphrase (gpg --passwd) that gpg-agent does not keep, or use a hardware key"
	}
	if open, err := s.Unattended(d.Context()); err != nil {
		d.note(Warning, "check that git commit -S works", "your key could not be tried: %v", err)
	} else if open {
		d.note(Warning, fix, "your key signs without a passphrase or a touch, so an agent on this machine could grant")
	}
}
