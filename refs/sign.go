package refs

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/byleave/byleave/signing"
)

// signingTimeout bounds each use of a signing program, in case it asks after all.
const signingTimeout = 10 * time.Second

// signed returns the commit to push in place of ours, onto theirs. Where git
// signs every commit and can do so with nobody's help, that is a copy in which
// the user has signed each new commit, since the remote may take no others.
// Otherwise it is ours, and a remote that minds will say so.
//
// This clone's own ref stays as it is. The next fetch finds the same content on
// the remote, and takes up its commits.
func (r *Repo) signed(ours, theirs ID) ID {
	if !r.git.Settings.SignCommits || !r.signsUnattended() {
		return ours
	}
	tip, err := r.signCommits(ours, theirs)
	if err != nil {
		return ours
	}
	return tip
}

func (r *Repo) signsUnattended() bool {
	get, err := r.Config()
	if err != nil {
		return false
	}
	signer := signing.FromGit(get)
	signer.Env = r.git.Environ()
	signer.Dir = r.Root()
	ctx, cancel := context.WithTimeout(r.git.Context(), signingTimeout)
	defer cancel()
	unattended, err := signer.Unattended(ctx)
	return err == nil && unattended
}

// signCommits copies the commits that ours has and theirs lacks, from the first
// unsigned one on, and returns the copy of ours.
func (r *Repo) signCommits(ours, theirs ID) (ID, error) {
	args := []string{"-c", "core.commitGraph=false", "rev-list", "--topo-order", "--reverse", "--parents", string(ours)}
	if theirs != "" {
		args = append(args, "^"+string(theirs))
	}
	out, err := r.git.Output(append(args, "--")...)
	if err != nil {
		return "", err
	}
	copies := map[ID]ID{}
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		if err := r.signCommit(ID(ids[0]), ids[1:], copies); err != nil {
			return "", err
		}
	}
	return cmp.Or(copies[ours], ours), nil
}

// signCommit adds a signed copy of a commit to copies, unless it is signed and
// keeps its parents.
func (r *Repo) signCommit(id ID, parents []string, copies map[ID]ID) error {
	objects, err := r.read([]ID{id}, MaxBlob)
	if err != nil {
		return err
	}
	header, _, _ := bytes.Cut(objects[0].data, []byte("\n\n"))
	keep := bytes.Contains(header, []byte("\ngpgsig"))
	// The message is not copied: another writer may have chosen it.
	args := []string{"commit-tree", "-S", "-m", recordMessage, string(id) + "^{tree}"}
	for _, parent := range parents {
		copied := copies[ID(parent)]
		keep = keep && copied == ""
		args = append(args, "-p", cmp.Or(string(copied), parent))
	}
	if keep {
		return nil
	}
	ctx, cancel := context.WithTimeout(r.git.Context(), signingTimeout)
	defer cancel()
	signed, err := r.git.WithContext(ctx).Line(args...)
	copies[id] = ID(signed)
	return err
}
