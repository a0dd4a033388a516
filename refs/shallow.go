package refs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/cache"
)

// CutAt reports whether a shallow clone's history ends at commit, which then
// only seems to have no parents.
func (r *Repo) CutAt(commit ID) bool { return slices.Contains(r.shallowCommits(), string(commit)) }

// Shallow reports whether this clone lacks the start of some history.
func (r *Repo) Shallow() bool { return len(r.shallowCommits()) > 0 }

// Deepen gives a shallow clone its whole history: from remote, which holds
// branch, and then from any other remote that is needed, such as a fork.
func (r *Repo) Deepen(remote, branch string) error {
	if !r.Shallow() {
		return nil
	}
	defer r.lockRemote()()
	err := r.retry(retryTimeout, func() error {
		if !r.Shallow() { // another process came first
			return nil
		}
		return r.fetch(remote, []string{"--unshallow"}, "refs/heads/"+branch)
	})
	for _, other := range r.git.Settings.Remotes {
		if other != remote && err == nil && r.Shallow() {
			// What this fails to bring shows up as a history without a merge base.
			_ = r.fetch(other, []string{"--unshallow"}, mirror("refs/heads/", localPrefix+"fetched/"+cache.Name(other, "heads")+"/"))
		}
	}
	return err
}

// shallowCommits returns the commits whose parents this clone lacks.
func (r *Repo) shallowCommits() []string {
	data, _ := os.ReadFile(filepath.Join(r.git.Common, "shallow")) // most clones have none
	return strings.Fields(string(data))
}
