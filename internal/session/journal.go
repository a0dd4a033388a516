package session

import (
	"encoding/gob"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/refs"
)

// A Journal is what one session has done in one work tree. It is how the hook
// tells the agent's changes from a person's. It is a folder of cache files:
//
//	root        the work tree
//	origins/    each file as it was before the session first changed it
//	snapshot    HEAD and the dirty files before the last shell command
//	dirty/      those files' content, where they were not the session's own work
//	running     the kind of a shell command that has not been accounted for
//	background  there if a command of this turn was left running; its time is that command's
//	switches    the settings that kept some agent's hook off before the last command
//	settled     the files that such a command takes from the session if git rewrites them
//	postponed   advice that waits for the tool to end
//
// If it is lost, the hook has less to say at stop, and CI still has its say.
type Journal struct {
	c   *checkout.Checkout
	dir string // empty for a probe, which leaves no trace
}

const journalStamp = "journal"

// maxKept is the size of the largest file whose old content a journal keeps.
const maxKept = 4 << 20

// Journal returns the session's journal for a work tree.
func (s Session) Journal(c *checkout.Checkout) Journal {
	if s.Probe {
		return Journal{c: c}
	}
	return Journal{c: c, dir: filepath.Join(s.dir(c.Repo.CacheDir()), c.Repo.Name())}
}

// onDisk returns a file as git would store it. One that git fails on differs from everything.
func (j Journal) onDisk(path string) change.State {
	state, _ := j.c.OnDisk(path)
	return state
}

// abs returns the absolute path of a file of the work tree.
func (j Journal) abs(path string) string { return filepath.Join(j.c.Repo.Root(), path) }

func (j Journal) path(elem ...string) string {
	if j.dir == "" {
		return ""
	}
	return filepath.Join(j.dir, filepath.Join(elem...))
}

func (j Journal) has(elem ...string) bool {
	_, err := os.Lstat(j.path(elem...))
	return err == nil
}

// save writes one of the journal's files. A failure only makes it know less.
func (j Journal) save(value string, elem ...string) {
	_ = cache.Store(j.path(elem...), journalStamp, value)
}

func (j Journal) load(elem ...string) (string, bool) {
	return cache.Load(j.path(elem...), journalStamp)
}

// saveValue is [Journal.save] for a struct. Gob, unlike JSON, keeps a path that is not UTF-8.
func (j Journal) saveValue(v any, elem ...string) {
	var b strings.Builder
	if gob.NewEncoder(&b).Encode(v) == nil {
		j.save(b.String(), elem...)
	}
}

func (j Journal) loadValue(v any, elem ...string) bool {
	value, ok := j.load(elem...)
	return ok && gob.NewDecoder(strings.NewReader(value)).Decode(v) == nil
}

// take loads a file and removes it.
func (j Journal) take(name string) (string, bool) {
	value, ok := j.load(name)
	return value, ok && os.Remove(j.path(name)) == nil
}

// A keptFile is a file's state as a journal stores it. Of a large file that is only
// the id, by which git has the content unless it was never committed.
type keptFile struct {
	Path    string
	Entry   refs.Entry
	Whole   bool
	Content []byte
}

// keep stores a file's state in one of the journal's folders.
func (j Journal) keep(folder, path string, s change.State) {
	f := keptFile{Path: path, Entry: s.Entry}
	content, err := s.Content()
	switch {
	case err == nil && len(content) <= maxKept:
		f.Whole = true
		f.Content = content
	case err == nil && s.ID == "":
		f.Entry.ID = j.c.Repo.BlobID(content)
	}
	j.saveValue(f, folder, cache.Name(path))
}

// kept returns what keep stored under name.
func (j Journal) kept(folder, name string) (path string, s change.State, ok bool) {
	var f keptFile
	ok = j.loadValue(&f, folder, name)
	switch {
	case f.Whole:
		s = change.Lazy(f.Entry.Mode, func() ([]byte, error) { return f.Content, nil })
	case f.Entry.ID != "":
		s = change.Stored(j.c.Repo.Repo, f.Entry)
	default:
		s = change.Lazy(f.Entry.Mode, func() ([]byte, error) { return nil, refs.ErrTooLarge })
	}
	return f.Path, s, ok
}

// owns reports whether the session has set out to change the file at path.
func (j Journal) owns(path string) bool { return j.has("origins", cache.Name(path)) }

// Expect notes that the session is changing a file, and what it was like before.
func (j Journal) Expect(path string, origin change.State) {
	if j.owns(path) {
		return
	}
	if !j.has("root") {
		j.save(j.c.Repo.Root(), "root")
	}
	j.keep("origins", path, origin)
}

// Undoes reports whether a change puts a file back as the session found it.
func (j Journal) Undoes(f *change.File) bool {
	_, origin, ok := j.kept("origins", cache.Name(f.Path))
	return ok && !f.Vague && origin.Mode != refs.Submodule && origin.Identical(f.After)
}

// change returns all that the session has done to a file, or nil for nothing.
func (j Journal) change(name string) *change.File {
	path, origin, ok := j.kept("origins", name)
	if !ok {
		return nil
	}
	f := &change.File{Path: path, Before: origin, After: j.onDisk(path)}
	if f.Before.Mode != refs.Submodule && f.Before.Identical(f.After) {
		return nil
	}
	return f
}

// Changes returns what the session has done to paths, or to every file if none
// is given.
func (j Journal) Changes(paths ...string) (files []*change.File) {
	var names []string
	for _, path := range paths {
		names = append(names, cache.Name(path))
	}
	if len(paths) == 0 {
		entries, _ := os.ReadDir(j.path("origins")) // no folder, no changes
		for _, e := range entries {
			names = append(names, e.Name())
		}
	}
	for _, name := range names {
		if f := j.change(name); f != nil {
			files = append(files, f)
		}
	}
	return files
}

// Settle notes files in which the session has nothing left to answer for.
func (j Journal) Settle(files []*change.File) {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	j.save(strings.Join(paths, "\x00"), "settled")
}

// release gives up the settled files that git has rewritten since a time. They
// may hold other people's work now, so the session starts afresh there.
func (j Journal) release(since time.Time) {
	paths, ok := j.take("settled")
	for path := range strings.SplitSeq(paths, "\x00") {
		if ok && !modified(j.abs(path)).Before(since) {
			_ = os.Remove(j.path("origins", cache.Name(path))) // at worst, it stays the session's
		}
	}
}

// Postpone keeps advice for an agent that takes none before its tool has run.
func (j Journal) Postpone(advice string) {
	earlier, _ := j.load("postponed")
	j.save(strings.TrimSpace(earlier+"\n\n"+advice), "postponed")
}

// TakePostponed returns that advice, once.
func (j Journal) TakePostponed() (string, bool) { return j.take("postponed") }
