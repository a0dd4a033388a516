package graph

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
)

// An overview is what an index says of itself as a whole.
type overview struct {
	off  []string // languages that the repository uses and this build lacks
	gaps []int    // how many files have a gap, for each of languages
}

func (o overview) encode() []byte {
	var e cache.Encoder
	e.Texts(o.off)
	cache.PutList(&e, o.gaps, (*cache.Encoder).Int)
	return []byte(e.String())
}

func decodeOverview(data []byte) (overview, error) {
	d := cache.NewDecoder(string(data))
	o := overview{
		off:  d.Texts(),
		gaps: cache.GetList(d, (*cache.Decoder).Int),
	}
	if len(o.gaps) != len(languages) {
		return o, ErrDamaged
	}
	return o, d.Err()
}

// A record is what the next update needs to know of a source file or manifest.
type record struct {
	path     string
	stamp    string // see [status.stamp]
	key      string // a digest of the content, which finds its unit in the store
	surface  string // a digest of all that can change other files' references
	parseGap string
	linkGap  string
	lookups  lookups
	summary  string // see [lang.Relater]
}

func (r *record) fields() [8]string {
	return [...]string{r.path, r.stamp, r.key, r.surface, r.parseGap, r.linkGap, string(r.lookups), r.summary}
}

// encodeRecords makes room for them all first, as they come to megabytes.
func encodeRecords(records []record) []byte {
	size := 0
	for _, r := range records {
		for _, s := range r.fields() {
			size += binary.MaxVarintLen32 + len(s)
		}
	}
	var e cache.Encoder
	e.Grow(size)
	cache.PutList(&e, records, func(e *cache.Encoder, r record) {
		for _, s := range r.fields() {
			e.Text(s)
		}
	})
	return e.Bytes()
}

func getRecord(d *cache.Decoder) record {
	return record{
		path:     d.Text(),
		stamp:    d.Text(),
		key:      d.Text(),
		surface:  d.Text(),
		parseGap: d.Text(),
		linkGap:  d.Text(),
		lookups:  lookups(d.Text()),
		summary:  d.Text(),
	}
}

// A status is what the file system tells of a file without opening it.
type status struct {
	size              int64
	modified, changed time.Time
}

// clockTick is more than the step of the clock that stamps files.
const clockTick = 50 * time.Millisecond

// stamp returns a text that differs once the file is written again, or "" if the
// last write is so recent that another could get the same coarse time.
func (s status) stamp(now time.Time) string {
	tick := clockTick
	if s.changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if now.Sub(s.changed) < tick {
		return ""
	}
	var b []byte
	for _, n := range [...]int64{s.size, s.modified.UnixNano(), s.changed.UnixNano()} {
		b = append(strconv.AppendInt(b, n, 32), ' ')
	}
	return string(b)
}

const digestSize = 16

func digest(prefix string, data []byte) string {
	h := sha256.New()
	h.Write([]byte(prefix + "\x00"))
	h.Write(data)
	return string(h.Sum(nil)[:digestSize])
}

// A unit is a parsed file.
type unit struct {
	lang.Unit
	lines     int
	generated bool
}

// surface does not take a language's word that the numbering of symbols holds.
func (u *unit) surface() string {
	var e cache.Encoder
	e.Bool(u.generated)
	for _, d := range u.Decls {
		e.Text(d.Name)
		e.Text(string(d.Kind))
	}
	return digest(u.Surface, []byte(e.String()))
}

func (u *unit) encode() string {
	var e cache.Encoder
	cache.PutList(&e, u.Decls, func(e *cache.Encoder, d lang.Decl) {
		e.Text(d.Name)
		e.Text(string(d.Kind))
		for _, n := range [...]int{d.Parent, d.Start, d.End, d.Line, d.EndLine} {
			e.Int(n)
		}
		e.Bool(d.Test)
	})
	e.Text(u.Facts)
	e.Text(u.Surface)
	e.Text(u.Gap)
	e.Int(u.lines)
	e.Bool(u.generated)
	return e.String()
}

func decodeUnit(data string) (*unit, bool) {
	d := cache.NewDecoder(data)
	u := &unit{}
	u.Decls = cache.GetList(d, func(d *cache.Decoder) lang.Decl {
		return lang.Decl{
			Name: d.Text(), Kind: lang.Kind(d.Text()), Parent: d.Int(),
			Start: d.Int(), End: d.Int(), Line: d.Int(), EndLine: d.Int(), Test: d.Bool(),
		}
	})
	u.Facts = d.Text()
	u.Surface = d.Text()
	u.Gap = d.Text()
	u.lines = d.Int()
	u.generated = d.Bool()
	return u, d.Err() == nil
}
