// Package grants makes and verifies byleave's signed permissions.
//
// A grant is a JSON [Statement] with a detached armored signature. Its id is the
// SHA-256 of the statement's bytes, and it is stored as ID.json and ID.sig in one
// commit of the log refs/byleave/grants/TARGET. Stock tools can check it: gpg
// --verify, or ssh-keygen -Y verify -n byleave.
//
// A scope grant comes before the work, and belongs to whoever names its task or
// branch. A pinned grant comes after the work, and is for exactly that content.
// A [Revocation] ends either. It is signed for attribution only, and holds even
// if its signature cannot be checked, because hiding one is the dangerous failure.
//
// A ratification is a statement that pins a commit which has already landed
// without a grant. It never expires and lets nothing else in. It is kept, with
// its revocations, in a log of its own: see [OpenLanded].
//
// Anyone who can push can put anything in a log, so what is read from one is an
// [Entry], which permits nothing. Only [Trust.Verify] yields a [Grant].
//
// The exported names and the stored formats are a promise: later releases keep
// them working.
package grants

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
	"github.com/byleave/byleave/signing"
)

// The types of record in a grant log.
const (
	grantType        = "grant"
	ratificationType = "ratification"
	revocationType   = "revocation"
)

// idDigits is the length of a grant's id.
const idDigits = 64

// A Statement is what an approver signs.
type Statement struct {
	Type    string    `json:"type"`    // set by Sign
	Version int       `json:"version"` // set by Sign
	Policy  string    `json:"policy"`  // the id in the target's config
	Target  string    `json:"target"`
	Task    string    `json:"task,omitempty"`
	Title   string    `json:"title,omitempty"`
	Reason  string    `json:"reason,omitempty"`
	Branch  string    `json:"branch,omitempty"` // the source branch, if known
	Scope   []string  `json:"scope,omitempty"`  // of a scope grant, from the repository's root
	Pin     *Pin      `json:"pin,omitempty"`    // of a pinned grant
	Issued  time.Time `json:"issued"`
	Expires time.Time `json:"expires,omitzero"` // zero in a ratification
	Nonce   string    `json:"nonce"`            // set by Sign

	// Keep lets a scope grant outlive its first landing, under a policy that would
	// spend it. To a release that lacks grants.once, such a grant is malformed.
	Keep bool `json:"keep,omitempty"`
	// Base is the target's tip when a scope grant was signed: only a later landing
	// can spend it. Like Keep, it is written only under grants.once.
	Base refs.ID `json:"base,omitempty"`
	// Landed makes the statement a ratification of this commit, whose files Pin holds.
	Landed refs.ID `json:"landed,omitempty"`
}

// A Pin is the content that a pinned grant is for.
type Pin struct {
	Commit refs.ID      `json:"commit"` // the target's tip when it was signed
	Files  []PinnedFile `json:"files"`
}

// A PinnedFile is a path as the target has it and as it would land.
type PinnedFile struct {
	Path   string  `json:"path"`
	Before Content `json:"before,omitzero"`
	After  Content `json:"after,omitzero"`
}

// Content is what a tree holds at a path. The zero Content is nothing.
type Content struct {
	Mode refs.Mode `json:"mode"`
	ID   refs.ID   `json:"blob"`
}

// A Revocation ends a grant for good.
type Revocation struct {
	Type    string    `json:"type"`    // set by Revoke
	Version int       `json:"version"` // set by Revoke
	Policy  string    `json:"policy"`
	Target  string    `json:"target"`
	Grant   string    `json:"grant"`
	Reason  string    `json:"reason,omitempty"`
	Issued  time.Time `json:"issued"`
}

// LogName returns the name of a target branch's grant log.
func LogName(target string) string { return refname.Grants(target) }

// Sign signs a statement with the user's key. The entry is not yet stored.
func Sign(ctx context.Context, signer signing.Settings, s Statement) (*Entry, error) {
	s.Type = grantType
	if s.Landed != "" {
		s.Type = ratificationType
		s.Expires = time.Time{}
	}
	s.Version = ledger.Version
	s.Nonce = ledger.RandomID() + ledger.RandomID()
	s.Issued = s.Issued.UTC().Truncate(time.Second)
	s.Expires = s.Expires.UTC().Truncate(time.Second)
	record, err := ledger.New(s)
	if err != nil {
		return nil, err
	}
	// What is checked and returned is what the bytes say, not what s held.
	e := &Entry{ID: record.ID, data: record.Data}
	if err := e.parse(); err != nil {
		return nil, err
	}
	signature, err := signer.Sign(ctx, record.Data)
	if err != nil {
		return nil, err
	}
	e.signatures = []string{string(signature)}
	return e, nil
}

