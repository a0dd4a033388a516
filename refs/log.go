package refs

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/refname"
)

// LogPrefix is where a clone keeps its logs, and by default a remote too.
const LogPrefix = "refs/byleave"

// MaxRecord is the size of the largest file that a log may hold.
const MaxRecord = 4 << 20

// A Batch is the files of one commit of a log, by name. What is not an ordinary
// file of at most [MaxRecord] bytes has nil content.
type Batch map[string][]byte

// Tip returns the last commit of this clone's copy of a log, or "".
func (r *Repo) Tip(log string) (ID, error) { return r.Ref(r.logPrefix() + "/" + log) }

// logPrefix returns where this repository has its logs. A server has them where
// its clones push them.
func (r *Repo) logPrefix() string {
	if r.git.LogPrefix == nil {
		return LogPrefix
	}
	return r.git.LogPrefix()
}

// Append adds batches to this clone's copy of a log, a commit each. When it
// returns nil they are on disk.
//
// A log is a ref whose commits each hold only their own new files. Its content
// is the files of every commit that the tip can reach, so no later commit can
// hide an earlier one, and two copies merge by adding what either lacks.
func (r *Repo) Append(log string, now time.Time, batches ...Batch) error {
	if len(batches) == 0 {
		return nil
	}
	release, _ := r.acquire(logLock, retryTimeout/2)
	defer release()
	return r.retry(retryTimeout, func() error {
		old, err := r.Tip(log)
		if err == nil {
			err = r.checkCommits(old)
		}
		if err != nil {
			return err
		}
		p := r.newPack()
		trees := make([]ID, len(batches))
		for i, batch := range batches {
			if trees[i], err = batch.addTo(p, fileLimit(log)); err != nil {
				return err
			}
		}
		return r.store(p, r.logPrefix()+"/"+log, old, p.chain(old, trees, now))
	})
}

// fileLimit returns the size of the largest file that a log may hold.
func fileLimit(log string) int {
	if log == refname.Blobs {
		return MaxBlob
	}
	return MaxRecord
}

// addTo adds the batch's files to p, and returns their tree.
func (b Batch) addTo(p *pack, limit int) (ID, error) {
	var files []File
	for _, name := range slices.Sorted(maps.Keys(b)) {
		switch {
		case name == "" || name[0] == '.' || strings.ContainsAny(name, "/\\\x00"):
			return "", fmt.Errorf("%q cannot name a file of a log", name)
		case len(b[name]) > limit:
			return "", fmt.Errorf("the record is %w: %d bytes, and the limit is %d", ErrTooLarge, len(b[name]), limit)
		}
		files = append(files, File{Path: name, Entry: Entry{Mode: Regular, ID: p.blob(b[name])}})
	}
	return p.tree(files), nil
}
