package session

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/dirty"
	"github.com/byleave/byleave/refs"
)

// A snapshot is how a work tree stood at one moment.
type snapshot struct {
	Head  refs.ID
	Dirty map[string]string // a stamp for each file that differed from HEAD
}

// maxDirty bounds the files that a snapshot copies, and that one command is
// judged by afterwards.
const maxDirty = 2000

// ErrTooMany reports a command that changed more files than are judged at once.
var ErrTooMany = fmt.Errorf("one command changed more than %d files, and the rest are judged only at stop", maxDirty)

func (j Journal) look() (s snapshot, err error) {
	s = snapshot{Dirty: map[string]string{}}
	if s.Head, err = j.c.Repo.Ref("HEAD"); err != nil {
		return s, err
	}
	paths, err := dirty.Paths(j.c.Context(), j.c.Repo)
	for _, path := range paths {
		s.Dirty[path] = "absent"
		if info, err := os.Lstat(j.abs(path)); err == nil {
			s.Dirty[path] = fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode())
		}
	}
	return s, err
}

func (j Journal) lastSnapshot() (s snapshot, ok bool) {
	ok = j.loadValue(&s, "snapshot")
	return s, ok
}

// saveSnapshot also copies the dirty files that are somebody else's work, so
// that the agent answers only for what it goes on to do to them.
func (j Journal) saveSnapshot(s, last snapshot) {
	for i, path := range slices.Sorted(maps.Keys(s.Dirty)) {
		if i < maxDirty && last.Dirty[path] != s.Dirty[path] && !j.owns(path) {
			j.keep("dirty", path, j.copyOf(path))
		}
	}
	j.saveValue(s, "snapshot")
}

// copyOf returns a dirty file's state, unless it is too large to be worth reading
// before every command.
func (j Journal) copyOf(path string) change.State {
	if info, err := os.Lstat(j.abs(path)); err == nil && info.Size() > maxKept {
		return change.Lazy(change.OnDisk(j.abs(path)).Mode, func() ([]byte, error) { return nil, refs.ErrTooLarge })
	}
	return j.onDisk(path)
}

// Begin notes how the work tree stands as a session starts, unless a command is
// still to be accounted for.
func (j Journal) Begin() error {
	if j.has("running") {
		return nil
	}
	return j.baseline()
}

// baseline takes a snapshot and blames nobody for what it shows.
func (j Journal) baseline() error {
	last, _ := j.lastSnapshot()
	s, err := j.look()
	if err == nil {
		j.saveSnapshot(s, last)
	}
	return err
}

// A CommandKind says how much of what a shell command changes is the agent's work.
type CommandKind string

// The kinds of command.
const (
	Writing CommandKind = "writing" // all of it
	Moving  CommandKind = "moving"  // none: it only has git check out, merge, stash or the like
	Mixed   CommandKind = "mixed"   // it does both
)

// BeforeCommand gets ready for a shell command.
func (j Journal) BeforeCommand(kind CommandKind) error {
	looked, err := j.catchUp()
	if !looked {
		err = j.baseline()
	}
	j.take("settled")
	j.save(string(kind), "running")
	return err
}

// unreportedSpan is how long a command is taken to have run if its end was never
// reported. The user may have declined it, or it may be a server, and she may have
// gone on to work herself.
const unreportedSpan = 2 * time.Minute

// LeftRunning notes that the command just accounted for goes on in the background.
func (j Journal) LeftRunning() { j.save("", "background") }

// EndTurn accounts for the commands whose end was never reported. What changes
// from now on is taken for a person's work.
func (j Journal) EndTurn() error {
	_, err := j.catchUp()
	j.take("background")
	return err
}

// catchUp accounts for a command whose end was never reported, if there is one.
func (j Journal) catchUp() (found bool, err error) {
	lastLook := modified(j.path("snapshot"))
	kind, found := j.load("running")
	if found {
		_, err = j.account(CommandKind(kind), lastLook.Add(unreportedSpan))
	} else if end := modified(j.path("background")).Add(unreportedSpan); j.has("background") && lastLook.Before(end) {
		found = true
		_, err = j.account(Writing, end)
	}
	if errors.Is(err, ErrTooMany) {
		return true, nil // all are the session's now, and nobody asks for the list
	}
	return found, err
}

// AfterCommand returns the files that a command has changed since the last
// snapshot, and counts them as the session's.
func (j Journal) AfterCommand(kind CommandKind) ([]string, error) {
	return j.account(kind, time.Time{})
}

// account is [Journal.AfterCommand] for a command that was over by end, if that
// is not zero.
func (j Journal) account(kind CommandKind, end time.Time) (paths []string, err error) {
	j.take("running")
	last, ok := j.lastSnapshot()
	began := modified(j.path("snapshot")) // by the clock that stamps the other files
	now, err := j.look()
	if err != nil {
		return nil, err
	}
	defer j.saveSnapshot(now, last)
	if !ok {
		return nil, nil
	}
	if kind == Moving {
		j.release(began)
	}
	suspects := map[string]refs.ID{} // each with the commit that has its old content
	if kind != Moving && !j.c.Repo.Merging() {
		for path, stamp := range now.Dirty {
			// A file also becomes dirty, unwritten, when HEAD moves under it.
			if stamp != last.Dirty[path] && (kind == Writing || !modified(j.abs(path)).Before(began)) {
				suspects[path] = now.Head
			}
		}
	}
	if now.Head != last.Head && last.Head != "" {
		committed, err := j.c.Repo.Committed(last.Head)
		if err != nil {
			return nil, err
		}
		for _, d := range committed {
			suspects[d.Path] = last.Head
		}
	}
	for _, path := range slices.Sorted(maps.Keys(suspects)) {
		if !end.IsZero() && modified(j.abs(path)).After(end) {
			continue
		}
		own, err := j.claim(path, suspects[path], last)
		if err != nil {
			return paths, err
		}
		if own {
			paths = append(paths, path)
		}
	}
	if len(paths) > maxDirty {
		return paths[:maxDirty], ErrTooMany
	}
	return paths, nil
}

// modified returns when a file was last written or, if it is gone, its folder.
func modified(abs string) time.Time {
	for ; abs != filepath.Dir(abs); abs = filepath.Dir(abs) {
		if info, err := os.Lstat(abs); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// claim counts a changed file as the session's, unless it is as a person left it.
func (j Journal) claim(path string, commit refs.ID, last snapshot) (own bool, err error) {
	if j.owns(path) {
		return true, nil
	}
	_, origin, copied := j.kept("dirty", cache.Name(path))
	_, wasDirty := last.Dirty[path]
	if copied && origin.Identical(j.onDisk(path)) || wasDirty && !copied {
		return false, nil
	}
	if !wasDirty {
		if origin, err = j.c.Stored(commit, path); err != nil {
			return false, err
		}
	}
	j.Expect(path, origin)
	return true, nil
}

// Adopt counts an edited file as the session's, though the hook missed its start.
func (j Journal) Adopt(path string) error {
	if j.owns(path) {
		return nil
	}
	head, err := j.c.Repo.Ref("HEAD")
	if err != nil {
		return err
	}
	last, _ := j.lastSnapshot()
	_, err = j.claim(path, head, last)
	return err
}

// NoteSwitches keeps the settings that have some agent's hook off, before a command runs.
func (j Journal) NoteSwitches(settings []string) { j.save(strings.Join(settings, "\x00"), "switches") }

// TakeSwitches returns what [Journal.NoteSwitches] kept, once.
func (j Journal) TakeSwitches() (settings []string, ok bool) {
	value, ok := j.take("switches")
	return strings.Split(value, "\x00"), ok
}
