package approve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A Kind is what an item asks for.
type Kind string

// The kinds.
const (
	ScopeItem  Kind = "scope"  // a declaration, before the work
	PinItem    Kind = "pin"    // a finished change that was asked for, or that the check would block
	LandedItem Kind = "landed" // a change that the target took without a grant
)

// An Item is one thing that waits for a signature. Its texts are other people's.
type Item struct {
	Kind       Kind     `json:"kind"`
	Target     string   `json:"target"`
	Task       string   `json:"task"`
	Branch     string   `json:"branch"` // empty for a fork's
	PR         int      `json:"pr"`
	Commit     refs.ID  `json:"commit"`
	Paths      []string `json:"paths"`      // of a scope item, its scope
	Missing    []string `json:"missing"`    // who can still sign
	Signatures int      `json:"signatures"` // how many of them must, at least

	Title   string `json:"title"`
	From    string `json:"from"`
	URL     string `json:"url,omitempty"`
	Fork    bool   `json:"fork"`
	Draft   bool   `json:"draft"`
	Foreign bool   `json:"foreign"` // the target is not one of this clone's
}

// A Listing is what the inbox holds.
type Listing struct {
	Items []Item `json:"requests"`
	// Gaps says what could not be looked at, and what to do about that.
	Gaps []string `json:"gaps"`

	partial bool // the forge did not answer this time
}

// Of returns the items of one kind.
func (l Listing) Of(kind Kind) []Item {
	return slices.DeleteFunc(slices.Clone(l.Items), func(it Item) bool { return it.Kind != kind })
}

// An Inbox finds what waits for a signature, whoever's. It needs no key.
type Inbox struct {
	c     *checkout.Checkout
	pulls *pulls

	Target string // if set, only its items are listed
}

// NewInbox returns the inbox of a checkout.
func NewInbox(c *checkout.Checkout) *Inbox { return &Inbox{c: c, pulls: &pulls{c: c}} }

// Refresh fetches the logs and the target. After an error, this clone's copies can still be listed.
func (x *Inbox) Refresh() (unreachable error) {
	x.c.Reload()
	x.pulls.forget()
	remote.FetchTarget(x.c, x.Target)
	_, unreachable = remote.Fetch(x.c)
	return unreachable
}

// A survey is one listing in the making.
type survey struct {
	*Inbox
	branches *remote.Branches
	own      []checkout.Target
	current  map[string]bool // the targets that have been fetched
	gaps     []string
	partial  bool
}

// List returns the scope items, then the pins, then the landings, each oldest first.
func (x *Inbox) List() (Listing, error) {
	s, changes, err := x.survey()
	if err != nil {
		return Listing{}, err
	}
	changes = s.withPulls(changes)
	if err := s.judge(changes); err != nil {
		return Listing{}, err
	}
	declared, err := s.scopeItems(changes)
	return s.listing(declared, changes), err
}

// ListFinished is [Inbox.List] without the declared scopes, and without the pull
// requests that nobody has asked for. It uses no token.
func (x *Inbox) ListFinished() (Listing, error) {
	s, changes, err := x.survey()
	if err != nil {
		return Listing{}, err
	}
	err = s.judge(changes)
	return s.listing(nil, changes), err
}

// survey begins a listing, and returns the changes that were asked for.
func (x *Inbox) survey() (*survey, []offered, error) {
	s := &survey{Inbox: x, branches: remote.BranchesOf(x.c), current: map[string]bool{}, gaps: []string{}}
	if err := s.findTargets(); err != nil {
		return nil, nil, err
	}
	changes, err := s.askedFor()
	return s, changes, err
}

func (s *survey) listing(declared []Item, changes []offered) Listing {
	items := append([]Item{}, slices.Concat(declared, s.pinItems(changes), s.landedItems())...)
	for i, it := range items {
		items[i].Foreign = !slices.ContainsFunc(s.own, func(t checkout.Target) bool { return t.Name == it.Target })
	}
	return Listing{Items: items, Gaps: s.gaps, partial: s.partial}
}

func (s *survey) wants(target string) bool { return s.Target == "" || s.Target == target }

func (s *survey) gapf(format string, args ...any) {
	s.gaps = append(s.gaps, fmt.Sprintf(format, args...))
}

// fetch brings a target up to date, once.
func (s *survey) fetch(target string) {
	if !s.current[target] {
		s.current[target] = true
		_, _ = s.branches.Fetch(target) // judging says what is wrong with it
	}
}

