package grants

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/ledger"
)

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
	return stored{
		data:       d.Text(),
		intact:     d.Bool(),
		signatures: d.Texts(),
		revoked:    d.Bool(),
		issued:     d.Time(),
		keys:       d.Texts(),
	}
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

// folder returns the fold of a log whose statements are of one type.
func folder(kind string) ledger.Fold {
	return func(old []cache.Row, records []ledger.Record) ([]cache.Row, []string, error) {
		return fold(kind, old, records)
	}
}

func fold(kind string, old []cache.Row, records []ledger.Record) (rows []cache.Row, skipped []string, err error) {
	all := decodeAll(old)
	for _, r := range records {
		err := add(all, kind, r)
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
func add(all map[string]stored, kind string, r ledger.Record) error {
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
	case kind:
		e := Entry{data: r.Data}
		if err := e.parse(); err != nil {
			return err
		}
		s := all[r.ID]
		if !s.intact && (r.Intact() || string(r.Data) > s.data) {
			s.data = string(r.Data)
			s.intact = r.Intact()
			s.issued = e.Statement.Issued
			s.keys = e.keys()
		}
		if i, known := slices.BinarySearch(s.signatures, string(r.Signature)); !known && r.Signature != nil {
			s.signatures = slices.Insert(s.signatures, i, string(r.Signature))
		}
		all[r.ID] = s
	default:
		return fmt.Errorf("%q is not a type of record in this log", header.Type)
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
	if e.Statement.Landed != "" {
		keys = append(keys, landedKey+string(e.Statement.Landed))
	}
	for _, it := range e.items {
		keys = append(keys, anchorKey+it.Anchor())
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
