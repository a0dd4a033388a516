package refs

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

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
		err = r.checkListed(added.commits)
	}
	if err == nil {
		batches, err = r.readBatches(added.trees)
	}
	return batches, since == "", err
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
func (r *Repo) readBatches(trees []ID) ([]Batch, error) {
	readers := min(len(trees)/treesPerReader, runtime.GOMAXPROCS(0), 4)
	if readers < 2 {
		return r.objects.readBatches(trees)
	}
	parts := make([][]Batch, readers)
	var group errgroup.Group
	for i := range parts {
		group.Go(func() (err error) {
			reader := objectReader{git: r.git}
			defer reader.close()
			parts[i], err = reader.readBatches(trees[i*len(trees)/readers : (i+1)*len(trees)/readers])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(parts...), nil
}

func (o *objectReader) readBatches(trees []ID) (batches []Batch, err error) {
	objects, err := o.read(trees, MaxBlob)
	if err != nil {
		return nil, err
	}
	type slot struct {
		batch Batch
		name  string
	}
	var ids []ID
	slots := make(map[ID][]slot, 2*len(trees)) // a blob is read once, however often it is named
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
			if !f.Mode.IsFile() {
				continue
			}
			if slots[f.ID] == nil {
				ids = append(ids, f.ID)
			}
			slots[f.ID] = append(slots[f.ID], slot{batch, f.Path})
		}
	}
	if objects, err = o.read(ids, MaxRecord); err != nil {
		return nil, err
	}
	for _, file := range objects {
		for _, s := range slots[file.id] {
			if file.kind == "blob" {
				s.batch[s.name] = file.data
			}
		}
	}
	return batches, nil
}
