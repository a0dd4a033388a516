package grants

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/ledger"
)

// stored is all that a log says under one id. A revocation may arrive before its grant.
type stored struct {
	data       string
	intact     bool
	signatures []string
	revoked    bool
	issued     time.Time
	keys       []string // the lists that hold it
}

// events counts what has happened to the entry.
func (s *stored) events() int {
	n := 1 + len(s.signatures)
	for _, happened := range []bool{s.intact, s.revoked} {
		if happened {
			n++
		}
	}
	return n
}

// merge adds what another record says under the same id. Order does not matter.
func (s *stored) merge(other *stored) {
	s.revoked = s.revoked || other.revoked
	if !s.intact && (other.intact || other.data > s.data) {
		s.data = other.data
		s.intact = other.intact
		s.issued = other.issued
		s.keys = other.keys
	}
	for _, signature := range other.signatures {
		if i, known := slices.BinarySearch(s.signatures, signature); !known {
			s.signatures = slices.Insert(s.signatures, i, signature)
		}
	}
}

func (s *stored) encode() string {
	var e cache.Encoder
	e.Text(s.data)
	e.Bool(s.intact)
	e.Texts(s.signatures)
	e.Bool(s.revoked)
	e.Time(s.issued)
	e.Texts(s.keys)
	return e.String()
}

func decodeStored(value string) *stored {
	d := cache.NewDecoder(value)
	return &stored{
		data:       d.Text(),
		intact:     d.Bool(),
		signatures: d.Texts(),
		revoked:    d.Bool(),
		issued:     d.Time(),
		keys:       d.Texts(),
	}
}

func decodeAll(rows []cache.Row) map[string]*stored {
	all := make(map[string]*stored, len(rows)/2)
	for _, row := range rows {
		if id, ok := strings.CutPrefix(row.Key, entryKey); ok {
			all[id] = decodeStored(row.Value)
		}
	}
	return all
}

// addAll merges records into all, and reports on each that is malformed. One in
// a newer format is an error, since it could be a revocation.
func addAll(all map[string]*stored, kind string, records []ledger.Record) (skipped []string, err error) {
	for i, r := range parseAll(kind, records) {
		if errors.Is(r.err, ledger.ErrNewer) {
			return nil, fmt.Errorf("record %s: %w", records[i].ID, r.err)
		}
		if r.err != nil {
			skipped = append(skipped, ledger.Skip(records[i].ID+".json", r.err))
		}
		if r.says == nil {
			continue
		}
		if known := all[r.id]; known != nil {
			known.merge(r.says)
		} else {
			all[r.id] = r.says
		}
	}
	return skipped, nil
}

// A parsed is what one record says about the entry with an id, and what is wrong
// with the record. It can have both: one that does not match its name still
// revokes, and still explains a refusal.
type parsed struct {
	id   string
	says *stored
	err  error
}

// parseAll uses every core, because JSON is most of the cost of a large log.
func parseAll(kind string, records []ledger.Record) []parsed {
	results := make([]parsed, len(records))
	workers := min(runtime.GOMAXPROCS(0), len(records))
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			for i := w * len(records) / workers; i < (w+1)*len(records)/workers; i++ {
				results[i] = parseRecord(kind, records[i])
			}
		})
	}
	wg.Wait()
	return results
}

func parseRecord(kind string, r ledger.Record) parsed {
	var mismatch error
	if !r.Intact() {
		mismatch = errors.New("its content does not match its name")
	}
	// Nearly every record is a sound statement, which is then decoded only once.
	e := Entry{data: r.Data}
	malformed := e.parse()
	if malformed == nil && e.Statement.Type == kind {
		s := &stored{data: string(r.Data), intact: mismatch == nil, issued: e.Statement.Issued, keys: e.keys()}
		if r.Signature != nil {
			s.signatures = []string{string(r.Signature)}
		}
		return parsed{id: r.ID, says: s, err: mismatch}
	}
	header, err := r.Header()
	switch {
	case err != nil:
		return parsed{err: err}
	case header.Type == kind:
		return parsed{err: malformed}
	case header.Type != revocationType:
		return parsed{err: fmt.Errorf("%q is not a type of record in this log", header.Type)}
	}
	var revocation struct{ Grant string } // no other field may spoil it
	if err := json.Unmarshal(r.Data, &revocation); err != nil || !ledger.IsID(revocation.Grant, idDigits) {
		return parsed{err: errors.New("it revokes no grant")}
	}
	return parsed{id: revocation.Grant, says: &stored{revoked: true}, err: mismatch}
}
