package refs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/gitcmd"
)

// fetch runs git fetch for refspecs alone, touching no other ref.
func (r *Repo) fetch(remote string, options []string, refspecs ...string) error {
	gc := r.watchGC()
	args := r.git.QuietWrite()
	if gc.running || slices.Contains(options, "--refetch") {
		args = append(args, "-c", "fetch.unpackLimit=1") // see gcWatch
	}
	args = append(args, "fetch", "--progress", "--no-tags", "--no-prune-tags", "--no-write-fetch-head",
		"--no-recurse-submodules", "--no-auto-gc", "--no-write-commit-graph", "--refmap=")
	_, err := r.git.Remote(slices.Concat(args, options, []string{"--", remote}, refspecs)...)
	switch err = r.raced(err); {
	case err == nil || errors.Is(err, errRace):
		return err
	case (gc.running || gc.began()) && gitcmd.Mentions(err, "index-pack", "unpack-objects", "necessary objects", "nonexistent object"): // swept away
		return fmt.Errorf("%w: %w", errRace, err)
	}
	return fmt.Errorf("%w from %s: %w", ErrFetch, remote, err)
}

// mirror returns the refspec that copies every ref which starts with from. An
// exact name would not do: git fails on a missing one as on a dead remote, and
// may settle for a branch that merely ends in it.
func mirror(from, to string) string { return "+" + from + "*:" + to + "*" }

// fetchLogs copies the remote's refs that start with from, whole, to those that
// start with dir+base. It returns the refs in dir.
func (r *Repo) fetchLogs(remote, from, dir, base string) (map[string]ID, error) {
	gc := r.watchGC()
	options := []string{"--prune", "--no-filter"}
	refspec := mirror(from, dir+base)
	if err := r.fetch(remote, options, refspec); err != nil {
		return nil, err
	}
	tips, err := r.List(dir)
	if err != nil || len(tips) == 0 {
		return tips, err
	}
	var ids []string
	for _, tip := range tips {
		ids = append(ids, string(tip))
	}
	// By id, because git 2.39 hangs on a --refetch whose pattern matches nothing.
	if gc.began() {
		if err := r.fetch(remote, []string{"--refetch", "--no-filter"}, ids...); err != nil {
			return nil, err
		}
	}
	shallow := r.shallowCommits()
	if len(shallow) == 0 {
		return tips, nil
	}
	roots, err := r.git.Output(append([]string{"rev-list", "--max-parents=0"}, ids...)...)
	if err != nil || !slices.ContainsFunc(shallow, func(id string) bool { return strings.Contains(roots, id) }) {
		return tips, err
	}
	// One less than git's infinity, which would deepen every branch too.
	if err := r.fetch(remote, append(options, "--depth=2147483646"), refspec); err != nil {
		return nil, err
	}
	return r.List(dir)
}

// push moves a ref on the remote forward to id. The user's hooks, options and
// certificates are for code: they would run her tests, open a merge request or
// ask for her key on every record.
func (r *Repo) push(remote string, id ID, ref string) error {
	args := r.git.QuietWrite("-c", "push.pushOption=")
	if slices.Contains(r.git.Settings.Remotes, remote) {
		args = append(args, "-c", "remote."+remote+".mirror=false")
	}
	out, err := r.git.Remote(append(args, "push", "--porcelain", "--progress", "--no-verify", "--no-follow-tags", "--no-signed",
		"--recurse-submodules=no", "--", remote, string(id)+":"+ref)...)
	if err == nil {
		return nil
	}
	for line := range strings.Lines(out) {
		status := strings.Split(strings.TrimSpace(line), "\t")
		if len(status) != 3 || status[0] != "!" || strings.HasPrefix(status[2], "[remote failure]") {
			continue
		}
		lost := []string{"[rejected]", "failed to update ref", "failed to lock", "cannot lock", "incorrect old value", "already exists", "does not exist"}
		if slices.ContainsFunc(lost, func(phrase string) bool { return strings.Contains(status[2], phrase) }) {
			return fmt.Errorf("cannot push %s to %s: %w: %w", ref, remote, errRace, err)
		}
		if !strings.Contains(status[2], "unpacker error") {
			return fmt.Errorf("%w of %w", ErrRefused, &gitcmd.Refusal{Ref: ref, Status: status[2], Cause: err})
		}
	}
	return fmt.Errorf("cannot push %s to %s: %w", ref, remote, err)
}

// pushesElsewhere reports whether a push to remote may reach another repository
// than a fetch from it.
func (r *Repo) pushesElsewhere(remote string) bool {
	return r.git.Settings.RewritesPushes || slices.Contains(r.git.Settings.OwnPushRoute, remote)
}

