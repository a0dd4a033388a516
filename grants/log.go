package grants

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
)

// A Log is one target's grants and revocations, as they were when it was
// opened. It is not safe for concurrent use.
type Log struct{ index *ledger.Index }

// Open returns this clone's copy of the log for target, through a cache. An
// object that cannot be read, or a record in a newer format, is an error: either
// could be a revocation.
func Open(repo *refs.Repo, target string) (*Log, error) {
	return logOf(ledger.Open(repo, LogName(target), fold))
}

// At is [Open] for the copies of the log that end at tips, and trusts no cache.
func At(repo *refs.Repo, target string, tips ...refs.ID) (*Log, error) {
	return logOf(ledger.At(repo, LogName(target), fold, tips...))
}

func logOf(index *ledger.Index, err error) (*Log, error) {
	if err != nil {
		return nil, err
	}
	return &Log{index}, nil
}

// Close releases the log's cache file.
func (l *Log) Close() { l.index.Close() }

// Skipped describes the malformed files that the log holds.
func (l *Log) Skipped() []string { return l.index.Skipped() }

// The index's keys. All but the first two hold a list of ids, oldest first.
const (
	entryKey  = "entry "  // id
	eventsKey = "events"  // how much has happened to each task's and branch's grants
	taskKey   = "task "   // id: its scope grants
	branchKey = "branch " // name: its scope grants
	pinKey    = "pin "    // path: the pins of it
	anchorKey = "anchor " // path: the last few scope grants anchored there
	maxNear   = 4
)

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
	value, err := l.index.Get(entryKey + id)
	s := decodeStored(value)
	if err != nil || s.data == "" {
		return nil, err
	}
	e := &Entry{ID: id, Revoked: s.revoked, data: []byte(s.data), signatures: s.signatures}
	return e, e.parse()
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

// countEvents returns the value of eventsKey. A log only grows, so a count tells
// one state of a list from another.
func countEvents(all map[string]stored, lists map[string][]string) string {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(lists)), func(key string) bool {
		return !strings.HasPrefix(key, taskKey) && !strings.HasPrefix(key, branchKey)
	})
	var e cache.Encoder
	cache.PutList(&e, keys, func(e *cache.Encoder, key string) {
		n := 0
		for _, id := range lists[key] {
			n += all[id].events()
		}
		e.Text(key)
		e.Int(n)
	})
	return e.String()
}

// stored is an entry in the index. A revocation may arrive before its grant.
type stored struct {
	data       string
	intact     bool
	signatures []string
	revoked    bool
	issued     time.Time
	keys       []string // the lists that hold it
}

// events counts what has happened to the entry.
func (s stored) events() int {
	n := 1 + len(s.signatures)
	for _, happened := range []bool{s.intact, s.revoked} {
		if happened {
			n++
		}
	}
	return n
}

func (s stored) encode() string {
	var e cache.Encoder
	e.Text(s.data)
	e.Bool(s.intact)
	e.Texts(s.signatures)
	e.Bool(s.revoked)
	e.Time(s.issued)
	e.Texts(s.keys)
	return e.String()
}

func decodeStored(value string) stored {
	d := cache.NewDecoder(value)
	return stored{d.Text(), d.Bool(), d.Texts(), d.Bool(), d.Time(), d.Texts()}
}

func decodeAll(rows []cache.Row) map[string]stored {
	all := make(map[string]stored, len(rows)/2)
	for _, row := range rows {
		if id, ok := strings.CutPrefix(row.Key, entryKey); ok {
			all[id] = decodeStored(row.Value)
		}
	}
	return all
}

func fold(old []cache.Row, records []ledger.Record) (rows []cache.Row, skipped []string, err error) {
	all := decodeAll(old)
	for _, r := range records {
		err := add(all, r)
		if errors.Is(err, ledger.ErrNewer) {
			return nil, nil, fmt.Errorf("record %s: %w", r.ID, err)
		}
		if err != nil {
			skipped = append(skipped, ledger.Skip(r.ID+".json", err))
		}
	}
	lists := map[string][]string{}
	oldestFirst := func(a, b string) int { return cmp.Or(all[a].issued.Compare(all[b].issued), cmp.Compare(a, b)) }
	for _, id := range slices.SortedFunc(maps.Keys(all), oldestFirst) {
		rows = append(rows, cache.Row{Key: entryKey + id, Value: all[id].encode()})
		for _, key := range all[id].keys {
			lists[key] = append(lists[key], id)
		}
	}
	for key, ids := range lists {
		if strings.HasPrefix(key, anchorKey) {
			ids = ids[max(0, len(ids)-maxNear):]
		}
		rows = append(rows, cache.Row{Key: key, Value: strings.Join(ids, " ")})
	}
	return append(rows, cache.Row{Key: eventsKey, Value: countEvents(all, lists)}), skipped, nil
}

// add folds one record into all, and reports what is wrong with it. A record
// that does not match its name still revokes, and still explains a refusal.
func add(all map[string]stored, r ledger.Record) error {
	header, err := r.Header()
	if err != nil {
		return err
	}
	switch header.Type {
	case revocationType:
		var revocation struct{ Grant string } // no other field may spoil it
		if err := json.Unmarshal(r.Data, &revocation); err != nil || !ledger.IsID(revocation.Grant, idDigits) {
			return errors.New("it revokes no grant")
		}
		s := all[revocation.Grant]
		s.revoked = true
		all[revocation.Grant] = s
	case grantType:
		e := Entry{data: r.Data}
		if err := e.parse(); err != nil {
			return err
		}
		s := all[r.ID]
		if !s.intact && (r.Intact() || string(r.Data) > s.data) {
			s.data, s.intact, s.issued, s.keys = string(r.Data), r.Intact(), e.Statement.Issued, e.keys()
		}
		if i, known := slices.BinarySearch(s.signatures, string(r.Signature)); !known && r.Signature != nil {
			s.signatures = slices.Insert(s.signatures, i, string(r.Signature))
		}
		all[r.ID] = s
	default:
		return fmt.Errorf("%q is not a type of record", header.Type)
	}
	if !r.Intact() {
		return errors.New("its content does not match its name")
	}
	return nil
}

func (e *Entry) keys() []string {
	var keys []string
	if s := e.Statement; s.Pin != nil {
		for _, f := range s.Pin.Files {
			keys = append(keys, pinKey+f.Path)
		}
	} else {
		if s.Task != "" {
			keys = append(keys, taskKey+s.Task)
		}
		if s.Branch != "" {
			keys = append(keys, branchKey+s.Branch)
		}
	}
	for _, it := range e.items {
		keys = append(keys, anchorKey+it.Anchor())
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
