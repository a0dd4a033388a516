package refs

import (
	"errors"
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
func (r *Repo) Tip(log string) (ID, error) { return r.Ref(LogPrefix + "/" + log) }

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
		return r.store(p, LogPrefix+"/"+log, old, p.chain(old, trees, now))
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

// ReadLog returns the batches that a log holds at tip. If since is an earlier
// tip, all of whose batches are still there, it returns only the newer ones and
// whole is false. An object that cannot be read is an error.
func (r *Repo) ReadLog(tip, since ID) (batches []Batch, whole bool, err error) {
	if tip == "" {
		return nil, true, nil
	}
	old, added, err := r.compareLogs(since, tip)
	if since != "" && (err != nil || len(old.trees) > 0) {
		return r.ReadLog(tip, "")
	}
	if err == nil {
		err = r.checkCommits(added.commits...) // a planted one could cut the history short
	}
	if err == nil {
		batches, err = r.readBatches(added.trees)
	}
	return batches, since == "", err
}

func (r *Repo) readBatches(trees []ID) (batches []Batch, err error) {
	objects, err := r.read(trees, MaxBlob)
	if err != nil {
		return nil, err
	}
	type slot struct {
		batch Batch
		name  string
	}
	var ids []ID
	slots := make(map[ID][]slot, len(trees)) // a blob is read once, however often it is named
	for _, o := range objects {
		files, err := decodeTree(o)
		if err != nil {
			return nil, err
		}
		var batch Batch
		for _, f := range files {
			// Only a malformed tree has a name twice, and neither file may hide the other.
			if _, twice := batch[f.Path]; twice || batch == nil {
				batch = Batch{}
				batches = append(batches, batch)
			}
			batch[f.Path] = nil
			if !f.Mode.IsFile() {
				continue
			}
			if slots[f.ID] == nil {
				ids = append(ids, f.ID)
			}
			slots[f.ID] = append(slots[f.ID], slot{batch, f.Path})
		}
	}
	if objects, err = r.read(ids, MaxRecord); err != nil {
		return nil, err
	}
	for _, o := range objects {
		for _, s := range slots[o.id] {
			if o.kind == "blob" {
				s.batch[s.name] = o.data
			}
		}
	}
	return batches, nil
}

var (
	errShallowLog = errors.New("this clone holds only part of the log; run byleave sync")
	errNotCommit  = errors.New("not a commit")
)

// checkCommits reports an id that is neither empty nor that of a sound commit.
// Git would walk a blob as an empty history.
func (r *Repo) checkCommits(ids ...ID) error {
	objects, err := r.read(slices.DeleteFunc(slices.Clone(ids), func(id ID) bool { return id == "" }), MaxBlob)
	for _, o := range objects {
		if o.kind != "commit" {
			return fmt.Errorf("%s is a %s, %w", o.id, o.kind, errNotCommit)
		} else if o.skipped() {
			return fmt.Errorf("commit %s is %w", o.id, ErrTooLarge)
		}
	}
	return err
}

// A side is what one copy of a log holds and another does not, oldest first. It
// may have commits and no trees, if the other has the same in commits of its own.
type side struct{ commits, trees []ID }

// compareLogs compares two copies of a log. Either tip may be empty.
func (r *Repo) compareLogs(a, b ID) (onlyA, onlyB side, err error) {
	if a == b {
		return onlyA, onlyB, nil
	}
	if b == "" {
		onlyB, onlyA, err = r.compareLogs(b, a)
		return onlyA, onlyB, err
	}
	if err := r.checkCommits(a, b); err != nil {
		return onlyA, onlyB, err
	}
	span := string(b)
	if a != "" {
		span = string(a) + "..." + span
	}
	out, err := r.git.Output("-c", "core.commitGraph=false", "rev-list", "--topo-order", "--reverse", "--left-right", "--no-commit-header", "--format=%m %H %T", span, "--")
	if err != nil {
		return onlyA, onlyB, err
	}
	shallow := r.shallowCommits()
	var order []ID
	holders := map[ID]*side{} // nil once both hold it
	for words := range slices.Chunk(strings.Fields(out), 3) {
		if len(words) < 3 {
			return side{}, side{}, fmt.Errorf("git rev-list printed %q", words)
		} else if slices.Contains(shallow, words[1]) {
			return side{}, side{}, errShallowLog
		}
		s := &onlyB
		tree := ID(words[2])
		if words[0] == "<" {
			s = &onlyA
		}
		s.commits = append(s.commits, ID(words[1]))
		if holder, known := holders[tree]; !known {
			holders[tree] = s
			order = append(order, tree)
		} else if holder != s {
			holders[tree] = nil
		}
	}
	for _, tree := range order {
		if s := holders[tree]; s != nil {
			s.trees = append(s.trees, tree)
		}
	}
	return onlyA, onlyB, nil
}
