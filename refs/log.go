package refs

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"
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
	p := newPack()
	trees := make([]ID, len(batches))
	for i, batch := range batches {
		var tree object.Tree
		for _, name := range slices.Sorted(maps.Keys(batch)) {
			if len(batch[name]) > MaxRecord {
				return fmt.Errorf("the record is %w: %d bytes, and the limit is %d", ErrTooLarge, len(batch[name]), MaxRecord)
			}
			blob := p.put(rawObject{kind: "blob", data: batch[name]}.encoded())
			tree.Entries = append(tree.Entries, object.TreeEntry{Name: name, Mode: filemode.Regular, Hash: blob.hash()})
		}
		trees[i] = p.add(&tree)
	}
	return r.retry(patience, func() error {
		old, err := r.Tip(log)
		if err != nil {
			return err
		}
		tip := p.chain(old, trees, now)
		if err := r.store(p); err != nil {
			return err
		}
		return r.swap(LogPrefix+"/"+log, old, tip)
	})
}

// ReadLog returns the batches that a log holds at tip. If since is an earlier
// tip, all of whose batches are still there, it returns only the newer ones and
// whole is false. An object that cannot be read is an error.
func (r *Repo) ReadLog(tip, since ID) (batches []Batch, whole bool, err error) {
	if tip == "" {
		return nil, true, nil
	}
	lost, trees, err := r.compareLogs(since, tip)
	if since != "" && (err != nil || len(lost) > 0) {
		return r.ReadLog(tip, "")
	}
	if err != nil {
		return nil, false, err
	}
	objects, err := r.read(trees, MaxBlob)
	if err != nil {
		return nil, false, err
	}
	type slot struct {
		batch Batch
		name  string
	}
	var slots []slot
	var ids []ID
	for _, o := range objects {
		files, err := decodeTree(o)
		if err != nil {
			return nil, false, err
		}
		batch := make(Batch, len(files))
		for _, f := range files {
			if batch[f.Path] = nil; f.Mode.IsFile() {
				slots, ids = append(slots, slot{batch, f.Path}), append(ids, f.ID)
			}
		}
		batches = append(batches, batch)
	}
	if objects, err = r.read(ids, MaxRecord); err != nil {
		return nil, false, err
	}
	for i, s := range slots {
		s.batch[s.name] = objects[i].data
	}
	return batches, since == "", nil
}

var errShallowLog = errors.New("this clone holds only part of the log; run byleave sync")

// compareLogs returns, oldest first, the trees that only a holds and those that
// only b holds. Either tip may be empty.
func (r *Repo) compareLogs(a, b ID) (onlyA, onlyB []ID, err error) {
	if a == b {
		return nil, nil, nil
	}
	if b == "" {
		onlyB, onlyA, err = r.compareLogs(b, a)
		return onlyA, onlyB, err
	}
	span := string(b)
	if a != "" {
		span = string(a) + "..." + span
	}
	out, err := r.git("-c", "core.commitGraph=false", "rev-list", "--topo-order", "--reverse", "--left-right", "--no-commit-header", "--format=%m %H %T", span, "--")
	if err != nil {
		return nil, nil, err
	}
	shallow := r.shallowCommits()
	var order []ID
	sides := map[ID]string{}
	for words := range slices.Chunk(strings.Fields(out), 3) {
		side, commit, tree := words[0], words[1], ID(words[2])
		if slices.Contains(shallow, commit) {
			return nil, nil, errShallowLog
		}
		if known := sides[tree]; known == "" {
			sides[tree], order = side, append(order, tree)
		} else if known != side {
			sides[tree] = "="
		}
	}
	for _, tree := range order {
		switch sides[tree] {
		case "<":
			onlyA = append(onlyA, tree)
		case ">":
			onlyB = append(onlyB, tree)
		}
	}
	return onlyA, onlyB, nil
}

// shallowCommits returns the commits whose parents this clone lacks.
func (r *Repo) shallowCommits() []string {
	data, _ := os.ReadFile(filepath.Join(r.common, "shallow")) // most clones have none
	return strings.Fields(string(data))
}

// A pack collects new objects in memory. It keeps its first error for store.
type pack struct {
	storage *memory.Storage
	hashes  []plumbing.Hash
	err     error
}

func newPack() *pack { return &pack{storage: memory.NewStorage()} }

func (p *pack) put(o plumbing.EncodedObject) ID {
	hash, err := p.storage.SetEncodedObject(o)
	p.hashes, p.err = append(p.hashes, hash), errors.Join(p.err, err)
	return ID(hash.String())
}

func (p *pack) add(o object.Object) ID {
	encoded := new(plumbing.MemoryObject)
	p.err = errors.Join(p.err, o.Encode(encoded))
	return p.put(encoded)
}

// chain adds a commit for each tree on top of tip, and returns the new tip.
func (p *pack) chain(tip ID, trees []ID, now time.Time) ID {
	who := object.Signature{Name: "byleave", Email: "byleave@localhost", When: now.UTC()}
	for _, tree := range trees {
		c := object.Commit{Author: who, Committer: who, Message: "byleave record\n", TreeHash: tree.hash()}
		if tip != "" {
			c.ParentHashes = []plumbing.Hash{tip.hash()}
		}
		tip = p.add(&c)
	}
	return tip
}

// store hands git the objects that p has collected since the last call.
func (r *Repo) store(p *pack) error {
	var data bytes.Buffer
	if _, err := packfile.NewEncoder(&data, p.storage, false).Encode(p.hashes, 0); err != nil || p.err != nil {
		return errors.Join(p.err, err)
	}
	// Loose objects are the cheaper way for a few, and ruinous for thousands.
	args := []string{"unpack-objects", "-q"}
	if len(p.hashes) > 100 {
		args = []string{"index-pack", "--stdin"}
	}
	p.hashes = nil
	_, err := r.run(r.command(append(quietWrite(), args...)...), data.Bytes())
	return err
}
