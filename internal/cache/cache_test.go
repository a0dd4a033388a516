package cache

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"
)

func someRows(n int) []Row {
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = Row{fmt.Sprintf("key %05d", i), fmt.Sprint("value ", i)}
	}
	return rows
}

func sorted(rows []Row) []Row {
	return slices.SortedFunc(slices.Values(rows), func(a, b Row) int { return cmp.Compare(a.Key, b.Key) })
}

func write(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := WriteFile(path, data); err != nil {
		t.Fatal(err)
	}
}

// damaged returns data cut short at each length, with each byte changed, and
// with each run of eight bytes zeroed.
func damaged(t *testing.T, path string) (versions [][]byte) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i := range data {
		flipped := bytes.Clone(data)
		zeroed := bytes.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		clear(zeroed[i:min(i+8, len(data))])
		versions = append(versions, data[:i], flipped, zeroed)
	}
	return slices.DeleteFunc(versions, func(v []byte) bool { return bytes.Equal(v, data) })
}

func TestTable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "table")
	for _, n := range []int{0, 1, 5, 1000} {
		rows := someRows(n)
		made := NewTable(path, "stamp", rows)
		opened, err := OpenTable(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, table := range []*Table{made, opened} {
			if got, err := table.Rows(); err != nil || !slices.Equal(sorted(got), rows) || table.Stamp() != "stamp" {
				t.Errorf("%d rows came back as %d under %q, %v", n, len(got), table.Stamp(), err)
			}
			for _, row := range append(rows, Row{Key: "absent"}) {
				if got, err := table.Get(row.Key); got != row.Value || err != nil {
					t.Fatalf("Get(%q) = %q, %v", row.Key, got, err)
				}
			}
			table.Close()
		}
	}
}

func TestDamageIsNeverAnAnswer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	rows := someRows(9)
	NewTable(path, "stamp", rows)
	for i, data := range damaged(t, path) {
		write(t, path, data)
		table, err := OpenTable(path)
		if errors.Is(err, ErrDamaged) {
			continue
		}
		if _, err := table.Rows(); !errors.Is(err, ErrDamaged) {
			t.Errorf("damage %d: Rows returned %v", i, err)
		}
		for _, row := range rows {
			if got, err := table.Get(row.Key); got != row.Value && !errors.Is(err, ErrDamaged) {
				t.Errorf("damage %d: Get(%q) = %q, %v", i, row.Key, got, err)
			}
		}
		table.Close()
	}

	if err := Store(path, "stamp", "value"); err != nil {
		t.Fatal(err)
	}
	if value, ok := Load(path, "stamp"); value != "value" || !ok {
		t.Errorf("Load = %q, %v", value, ok)
	}
	if _, ok := Load(path, "other"); ok {
		t.Error("loaded under another stamp")
	}
	for i, data := range damaged(t, path) {
		write(t, path, data)
		if value, ok := Load(path, "stamp"); ok {
			t.Errorf("damage %d: loaded %q", i, value)
		}
	}
}

func TestCodec(t *testing.T) {
	want := []any{-7, true, "a\x00é", []string{"", "b"}, time.Time{}, time.Date(8999, 1, 2, 3, 4, 5, 6, time.UTC)}
	var e Encoder
	e.Int(want[0].(int))
	e.Bool(want[1].(bool))
	e.Text(want[2].(string))
	e.Texts(want[3].([]string))
	e.Time(want[4].(time.Time))
	e.Time(want[5].(time.Time))
	whole := e.String()
	for end := range len(whole) + 1 {
		d := NewDecoder(whole[:end])
		got := []any{d.Int(), d.Bool(), d.Text(), d.Texts(), d.Time(), d.Time()}
		if complete := end == len(whole); complete != (d.Err() == nil) || complete && !reflect.DeepEqual(got, want) {
			t.Errorf("from %d of %d bytes: %v, %v", end, len(whole), got, d.Err())
		}
	}
}

func TestFileStamp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	then := time.Unix(1e9, 0)
	seen := []string{FileStamp(path)}
	for i, content := range []string{"a", "ab", "cd"} {
		write(t, path, []byte(content))
		if err := os.Chtimes(path, then, then.Add(time.Duration(i/2)*time.Minute)); err != nil {
			t.Fatal(err)
		}
		stamp := FileStamp(path)
		if slices.Contains(seen, stamp) || FileStamp(path) != stamp {
			t.Errorf("stamp %q after %q", stamp, seen)
		}
		seen = append(seen, stamp)
	}
}

// FuzzTable seals the header itself, or no input would get past it.
func FuzzTable(f *testing.F) {
	path := filepath.Join(f.TempDir(), "table")
	NewTable(path, "stamp", someRows(9))
	data, _ := os.ReadFile(path)
	f.Add(3, data[headerSize:], "key 00001")
	f.Add(1<<30, []byte{}, "")
	f.Fuzz(func(t *testing.T, buckets int, body []byte, key string) {
		var header Encoder
		header.Text("stamp")
		header.Int(buckets)
		write(t, path, append(seal(nil, append(header.buf, make([]byte, headerSize-4-len(header.buf))...)), body...))
		table, err := OpenTable(path)
		if err != nil {
			return
		}
		defer table.Close()
		value, getErr := table.Get(key)
		if rows, err := table.Rows(); err == nil && (getErr != nil || value != "" && !slices.Contains(rows, Row{key, value})) {
			t.Errorf("Get(%q) = %q, %v in a sound table of %q", key, value, getErr, rows)
		}
	})
}
