package task

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// An Offer is a finished change that has been pushed for merging.
type Offer struct {
	Target string
	Head   refs.ID
	Branch string // empty if it is a fork's, or not known
	PR     int
}

// Request returns what the check would be run with.
func (o Offer) Request() landing.Request {
	return landing.Request{Forge: forge.Any, Target: o.Target, Head: string(o.Head), PR: o.PR, Sources: strings.Fields(o.Branch)}
}

// A Need is the check's verdict on an offer, in brief.
type Need struct {
	Paths   []string // that wait for a signature
	Missing []string // who can give one
	Short   int      // how many of them must, at least
	// Obstacle is a block that no grant would lift, or what stands in the way of a verdict.
	Obstacle string

	Grants   []string  // the ids of those that were made for it, whether they count or not
	Signers  []string  // of those that it relies on
	Pinned   []string  // the paths that pins let in
	PinnedAt time.Time // when the last of those was signed
}

// Passes reports whether the check would let the offer in.
func (n Need) Passes() bool { return len(n.Paths) == 0 && n.Obstacle == "" }

// Answers reports whether pins were signed for a declared item after it was declared.
func (n Need) Answers(d board.Declaration) bool {
	return !d.At.Truncate(time.Second).After(n.PinnedAt) && slices.ContainsFunc(n.Pinned, d.Item.Reaches)
}

// Needs judges offers by this clone's copies, and remembers the verdicts from one
// command to the next. It is for display; whatever signs or merges judges afresh.
type Needs struct {
	c       *checkout.Checkout
	known   map[string]needMemo // by branch or pull request
	changed bool
}

// A needMemo is one verdict, with what it was derived from.
type needMemo struct {
	Need
	Commits string    // the head, and the tips that hold the policy
	Logs    string    // the tips of the grants and the receipts; empty if it takes no grant
	Until   time.Time // when a grant or a key behind it may have expired
}

// maxNeedAge bounds how long a key can have expired unnoticed.
const maxNeedAge = time.Hour

func needsPath(c *checkout.Checkout) string { return c.Repo.CachePath("needs") }

// LoadNeeds returns what earlier commands have saved.
func LoadNeeds(c *checkout.Checkout) *Needs {
	n := &Needs{c: c, known: map[string]needMemo{}}
	if value, ok := cache.Load(needsPath(c), ""); ok {
		_ = json.Unmarshal([]byte(value), &n.known) // they can be worked out again
	}
	return n
}

// Save keeps the verdicts for the next command.
func (n *Needs) Save() {
	if !n.changed {
		return
	}
	maps.DeleteFunc(n.known, func(_ string, m needMemo) bool { return !n.c.Now().Before(m.Until) })
	if data, err := json.Marshal(n.known); err == nil {
		_ = cache.Store(needsPath(n.c), "", string(data)) // they can be worked out again
	}
}

func (o Offer) key() string { return cache.Name(o.Target, o.Branch, forge.Any.HeadRefs(o.PR)[0]) }

// Knows reports whether an offer's verdict is at hand, so that its commit need not be.
func (n *Needs) Knows(o Offer) bool {
	now, err := n.stamp(o)
	m := n.known[o.key()]
	return err == nil && m.Commits == now.Commits && (m.Logs == "" || m.Logs == now.Logs) && n.c.Now().Before(m.Until)
}

func (n *Needs) stamp(o Offer) (needMemo, error) {
	c := n.c
	main, mainErr := c.DefaultTarget()
	target, targetErr := c.TargetNamed(o.Target)
	log, logErr := c.Repo.Tip(grants.LogName(o.Target))
	notes, notesErr := c.Repo.Ref(refname.Notes)
	m := needMemo{Commits: string(o.Head + " " + target.Tip + " " + main.Tip), Logs: string(log + " " + notes)}
	return m, errors.Join(mainErr, targetErr, logErr, notesErr)
}

