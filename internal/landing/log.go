package landing

import (
	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/refs"
)

// Log returns the target's grant log, from the base remote and no cache. The
// caller closes it.
func (l *Landing) Log() (*grants.Log, error) {
	name := grants.LogName(l.Target)
	if l.Remote == "" {
		tip, err := l.c.Repo.Tip(name)
		if err != nil {
			return nil, err
		}
		return grants.At(l.c.Repo.Repo, l.Target, tip)
	}
	// A change that moves the logs may have had its grant refused in the old
	// place. Reading both adds only what is signed, and hides no revocation.
	prefixes := []string{l.Policy.RemoteRefs}
	if l.Next != nil && l.Next.RemoteRefs != l.Policy.RemoteRefs {
		prefixes = append(prefixes, l.Next.RemoteRefs)
	}
	var tips []refs.ID
	for _, prefix := range prefixes {
		tip, err := l.c.Repo.FetchLog(l.Remote, prefix, name)
		if err != nil {
			return nil, unreachable(err)
		}
		tips = append(tips, tip)
	}
	if l.Policy.Once {
		// Receipts only restrict, so notes that somebody has spoiled must not stop every check.
		if err := l.c.Repo.PullNotes(l.Remote, l.Policy.RemoteRefs, l.c.Now()); err != nil {
			l.c.Notifyf("cannot read the receipts, so a spent grant may be missed: %v", err)
		}
	}
	return grants.At(l.c.Repo.Repo, l.Target, tips...)
}
