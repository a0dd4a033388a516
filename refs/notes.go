package refs

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/refname"
)

// Notes returns the lines of this clone's notes on those of commits that have one.
// A note is a set of lines, so two copies merge as git's cat_sort_uniq does.
func (r *Repo) Notes(commits ...ID) (map[ID][]string, error) {
	tip, err := r.Ref(r.notesRef())
	if err != nil {
		return nil, err
	}
	blobs, err := r.noteBlobs(tip)
	if err != nil {
		return nil, err
	}
	notes := map[ID][]string{}
	for _, commit := range commits {
		if blobs[commit] != "" {
			if notes[commit], err = r.noteLines(blobs[commit]); err != nil {
				return nil, err
			}
		}
	}
	return notes, nil
}

func (r *Repo) notesRef() string { return refname.RemoteNotes(r.logPrefix()) }

// AddNote adds lines to this clone's note on a commit.
func (r *Repo) AddNote(commit ID, now time.Time, lines ...string) error {
	return r.retry(retryTimeout, func() error {
		ours, err := r.Ref(r.notesRef())
		if err != nil {
			return err
		}
		blobs, err := r.noteBlobs(ours)
		if err != nil {
			return err
		}
		known, err := r.noteLines(blobs[commit])
		if err != nil {
			return err
		}
		p := r.newPack()
		old := blobs[commit]
		blobs[commit] = p.note(append(known, lines...))
		if blobs[commit] == old {
			return nil
		}
		_, err = r.commitNotes(p, blobs, now, ours)
		return err
	})
}

// PullNotes adds the notes of a remote, whose logs are under prefix, to this clone's.
func (r *Repo) PullNotes(remote, prefix string, now time.Time) error {
	return r.retry(retryTimeout, func() error {
		_, _, err := r.pullNotes(remote, prefix, now)
		return err
	})
}

// SyncNotes is [Repo.PullNotes], and then pushes what the remote lacks, without
// force. When another writer comes first it backs off and tries again.
func (r *Repo) SyncNotes(remote, prefix string, now time.Time) error {
	return r.retry(retryTimeout, func() error {
		ours, theirs, err := r.pullNotes(remote, prefix, now)
		if err != nil || ours == theirs {
			return err
		}
		return r.pushNotes(remote, refname.RemoteNotes(prefix), ours, theirs)
	})
}

// pushNotes moves the notes at ref on a remote from theirs to ours.
func (r *Repo) pushNotes(remote, ref string, ours, theirs ID) error {
	sent := r.signed(ours, theirs)
	pushed := r.push(remote, sent, ref)
	if !r.pushesElsewhere(remote) || errors.Is(pushed, errRace) {
		return pushed
	}
	tips, err := r.Fetch(remote, ref)
	if err != nil {
		return err
	}
	if tips[ref] != "" {
		if common, err := r.MergeBase(sent, tips[ref]); err != nil || common == sent {
			return err
		}
	}
	return cmp.Or(pushed, errPushedElsewhere(remote))
}

// pullNotes returns this clone's new tip, which contains the remote's. It also
// takes in the usual place, where the notes were before the logs moved.
func (r *Repo) pullNotes(remote, prefix string, now time.Time) (ours, theirs ID, err error) {
	names := slices.Compact([]string{refname.Notes, refname.RemoteNotes(prefix)})
	tips, err := r.Fetch(remote, names...)
	for _, name := range names {
		theirs = tips[name]
		if err == nil {
			ours, err = r.mergeNotes(theirs, now)
		}
	}
	return ours, theirs, err
}

// mergeNotes unites this clone's notes with those at theirs, and returns the tip.
// Content is compared even if one descends from the other, so that a line which
// somebody has removed comes back.
func (r *Repo) mergeNotes(theirs ID, now time.Time) (ID, error) {
	ours, err := r.Ref(r.notesRef())
	if err != nil || theirs == "" || theirs == ours {
		return ours, err
	}
	own, err := r.noteBlobs(ours)
	if err != nil {
		return "", err
	}
	blobs, err := r.noteBlobs(theirs)
	if err != nil {
		return "", err
	}
	p := r.newPack()
	union := maps.Clone(blobs)
	for commit, blob := range own {
		if blob != blobs[commit] {
			lines, err := r.noteLines(blob, blobs[commit])
			if err != nil {
				return "", err
			}
			union[commit] = p.note(lines)
		}
	}
	if maps.Equal(union, blobs) {
		return theirs, r.swap(r.notesRef(), ours, theirs)
	}
	if common, err := r.MergeBase(ours, theirs); err != nil || common == theirs && maps.Equal(union, own) {
		return ours, err
	}
	return r.commitNotes(p, union, now, ours, theirs)
}

// noteBlobs returns the blob of each note by its commit.
func (r *Repo) noteBlobs(tip ID) (map[ID]ID, error) {
	blobs := map[ID]ID{}
	if tip == "" {
		return blobs, nil
	}
	files, err := r.Files(tip)
	for _, f := range files {
		if commit, ok := gitcmd.NotedCommit(f.Path); ok && f.Mode.IsFile() {
			blobs[ID(commit)] = f.ID
		}
	}
	return blobs, err
}

// noteLines returns the lines of some notes. One past [MaxRecord] has none.
func (r *Repo) noteLines(blobs ...ID) (lines []string, err error) {
	objects, err := r.read(slices.DeleteFunc(blobs, func(id ID) bool { return id == "" }), MaxRecord)
	for _, o := range objects {
		lines = append(lines, strings.FieldsFunc(string(o.data), func(c rune) bool { return c == '\n' || c == '\r' })...)
	}
	return lines, err
}

func (p *pack) note(lines []string) ID {
	slices.Sort(lines)
	return p.blob([]byte(strings.Join(slices.Compact(lines), "\n") + "\n"))
}

// commitNotes moves the notes from the first parent, which may be empty, to a new
// commit that holds blobs.
func (r *Repo) commitNotes(p *pack, blobs map[ID]ID, now time.Time, parents ...ID) (ID, error) {
	folders := map[string][]File{}
	for _, commit := range slices.Sorted(maps.Keys(blobs)) {
		folder := string(commit[:2])
		name := string(commit[2:])
		folders[folder] = append(folders[folder], File{Path: name, Entry: Entry{Mode: Regular, ID: blobs[commit]}})
	}
	var root []File
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		root = append(root, File{Path: name, Entry: Entry{Mode: directory, ID: p.tree(folders[name])}})
	}
	tip := p.commit(p.tree(root), "byleave receipts", now, parents...)
	return tip, r.store(p, r.notesRef(), parents[0], tip)
}
