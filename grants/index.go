package grants

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/ledger"
)

// An index finds a log's entries by key: a [ledger.Index] in a cache file, or a
// [memoryIndex].
type index interface {
	Get(key string) (string, error)
	Rows() ([]cache.Row, error)
	Skipped() []string
	Close()
}

// The index's keys. All but the first two hold a list of ids, oldest first.
const (
	entryKey  = "entry "  // id
	eventsKey = "events"  // how much has happened to each task's and branch's grants
	taskKey   = "task "   // id: its scope grants
	branchKey = "branch " // name: its scope grants
	pinKey    = "pin "    // path: the pins of it
	landedKey = "landed " // commit: its ratifications
	anchorKey = "anchor " // path: the last few scope grants anchored there
	maxNear   = 4
)

// keys returns the lists that hold the entry.
func (e *Entry) keys() []string {
	s := &e.Statement
	var keys []string
	if s.Pin != nil {
		for _, f := range s.Pin.Files {
			keys = append(keys, pinKey+f.Path)
		}
	}
	if s.Pin == nil && s.Task != "" {
		keys = append(keys, taskKey+s.Task)
	}
	if s.Pin == nil && s.Branch != "" {
		keys = append(keys, branchKey+s.Branch)
	}
	if s.Landed != "" {
		keys = append(keys, landedKey+string(s.Landed))
	}
	for _, it := range e.items {
		keys = append(keys, anchorKey+it.Anchor())
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// A memoryIndex works out each value when it is asked for, so a check that
// needs one grant among thousands does not pay for the rows of the rest.
type memoryIndex struct {
	entries map[string]*stored
	lists   map[string][]string // in no order
	skipped []string
}

// newMemoryIndex adds records to the entries in old rows. The log's statements
// are of one kind.
func newMemoryIndex(kind string, old []cache.Row, records []ledger.Record) (*memoryIndex, error) {
	x := &memoryIndex{entries: decodeAll(old)}
	var err error
	if x.skipped, err = addAll(x.entries, kind, records); err != nil {
		return nil, err
	}
	x.lists = make(map[string][]string, 3*len(x.entries))
	for id, s := range x.entries {
		for _, key := range s.keys {
			x.lists[key] = append(x.lists[key], id)
		}
	}
	return x, nil
}

// folder returns the fold of a log whose statements are of one kind.
func folder(kind string) ledger.Fold {
	return func(old []cache.Row, records []ledger.Record) ([]cache.Row, []string, error) {
		x, err := newMemoryIndex(kind, old, records)
		if err != nil {
			return nil, nil, err
		}
		rows, err := x.Rows()
		return rows, x.skipped, err
	}
}

func (x *memoryIndex) Get(key string) (string, error) {
	if key == eventsKey {
		return x.events(), nil
	}
	id, ok := strings.CutPrefix(key, entryKey)
	if !ok {
		return x.list(key), nil
	}
	if s := x.entries[id]; s != nil {
		return s.encode(), nil
	}
	return "", nil
}

func (x *memoryIndex) Rows() ([]cache.Row, error) {
	rows := make([]cache.Row, 0, len(x.entries)+len(x.lists)+1)
	for id, s := range x.entries {
		rows = append(rows, cache.Row{Key: entryKey + id, Value: s.encode()})
	}
	for key := range x.lists {
		rows = append(rows, cache.Row{Key: key, Value: x.list(key)})
	}
	return append(rows, cache.Row{Key: eventsKey, Value: x.events()}), nil
}

func (x *memoryIndex) Skipped() []string { return ledger.Summarize(x.skipped) }

func (x *memoryIndex) Close() {}

func (x *memoryIndex) list(key string) string {
	ids := x.lists[key]
	slices.SortFunc(ids, func(a, b string) int {
		return cmp.Or(x.entries[a].issued.Compare(x.entries[b].issued), cmp.Compare(a, b))
	})
	if strings.HasPrefix(key, anchorKey) {
		ids = ids[max(0, len(ids)-maxNear):]
	}
	return strings.Join(ids, " ")
}

// events returns the value of eventsKey. A log only grows, so a count tells one
// state of a list from another.
func (x *memoryIndex) events() string {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(x.lists)), func(key string) bool {
		return !strings.HasPrefix(key, taskKey) && !strings.HasPrefix(key, branchKey)
	})
	slices.Sort(keys)
	var e cache.Encoder
	cache.PutList(&e, keys, func(e *cache.Encoder, key string) {
		n := 0
		for _, id := range x.lists[key] {
			n += x.entries[id].events()
		}
		e.Text(key)
		e.Int(n)
	})
	return e.String()
}
