package refs

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// ReadLog returns the batches that a log holds at tip. If since is an earlier
// tip, all of whose batches are still there, it returns only the newer ones and
// whole is false. An object that cannot be read is an error.
func (r *Repo) ReadLog(tip, since ID) (batches []Batch, whole bool, err error) {
	return r.readLog(tip, since, "")
}

// readLog leaves unread the files whose names end in skim, unless that is empty.
// Each of them holds its blob's id instead.
func (r *Repo) readLog(tip, since ID, skim string) (batches []Batch, whole bool, err error) {
	if tip == "" {
		return nil, true, nil
	}
	old, added, err := r.compareLogs(since, tip)
	if since != "" && (err != nil || len(old.trees) > 0) {
		return r.readLog(tip, "", skim)
	}
	if err != nil {
		return nil, false, err
	}
	var group errgroup.Group
	group.Go(func() error { return r.checkListed(added.commits) })
	batches, err = r.readBatches(added.trees, skim)
	if err := cmp.Or(group.Wait(), err); err != nil {
		return nil, false, err
	}
	return batches, since == "", nil
}

// checkListed checks commits against their ids, since a planted one could cut the
// history short. One that byleave wrote is known in full from what git listed, and
// need not be read again.
func (r *Repo) checkListed(commits []listedCommit) error {
	var others []ID
	for _, c := range commits {
		if !c.id.names("commit", encodeCommit(c.tree, recordMessage, c.time, c.parents...)) {
			others = append(others, c.id)
		}
	}
	return r.checkCommits(others...)
}

// treesPerReader is how many trees it takes to be worth another git process.
const treesPerReader = 1000

// readBatches returns the files of trees. A long log is shared among the cores.
func (r *Repo) readBatches(trees []ID, skim string) ([]Batch, error) {
	readers := min(len(trees)/treesPerReader, runtime.GOMAXPROCS(0), 4)
	if readers < 2 {
		return r.objects.readBatches(trees, skim)
	}
	parts := make([][]Batch, readers)
	var group errgroup.Group
	for i := range parts {
		group.Go(func() (err error) {
			reader := objectReader{git: r.git}
			defer reader.close()
			parts[i], err = reader.readBatches(trees[i*len(trees)/readers:(i+1)*len(trees)/readers], skim)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(parts...), nil
}

func (o *objectReader) readBatches(trees []ID, skim string) (batches []Batch, err error) {
	objects, err := o.read(trees, MaxBlob)
	if err != nil {
		return nil, err
	}
	var wanted, skimmed blobSlots
	for _, tree := range objects {
		files, err := decodeTree(tree)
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
			switch {
			case !f.Mode.IsFile():
			case skim != "" && strings.HasSuffix(f.Path, skim):
				skimmed.add(batch, f)
			default:
				wanted.add(batch, f)
			}
		}
	}

	if objects, err = o.read(wanted.ids, MaxRecord); err != nil {
		return nil, err
	}
	for _, file := range objects {
		wanted.fill(file, file.data)
	}
	if objects, err = o.stat(skimmed.ids); err != nil {
		return nil, err
	}
	for _, file := range objects {
		skimmed.fill(file, []byte(file.id))
	}
	return batches, nil
}

// blobSlots are the places in batches that wait for blobs. A blob is read once,
// however often it is named.
type blobSlots struct {
	ids   []ID
	slots map[ID][]blobSlot
}

type blobSlot struct {
	batch Batch
	name  string
}

func (s *blobSlots) add(batch Batch, f File) {
	if s.slots == nil {
		s.slots = map[ID][]blobSlot{}
	}
	others := s.slots[f.ID]
	if others == nil {
		s.ids = append(s.ids, f.ID)
	}
	s.slots[f.ID] = append(others, blobSlot{batch: batch, name: f.Path})
}

// fill puts content wherever file is named, if it is fit to be a record.
func (s *blobSlots) fill(file rawObject, content []byte) {
	if file.kind != "blob" || file.size > MaxRecord {
		return
	}
	for _, slot := range s.slots[file.id] {
		slot.batch[slot.name] = content
	}
}
