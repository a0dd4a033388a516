package receive

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/refs"
)

// A kind is what a ref is to the door.
type kind int

const (
	other kind = iota
	target
	log
	notes
)

// A layout says which of a repository's refs are guarded.
type layout struct {
	main checkout.Target
	// ahead is the branches that do not exist, and would be the default if they did.
	ahead      []string
	adopted    bool     // the default branch has a policy
	patterns   []string // its targets
	prefixes   []string // where the logs are, and where they were before any remote_refs
	ignoreCase bool
}

// readLayout starts no process unless the default branch has moved, so a push to
// any other ref costs next to nothing.
func readLayout(c *checkout.Checkout) (layout, error) {
	main, err := c.DefaultTarget()
	if err != nil {
		return layout{}, err
	}
	names, err := c.DefaultNames()
	if err != nil {
		return layout{}, err
	}
	l := layout{main: main, ahead: names, prefixes: []string{refs.LogPrefix}, ignoreCase: c.Repo.Settings().IgnoreCase}
	if main.Tip == "" {
		return l, nil
	}
	l.ahead = names[:slices.Index(names, main.Name)]
	answer, err := cache.Remember(c.Repo.CachePath("layout"), string(main.Tip), func() (string, error) {
		p, err := lastSoundPolicy(c, main.Tip)
		if p == nil {
			return "", err
		}
		return strings.Join(append([]string{p.RemoteRefs}, p.Targets...), " "), nil
	})
	if answer != "" {
		words := strings.Split(answer, " ")
		l.adopted = true
		l.prefixes = append(l.prefixes, words[0])
		l.patterns = words[1:]
	}
	return l, err
}

// maxBroken bounds the search for a config that can be read.
const maxBroken = 100

// lastSoundPolicy returns the policy at tip or, if its config cannot be read, the
// last one that could. A broken config must not open the other targets.
func lastSoundPolicy(c *checkout.Checkout, tip refs.ID) (*policy.Policy, error) {
	p, err := policy.At(c.Repo.Repo, tip)
	if err != nil || p == nil || p.ID != "" {
		return p, err
	}
	commits, err := c.Repo.Commits(refs.Walk{From: tip, Path: policy.ConfigPath, FirstParent: true, Limit: maxBroken})
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		if earlier, err := policy.At(c.Repo.Repo, commit.ID); err != nil || earlier != nil && earlier.ID != "" {
			return earlier, err
		}
	}
	return p, nil
}

func (l layout) kindOf(ref string) kind {
	for _, prefix := range l.prefixes {
		if ref == refname.RemoteNotes(prefix) {
			return notes
		}
		if refname.IsOurs(prefix, ref) {
			return log
		}
	}
	branch, ok := strings.CutPrefix(ref, branchPrefix)
	governing := policy.Policy{Targets: l.patterns}
	if ok && (branch == l.main.Name || slices.Contains(l.ahead, branch) || governing.Governs(branch)) {
		return target
	}
	return other
}

// checkName reports a ref that is not guarded, but would stand in the way of one that is.
func (l layout) checkName(ref string) error {
	for _, prefix := range l.prefixes {
		if refname.Obstructs(prefix, ref) {
			return fmt.Errorf("that name would keep byleave from making its logs under %s; choose another", prefix)
		}
	}
	return nil
}

// checkCase reports a ref that is not guarded, but has the same file as one that is.
func (l layout) checkCase(ref string) error {
	if !l.ignoreCase {
		return nil
	}
	lower := layout{main: checkout.Target{Name: strings.ToLower(l.main.Name)}, patterns: toLower(l.patterns), prefixes: toLower(l.prefixes)}
	if lower.kindOf(strings.ToLower(ref)) != other {
		return errors.New("on this server's disk that is the name of a target or a log, as letter case does not count; choose another")
	}
	return nil
}

func toLower(names []string) (lower []string) {
	for _, name := range names {
		lower = append(lower, strings.ToLower(name))
	}
	return lower
}
