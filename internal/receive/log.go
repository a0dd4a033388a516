package receive

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// judgeLog refuses an update that loses records, or that a reader would stop at.
// A malformed record passes: readers skip it, and a clone that holds one must
// still be able to repair a log.
func (d door) judgeLog(ref string, u Update) error {
	since, err := d.forward(ref, u)
	if err != nil || u.deletes() {
		return err
	}
	batches, _, err := d.c.Repo.ReadLog(u.New, since)
	if err != nil {
		return fmt.Errorf("the log could not be read afterwards: %w", err)
	}
	records, _ := ledger.Records(batches)
	for _, r := range records {
		if _, err := r.Header(); errors.Is(err, ledger.ErrNewer) {
			return fmt.Errorf("record %s is in a newer format than the server's byleave reads; have an administrator upgrade that", text.Short(r.ID))
		}
	}
	return nil
}

// judgeNotes refuses an update that loses a receipt. Unlike a log's, the tip of
// the notes holds all of them, so it is not enough to move forward.
func (d door) judgeNotes(ref string, u Update) error {
	since, err := d.forward(ref, u)
	if err != nil || u.deletes() {
		return err
	}
	after, err := d.noteBlobs(u.New)
	if err != nil {
		return err
	}
	before, err := d.noteBlobs(since)
	if err != nil {
		return err
	}
	for _, commit := range slices.Sorted(maps.Keys(before)) {
		if before[commit] == after[commit] {
			continue
		}
		had, err := d.noteLines(before[commit])
		if err != nil {
			return err
		}
		has, err := d.noteLines(after[commit])
		if err != nil {
			return err
		}
		for line := range had {
			if !has[line] {
				return fmt.Errorf("it would lose a receipt of %s, and notes can only be added to; merge them with git notes merge -s cat_sort_uniq", text.Short(commit))
			}
		}
	}
	return nil
}

// forward reports an update that rewinds or deletes one of byleave's refs, and
// else returns the commit that it builds on.
//
// One that starts from a stale tip passes here. Git then turns it down in the
// words by which a writer knows that it has lost a race, and should try again.
func (d door) forward(ref string, u Update) (since refs.ID, err error) {
	tip, err := d.c.Repo.Ref(ref)
	if err != nil {
		return "", err
	}
	if !u.deletes() {
		commit, err := d.c.Repo.Peel(u.New)
		if err != nil && !errors.Is(err, git.ErrNoCommit) {
			return "", err
		}
		if commit != u.New {
			return "", fmt.Errorf("%s is not a commit; publish records with byleave sync", text.Short(string(u.New)))
		}
		if u.Old == "" || d.c.Repo.Contains(u.New, u.Old) {
			return u.Old, nil
		}
	}
	// What was put there before the door was shut may be no log, and then holds nothing to lose.
	if tip != "" && tip == u.Old {
		if _, err := d.c.Repo.Peel(tip); errors.Is(err, git.ErrNoCommit) {
			return "", nil
		}
	}
	return "", errors.New("byleave's logs and notes only move forward, and cannot be deleted; publish with byleave sync, and withdraw a grant with byleave revoke")
}

// noteBlobs returns the blob that a reader takes for each commit's note.
func (d door) noteBlobs(tip refs.ID) (map[string]refs.ID, error) {
	if tip == "" {
		return nil, nil
	}
	files, err := d.c.Repo.Files(tip)
	blobs := map[string]refs.ID{}
	for _, f := range files {
		if commit, ok := gitcmd.NotedCommit(f.Path); ok && f.Mode.IsFile() {
			blobs[commit] = f.ID
		}
	}
	return blobs, err
}

// noteLines returns the lines of a note. To a reader, one that is too large has none.
func (d door) noteLines(blob refs.ID) (map[string]bool, error) {
	if blob == "" {
		return nil, nil
	}
	data, err := d.c.Repo.Blobs(refs.MaxRecord, blob)
	if errors.Is(err, refs.ErrTooLarge) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	lines := map[string]bool{}
	for line := range strings.FieldsFuncSeq(string(data[0]), func(r rune) bool { return r == '\n' || r == '\r' }) {
		lines[line] = true
	}
	return lines, nil
}
