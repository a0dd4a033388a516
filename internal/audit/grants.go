package audit

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A State says whether a grant can still let anything in.
type State string

// The states.
const (
	Live    State = "live"
	Spent   State = "spent"   // it has landed, and serves only once
	Expired State = "expired" // its time is over, or the target has moved on from what it pins
	Ended   State = "revoked" // by a revocation, or by a change to the policy or its keys
)

// A Grant is one that an approver of the time has signed.
type Grant struct {
	ID       string    `json:"id"`
	Approver string    `json:"approver"`
	State    State     `json:"state"`
	Kind     string    `json:"kind"` // scope, pin or ratification
	Target   string    `json:"target"`
	Task     string    `json:"task,omitempty"`
	Branch   string    `json:"branch,omitempty"`
	Reason   string    `json:"reason"`
	Scope    []string  `json:"scope"` // of a pin, its paths
	Issued   time.Time `json:"issued"`
	Expires  time.Time `json:"expires,omitzero"`
	Detail   string    `json:"detail,omitempty"` // why it is not live
}

// Grants returns the grants of the query's target, or of every target, newest first.
func Grants(c *checkout.Checkout, q Query) ([]Grant, error) {
	own, err := fetchTarget(c, q.Target)
	if err != nil {
		return nil, err
	}
	a, err := open(c, own)
	if err != nil {
		return nil, err
	}
	all, err := a.grants()
	if err != nil {
		return nil, err
	}
	if q.Target == "" {
		more, err := otherTargetsGrants(c, own.Name)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	all = slices.DeleteFunc(all, func(g Grant) bool { return !q.selects(g) })
	if len(all) == 0 {
		return []Grant{}, a.checkApprover(q.Approver)
	}
	slices.SortFunc(all, func(a, b Grant) int { return cmp.Or(b.Issued.Compare(a.Issued), cmp.Compare(a.ID, b.ID)) })
	return all, nil
}

func (q Query) selects(g Grant) bool {
	reaches := func(written string) bool {
		it, err := scope.Parse(written)
		return err == nil && it.Overlaps(scope.ForPath(q.Path))
	}
	return !g.Issued.Before(q.Since) &&
		(q.Approver == "" || strings.EqualFold(g.Approver, q.Approver)) &&
		(q.Path == "" || slices.ContainsFunc(g.Scope, reaches))
}

func otherTargetsGrants(c *checkout.Checkout, own string) (all []Grant, err error) {
	logs, err := c.Repo.List(refs.LogPrefix + "/")
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{own: true}
	for _, log := range slices.Sorted(maps.Keys(logs)) {
		name, _ := url.PathUnescape(path.Base(log)) // a name that is not escaped is no target's
		if seen[name] || log != refname.Grants(name) && log != refname.Landed(name) {
			continue
		}
		seen[name] = true
		remote.FetchBranch(c, name)
		more, err := grantsOf(c, name)
		if err != nil {
			c.Notifyf("the grants for %s are not listed: %v", name, err)
		}
		all = append(all, more...)
	}
	return all, nil
}

func grantsOf(c *checkout.Checkout, name string) ([]Grant, error) {
	t, err := remote.FindTarget(c, name)
	if err != nil {
		return nil, err
	}
	a, err := open(c, t)
	if err != nil {
		return nil, err
	}
	return a.grants()
}

func (a *auditor) grants() (all []Grant, err error) {
	ordinary, err := allEntries(a.log)
	if err != nil {
		return nil, err
	}
	ratifications, err := allEntries(a.ratified)
	if err != nil {
		return nil, err
	}
	policies, err := a.allPolicies()
	if err != nil {
		return nil, err
	}
	now, err := permit.ForTask(a.c, forge.Any, a.target, "", "")
	if err != nil {
		return nil, err
	}
	unknown := 0
	for _, e := range slices.Concat(ordinary, ratifications) {
		signed := a.whoSigned(e, policies)
		if signed == nil {
			unknown++
			continue
		}
		g := describeGrant(signed)
		if g.State, g.Detail, err = a.stateOf(e, now); err != nil {
			return nil, err
		}
		all = append(all, g)
	}
	if unknown > 0 {
		a.c.Notifyf("left out %s that no approver of %s has ever signed", text.Count(unknown, "statement"), a.target.Name)
	}
	return all, nil
}

// whoSigned verifies an entry as of its own date, by any policy that the target has had.
func (a *auditor) whoSigned(e *grants.Entry, policies []*policy.Policy) *grants.Grant {
	fresh := *e
	fresh.Revoked = false
	for _, p := range policies {
		trust := permit.Trust(p, a.target.Name, e.Statement.Issued)
		trust.Revoked = nil
		trust.MaxTTL = math.MaxInt64
		g, err := trust.Verify(&fresh)
		if e.Statement.Landed != "" {
			g, err = trust.VerifyLanded(&fresh, e.Statement.Landed)
		}
		if err == nil {
			return g
		}
	}
	return nil
}

func describeGrant(signed *grants.Grant) Grant {
	s := signed.Statement()
	g := Grant{
		ID:       signed.ID(),
		Approver: signed.Approver(),
		Kind:     "scope",
		Target:   s.Target,
		Task:     s.Task,
		Branch:   s.Branch,
		Reason:   cmp.Or(s.Reason, s.Title),
		Scope:    s.Scope,
		Issued:   s.Issued,
		Expires:  s.Expires,
	}
	if s.Pin != nil {
		g.Kind = "pin"
		for _, f := range s.Pin.Files {
			g.Scope = append(g.Scope, f.Path)
		}
	}
	if s.Landed != "" {
		g.Kind = "ratification"
	}
	return g
}

// stateOf says how a grant that was once good stands now.
func (a *auditor) stateOf(e *grants.Entry, now *permit.Selection) (state State, detail string, err error) {
	s := e.Statement
	switch {
	case e.Revoked:
		return Ended, "was revoked", nil
	case s.Landed != "":
		return Spent, "ratifies " + text.Short(string(s.Landed)) + ", and lets nothing else in", nil
	}
	if step, used, err := a.usedUp(e); used || err != nil {
		return Spent, "landed with " + text.Short(string(a.steps[step].ID)), err
	}
	g, err := now.Verify(e)
	if rejection, ok := errors.AsType[*grants.Rejection](err); ok {
		if !a.c.Now().Before(s.Expires) {
			return Expired, rejection.Cause, nil
		}
		return Ended, rejection.Cause, nil
	}
	if err != nil {
		return "", "", err
	}
	switch cause, landed, err := now.Exhausted(g); {
	case landed:
		return Spent, cause, err
	case cause != "":
		return Expired, cause, err
	default:
		return Live, "", err
	}
}

// usedUp returns the step with which a grant for one landing had it.
func (a *auditor) usedUp(e *grants.Entry) (step int, used bool, err error) {
	s := e.Statement
	step, used = a.firstUse[e.ID]
	if s.Pin == nil || used {
		return step, used && (s.Pin != nil || s.Base != "" && !s.Keep), nil
	}
	span, err := a.landed(e)
	return max(span.last, 0), span != never, err
}
