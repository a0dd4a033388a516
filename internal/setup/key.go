package setup

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/signing"
)

// A KeyView is one approver's key, as the user sees it.
type KeyView struct {
	Name        string         `json:"name"`
	Format      signing.Format `json:"format"`
	Fingerprint string         `json:"fingerprint"`
	Expires     time.Time      `json:"expires,omitzero"`
	Status      string         `json:"status"`       // valid, expired, revoked, weak or unusable
	OnTarget    bool           `json:"on_target"`    // only then do its grants count
	InWorkTree  bool           `json:"in_work_tree"` // false once it is removed here
}

func keyStatus(k *signing.Key, now time.Time) string {
	switch err := k.Check(now); {
	case err == nil:
		return "valid"
	case errors.Is(err, signing.ErrRevoked):
		return "revoked"
	case errors.Is(err, signing.ErrExpired):
		return "expired"
	case errors.Is(err, signing.ErrWeak):
		return "weak"
	}
	return "unusable"
}

// Keys lists the keys of the work tree and of the target, by name.
func Keys(c *checkout.Checkout) ([]KeyView, error) {
	_, theirs, err := targetPolicy(c)
	if err != nil {
		return nil, err
	}
	ours := policy.OnDisk(c.Repo.Root())
	if ours == nil && theirs == nil {
		return nil, checkout.ErrNoPolicy
	}
	views := []KeyView{}
	for _, p := range []*policy.Policy{ours, theirs} {
		if p == nil {
			continue
		}
		for _, a := range p.Approvers() {
			for _, k := range a.Keys {
				i := slices.IndexFunc(views, func(v KeyView) bool { return v.Name == a.Name && v.Fingerprint == k.Fingerprint() })
				if i < 0 {
					i = len(views)
					views = append(views, KeyView{Name: a.Name, Format: k.Format(), Fingerprint: k.Fingerprint(),
						Expires: k.Expires().UTC(), Status: keyStatus(k, c.Now()), InWorkTree: p == ours})
				}
				views[i].OnTarget = p == theirs
			}
		}
	}
	for _, problem := range cmp.Or(ours, theirs).Problems {
		c.Notifyf("%v", problem)
	}
	slices.SortStableFunc(views, func(a, b KeyView) int { return strings.Compare(a.Name, b.Name) })
	return views, nil
}

// A KeyResult is what [AddKey] or [RemoveKey] did.
type KeyResult struct {
	Name         string   `json:"name"`
	Fingerprints []string `json:"fingerprints"`
	Changes      []Change `json:"changes"`
	Warnings     []string `json:"warnings"`
	Steps        []string `json:"steps"`
}

// AddKey makes name an approver in the work tree, with the keys in the file at
// path, in stdin if that is "-", or with the user's git key if it is empty.
func AddKey(c *checkout.Checkout, name, path string, stdin io.Reader) (*KeyResult, error) {
	p := newPlan(c)
	current, err := p.keyPolicy(name)
	if err != nil {
		return nil, err
	}
	keys, err := givenKeys(c, path, stdin)
	if err != nil {
		return nil, err
	}
	if err := p.addKeys(current, name, keys); err != nil {
		return nil, err
	}
	config, err := p.read(policy.ConfigPath)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(config, []byte(ownersStart)) && !slices.Contains(current.Names(), name) {
		p.stepf("To give %s the entries that CODEOWNERS names them for: byleave init --codeowners", name)
	}
	return p.finishKeys(name, keys)
}

// RemoveKey takes all of an approver's keys out of the work tree.
func RemoveKey(c *checkout.Checkout, name string) (*KeyResult, error) {
	p := newPlan(c)
	current, err := p.keyPolicy(name)
	if err != nil {
		return nil, err
	}
	i := slices.Index(current.Names(), name)
	if i < 0 {
		return nil, fmt.Errorf("there is no approver %q; byleave key list shows who there is", name)
	}
	config, err := p.read(policy.ConfigPath)
	if err != nil {
		return nil, err
	}
	kept := []policy.File{{Path: policy.ConfigPath, Data: config}}
	for _, f := range current.KeyFiles {
		if f.Name() == name {
			p.files = append(p.files, file{Path: f.Path, Old: f.Data, What: "key"})
		} else {
			kept = append(kept, f)
		}
	}
	after := policy.Parse(kept)
	usable := func(a policy.Approver) bool {
		return slices.ContainsFunc(a.Keys, func(k *signing.Key) bool { return k.Check(c.Now()) == nil })
	}
	if !slices.ContainsFunc(after.Approvers(), usable) {
		return nil, fmt.Errorf("%s has the last key that can sign, and without one nobody could grant; first add another with byleave key add", name)
	}
	for _, problem := range after.Problems {
		if !slices.Contains(current.Problems, problem) {
			return nil, fmt.Errorf("%s was not removed, as the policy would be invalid: %w", name, problem)
		}
	}
	p.warnf("Once this is on the target, the grants that %s signed no longer count.", name)
	if err := p.warnOfLeftovers(current.Approvers()[i], after); err != nil {
		return nil, err
	}
	return p.finishKeys(name, current.Approvers()[i].Keys)
}