// Of returns what an offer needs. Its target must have been fetched.
func (n *Needs) Of(o Offer) (Need, error) {
	if n.Knows(o) {
		return n.known[o.key()].Need, nil
	}
	m, err := n.stamp(o)
	if err != nil {
		return Need{}, err
	}
	m.Until = n.c.Now().Add(maxNeedAge)
	err = m.judge(n.c, o)
	switch {
	case errors.Is(err, landing.ErrContained), errors.Is(err, landing.ErrNoPolicy): // it needs nothing
	case errors.Is(err, gitcmd.ErrConflict):
		m.Obstacle = err.Error()
	case err != nil:
		return Need{Obstacle: err.Error()}, n.c.Context().Err() // it may pass, so it is not kept
	}
	if m.Passes() && len(m.Signers) == 0 {
		m.Logs = ""
		m.Until = n.c.Now().Add(board.Idle)
	}
	n.known[o.key()] = m
	n.changed = true
	return m.Need, nil
}

func (m *needMemo) judge(c *checkout.Checkout, o Offer) error {
	request := o.Request()
	request.Fetched = true
	l, err := landing.Open(c, request)
	if err != nil {
		return err
	}
	defer l.Close()
	log, err := c.Grants(o.Target)
	if err != nil {
		return err
	}
	v, err := l.Judge(log)
	if err != nil {
		return err
	}
	m.take(v)
	for _, path := range m.Paths {
		permits, err := l.Selection().Permits(path)
		if err != nil {
			return err
		}
		m.Grants = append(m.Grants, idsOf(permits)...)
	}
	m.Grants = unique(m.Grants)
	return nil
}

func idsOf(p judge.Permits) (ids []string) {
	for _, g := range p.Scopes {
		ids = append(ids, g.ID())
	}
	for _, pin := range p.Pins {
		ids = append(ids, pin.ID())
	}
	for _, rejected := range p.Rejected {
		ids = append(ids, rejected.Entry.ID)
	}
	return ids
}

func (m *needMemo) take(v judge.Verdict) {
	for _, f := range v.Blocks() {
		if len(f.Approvers) == 0 {
			m.Obstacle = cmp.Or(m.Obstacle, f.Headline())
		}
	}
	m.Paths, m.Missing = Lacking(v.Findings)
	m.Short = Short(v.Findings)
	for _, use := range v.Uses {
		s := use.Grant.Statement()
		m.Grants = append(m.Grants, use.Grant.ID())
		m.Signers = append(m.Signers, use.Grant.Approver())
		if s.Expires.Before(m.Until) {
			m.Until = s.Expires
		}
		if s.Pin != nil {
			m.Pinned = append(m.Pinned, use.Path)
			m.PinnedAt = slices.MaxFunc([]time.Time{m.PinnedAt, s.Issued}, time.Time.Compare)
		}
	}
	m.Signers = unique(m.Signers)
	m.Pinned = unique(m.Pinned)
}

// Lacking returns the paths of the blocks that a signature would lift, and who can give one.
func Lacking(findings []judge.Finding) (paths, approvers []string) {
	for _, f := range findings {
		if f.Blocks() && len(f.Approvers) > 0 {
			paths = append(paths, f.Path)
			approvers = append(approvers, f.Approvers...)
		}
	}
	return unique(paths), unique(approvers)
}

// Short returns how many more people must sign for the neediest of some findings.
func Short(findings []judge.Finding) (n int) {
	for _, f := range findings {
		if f.Blocks() && len(f.Approvers) > 0 {
			n = max(n, 1, f.Shortfall.Wanted-f.Shortfall.Have)
		}
	}
	return n
}

// Whom puts in words that n of some approvers must sign: "ana or bo", "ana and bo", "2 of ana, bo and cy".
func Whom(n int, approvers []string) string {
	switch {
	case n <= 1:
		return text.List(approvers, "or")
	case n == len(approvers):
		return text.List(approvers, "and")
	}
	return fmt.Sprintf("%d of %s", n, text.List(approvers, "and"))
}
