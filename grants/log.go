package grants

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
)

// A Log is one target's grants and revocations, as they were when it was
// opened. It is not safe for concurrent use.
type Log struct {
	index   index
	skimmed *refs.Repo // holds the signatures, if the index has only their handles
	pins    *pinCache
}

// A pinCache holds parsed pins, since a large one is asked for once for each of
// its files. It is behind a pointer so that a Log stays comparable.
type pinCache struct{ byID map[string]Entry }

func newPinCache() *pinCache { return &pinCache{byID: map[string]Entry{}} }

// Open returns this clone's copy of the log for target, through a cache. An
// object that cannot be read, or a record in a newer format, is an error: either
// could be a revocation.
func Open(repo *refs.Repo, target string) (*Log, error) {
	return openLog(repo, LogName(target), grantType)
}

// At is [Open] for the copies of the log that end at tips, and trusts no cache.
// It reads an entry's signatures when the entry is asked for, so keep repo open.
func At(repo *refs.Repo, target string, tips ...refs.ID) (*Log, error) {
	return readLog(repo, LogName(target), grantType, tips)
}

func openLog(repo *refs.Repo, name, kind string) (*Log, error) {
	x, err := ledger.Open(repo, name, folder(kind))
	if err != nil {
		return nil, err
	}
	return &Log{index: x, pins: newPinCache()}, nil
}

func readLog(repo *refs.Repo, name, kind string, tips []refs.ID) (*Log, error) {
	records, skipped, err := ledger.Skim(repo, tips...)
	if err != nil {
		return nil, fmt.Errorf("log %s: %w", name, err)
	}
	x, err := newMemoryIndex(kind, nil, records)
	if err != nil {
		return nil, fmt.Errorf("log %s: %w", name, err)
	}
	x.skipped = append(x.skipped, skipped...)
	return &Log{index: x, skimmed: repo, pins: newPinCache()}, nil
}

// Close releases the log's cache file.
func (l *Log) Close() { l.index.Close() }

// Skipped describes the malformed files that the log holds.
func (l *Log) Skipped() []string { return l.index.Skipped() }

// ForTask returns the scope grants that name a task, oldest first.
func (l *Log) ForTask(task string) ([]*Entry, error) { return l.list(taskKey + task) }

// ForBranch returns the scope grants that name a source branch, oldest first.
func (l *Log) ForBranch(branch string) ([]*Entry, error) { return l.list(branchKey + branch) }

// Pinning returns the pinned grants that hold path, oldest first.
func (l *Log) Pinning(path string) ([]*Entry, error) { return l.list(pinKey + path) }

// Near returns a few recent scope grants that mention path, whoever they are
// for. They serve to explain a refusal.
func (l *Log) Near(path string) (near []*Entry, err error) {
	for _, anchor := range scope.Anchors(path) {
		entries, err := l.list(anchorKey + anchor)
		if err != nil {
			return nil, err
		}
		near = append(near, slices.DeleteFunc(entries, func(e *Entry) bool { return !e.Mentions(path) })...)
	}
	return near, nil
}

func (l *Log) list(key string) (entries []*Entry, err error) {
	ids, err := l.index.Get(key)
	for _, id := range strings.Fields(ids) {
		e, err := l.Entry(id)
		if err != nil {
			return nil, err
		}
		if e != nil {
			entries = append(entries, e)
		}
	}
	return entries, err
}

// Entry returns the entry with this full id, or nil.
func (l *Log) Entry(id string) (*Entry, error) {
	if e, ok := l.pins.byID[id]; ok {
		return &e, nil
	}
	value, err := l.index.Get(entryKey + id)
	s := decodeStored(value)
	if err != nil || s.data == "" {
		return nil, err
	}
	e := &Entry{ID: id, Revoked: s.revoked, data: []byte(s.data), signatures: s.signatures}
	if err := e.parse(); err != nil {
		return nil, err
	}
	if l.skimmed != nil {
		if e.signatures, err = ledger.Signatures(l.skimmed, s.signatures); err != nil {
			return nil, err
		}
	}
	if e.Statement.Pin != nil {
		l.pins.byID[id] = *e
	}
	return e, nil
}

// IDs returns the id of every entry.
func (l *Log) IDs() ([]string, error) {
	rows, err := l.index.Rows()
	var ids []string
	for id, s := range decodeAll(rows) {
		if s.data != "" {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Tasks returns the id of every task that a scope grant names.
func (l *Log) Tasks() (ids []string, err error) {
	rows, err := l.index.Rows()
	for _, row := range rows {
		if id, ok := strings.CutPrefix(row.Key, taskKey); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Revisions returns a function whose result changes whenever anything happens to
// the scope grants of a task or its branch. It lets a caller keep what it has
// worked out about thousands of tasks without verifying each again.
func (l *Log) Revisions() (func(task, branch string) string, error) {
	value, err := l.index.Get(eventsKey)
	d := cache.NewDecoder(value)
	n := d.Int()
	events := make(map[string]int, n)
	for range n {
		key := d.Text()
		events[key] = d.Int()
	}
	return func(task, branch string) string {
		return strconv.Itoa(events[taskKey+task]) + " " + strconv.Itoa(events[branchKey+branch])
	}, err
}
