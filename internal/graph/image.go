package graph

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"sync/atomic"

	"github.com/byleave/byleave/internal/cache"
)

// An index is one file, laid out so that a query reads only the parts that it
// needs. All numbers are little-endian 32-bit words.
//
//	magic
//	the build that wrote it
//	the offset at which each section ends
//	the sections
//	a CRC-32 for each block of all the above
const (
	magic      = "byleave "
	boundsAt   = len(magic) + cache.NameSize
	headerSize = boundsAt + 4*int(sectionCount)
	blockSize  = 512
)

type section int

const (
	secOverview  section = iota // an encoded overview
	secFiles                    // fileWords for each file that has symbols, sorted by path
	secSymbols                  // symbolWords for each symbol, by file and then in source order
	secStandings                // a standing for each symbol
	secInStart                  // where each symbol's part of secIn starts, and where the last ends
	secIn                       // arcs to dependents
	secOutStart                 // likewise for secOut
	secOut                      // arcs to dependencies
	secOutLines                 // for each of secOut, the line that makes it, or 0
	secText                     // paths and names
	secRecords                  // an encoded record for each file read, which only Update needs
	sectionCount
)

// The words of a file.
const (
	filePath = iota
	filePathLen
	fileFirst // its first symbol, which is the file itself
	fileEnd
	fileWords
)

// The words of a symbol.
const (
	symbolFile = iota
	symbolName
	symbolNameLen
	symbolKind
	symbolParent // the file, for a top-level declaration
	symbolLine
	symbolEndLine
	symbolWords
)

// ErrDamaged reports an index that is not as this version writes it.
var ErrDamaged = errors.New("the index is damaged or in another format: run byleave index")

// An image is the bytes of an index. Each block is checked when it is first
// read. Once damage is found, every read gives nothing.
type image struct {
	data    []byte
	bounds  [sectionCount + 1]int
	checked []atomic.Uint32 // a bit for each block; nil if all are known to be sound
	damaged atomic.Bool
}

// join lays out sections behind a header, with room for [image.seal].
func join(sections *[sectionCount][]byte) *image {
	m := &image{}
	m.bounds[0] = headerSize
	for s, part := range sections {
		m.bounds[s+1] = m.bounds[s] + len(part)
	}
	size := m.bounds[sectionCount]
	m.data = append(make([]byte, 0, size+4*blocks(size)), magic+cache.Build()...)
	for _, end := range m.bounds[1:] {
		m.data = appendWords(m.data, end)
	}
	for _, part := range sections {
		m.data = append(m.data, part...)
	}
	return m
}

// seal appends the checksums.
func (m *image) seal() {
	for b := range blocks(m.bounds[sectionCount]) {
		m.data = binary.LittleEndian.AppendUint32(m.data, m.checksum(b))
	}
}

// openImage checks the header of data, and nothing more.
func openImage(data []byte) (*image, error) {
	if len(data) < headerSize || string(data[:len(magic)]) != magic {
		return nil, ErrDamaged
	}
	if string(data[len(magic):boundsAt]) != cache.Build() {
		return nil, cache.ErrOtherBuild
	}
	m := &image{data: data}
	m.bounds[0] = headerSize
	for s := range int(sectionCount) {
		m.bounds[s+1] = words(data[boundsAt:]).at(s)
		if m.bounds[s+1] < m.bounds[s] {
			return nil, ErrDamaged
		}
	}
	size := m.bounds[sectionCount]
	if len(data) != size+4*blocks(size) {
		return nil, ErrDamaged
	}
	m.checked = make([]atomic.Uint32, blocks(size)/32+1)
	if !m.sound(0, headerSize) {
		return nil, ErrDamaged
	}
	return m, nil
}

func blocks(size int) int { return (size + blockSize - 1) / blockSize }

func (m *image) checksum(block int) uint32 {
	return crc32.ChecksumIEEE(m.data[block*blockSize : min((block+1)*blockSize, m.bounds[sectionCount])])
}

// sound reports whether the blocks that hold data[from:to] match their checksums.
func (m *image) sound(from, to int) bool {
	if m.checked == nil {
		return true
	}
	for b := from / blockSize; b*blockSize < to; b++ {
		word := &m.checked[b/32]
		bit := uint32(1) << (b % 32)
		if word.Load()&bit != 0 {
			continue
		}
		if m.checksum(b) != binary.LittleEndian.Uint32(m.data[m.bounds[sectionCount]+4*b:]) {
			return false
		}
		word.Or(bit)
	}
	return true
}

func (m *image) size(s section) int { return m.bounds[s+1] - m.bounds[s] }

// bytes returns n bytes at an offset in a section.
func (m *image) bytes(s section, offset, n int) []byte {
	if m.damaged.Load() {
		return nil
	}
	from := m.bounds[s] + offset
	if offset < 0 || n < 0 || n > m.size(s)-offset || !m.sound(from, from+n) {
		m.damaged.Store(true)
		return nil
	}
	return m.data[from : from+n]
}

func (m *image) whole(s section) []byte { return m.bytes(s, 0, m.size(s)) }

func (m *image) words(s section, first, n int) words { return m.bytes(s, 4*first, 4*n) }

// words is a run of 32-bit numbers.
type words []byte

func (w words) len() int { return len(w) / 4 }

// at returns word i, or 0 if damage cut the run short.
func (w words) at(i int) int {
	if 4*i+4 > len(w) {
		return 0
	}
	return int(binary.LittleEndian.Uint32(w[4*i:]))
}

func (w words) set(i, v int) { binary.LittleEndian.PutUint32(w[4*i:], uint32(v)) }

func appendWords(dst []byte, values ...int) []byte {
	for _, v := range values {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(v))
	}
	return dst
}
