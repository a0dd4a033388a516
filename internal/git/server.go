package git

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/refs"
)

// IsServer reports whether the repository is the team's own copy: it is bare, and
// has no remote that byleave would talk to.
func (r *Repo) IsServer() bool { return r.Bare() && r.git.Settings.Remote == "" }

// SetLogPrefix says where the repository has its logs and notes, if it is a
// server. Call it before any of them is read.
func (r *Repo) SetLogPrefix(prefix func() string) { r.git.LogPrefix = prefix }

// LogPrefix returns where the repository has its logs.
func (r *Repo) LogPrefix() string {
	if r.git.LogPrefix == nil {
		return refs.LogPrefix
	}
	return r.git.LogPrefix()
}

// HeadBranch returns the branch that HEAD leads to in the end, or "".
func (r *Repo) HeadBranch() (string, error) {
	branch, err := r.Branch()
	if err != nil || branch == "" {
		return "", err
	}
	ref, err := r.Dereference("refs/heads/" + branch)
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// Dereference returns the ref that an update of a full name would move. That is
// another one only if the name is symbolic. For a plain ref that git keeps in
// files, it starts no process.
func (r *Repo) Dereference(name string) (string, error) {
	if !r.git.Settings.Reftable && !mayBeSymbolic(filepath.Join(r.git.Common, name)) {
		return name, nil
	}
	final, err := r.git.Line("symbolic-ref", "-q", "--", name)
	if gitcmd.AnsweredNo(err) {
		return name, nil
	}
	return final, err
}

// mayBeSymbolic reports whether a ref's own file is there, and more than an id. A
// packed ref is never symbolic.
func mayBeSymbolic(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return false
	}
	value, _ := os.ReadFile(path) // git will say what is wrong with it
	return !info.Mode().IsRegular() || !gitcmd.IsID(strings.TrimSpace(string(value)))
}

// ZeroID returns the id by which git tells its hooks of no object.
func (r *Repo) ZeroID() string { return r.git.Settings.Format.ZeroID() }