// keyPolicy returns the policy in which name's keys are about to change.
func (p *plan) keyPolicy(name string) (*policy.Policy, error) {
	if err := policy.CheckName(name); err != nil {
		return nil, err
	}
	current := policy.OnDisk(p.root)
	if current == nil {
		return nil, checkout.ErrNoPolicy
	} else if current.ID == "" {
		return nil, current.Err()
	}
	for _, other := range current.Names() {
		if other != name && strings.EqualFold(other, name) && !slices.Contains(current.Names(), name) {
			return nil, fmt.Errorf("%q differs from the approver %q only in letter case; use that name, or another", name, other)
		}
	}
	return current, nil
}

func (p *plan) finishKeys(name string, keys []*signing.Key) (*KeyResult, error) {
	if err := p.apply(); err != nil {
		return nil, err
	}
	err := p.adviseCommit()
	r := &KeyResult{Name: name, Changes: p.Changes, Warnings: p.Warnings, Steps: p.Steps}
	for _, k := range keys {
		r.Fingerprints = append(r.Fingerprints, k.Fingerprint())
	}
	return r, err
}

func ownKey(c *checkout.Checkout) (*signing.Key, error) {
	s, err := c.Signer()
	if err != nil {
		return nil, err
	}
	return s.PublicKey(c.Context())
}

func givenKeys(c *checkout.Checkout, path string, stdin io.Reader) ([]*signing.Key, error) {
	switch path {
	case "":
		k, err := ownKey(c)
		return []*signing.Key{k}, err
	case "-":
		return parseKeys("standard input", stdin)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Dir, path)
	}
	return readKeys(path)
}

func readKeys(path string) ([]*signing.Key, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; give an SSH .pub file or the output of gpg --armor --export", err)
	}
	defer f.Close()
	return parseKeys(path, f)
}

func parseKeys(name string, r io.Reader) ([]*signing.Key, error) {
	data, err := io.ReadAll(io.LimitReader(r, policy.MaxFile+1))
	if err != nil {
		return nil, err
	}
	keys, err := signing.ParseKeys(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return keys, nil
}

// addKeys plans the files that hold name's keys, one for each format.
func (p *plan) addKeys(current *policy.Policy, name string, keys []*signing.Key) error {
	for _, k := range keys {
		path := policy.KeyPath(name, k.Format())
		i := slices.IndexFunc(p.files, func(f file) bool { return f.Path == path })
		if i < 0 {
			old, err := p.read(path)
			if err != nil {
				return err
			}
			i = len(p.files)
			p.files = append(p.files, file{Path: path, Old: old, New: old, What: "key"})
		}
		var err error
		if p.files[i].New, err = p.withKey(p.files[i], k); err != nil {
			return err
		}
		for _, a := range current.Approvers() {
			if a.Name != name && slices.ContainsFunc(a.Keys, k.Shares) {
				p.warnf("%s already has this key, so %[1]s and %s count as one approver.", a.Name, name)
			}
		}
	}
	return nil
}

// withKey returns a key file that holds k: in place of an older copy of the
// same certificate, and else after the keys that are there.
func (p *plan) withKey(f file, k *signing.Key) ([]byte, error) {
	var have []*signing.Key
	if len(f.New) > 0 {
		var err error
		if have, err = signing.ParseKeys(f.New); err != nil {
			return nil, fmt.Errorf("%s: %w; mend or delete that file, and try again", f.Path, err)
		}
	}
	if err := k.Check(p.c.Now()); err != nil {
		return nil, fmt.Errorf("no key was added: %w", err)
	}
	i := slices.IndexFunc(have, func(old *signing.Key) bool { return old.Fingerprint() == k.Fingerprint() })
	switch {
	case i < 0 && len(f.New) > 0 && !bytes.HasSuffix(f.New, []byte("\n")):
		return slices.Concat(f.New, []byte("\n"), k.Marshal()), nil
	case i < 0:
		return slices.Concat(f.New, k.Marshal()), nil
	case !k.Refreshes(have[i]):
		return nil, fmt.Errorf("%s has a copy of this certificate with parts that are newer, or missing from yours; "+
			"import that file into gpg and export the key again", f.Path)
	case have[i].Refreshes(k):
		return f.New, nil
	}
	have[i] = k
	var data []byte
	for _, k := range have {
		data = append(data, k.Marshal()...)
	}
	return data, nil
}