// findTargets fetches this clone's targets, including those that are new on the remote.
func (s *survey) findTargets() error {
	p, err := s.c.Policy()
	if err != nil {
		return err
	}
	if err := p.Err(); err != nil {
		return err
	}
	if _, err := remote.FindTarget(s.c, s.Target); err != nil {
		return err
	}
	home, _ := s.c.Target() // reading the policy took both
	main, _ := s.c.DefaultTarget()
	s.current[main.Name] = true
	s.current[cmp.Or(s.Target, home.Name)] = true
	if governing, err := s.c.TargetPolicy(main); err == nil && len(governing.Targets) > 0 {
		for _, name := range slices.Sorted(maps.Keys(s.branches.All())) {
			if governing.Governs(name) && s.wants(name) {
				s.fetch(name)
			}
		}
	}
	s.own, err = ownTargets(s.c)
	return err
}

// ownTargets returns the policy's targets, and the work tree's if that is another.
func ownTargets(c *checkout.Checkout) ([]checkout.Target, error) {
	targets, err := c.Targets()
	if err != nil {
		return nil, err
	}
	home, err := c.Target()
	if err == nil && !slices.Contains(targets, home) {
		targets = append(targets, home)
	}
	return targets, err
}

// isTarget reports whether a branch is one of this clone's targets. Anybody who can
// push can make any other, with a policy of his own.
func isTarget(c *checkout.Checkout, name string) bool {
	targets, _ := ownTargets(c) // if they cannot be read, it is not known to be one
	return slices.ContainsFunc(targets, func(t checkout.Target) bool { return t.Name == name })
}

// scopeItems returns the declarations that wait, but for those that pins stand in for.
func (s *survey) scopeItems(changes []offered) ([]Item, error) {
	b, err := s.c.Board()
	if err != nil {
		return nil, err
	}
	all, err := b.Tasks()
	if err != nil {
		return nil, err
	}
	for _, t := range all {
		if t.Open(s.c.Now()) && s.wants(t.Target) {
			s.fetch(t.Target)
		}
	}
	tasks, err := task.Overview(s.c, false)
	if err != nil {
		return nil, err
	}
	var items []Item
	for _, t := range tasks {
		if t.State != task.Pending || !s.wants(t.Target) {
			continue
		}
		it, err := s.scopeItem(t.ID, changes)
		if err != nil {
			return nil, err
		}
		if len(it.Paths) > 0 {
			items = append(items, it)
		}
	}
	return items, nil
}

func (s *survey) scopeItem(id string, changes []offered) (Item, error) {
	t, err := task.Find(s.c, id)
	if err != nil {
		return Item{}, err
	}
	status, err := task.StatusOf(s.c, t)
	it := Item{Kind: ScopeItem, Target: t.Target, Task: t.ID, Branch: t.Branch, Title: t.Title, From: t.Owner}
	for _, declared := range status.Items {
		superseded := func(o offered) bool { return o.isWorkOf(t) && o.supersedes(declared) }
		if declared.State == task.Pending && !slices.ContainsFunc(changes, superseded) {
			it.Paths = append(it.Paths, declared.Item.String())
			it.Missing = append(it.Missing, declared.Approvers...)
			it.Signatures = max(it.Signatures, declared.Missing)
		}
	}
	slices.Sort(it.Missing)
	it.Missing = slices.Compact(it.Missing)
	return it, err
}

// landedItems returns what this clone's targets have taken without a grant.
func (s *survey) landedItems() (items []Item) {
	for _, t := range s.own {
		if !s.wants(t.Name) {
			continue
		}
		all, err := s.unsigned(t, s.c.Now().Add(-audit.Window))
		if err != nil {
			s.gapf("cannot tell what has landed on %s without a grant: %v", text.Line(t.Name), err)
		}
		for _, l := range all {
			it := Item{Kind: LandedItem, Target: t.Name, Commit: l.Commit, Title: l.Subject, From: l.Author}
			it.Paths, it.Missing = task.Lacking(l.Findings)
			it.Signatures = task.Short(l.Findings)
			if len(it.Paths) > 0 && !l.AwaitsReceipt(s.c, t.Name) {
				items = append(items, it)
			}
		}
	}
	return items
}

// unsigned fetches the receipts only if history alone does not account for everything.
func (s *survey) unsigned(t checkout.Target, since time.Time) ([]audit.Landed, error) {
	all, err := audit.Unsigned(s.c, t, since)
	if len(all) == 0 || err != nil || s.c.Remote() == "" {
		return all, err
	}
	before, _ := s.c.Repo.Ref(refname.Notes) // the audit has read it
	audit.FetchReceipts(s.c)
	if after, _ := s.c.Repo.Ref(refname.Notes); after == before {
		return all, nil
	}
	return audit.Unsigned(s.c, t, since)
}
