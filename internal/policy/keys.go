package policy

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/signing"
)

// An Approver is a name under [KeysDir] with its keys.
type Approver struct {
	Name string
	Keys []*signing.Key
	// Person is the same for names that count once toward a threshold: those that
	// share a key, and those that differ only as ana and Ana do.
	Person string
}

type keyring struct {
	once      sync.Once
	approvers []Approver
}

// CheckName reports why name cannot be that of an approver, a group or a bot.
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

func isKeyFile(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".asc" || extension == ".pub"
}

// checkKeyFile reports why f is not a file of keys in dir.
func checkKeyFile(f File, dir string) error {
	if path.Dir(f.Path) != dir || !isKeyFile(f.Path) {
		return errors.New("a key file is " + dir + "/NAME.asc (OpenPGP) or NAME.pub (SSH); rename or remove this one")
	}
	if err := CheckName(f.Name()); err != nil {
		return err
	}
	_, err := signing.ParseKeys(f.Data)
	return err
}

func (p *Policy) readKey(f File) error {
	if err := checkKeyFile(f, KeysDir); err != nil {
		return err
	}
	p.KeyFiles = append(p.KeyFiles, f)
	return nil
}

// keysIn returns the keys in files that [checkKeyFile] has accepted.
func keysIn(files ...File) (all []*signing.Key) {
	for _, f := range files {
		keys, _ := signing.ParseKeys(f.Data) // they have parsed before
		all = append(all, keys...)
	}
	return all
}

// keysOf returns the keys in the files with this name.
func keysOf(files []File, name string) []*signing.Key {
	return keysIn(slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Name() != name })...)
}

// overlap reports whether one secret could sign for a key of a and a key of b.
func overlap(a, b []*signing.Key) bool {
	return slices.ContainsFunc(a, func(k *signing.Key) bool { return slices.ContainsFunc(b, k.Shares) })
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

// Approvers returns the approvers, sorted by name. A bot's key is never among theirs.
func (p *Policy) Approvers() []Approver {
	p.keyring.once.Do(func() {
		var list []Approver
		bots := keysIn(p.BotFiles...)
		for _, name := range p.Names() {
			keys := slices.DeleteFunc(keysOf(p.KeyFiles, name), func(k *signing.Key) bool { return slices.ContainsFunc(bots, k.Shares) })
			list = append(list, Approver{Name: name, Keys: keys, Person: name})
			for _, other := range list[:len(list)-1] {
				if overlap(keys, other.Keys) || scope.SamePath(name, other.Name) {
					rename(list, list[len(list)-1].Person, other.Person)
				}
			}
		}
		p.keyring.approvers = list
	})
	return p.keyring.approvers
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

// checkSigners finds the entries that name somebody without a key, or that
// nobody could satisfy. A policy may be written before its first key.
func (p *Policy) checkSigners() (problems, warnings []Problem) {
	for _, e := range p.Protect {
		at := func(format string, args ...any) Problem {
			return Problem{Path: ConfigPath, Line: e.Line, Message: fmt.Sprintf(format, args...)}
		}
		for _, name := range e.Bots {
			if !hasFile(p.BotFiles, name) {
				problems = append(problems, at("the bot %q has no key; add %s/%[1]s.pub or .asc, or correct the name", name, BotsDir))
			}
		}
		if len(p.KeyFiles) == 0 {
			continue
		}
		people := map[string]bool{}
		for _, name := range p.Eligible(e) {
			people[p.Person(name)] = true
			switch {
			case p.Person(name) != "":
			case strings.HasPrefix(name, "@"):
				problems = append(problems, at("there is no group %q; add it under groups, or correct the name", name[1:]))
			default:
				problems = append(problems, at("approver %q has no key in %s; add one with byleave key add, or correct the name", name, KeysDir))
			}
		}
		if len(people) >= e.Threshold {
			continue
		}
		unmet := at("the threshold is %d, and this entry has %s; add a key or lower the threshold", e.Threshold, text.Count(len(people), "distinct approver"))
		if twins := sameNames(p.Eligible(e)); len(twins) > 0 {
			// Such a policy was valid once, so it must not stop every change.
			unmet.Message = text.List(twins, "and") + " count as one, so " + unmet.Message
			warnings = append(warnings, unmet)
		} else {
			problems = append(problems, unmet)
		}
	}
	return problems, warnings
}

// sameNames returns the first two of names that a file system may take for one.
func sameNames(names []string) []string {
	for i, name := range names {
		if j := slices.IndexFunc(names[:i], func(other string) bool { return scope.SamePath(name, other) }); j >= 0 {
			return []string{names[j], name}
		}
	}
	return nil
}

func hasFile(files []File, name string) bool {
	return slices.ContainsFunc(files, func(f File) bool { return f.Name() == name })
}
