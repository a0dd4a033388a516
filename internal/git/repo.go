// Package git is a repository as the rest of byleave sees it: all that refs
// offers, and the plumbing that is no promise to other programs. Each file adds
// one concept to [Repo].
package git

import (
	"context"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/refs"
)

// A Repo is one work tree of a repository. It is safe for concurrent use.
type Repo struct {
	*refs.Repo
	git *gitcmd.Runner
}

// Open is [refs.Open], and starts no more processes than it does.
func Open(ctx context.Context, dir string, opt refs.Options) (*Repo, error) {
	at, err := gitcmd.Locate(dir)
	if err != nil {
		return nil, err
	}
	repo, err := refs.Open(ctx, at.Root, opt)
	if err != nil {
		return nil, err
	}
	return &Repo{Repo: repo, git: gitcmd.New(ctx, at, opt.Env, opt.NoLazyFetch)}, nil
}

// Close stops the processes and removes the temporary files that r made.
func (r *Repo) Close() {
	r.Repo.Close()
	r.git.Close()
}
