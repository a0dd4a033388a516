package grants

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/signing"
)

// An Entry is a statement as a log holds it: a claim, not yet a permission.
type Entry struct {
	ID        string
	Statement Statement
	Revoked   bool // the log holds a revocation of it

	data       []byte
	signatures []string // anyone can add a bad one, so any good one serves
	items      []scope.Item
	pinned     map[string]PinnedFile
}

func (e *Entry) intact() bool { return ledger.Record{ID: e.ID, Data: e.data}.Intact() }

// Mentions reports whether the entry's scope or pin takes in the file at path.
func (e *Entry) Mentions(path string) bool {
	_, pinned := e.pinned[path]
	if e.pinned == nil { // the caller may have made the entry
		_, pinned = e.Statement.Pin.File(path)
	}
	return pinned || slices.ContainsFunc(e.items, func(it scope.Item) bool { return it.Reaches(path) })
}

// An Approver is a name in the target's policy, with its keys.
type Approver struct {
	Name string
	Keys []*signing.Key
}

// Trust is what the target's policy says about grants, and the time.
type Trust struct {
	Policy    string // its id
	Target    string
	Approvers []Approver
	MaxTTL    time.Duration
	Revoked   []string // ids, or prefixes of them
	Now       time.Time
}

// skew is how far an approver's clock may run ahead of the verifier's.
const skew = 5 * time.Minute

// A Rejection is an entry that does not count, and why.
type Rejection struct {
	Entry *Entry
	Cause string // completes "grant 4be1 …"
}

func (r *Rejection) Error() string { return "grant " + text.Short(r.Entry.ID) + " " + r.Cause }

func reject(e *Entry, format string, args ...any) error {
	return &Rejection{Entry: e, Cause: fmt.Sprintf(format, args...)}
}

// Verify returns the grant that an entry holds, or a [*Rejection]. Whether the
// grant belongs to a given change is for the caller to say.
func (t Trust) Verify(e *Entry) (*Grant, error) {
	g, err := t.read(e)
	if err != nil {
		return nil, err
	}
	s := g.entry.Statement
	if s.Landed != "" {
		return nil, reject(e, "ratifies %s, and lets nothing else in", text.Short(string(s.Landed)))
	}
	if !t.Now.Before(s.Expires) {
		return nil, reject(e, "expired %s ago", text.Span(t.Now.Sub(s.Expires)))
	}
	if err := t.checkIssued(e, s); err != nil {
		return nil, err
	}
	if s.Expires.Sub(s.Issued) > t.MaxTTL {
		return nil, reject(e, "lasts longer than the policy's max_ttl of %s", text.Span(t.MaxTTL))
	}
	key, err := t.signer(e, t.Now)
	if err != nil {
		return nil, rejectSignature(e, err)
	}
	g.approvers = t.Holders(key)
	return g, nil
}

// read returns what e's bytes say, if that is for this policy and not revoked.
// Its times and its signature are still to be checked.
func (t Trust) read(e *Entry) (*Grant, error) {
	if !e.intact() {
		return nil, reject(e, "was altered after it was signed")
	}
	// The exported statement is the caller's to change; the signed bytes are not.
	g := &Grant{entry: Entry{ID: e.ID, data: e.data}}
	if err := g.entry.parse(); err != nil {
		return nil, reject(e, "is malformed: %v", err)
	}
	switch s := g.entry.Statement; {
	case e.Revoked:
		return nil, reject(e, "was revoked")
	case slices.ContainsFunc(t.Revoked, func(id string) bool { return strings.HasPrefix(e.ID, id) }):
		return nil, reject(e, "is revoked in the policy")
	case s.Policy != t.Policy:
		return nil, reject(e, "was made for another policy id")
	case s.Target != t.Target:
		return nil, reject(e, "is for another target, %s", s.Target)
	}
	return g, nil
}

func (t Trust) checkIssued(e *Entry, s Statement) error {
	if s.Issued.After(t.Now.Add(skew)) {
		return reject(e, "is not valid yet: it is dated %s ahead", text.Span(s.Issued.Sub(t.Now)))
	}
	return nil
}

func rejectSignature(e *Entry, err error) error {
	switch {
	case errors.Is(err, signing.ErrUnknownKey):
		return reject(e, "is signed by an unknown key, not one in the target's policy")
	case errors.Is(err, signing.ErrBadSignature):
		return reject(e, "was altered or forged: %v", err)
	}
	return reject(e, "cannot be trusted: %v", err)
}

// signer returns the key behind the first of e's signatures that is good at a time.
func (t Trust) signer(e *Entry, at time.Time) (*signing.Key, error) {
	var keys []*signing.Key
	for _, a := range t.Approvers {
		keys = append(keys, a.Keys...)
	}
	cause := errors.New("it has no signature")
	for i, signature := range e.signatures {
		key, err := signing.Verify(keys, e.data, []byte(signature), at)
		if err == nil {
			return key, nil
		}
		// Junk that was added later must not drown the news that a key has expired.
		if i == 0 || errors.Is(cause, signing.ErrBadSignature) || errors.Is(cause, signing.ErrUnknownKey) && !errors.Is(err, signing.ErrBadSignature) {
			cause = err
		}
	}
	return nil, cause
}

// Holders returns the names under which the policy lists key.
func (t Trust) Holders(key *signing.Key) []string {
	var names []string
	for _, a := range t.Approvers {
		if slices.ContainsFunc(a.Keys, func(k *signing.Key) bool { return k.Fingerprint() == key.Fingerprint() }) {
			names = append(names, a.Name)
		}
	}
	return names
}

// A Grant is a statement whose signature, times and standing have been verified.
type Grant struct {
	entry     Entry
	approvers []string
}

// ID returns the SHA-256 of the statement, in hexadecimal.
func (g *Grant) ID() string { return g.entry.ID }

// Statement returns what was signed.
func (g *Grant) Statement() Statement { return g.entry.Statement }

// Approver returns the signer's name.
func (g *Grant) Approver() string { return g.approvers[0] }

// SignedBy reports whether the policy lists the signing key under one of names.
func (g *Grant) SignedBy(names []string) bool {
	return slices.ContainsFunc(g.approvers, func(name string) bool { return slices.Contains(names, name) })
}

// CoversPath reports whether the grant's scope allows any change to a file.
func (g *Grant) CoversPath(path string) bool {
	return g.any(func(it scope.Item) bool { return it.IsPath() && it.Reaches(path) })
}

// CoversSymbol reports whether the grant's scope allows a change to a symbol.
func (g *Grant) CoversSymbol(path, name, kind string) bool {
	return g.CoversPath(path) || g.any(func(it scope.Item) bool { return it.Names(path, name, kind) })
}

// Waives reports whether the grant's scope sets a rule aside in a file.
func (g *Grant) Waives(rule, path string) bool {
	return g.any(func(it scope.Item) bool { return it.Rule != "" && it.Rule == rule && it.Reaches(path) })
}

// Contains reports whether the grant's scope takes in all of a scope item.
func (g *Grant) Contains(item string) bool {
	other, err := scope.Parse(item)
	return err == nil && g.any(func(it scope.Item) bool { return it.Contains(other) })
}

// Pins reports whether the grant is pinned to exactly this change of a file.
func (g *Grant) Pins(change PinnedFile) bool {
	pinned, ok := g.entry.pinned[change.Path]
	return ok && pinned == change
}

func (g *Grant) any(f func(scope.Item) bool) bool { return slices.ContainsFunc(g.entry.items, f) }
