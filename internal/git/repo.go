// Package git is a repository as the rest of byleave sees it: all that refs
// offers, and the plumbing that is no promise to other programs. Each file adds
// one concept to [Repo].
package git

import (
	"context"

	"github.com/byleave/byleave/internal/friend"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/refs"
)

// A Repo is one work tree of a repository, or a bare repository. It is safe for
// concurrent use.
type Repo struct {
	*refs.Repo
	git *gitcmd.Runner
}

// Open is [refs.Open], and starts no more processes than it does.
func Open(ctx context.Context, dir string, opt refs.Options) (*Repo, error) {
	repo, err := refs.Open(ctx, dir, opt)
	if err != nil {
		return nil, err
	}
	return &Repo{Repo: repo, git: friend.Runner(repo)}, nil
}

// Bare reports whether the repository has no work tree.
func (r *Repo) Bare() bool { return r.git.Settings.Bare }
