package graph

import (
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/byleave/byleave/internal/cache"
)

// maxCacheSize is the most bytes that the content cache keeps.
const maxCacheSize = 256 << 20

const (
	maxPacks   = 16
	packSuffix = ".units"
	entrySize  = digestSize + 12
)

// A store is the content cache: encoded units by the digest of their source,
// shared between work trees. An update that parsed anything adds one pack to it.
// Packs never change, so writers need no lock.
type store struct {
	dir   string // empty for a store that keeps nothing
	limit int

	open     sync.Once
	packs    []pack // newest first
	releases []func() error

	mu    sync.Mutex
	added map[string]*unit
}

// A pack is a count, that many entries sorted by key, and their values. An entry
// is a key and its value's offset, size and checksum.
type pack struct {
	path     string
	modified time.Time
	data     []byte
}

func (p pack) len() int {
	return min(words(p.data).at(0), max(len(p.data)-4, 0)/entrySize)
}

func (p pack) key(i int) []byte { return p.data[4+i*entrySize:][:digestSize] }

// value returns the value of entry i, or nil if it is damaged.
func (p pack) value(i int) []byte {
	w := words(p.data[4+i*entrySize+digestSize:])
	offset := w.at(0)
	size := w.at(1)
	if offset < 0 || size < 0 || size > len(p.data)-offset {
		return nil
	}
	value := p.data[offset : offset+size]
	if entrySum(p.key(i), value) != uint32(w.at(2)) {
		return nil
	}
	return value
}

func entrySum(key, value []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value)
}

func encodePack(values map[string][]byte) []byte {
	keys := slices.Sorted(maps.Keys(values))
	data := appendWords(nil, len(keys))
	offset := len(data) + len(keys)*entrySize
	for _, key := range keys {
		value := values[key]
		data = appendWords(append(data, key...), offset, len(value), int(entrySum([]byte(key), value)))
		offset += len(value)
	}
	data = slices.Grow(data, offset-len(data))
	for _, key := range keys {
		data = append(data, values[key]...)
	}
	return data
}

// list returns the packs. One that cannot be read is as good as absent.
func (s *store) list() []pack {
	s.open.Do(func() {
		entries, _ := os.ReadDir(s.dir)
		for _, entry := range entries {
			info, err := entry.Info()
			if err != nil || !strings.HasSuffix(entry.Name(), packSuffix) {
				continue
			}
			path := filepath.Join(s.dir, entry.Name())
			if data, release, err := mapFile(path); err == nil {
				s.packs = append(s.packs, pack{path: path, modified: info.ModTime(), data: data})
				s.releases = append(s.releases, release)
			}
		}
		slices.SortFunc(s.packs, func(a, b pack) int { return b.modified.Compare(a.modified) })
	})
	return s.packs
}

func (s *store) close() {
	for _, release := range s.releases {
		_ = release() // nothing was written, so nothing can be lost
	}
}

func (s *store) find(key string) []byte {
	for _, p := range s.list() {
		i := sort.Search(p.len(), func(i int) bool { return string(p.key(i)) >= key })
		if i < p.len() && string(p.key(i)) == key {
			if value := p.value(i); value != nil {
				return value
			}
		}
	}
	return nil
}

func (s *store) get(key string) (*unit, bool) { return decodeUnit(string(s.find(key))) }

func (s *store) put(key string, u *unit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.added == nil {
		s.added = map[string]*unit{}
	}
	s.added[key] = u
}

// save writes what was put as a new pack. If that would make too many packs or
// bytes, one pack replaces them all: the units with the live keys first, and then
// the newest of the rest, up to three quarters of the limit.
func (s *store) save(live []string) error {
	if s.dir == "" || len(s.added) == 0 {
		return nil
	}
	values := map[string][]byte{}
	size := 4
	for key, u := range s.added {
		values[key] = []byte(u.encode())
		size += entrySize + len(values[key])
	}
	for _, p := range s.list() {
		size += len(p.data)
	}
	var replaced []pack
	if len(s.packs) >= maxPacks || size > s.limit {
		values = s.compact(values, live)
		replaced = s.packs
	}
	data := encodePack(values)
	path := filepath.Join(s.dir, cache.Name(string(data[:4+len(values)*entrySize]))+packSuffix)
	if err := cache.WriteFile(path, data); err != nil {
		return err
	}
	for _, p := range replaced {
		if p.path != path {
			_ = os.Remove(p.path) // a rival update may have been first
		}
	}
	sweep(s.dir)
	return nil
}

func (s *store) compact(added map[string][]byte, live []string) map[string][]byte {
	kept := map[string][]byte{}
	room := s.limit / 4 * 3
	keep := func(key string, value []byte) {
		if size := entrySize + len(value); value != nil && kept[key] == nil && size <= room {
			kept[key] = value
			room -= size
		}
	}
	for _, key := range live {
		keep(key, added[key])
		keep(key, s.find(key))
	}
	for _, p := range s.packs {
		for i := range p.len() {
			keep(string(p.key(i)), p.value(i))
		}
	}
	return kept
}

// sweep removes the temporary files that killed writers left in dir.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir) // tidying is best effort
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".tmp-") {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
