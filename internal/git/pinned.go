package git

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/refs"
)

// ErrNotKept reports pinned content that neither this clone nor its remote has.
var ErrNotKept = errors.New("the pinned content was not kept")

// KeepBlobs stores blobs in a log, so that they outlive the commits that hold
// them. The next sync publishes it, ahead of the grants. A blob is named by its
// content, so that log needs no authority. One past [refs.MaxBlob] is left out.
func (r *Repo) KeepBlobs(now time.Time, ids ...refs.ID) error {
	batch := refs.Batch{}
	for _, id := range ids {
		data, err := r.Blob(id)
		if errors.Is(err, refs.ErrTooLarge) {
			continue
		}
		if err != nil {
			return err
		}
		batch[string(id)] = data
	}
	if len(batch) == 0 {
		return nil
	}
	return r.Append(refname.Blobs, now, batch)
}

// FetchBlobs makes sure that this clone has blobs which [Repo.KeepBlobs] stored.
// Only if one is missing does it ask the remote, whose logs are under prefix.
// With no remote, pass "".
func (r *Repo) FetchBlobs(remote, prefix string, ids ...refs.ID) error {
	missing, err := r.firstMissing(ids)
	if missing != "" && remote != "" {
		if _, err := r.FetchLog(remote, refname.BlobsPrefix(prefix), refname.Blobs); err != nil {
			return err
		}
		missing, err = r.firstMissing(ids)
	}
	if missing != "" {
		return fmt.Errorf("%w: blob %s is missing", ErrNotKept, missing)
	}
	return err
}

// firstMissing returns one of ids that this clone lacks, or "".
func (r *Repo) firstMissing(ids []refs.ID) (refs.ID, error) {
	if len(ids) == 0 {
		return "", nil
	}
	var request strings.Builder
	for _, id := range ids {
		if !gitcmd.IsID(string(id)) {
			return "", fmt.Errorf("%q is not an object id", id)
		}
		request.WriteString(string(id) + "\n")
	}
	// To the scratch repository an object is simply missing, where a partial clone
	// would ask its remote for it, and fail.
	scratch, err := r.git.Scratch()
	if err != nil {
		return "", err
	}
	out, err := scratch.Input([]byte(request.String()), "cat-file", "--batch-check")
	for line := range strings.Lines(out) {
		if id, ok := strings.CutSuffix(line, " missing\n"); ok {
			return refs.ID(id), err
		}
	}
	return "", err
}
