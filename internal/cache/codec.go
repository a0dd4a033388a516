package cache

import (
	"encoding/binary"
	"slices"
	"time"
)

// An Encoder appends values to a buffer, for a [Decoder] to read back in the
// same order. The zero value is ready to use.
type Encoder struct{ buf []byte }

// Int appends n.
func (e *Encoder) Int(n int) { e.buf = binary.AppendVarint(e.buf, int64(n)) }

// Bool appends b.
func (e *Encoder) Bool(b bool) {
	if b {
		e.Int(1)
	} else {
		e.Int(0)
	}
}

// Text appends s.
func (e *Encoder) Text(s string) {
	e.Int(len(s))
	e.buf = append(e.buf, s...)
}

// Texts appends a list of strings.
func (e *Encoder) Texts(list []string) { PutList(e, list, (*Encoder).Text) }

// Time appends t.
func (e *Encoder) Time(t time.Time) {
	e.Int(int(t.Unix()))
	e.Int(t.Nanosecond())
}

// Grow makes room for n more bytes.
func (e *Encoder) Grow(n int) { e.buf = slices.Grow(e.buf, n) }

// Bytes returns all that was appended, without a copy.
func (e *Encoder) Bytes() []byte { return e.buf }

// String returns all that was appended.
func (e *Encoder) String() string { return string(e.buf) }

// PutList appends the length of list, then calls put for each element.
func PutList[T any](e *Encoder, list []T, put func(*Encoder, T)) {
	e.Int(len(list))
	for _, v := range list {
		put(e, v)
	}
}

// A Decoder reads what an [Encoder] wrote. Once the input proves damaged, every
// read returns a zero value, so a caller checks [Decoder.Err] once, at the end.
type Decoder struct {
	rest string
	err  error
}

// NewDecoder returns a Decoder over data. The strings that it returns share
// data's memory.
func NewDecoder(data string) *Decoder { return &Decoder{rest: data} }

// Int reads an integer.
func (d *Decoder) Int() int {
	if d.rest != "" && d.rest[0]&0x81 == 0 { // most are small and not negative
		n := int(d.rest[0] >> 1)
		d.rest = d.rest[1:]
		return n
	}
	n, size := binary.Varint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return int(n)
}

// Bool reads a boolean.
func (d *Decoder) Bool() bool { return d.Int() != 0 }

// Text reads a string.
func (d *Decoder) Text() string {
	n := d.length()
	s := d.rest[:n]
	d.rest = d.rest[n:]
	return s
}

// Texts reads a list of strings.
func (d *Decoder) Texts() []string { return GetList(d, (*Decoder).Text) }

// Time reads a time, in UTC.
func (d *Decoder) Time() time.Time {
	return time.Unix(int64(d.Int()), int64(d.Int())).UTC()
}

// More reports whether anything is left to read.
func (d *Decoder) More() bool { return d.rest != "" }

// Err returns [ErrDamaged] if any read went past the input.
func (d *Decoder) Err() error { return d.err }

// GetList reads what [PutList] wrote. Each element must take at least a byte.
func GetList[T any](d *Decoder, get func(*Decoder) T) []T {
	n := d.length()
	if n == 0 {
		return nil
	}
	list := make([]T, n)
	for i := range list {
		list[i] = get(d)
	}
	return list
}

func (d *Decoder) length() int {
	n := d.Int()
	if n < 0 || n > len(d.rest) {
		d.fail()
		return 0
	}
	return n
}

func (d *Decoder) fail() {
	d.rest = ""
	d.err = ErrDamaged
}
