package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/refs"
)

// A Fold returns the rows of an index, given its earlier rows and more records,
// and a report on each record that it passed over. The result must not depend
// on the order of the records, or on repeats.
type Fold func(old []cache.Row, records []Record) (rows []cache.Row, skipped []string, err error)

// An Index is a log folded into a table, so that the hook finds one task or one
// grant as fast among ten thousand as among none. It is not safe for concurrent use.
type Index struct {
	repo  *refs.Repo
	log   string
	tip   refs.ID
	path  string
	fold  Fold
	table *cache.Table
}

const (
	skippedKey = "skipped"
	maxSkipped = 100
)

// Open returns the index of this clone's copy of a log. Records that came since
// it was cached are folded in.
func Open(repo *refs.Repo, log string, fold Fold) (*Index, error) {
	tip, err := repo.Tip(log)
	if err != nil {
		return nil, err
	}
	x := &Index{repo: repo, log: log, tip: tip, fold: fold}
	if tip != "" {
		x.path = repo.CachePath("logs", cache.Name(log))
	}
	old, err := cache.OpenTable(x.path)
	if err != nil {
		return x, x.build(nil, "")
	}
	if old.Stamp() == string(tip) {
		x.table = old
		return x, nil
	}
	rows, err := old.Rows()
	old.Close()
	if err != nil {
		return x, x.build(nil, "")
	}
	return x, x.build(rows, refs.ID(old.Stamp()))
}

// At returns the index of all that a log holds at any of tips, from git's
// objects alone.
func At(repo *refs.Repo, log string, fold Fold, tips ...refs.ID) (*Index, error) {
	var all []refs.Batch
	for _, tip := range tips {
		batches, _, err := repo.ReadLog(tip, "")
		if err != nil {
			return nil, fmt.Errorf("log %s: %w", log, err)
		}
		all = append(all, batches...)
	}
	x := &Index{repo: repo, log: log, fold: fold}
	return x, x.add(nil, all)
}

func (x *Index) build(old []cache.Row, since refs.ID) error {
	batches, whole, err := x.repo.ReadLog(x.tip, since)
	if err != nil {
		return fmt.Errorf("log %s: %w", x.log, err)
	}
	if whole {
		old = nil
	}
	return x.add(old, batches)
}

func (x *Index) add(old []cache.Row, batches []refs.Batch) error {
	records, skipped := Records(batches)
	rows, malformed, err := x.fold(old, records)
	if err != nil {
		return fmt.Errorf("log %s: %w", x.log, err)
	}
	if i := slices.IndexFunc(old, func(row cache.Row) bool { return row.Key == skippedKey }); i >= 0 {
		skipped = append(skipped, strings.Split(old[i].Value, "\n")...)
	}
	skipped = Summarize(append(skipped, malformed...))
	if len(skipped) > 0 {
		rows = append(rows, cache.Row{Key: skippedKey, Value: strings.Join(skipped, "\n")})
	}
	x.table = cache.NewTable(x.path, string(x.tip), rows)
	return nil
}

// Summarize returns the first hundred of the reports on skipped files, in order
// and without repeats.
func Summarize(skipped []string) []string {
	skipped = slices.Compact(slices.Sorted(slices.Values(skipped)))
	return skipped[:min(len(skipped), maxSkipped)]
}

// healed runs read, and once more on a new table if the cached one is damaged.
func healed[T any](x *Index, read func() (T, error)) (T, error) {
	v, err := read()
	if errors.Is(err, cache.ErrDamaged) {
		x.table.Close()
		if err = x.build(nil, ""); err == nil {
			return read()
		}
	}
	return v, err
}

// Get returns the value of key, or "".
func (x *Index) Get(key string) (string, error) {
	return healed(x, func() (string, error) { return x.table.Get(key) })
}

// Rows returns all the rows, in no useful order.
func (x *Index) Rows() ([]cache.Row, error) {
	return healed(x, func() ([]cache.Row, error) { return x.table.Rows() })
}

// Skipped reports on the malformed files in the log, a hundred at most.
func (x *Index) Skipped() []string {
	value, _ := x.Get(skippedKey) // the reads that matter meet the same error
	return strings.FieldsFunc(value, func(r rune) bool { return r == '\n' })
}

// Close releases the index's file.
func (x *Index) Close() { x.table.Close() }