// Store appends signed entries to this clone's logs for target: grants to one,
// and ratifications to the other.
func Store(repo *refs.Repo, target string, now time.Time, entries ...*Entry) error {
	var granted, landed []refs.Batch
	for _, e := range entries {
		for _, signature := range e.signatures {
			batch := ledger.Batch(ledger.Record{ID: e.ID, Data: e.data, Signature: []byte(signature)})
			if e.Statement.Landed != "" {
				landed = append(landed, batch)
			} else {
				granted = append(granted, batch)
			}
		}
	}
	if err := repo.Append(LogName(target), now, granted...); err != nil {
		return err
	}
	return repo.Append(refname.Landed(target), now, landed...)
}

// Revoke signs a revocation and appends it to this clone's log of grants, or of
// ratifications if that is where the clone has the statement.
func Revoke(ctx context.Context, repo *refs.Repo, signer signing.Settings, r Revocation) error {
	if !ledger.IsID(r.Grant, idDigits) {
		return fmt.Errorf("%q is not the full id of a grant", r.Grant)
	}
	log, err := logFor(repo, r.Target, r.Grant)
	if err != nil {
		return err
	}
	r.Type = revocationType
	r.Version = ledger.Version
	r.Issued = r.Issued.UTC().Truncate(time.Second)
	record, err := ledger.New(r)
	if err != nil {
		return err
	}
	if record.Signature, err = signer.Sign(ctx, record.Data); err != nil {
		return err
	}
	return repo.Append(log, r.Issued, ledger.Batch(record))
}

// parse reads the entry's statement. An unknown field could be a restriction,
// so it is refused.
func (e *Entry) parse() error {
	decoder := json.NewDecoder(bytes.NewReader(e.data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&e.Statement); err != nil {
		return err
	}
	if len(bytes.Trim(e.data[decoder.InputOffset():], " \t\r\n")) > 0 {
		return errors.New("it is more than one JSON object")
	}
	s := &e.Statement
	if err := s.validate(); err != nil {
		return err
	}
	e.pinned = s.Pin.byPath()
	e.items = make([]scope.Item, len(s.Scope))
	for i, written := range s.Scope {
		var err error
		if e.items[i], err = scope.Parse(written); err != nil {
			return fmt.Errorf("in its %w", err)
		}
	}
	return nil
}

// validate reports a field that is missing, or that does not go with the others.
func (s *Statement) validate() error {
	ratifies := s.Type == ratificationType
	switch {
	case s.Type != grantType && !ratifies || s.Version != ledger.Version:
		return errors.New("it is not a grant")
	case s.Policy == "" || s.Target == "" || s.Issued.IsZero() || s.Expires.IsZero() != ratifies:
		return errors.New("a grant states its policy, its target and its times")
	case (s.Pin == nil) == (len(s.Scope) == 0):
		return errors.New("a grant has either a scope or a pin")
	case s.Pin == nil && s.Task == "" && s.Branch == "":
		return errors.New("a scope grant names a task or a branch")
	case s.Pin != nil && (!gitcmd.IsID(string(s.Pin.Commit)) || len(s.Pin.Files) == 0):
		return errors.New("a pin names a commit and at least one file")
	case s.Keep && s.Pin != nil:
		return errors.New("only a scope grant can be kept")
	case s.Base != "" && (s.Pin != nil || !gitcmd.IsID(string(s.Base))):
		return errors.New("only a scope grant has a base, which is a commit")
	case !ratifies && s.Landed != "":
		return errors.New("only a ratification names a commit that has landed")
	case ratifies && (s.Pin == nil || !gitcmd.IsID(string(s.Landed))):
		return errors.New("a ratification names a commit that has landed, and pins its files")
	}
	return nil
}

// File returns what the pin says of path. It finds a file of a sorted pin, as
// byleave writes them, without reading the rest.
func (p *Pin) File(path string) (PinnedFile, bool) {
	if p == nil {
		return PinnedFile{}, false
	}
	i, found := slices.BinarySearchFunc(p.Files, path, func(f PinnedFile, path string) int { return strings.Compare(f.Path, path) })
	if !found {
		i = slices.IndexFunc(p.Files, func(f PinnedFile) bool { return f.Path == path })
	}
	if i < 0 {
		return PinnedFile{}, false
	}
	return p.Files[i], true
}

// byPath returns the pin's files. Of two with one path, the first counts.
func (p *Pin) byPath() map[string]PinnedFile {
	if p == nil {
		return nil
	}
	files := make(map[string]PinnedFile, len(p.Files))
	for _, f := range slices.Backward(p.Files) {
		files[f.Path] = f
	}
	return files
}
