package graph

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"sync"
	"sync/atomic"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A file is a source file or a manifest on its way into an index.
type file struct {
	record
	was      record // in the last index
	language *language
	manifest bool
	absent   bool
	lost     bool // it is an earlier version, and the store no longer has its unit
	size     int64
	src      []byte // the content, if it was kept for linking
	given    []byte // the content, if it is not the tree's
	// moved is set if a second read found other content than the first.
	moved atomic.Bool

	load sync.Once
	unit *unit

	list     sync.Once   // guards the next two
	symbols  []lang.Decl // the file itself, then its declarations less repeats; none if generated
	symbolOf []int       // for each of unit.Decls, its index in symbols

	first, count     int // its symbols' numbers in the new index
	oldFirst, oldEnd int // and in the last
	refs             []reference
	// stale is set if its lookups may have other answers than in the last index.
	stale bool
}

func (f *file) edited() bool { return f.key != f.was.key }
func (f *file) dirty() bool  { return f.edited() || f.stale }
func (f *file) gap() string  { return cmp.Or(f.parseGap, f.linkGap) }

// maxKept is how many bytes of source are kept to spare a second read.
const maxKept = 16 << 20

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxFileSize>>20)

// content reads f, and returns with it the key that stands for that outcome.
func (x *indexer) content(f *file) (src []byte, key string, err error) {
	src = f.given
	if err = x.ctx.Err(); err == nil && src == nil && f.size <= MaxFileSize {
		src, err = x.read(f.path)
	}
	if max(f.size, int64(len(src))) > MaxFileSize {
		err = errTooLarge
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, digest(err.Error(), nil), err
	}
	return trimBOM(src), digest(cache.Build()+path.Ext(f.path), src), nil
}

// examine reads a file that may have changed, and parses it if it has.
func (x *indexer) examine(f *file) {
	src, key, err := x.content(f)
	f.absent = errors.Is(err, fs.ErrNotExist)
	if f.absent {
		return
	}
	if err != nil && !errors.Is(err, errTooLarge) {
		f.stamp = "" // the next attempt may succeed
	}
	if key == f.was.key {
		stamp := f.stamp
		f.record = f.was
		f.stamp = stamp
		return
	}
	f.key = key
	f.surface = key
	f.summary = f.was.summary
	if err != nil {
		f.parseGap = err.Error()
	}
	if f.manifest {
		return
	}
	if f.language.rereads && x.kept.Add(int64(len(src))) <= maxKept {
		f.src = src
	}
	f.load.Do(func() {
		u, ok := x.store.get(key)
		if !ok {
			u = x.parse(f, src, key, err)
		}
		f.unit = u
	})
	f.list.Do(f.listSymbols)
	if !f.language.configures(f.path) {
		f.surface = f.unit.surface()
	}
	if !f.unit.generated {
		f.parseGap = f.unit.Gap
	}
}

// reread reads a file again. If it was saved in the meantime, the index may mix
// both versions, so the next update is made to start afresh.
func (x *indexer) reread(f *file) (src []byte, key string, err error) {
	if f.src != nil && x.ctx.Err() == nil {
		return f.src, f.key, nil
	}
	src, key, err = x.content(f)
	if key != f.key {
		f.moved.Store(true)
	}
	return src, key, err
}

// unitOf returns the unit of a source file, which for one that was not edited is
// in the store unless it was evicted.
func (x *indexer) unitOf(f *file) *unit {
	f.load.Do(func() {
		u, ok := x.store.get(f.key)
		if !ok {
			src, key, err := x.reread(f)
			u = x.parse(f, src, key, err)
		}
		f.unit = u
	})
	return f.unit
}

// parse turns what [indexer.content] gave into a unit, and stores that.
func (x *indexer) parse(f *file, src []byte, key string, readErr error) (u *unit) {
	u = &unit{lines: 1 + bytes.Count(bytes.TrimSuffix(src, []byte("\n")), []byte("\n"))}
	if readErr != nil {
		u.Gap = readErr.Error()
		return u
	}
	defer func() {
		if r := recover(); r != nil {
			u.Gap = fmt.Sprint("the parser failed: ", r)
		}
	}()
	x.parsed.Add(1)
	u.generated = lang.Generated(src)
	if minified(f.path, src) {
		u.generated = true
		src = nil
	}
	u.Unit = parser(f.language.name).Parse(f.path, src)
	x.store.put(key, u)
	return u
}

// An identity tells the symbols of one file apart.
type identity struct {
	name string
	kind lang.Kind
}

func identify(d lang.Decl) identity { return identity{d.Name, d.Kind} }

// listSymbols makes one symbol of all the declarations that share a name and a kind.
func (f *file) listSymbols() {
	u := f.unit
	if u.generated {
		return
	}
	test := IsTest(f.path)
	seen := make(map[identity]int, len(u.Decls))
	f.symbols = append(make([]lang.Decl, 0, 1+len(u.Decls)), lang.Decl{Line: 1, EndLine: u.lines, Test: test})
	f.symbolOf = make([]int, len(u.Decls))
	for i, d := range u.Decls {
		s, repeat := seen[identify(d)]
		if !repeat {
			s = len(f.symbols)
			seen[identify(d)] = s
			d.Parent = max(f.symbol(d.Parent), 0)
			d.Test = d.Test || f.symbols[d.Parent].Test
			f.symbols = append(f.symbols, d)
		} else if s == len(f.symbols)-1 {
			f.symbols[s].EndLine = max(f.symbols[s].EndLine, d.EndLine) // a run of overloads
		}
		f.symbolOf[i] = s
	}
}

// symbol returns the index in f.symbols of a declaration or of [lang.WholeFile],
// or -1.
func (f *file) symbol(decl int) int {
	switch {
	case decl == lang.WholeFile:
		return 0
	case decl < 0 || decl >= len(f.symbolOf):
		return -1
	}
	return f.symbolOf[decl]
}
