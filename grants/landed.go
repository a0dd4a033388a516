package grants

import (
	"errors"

	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
	"github.com/byleave/byleave/signing"
)

// OpenLanded is [Open] for the log of target's ratifications.
func OpenLanded(repo *refs.Repo, target string) (*Log, error) {
	return openLog(repo, refname.Landed(target), ratificationType)
}

// LandedAt is [At] for the log of target's ratifications.
func LandedAt(repo *refs.Repo, target string, tips ...refs.ID) (*Log, error) {
	return readLog(repo, refname.Landed(target), ratificationType, tips)
}

// Ratifying returns the ratifications of a commit, oldest first. Only a log of
// ratifications has any.
func (l *Log) Ratifying(commit refs.ID) ([]*Entry, error) { return l.list(landedKey + string(commit)) }

// VerifyLanded is [Trust.Verify] for a ratification of commit. The Trust should
// be that of the policy before the commit. The result speaks for that commit
// alone: it must never be offered for another change.
//
// A ratification never expires, so it outlives a key that was good at its date.
func (t Trust) VerifyLanded(e *Entry, commit refs.ID) (*Grant, error) {
	g, err := t.read(e)
	if err != nil {
		return nil, err
	}
	s := g.entry.Statement
	if s.Landed == "" || s.Landed != commit {
		return nil, reject(e, "does not ratify %s", text.Short(string(commit)))
	}
	if err := t.checkIssued(e, s); err != nil {
		return nil, err
	}
	key, err := t.signer(e, t.Now)
	if errors.Is(err, signing.ErrExpired) {
		key, err = t.signer(e, s.Issued)
	}
	if err != nil {
		return nil, rejectSignature(e, err)
	}
	g.approvers = t.Holders(key)
	return g, nil
}

// logFor returns the name of the log in which a revocation of id belongs.
func logFor(repo *refs.Repo, target, id string) (string, error) {
	ratified, err := holds(OpenLanded, repo, target, id)
	if ratified {
		return refname.Landed(target), nil
	}
	if err != nil {
		// Junk among the ratifications must not keep a grant from being revoked.
		if granted, _ := holds(Open, repo, target, id); !granted {
			return "", err
		}
	}
	return LogName(target), nil
}

// holds reports whether a log has the very statement that id is the hash of.
// Anyone can store another under that name.
func holds(open func(*refs.Repo, string) (*Log, error), repo *refs.Repo, target, id string) (bool, error) {
	log, err := open(repo, target)
	if err != nil {
		return false, err
	}
	defer log.Close()
	e, err := log.Entry(id)
	return e != nil && e.intact(), err
}
