package cache

import (
	"bytes"
	"encoding/binary"
	"hash/fnv"
	"io"
	"os"
	"strings"
)

// A Row is one key of a [Table] with its value.
type Row struct{ Key, Value string }

// A Table is an immutable hash table in a file. Opening it and finding a key
// cost a few small reads however large it is.
//
// The file is a header of fixed size (build, stamp and number of buckets), the offset
// of each bucket and of the end, and the buckets. Header and buckets are sealed.
type Table struct {
	stamp   string
	buckets int
	data    io.ReaderAt
	size    int64
}

const (
	headerSize    = 128
	rowsPerBucket = 4
)

// NewTable returns a table of rows and saves it at path, if it can: a table that
// cannot be saved still serves this process. The stamp takes at most 90 bytes.
func NewTable(path, stamp string, rows []Row) *Table {
	buckets := make([]Encoder, len(rows)/rowsPerBucket+1)
	size := headerSize + 4*(2*len(buckets)+1)
	for _, row := range rows {
		e := &buckets[bucketOf(row.Key, len(buckets))]
		e.Text(row.Key)
		e.Text(row.Value)
		size += len(row.Key) + len(row.Value) + 2*binary.MaxVarintLen32
	}
	var header Encoder
	header.Text(build + stamp)
	header.Int(len(buckets))
	data := seal(make([]byte, 0, size), append(header.buf, make([]byte, headerSize-4-len(header.buf))...))
	data = data[:headerSize+4*(len(buckets)+1)]
	for i := range buckets {
		binary.LittleEndian.PutUint32(data[headerSize+4*i:], uint32(len(data)))
		data = seal(data, buckets[i].buf)
	}
	binary.LittleEndian.PutUint32(data[headerSize+4*len(buckets):], uint32(len(data)))
	_ = WriteFile(path, data)
	return &Table{stamp: stamp, buckets: len(buckets), data: bytes.NewReader(data), size: int64(len(data))}
}

// OpenTable opens the table that [NewTable] saved at path.
func OpenTable(path string) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t := &Table{data: f}
	t.size, _ = f.Seek(0, io.SeekEnd) // a size of 0 fails the first read
	d := unseal(t.read(0, headerSize))
	stamp, ours := strings.CutPrefix(d.Text(), build)
	t.stamp = stamp
	t.buckets = d.Int()
	if d.Err() != nil || t.buckets < 1 || int64(t.buckets) > t.size {
		t.Close()
		return nil, ErrDamaged
	}
	if !ours {
		t.Close()
		return nil, ErrOtherBuild
	}
	return t, nil
}

// Stamp returns the stamp that the table was made under.
func (t *Table) Stamp() string { return t.stamp }

// Get returns the value of key, or "" if there is none.
func (t *Table) Get(key string) (string, error) {
	span := t.read(headerSize+4*int64(bucketOf(key, t.buckets)), 8)
	if span == nil {
		return "", ErrDamaged
	}
	start := int64(binary.LittleEndian.Uint32(span))
	end := int64(binary.LittleEndian.Uint32(span[4:]))
	d := unseal(t.read(start, end-start))
	for d.rest != "" {
		row := readRow(d)
		if row.Key == key {
			return row.Value, d.Err()
		}
	}
	return "", d.Err()
}

// Rows returns every row, in no useful order.
func (t *Table) Rows() ([]Row, error) {
	data := t.read(0, t.size)
	if len(data) < headerSize+4*(t.buckets+1) {
		return nil, ErrDamaged
	}
	rows := make([]Row, 0, t.buckets*rowsPerBucket)
	for i := range t.buckets {
		span := data[headerSize+4*i:]
		start := int(binary.LittleEndian.Uint32(span))
		end := int(binary.LittleEndian.Uint32(span[4:]))
		if start > end || end > len(data) {
			return nil, ErrDamaged
		}
		d := unseal(data[start:end])
		for d.rest != "" {
			rows = append(rows, readRow(d))
		}
		if d.Err() != nil {
			return nil, d.Err()
		}
	}
	return rows, nil
}

func readRow(d *Decoder) Row { return Row{Key: d.Text(), Value: d.Text()} }

// Close releases the table's file.
func (t *Table) Close() {
	if f, ok := t.data.(*os.File); ok {
		f.Close()
	}
}

// read returns n bytes from offset, or nil if the table does not hold them.
func (t *Table) read(offset, n int64) []byte {
	if n < 0 || offset+n > t.size {
		return nil
	}
	buf := make([]byte, n)
	if _, err := t.data.ReadAt(buf, offset); err != nil {
		return nil
	}
	return buf
}

func bucketOf(key string, buckets int) int {
	h := fnv.New32a()
	h.Write([]byte(key))
	return int(h.Sum32() % uint32(buckets))
}
