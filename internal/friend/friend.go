// Package friend lets byleave's own packages reach some parts of refs that are no
// promise to other programs, and so cannot be exported there.
//
// Package refs sets the variables as it is initialized. Since it imports this
// package, its types cannot be named here: repo is a *refs.Repo.
package friend

import "github.com/byleave/byleave/internal/gitcmd"

var (
	// Runner returns the runner of git that repo uses.
	Runner func(repo any) *gitcmd.Runner

	// SkimLog is ReadLog for a whole log, except that a file whose name ends in
	// suffix holds the id of its blob in place of its content.
	SkimLog func(repo any, tip, suffix string) ([]map[string][]byte, error)

	// IsCommit reports whether the repository has a commit with a full id.
	IsCommit func(repo any, id string) bool

	// CheckTrees reports a malformed tree that after has and before lacks.
	CheckTrees func(repo any, before, after string) error
)
