package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/signing"
)

// An Approver is a name under [KeysDir] with its keys.
type Approver struct {
	Name string
	Keys []*signing.Key
	// Person is the same for names that share a key, which count once toward a
	// threshold.
	Person string
}

type keyring struct {
	once      sync.Once
	approvers []Approver
}

// CheckName reports why name cannot be an approver's.
func CheckName(name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.@+", r)
	}
	if name == "" || len(name) > 100 || strings.ContainsFunc(name, odd) || strings.ContainsAny(name[:1], "-.") {
		return fmt.Errorf("%q cannot be an approver's name; use letters, digits and - _ . @ +", name)
	}
	return nil
}

// KeyPath returns the file that holds an approver's keys of one format.
func KeyPath(name string, format signing.Format) string {
	if format == signing.SSH {
		return KeysDir + "/" + name + ".pub"
	}
	return KeysDir + "/" + name + ".asc"
}

// Name returns the approver whose key file f is.
func (f File) Name() string { return strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path)) }

func (p *Policy) readKey(f File) error {
	if extension := strings.ToLower(path.Ext(f.Path)); path.Dir(f.Path) != KeysDir || extension != ".asc" && extension != ".pub" {
		return errors.New("a key file is " + KeysDir + "/NAME.asc (OpenPGP) or NAME.pub (SSH); rename or remove this one")
	}
	if err := CheckName(f.Name()); err != nil {
		return err
	}
	if _, err := signing.ParseKeys(f.Data); err != nil {
		return err
	}
	p.KeyFiles = append(p.KeyFiles, f)
	return nil
}

// Names returns the approvers' names without reading their keys.
func (p *Policy) Names() []string {
	var names []string
	for _, f := range p.KeyFiles {
		names = append(names, f.Name())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Approvers returns the approvers, sorted by name.
func (p *Policy) Approvers() []Approver {
	p.keyring.once.Do(func() {
		var list []Approver
		for _, name := range p.Names() {
			a := Approver{Name: name, Person: name}
			for _, f := range p.KeyFiles {
				if f.Name() == name {
					keys, _ := signing.ParseKeys(f.Data) // readKey kept only files that parse
					a.Keys = append(a.Keys, keys...)
				}
			}
			list = append(list, a)
			for _, other := range list[:len(list)-1] {
				if a.shares(other) {
					rename(list, list[len(list)-1].Person, other.Person)
				}
			}
		}
		p.keyring.approvers = list
	})
	return p.keyring.approvers
}

func (a Approver) shares(other Approver) bool {
	return slices.ContainsFunc(a.Keys, func(k *signing.Key) bool { return slices.ContainsFunc(other.Keys, k.Shares) })
}

func rename(list []Approver, from, to string) {
	for i := range list {
		if list[i].Person == from {
			list[i].Person = to
		}
	}
}

// Person returns who is behind an approver's name, or "" for an unknown name.
func (p *Policy) Person(name string) string {
	for _, a := range p.Approvers() {
		if a.Name == name {
			return a.Person
		}
	}
	return ""
}

// Eligible returns the names that may grant for an entry.
func (p *Policy) Eligible(e Entry) []string {
	if len(e.Approvers) > 0 {
		return e.Approvers
	}
	return p.Names()
}

// checkApprovers reports the entries that nobody could satisfy. A policy may be
// written before its first key.
func (p *Policy) checkApprovers() {
	if len(p.KeyFiles) == 0 {
		return
	}
	for _, e := range p.Protect {
		people := map[string]bool{}
		for _, name := range p.Eligible(e) {
			people[p.Person(name)] = true
			if p.Person(name) == "" {
				p.problem(ConfigPath, Problem{Line: e.Line, Message: fmt.Sprintf(
					"approver %q has no key in %s; add one with byleave key add, or correct the name", name, KeysDir)})
			}
		}
		if len(people) < e.Threshold {
			p.problem(ConfigPath, Problem{Line: e.Line, Message: fmt.Sprintf(
				"the threshold is %d, and this entry has %s; add a key or lower the threshold", e.Threshold, text.Count(len(people), "distinct approver"))})
		}
	}
}
