package git

import "github.com/byleave/byleave/internal/gitcmd"

// The ways in which Resolve fails on a revision. Only after ErrNoCommit is it
// safe to try another name.
var (
	ErrNoCommit  = gitcmd.ErrNoCommit
	ErrAmbiguous = gitcmd.ErrAmbiguous
)
