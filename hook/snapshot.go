package hook

import (
	"maps"
	"os"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/refs"
)

// A snapshot is how a work tree stood at one moment.
type snapshot struct {
	at    time.Time
	head  refs.ID
	dirty map[string]string // a stamp for each file that differed from HEAD
}

// maxDirty bounds the files that a snapshot copies, and that one command is
// judged by afterwards.
const maxDirty = 2000

func (j journal) look() (s snapshot, err error) {
	s = snapshot{at: j.Now(), dirty: map[string]string{}}
	if s.head, err = j.Repo.Ref("HEAD"); err != nil {
		return s, err
	}
	paths, err := j.Repo.Dirty()
	for _, path := range paths {
		abs := place{j.tree, path}.abs()
		s.dirty[path] = cache.FileStamp(abs) + string(change.OnDisk(abs).Mode)
	}
	return s, err
}

func (j journal) lastSnapshot() (snapshot, bool) {
	value, ok := j.load("snapshot")
	d := cache.NewDecoder(value)
	s := snapshot{d.Time(), refs.ID(d.Text()), map[string]string{}}
	for pair := range slices.Chunk(d.Texts(), 2) {
		s.dirty[pair[0]] = pair[len(pair)-1]
	}
	return s, ok
}

// saveSnapshot also copies the dirty files that are somebody else's work, so
// that the agent answers only for what it goes on to do to them.
func (j journal) saveSnapshot(s, last snapshot) {
	var pairs []string
	for i, path := range slices.Sorted(maps.Keys(s.dirty)) {
		pairs = append(pairs, path, s.dirty[path])
		if i < maxDirty && last.dirty[path] != s.dirty[path] && !j.owns(path) {
			state := change.OnDisk(place{j.tree, path}.abs())
			if info, err := os.Lstat(place{j.tree, path}.abs()); err == nil && info.Size() > maxKept {
				state = change.Lazy(state.Mode, func() ([]byte, error) { return nil, refs.ErrTooLarge })
			}
			j.keep("dirty", path, state)
		}
	}
	var e cache.Encoder
	e.Time(s.at)
	e.Text(string(s.head))
	e.Texts(pairs)
	j.save(e.String(), "snapshot")
}

// baseline takes a snapshot and blames nobody for what it shows.
func (j journal) baseline() error {
	last, _ := j.lastSnapshot()
	s, err := j.look()
	if err == nil {
		j.saveSnapshot(s, last)
	}
	return err
}

// beforeCommand gets ready for a shell command. An earlier one that never
// reported its end is accounted for first.
func (j journal) beforeCommand() (err error) {
	if j.has("running") {
		_, err = j.afterCommand(false)
	} else {
		err = j.baseline()
	}
	j.save("", "running")
	return err
}

// afterCommand returns the files that the command has changed since the last
// snapshot, and counts them as the session's. moved says that it ran git
// checkout, merge, stash or the like, whose doing is not the agent's.
func (j journal) afterCommand(moved bool) (paths []string, err error) {
	j.take("running")
	last, ok := j.lastSnapshot()
	now, err := j.look()
	if err != nil {
		return nil, err
	}
	defer j.saveSnapshot(now, last)
	if !ok {
		return nil, nil
	}
	suspects := map[string]refs.ID{} // each with the commit that has its old content
	if !j.Repo.Merging() {
		for path, stamp := range now.dirty {
			if stamp != last.dirty[path] && (!moved || j.writtenSince(path, last.at)) {
				suspects[path] = now.head
			}
		}
	}
	if now.head != last.head && last.head != "" {
		committed, err := j.Repo.Committed(last.head)
		if err != nil {
			return nil, err
		}
		for _, d := range committed {
			suspects[d.Path] = last.head
		}
	}
	for _, path := range slices.Sorted(maps.Keys(suspects)) {
		own, err := j.claim(path, suspects[path], last)
		if err != nil {
			return paths, err
		}
		if own && len(paths) < maxDirty {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// writtenSince tells a file that was written from one that only became dirty
// because HEAD moved under it.
func (j journal) writtenSince(path string, since time.Time) bool {
	info, err := os.Lstat(place{j.tree, path}.abs())
	return err != nil || info.ModTime().After(since.Add(-20*time.Millisecond))
}

// claim counts a changed file as the session's, unless it is as a person left it.
func (j journal) claim(path string, commit refs.ID, last snapshot) (own bool, err error) {
	if j.owns(path) {
		return true, nil
	}
	_, origin, copied := j.kept("dirty", cache.Name(path))
	_, wasDirty := last.dirty[path]
	if copied && origin.Identical(change.OnDisk(place{j.tree, path}.abs())) || wasDirty && !copied {
		return false, nil
	}
	if !wasDirty {
		if origin, err = j.Stored(commit, path); err != nil {
			return false, err
		}
	}
	j.expect(path, origin)
	return true, nil
}
