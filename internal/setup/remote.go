package setup

import (
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// ownLogs names the two logs that this work tree goes by.
func (d *doctor) ownLogs() []string { return []string{board.Log, grants.LogName(d.target.Name)} }

// remote compares the remote's refs with this clone's, and fetches nothing.
func (d *doctor) remote() error {
	remote := d.Repo.Settings().Remote
	switch {
	case remote == "":
		d.note(Warning, "git remote add origin URL", "there is no remote, so requests and grants stay in this clone")
		return nil
	case d.Offline:
		d.note(Fine, "", "%s was not asked, because of --offline", remote)
		return nil
	}
	branch := "refs/heads/" + d.target.Name
	prefix := d.policy.RemoteRefs + "/"
	tips, err := d.Repo.ListRemote(remote, branch, prefix)
	if err != nil {
		d.note(Failure, "check the URL and your credentials with: git ls-remote "+text.Shell(remote), "%v", err)
		return nil
	}
	if tips[branch] == "" {
		d.note(Warning, "push it, or name the target with git config byleave.target BRANCH", "%s has no branch %s", remote, d.target.Name)
	} else if tips[branch] != d.target.Tip {
		d.note(Warning, "git fetch "+text.Shell(remote), "%s has moved on %s, so the hook may go by an old policy", d.target.Name, remote)
	}
	for _, log := range d.ownLogs() {
		tip, err := d.Repo.Tip(log)
		if err != nil {
			return err
		}
		if tip != tips[prefix+log] {
			d.note(Warning, "byleave sync", "this clone and %s differ on the log %s", remote, log)
		}
	}
	d.otherwise("%s answers, and is level with this clone", remote)
	return nil
}

func (d *doctor) logs() error {
	d.Notify = nil // reading a log would tell of skipped records too
	for _, log := range d.ownLogs() {
		switch skipped, err := d.skipped(log); {
		case err != nil:
			d.note(Failure, "upgrade byleave if a record is newer; else run git fsck, then byleave sync", "the log %s cannot be read: %v", log, err)
		case len(skipped) > 0:
			d.note(Warning, "they count for nothing; to see who wrote them: git log "+text.Shell(refs.LogPrefix+"/"+log),
				"the log %s has %s, such as %s", log, text.Count(len(skipped), "malformed record"), skipped[0])
		}
	}
	if remote := d.Repo.Settings().Remote; remote != "" {
		unpublished, err := d.Repo.Unpublished(remote, d.policy.RemoteRefs)
		if err != nil {
			return err
		}
		slices.Sort(unpublished)
		if len(unpublished) > 0 {
			d.note(Warning, "byleave sync", "nobody has seen this clone's latest records in %s", text.List(unpublished, "and"))
		}
	}
	d.otherwise("the board and the grants for %s are readable", d.target.Name)
	return nil
}

func (d *doctor) skipped(log string) ([]string, error) {
	if log == board.Log {
		b, err := d.Board()
		if err != nil {
			return nil, err
		}
		return b.Skipped(), nil
	}
	l, err := d.Grants(d.target.Name)
	if err != nil {
		return nil, err
	}
	return l.Skipped(), nil
}