func errPushedElsewhere(remote string) error {
	return fmt.Errorf("a push to %s leads to another repository than its url, where the team reads the logs (see pushurl and pushInsteadOf in git config); "+
		"name a remote that does both with git config byleave.remote", remote)
}

// RemoteHead asks the remote for its default branch. It returns "" if the remote
// has none.
func (r *Repo) RemoteHead(remote string) (string, error) {
	out, err := r.git.Remote("ls-remote", "--symref", "--", remote, "HEAD")
	if err != nil {
		return "", fmt.Errorf("%w from %s: %w", ErrFetch, remote, err)
	}
	for line := range strings.Lines(out) {
		if rest, ok := strings.CutPrefix(line, "ref: refs/heads/"); ok && strings.HasSuffix(rest, "\tHEAD\n") {
			return strings.TrimSuffix(rest, "\tHEAD\n"), nil
		}
	}
	return "", nil
}

// Fetch returns what the remote holds now at each of the full ref names, with
// their history, whatever this clone believed. A ref that it lacks has the
// empty ID. No branch or remote-tracking ref moves.
func (r *Repo) Fetch(remote string, names ...string) (map[string]ID, error) {
	if len(names) == 0 { // git would fetch what the user has configured
		return nil, nil
	}
	defer r.lockRemote()()
	to := localPrefix + "fetched/" + cache.Name(remote) + "/"
	var refspecs []string
	for _, name := range names {
		// A folder for each, or main* and main-2* would fetch one ref twice.
		refspecs = append(refspecs, mirror(name, to+cache.Name(name)+"/tip"))
	}
	if err := r.retry(retryTimeout, func() error { return r.fetch(remote, []string{"--prune"}, refspecs...) }); err != nil {
		return nil, err
	}
	tips := map[string]ID{}
	for _, name := range names {
		var err error
		if tips[name], err = r.Ref(to + cache.Name(name) + "/tip"); err != nil {
			return nil, err
		}
	}
	return tips, nil
}

// FetchLog returns the tip of the remote's own copy of a log, or "" if it has
// none. This clone's copy is left alone.
func (r *Repo) FetchLog(remote, prefix, log string) (tip ID, err error) {
	defer r.lockRemote()()
	err = r.retry(retryTimeout, func() error {
		tips, err := r.fetchLogs(remote, prefix+"/"+log, localPrefix+"fetched/"+cache.Name(remote, prefix, log)+"/", "tip")
		tip = tips["tip"]
		return err
	})
	return tip, err
}

// FetchCommit gets a commit from the remote by its id.
func (r *Repo) FetchCommit(remote string, id ID) error { return r.fetch(remote, nil, string(id)) }

// FetchBranch updates the remote-tracking ref of one branch, as git fetch would.
func (r *Repo) FetchBranch(remote, branch string) error {
	name := "refs/heads/" + branch
	tips, err := r.Fetch(remote, name)
	if err != nil || tips[name] == "" || !slices.Contains(r.git.Settings.Remotes, remote) {
		return err
	}
	tracking := "refs/remotes/" + remote + "/" + branch
	return r.retry(retryTimeout, func() error {
		old, err := r.Ref(tracking)
		if err != nil || old == tips[name] {
			return err
		}
		return r.swap(tracking, old, tips[name])
	})
}

// RemoteBranches asks the remote for the tip of each of its branches.
func (r *Repo) RemoteBranches(remote string) (map[string]ID, error) {
	tips, err := r.lsRemote(remote, "--heads")
	branches := make(map[string]ID, len(tips))
	for name, tip := range tips {
		branches[strings.TrimPrefix(name, "refs/heads/")] = tip
	}
	return branches, err
}

// ListRemote returns the refs whose full names start with one of prefixes, as
// the remote has them now. It fetches nothing.
func (r *Repo) ListRemote(remote string, prefixes ...string) (map[string]ID, error) {
	var patterns []string
	for _, prefix := range prefixes {
		patterns = append(patterns, prefix+"*")
	}
	tips, err := r.lsRemote(remote, "--refs", patterns...)
	// To git, a pattern may match the tail of a name too.
	maps.DeleteFunc(tips, func(name string, _ ID) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	return tips, err
}

func (r *Repo) lsRemote(remote, option string, patterns ...string) (map[string]ID, error) {
	out, err := r.git.Remote(append([]string{"ls-remote", option, "--", remote}, patterns...)...)
	if err != nil {
		return nil, fmt.Errorf("%w from %s: %w", ErrFetch, remote, err)
	}
	tips := map[string]ID{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		tips[name] = ID(id)
	}
	return tips, nil
}
