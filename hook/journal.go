package hook

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/refs"
)

// A journal is what one session has done in one work tree. It is how the hook
// tells the agent's changes from a person's. It is a folder of cache files:
//
//	root        the work tree
//	origins/    each file as it was before the session first changed it
//	snapshot    HEAD and the dirty files before the last shell command
//	dirty/      those files' content, where they were not the session's own work
//	running     the kind of a shell command that has not been accounted for
//	settled     the files that such a command takes from the session if git rewrites them
//	postponed   advice that waits for the tool to end
//
// If it is lost, the hook has less to say at stop, and CI still has its say.
type journal struct {
	*tree
	dir string // empty for a probe, which leaves no trace
}

const journalStamp = "journal 2"

// maxKept is the size of the largest file whose old content a journal keeps.
const maxKept = 4 << 20

func (c *call) sessionDir(cacheDir string) string {
	return filepath.Join(cacheDir, "sessions", cache.Name(c.Session))
}

func (c *call) journal(t *tree) journal {
	if t.ReadOnly {
		return journal{tree: t}
	}
	return journal{t, filepath.Join(c.sessionDir(t.Repo.CacheDir()), t.Repo.Name())}
}

// firstTime reports whether this is the first time that the session meets key.
func (c *call) firstTime(cacheDir, key string) bool {
	if c.env.ReadOnly {
		return true
	}
	dir := filepath.Join(c.sessionDir(cacheDir), "told")
	_ = os.MkdirAll(dir, 0o777) // making the file meets the same error
	f, err := os.OpenFile(filepath.Join(dir, cache.Name(key)), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
	if err == nil {
		f.Close()
	}
	return !errors.Is(err, fs.ErrExist)
}

func (j journal) path(elem ...string) string {
	if j.dir == "" {
		return ""
	}
	return filepath.Join(j.dir, filepath.Join(elem...))
}

func (j journal) has(elem ...string) bool {
	_, err := os.Lstat(j.path(elem...))
	return err == nil
}

// save writes one of the journal's files. A failure only makes it know less.
func (j journal) save(value string, elem ...string) {
	_ = cache.Store(j.path(elem...), journalStamp, value)
}

func (j journal) load(elem ...string) (string, bool) {
	return cache.Load(j.path(elem...), journalStamp)
}

// take loads a file and removes it.
func (j journal) take(name string) (string, bool) {
	value, ok := j.load(name)
	return value, ok && os.Remove(j.path(name)) == nil
}

// keep stores a file's state in one of the journal's folders.
func (j journal) keep(folder, path string, s change.State) {
	content, err := s.Content()
	var e cache.Encoder
	e.Text(path)
	e.Text(string(s.Mode))
	whole := err == nil && len(content) <= maxKept
	e.Bool(whole)
	if whole {
		e.Text(string(content))
	}
	j.save(e.String(), folder, cache.Name(path))
}

// kept returns what keep stored under name.
func (j journal) kept(folder, name string) (path string, s change.State, ok bool) {
	value, ok := j.load(folder, name)
	d := cache.NewDecoder(value)
	path = d.Text()
	mode := refs.Mode(d.Text())
	whole := d.Bool()
	return path, change.Lazy(mode, func() ([]byte, error) {
		if !whole {
			return nil, refs.ErrTooLarge
		}
		return []byte(d.Text()), nil
	}), ok
}

// owns reports whether the session has set out to change the file at path.
func (j journal) owns(path string) bool { return j.has("origins", cache.Name(path)) }

// expect notes that the session is changing a file, and what it was like before.
func (j journal) expect(path string, origin change.State) {
	if j.owns(path) {
		return
	}
	if !j.has("root") {
		j.save(j.root, "root")
	}
	j.keep("origins", path, origin)
}

// undoes reports whether a change puts a file back as the session found it.
func (j journal) undoes(f *change.File) bool {
	_, origin, ok := j.kept("origins", cache.Name(f.Path))
	return ok && !f.Vague && origin.Mode != refs.Submodule && origin.Identical(f.After)
}

// change returns all that the session has done to a file, or nil for nothing.
func (j journal) change(name string) *change.File {
	path, origin, ok := j.kept("origins", name)
	if !ok {
		return nil
	}
	f := &change.File{Path: path, Before: origin, After: change.OnDisk(place{j.tree, path}.abs())}
	if f.Before.Mode != refs.Submodule && f.Before.Identical(f.After) {
		return nil
	}
	return f
}

// changes returns what the session has done to paths, or to every file if none
// is given.
func (j journal) changes(paths ...string) (files []*change.File) {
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

// settle notes files in which the session has nothing left to answer for.
func (j journal) settle(files []*change.File) {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	j.save(strings.Join(paths, "\x00"), "settled")
}

// release gives up the settled files that git has rewritten since a time. They
// may hold other people's work now, so the session starts afresh there.
func (j journal) release(since time.Time) {
	paths, ok := j.take("settled")
	for path := range strings.SplitSeq(paths, "\x00") {
		if ok && !modified(place{j.tree, path}.abs()).Before(since) {
			_ = os.Remove(j.path("origins", cache.Name(path))) // at worst, it stays the session's
		}
	}
}

func (j journal) postpone(advice string) {
	earlier, _ := j.load("postponed")
	j.save(strings.TrimSpace(earlier+"\n\n"+advice), "postponed")
}
