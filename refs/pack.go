package refs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/byleave/byleave/internal/gitcmd"
)

// A pack collects new objects in memory. It keeps its first error for store.
type pack struct {
	format  gitcmd.Format
	storage *memory.Storage
	hashes  []plumbing.Hash
	err     error
}

func (r *Repo) newPack() *pack { return &pack{format: r.format(), storage: memory.NewStorage()} }

func (p *pack) add(kind string, data []byte) ID {
	id := ID(p.format.ObjectID(kind, data))
	o := rawObject{id: id, kind: kind, data: data}.encoded()
	if p.storage.HasEncodedObject(o.Hash()) != nil {
		hash, err := p.storage.SetEncodedObject(o)
		p.hashes = append(p.hashes, hash)
		p.err = errors.Join(p.err, err)
	}
	return id
}

func (p *pack) blob(data []byte) ID { return p.add("blob", data) }

func (p *pack) tree(files []File) ID {
	data, err := encodeTree(p.format, files)
	p.err = errors.Join(p.err, err)
	return p.add("tree", data)
}

func (p *pack) commit(tree ID, message string, now time.Time, parents ...ID) ID {
	return p.add("commit", encodeCommit(tree, message, now, parents...))
}

// recordMessage is the message of a log's commits. It means nothing.
const recordMessage = "byleave record"

// chain adds a commit for each tree on top of tip, and returns the new tip.
func (p *pack) chain(tip ID, trees []ID, now time.Time) ID {
	for _, tree := range trees {
		tip = p.commit(tree, recordMessage, now, tip)
	}
	return tip
}

// encode returns p as a pack file.
func (p *pack) encode() ([]byte, error) {
	var b bytes.Buffer
	if _, err := packfile.NewEncoder(&b, p.storage, false).Encode(p.hashes, 0); err != nil || p.err != nil {
		return nil, errors.Join(p.err, err)
	}
	// A pack without deltas depends on the format only for its closing checksum.
	data := b.Bytes()[:b.Len()-gitcmd.SHA1.Size()]
	sum := p.format.NewHash()
	sum.Write(data)
	return sum.Sum(data), nil
}

// feed runs a git command that reads p, and returns what it printed.
func (r *Repo) feed(p *pack, args ...string) (string, error) {
	data, err := p.encode()
	if err != nil {
		return "", err
	}
	return r.git.Input(data, r.git.QuietWrite(args...)...)
}

// maxLoose is how many objects are stored one to a file. That is the cheaper way
// for a few, and ruinous for thousands.
const maxLoose = 100

// store hands git the objects of p, and moves a ref from old to id, one of them.
func (r *Repo) store(p *pack, name string, old, id ID) error {
	gc := r.watchGC()
	if gc.running || len(p.hashes) > maxLoose {
		return r.storeKept(p, func() error { return r.swap(name, old, id) })
	}
	_, err := r.feed(p, "unpack-objects", "-q")
	if err == nil {
		err = r.swap(name, old, id)
	}
	if !gc.began() {
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %w", errRace, err)
	}
	return r.storeKept(p, func() error { return nil })
}

// storeKept stores p as a pack that no gc may touch until refer has returned.
func (r *Repo) storeKept(p *pack, refer func() error) error {
	var out string
	err := r.retry(retryTimeout/6, func() (err error) {
		out, err = r.feed(p, "index-pack", "--stdin", "--keep")
		// A gc sweeps away unfinished packs too, and loose copies that git is comparing with.
		if gitcmd.Mentions(err, "No such file or directory", "cannot read existing object") {
			return fmt.Errorf("%w: %w", errRace, err)
		}
		return err
	})
	if err != nil {
		return err
	}
	if _, name, ok := strings.Cut(strings.TrimSpace(out), "\t"); ok {
		defer os.Remove(filepath.Join(r.git.Common, "objects", "pack", "pack-"+name+".keep"))
	}
	return refer()
}

// A gcWatch tells whether git gc overlaps a write. With --prune=now it deletes
// every loose object that no ref reached when it looked, even if one does by
// now. It spares packs, but a pack for every record would slow the repository
// down, so a write uses one only when a gc is about.
type gcWatch struct {
	common  string
	running bool
	packed  time.Time // of packed-refs, which every gc writes anew
}

func (r *Repo) watchGC() gcWatch { return watchGC(r.git.Common) }

func watchGC(common string) gcWatch {
	return gcWatch{
		common:  common,
		running: exists(filepath.Join(common, "gc.pid")),
		packed:  modified(filepath.Join(common, "packed-refs")),
	}
}

// began reports whether a gc has started since the watch did.
func (w gcWatch) began() bool {
	now := watchGC(w.common)
	return !w.running && (now.running || !now.packed.Equal(w.packed))
}

// modified returns when a file was last written, or zero.
func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}
