//go:build cgo

package syntax

/*
#cgo noescape parse_flat
#cgo nocallback parse_flat
#include "parse.h"
*/
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	_ "github.com/tree-sitter/go-tree-sitter" // links the C library
)

const (
	// maxSize is the length in bytes of the longest file that is parsed.
	maxSize = 4 << 20
	// maxDepth bounds the nesting of a tree, so that walks may recurse.
	maxDepth = 4000
)

// A Grammar parses one language. Declare one as a package-level variable: it
// does no work until first used. It may be used from several goroutines at once.
type Grammar struct {
	// Language is the function of that name in the grammar's Go binding.
	Language func() unsafe.Pointer
	// Breaks lists the characters that end a line for the language's compiler,
	// and not for the grammar. Code behind one would pass for part of a comment.
	Breaks []string
	// Mends, which is optional, lists the ways round what the grammar cannot read.
	Mends func() []Mend

	once          sync.Once
	mends         []Mend
	kinds, fields []string
}

// Parse returns the syntax tree of src, which must not change while the tree is
// in use. Syntax errors are part of the tree. The error is for input that is too
// large, deep or tangled, and is worded to serve as a [lang.Unit]'s Gap.
func (g *Grammar) Parse(src []byte) (*Tree, error) { return g.ParseAs(src, src) }

// ParseAs parses standIn, a copy of src in which something that the grammar
// cannot read has been overwritten, and returns that tree over the text of src.
// The copy may end in one more line feed.
func (g *Grammar) ParseAs(src, standIn []byte) (*Tree, error) {
	if len(src) > maxSize {
		return nil, fmt.Errorf("larger than %d MiB", maxSize>>20)
	}
	g.once.Do(g.load)
	m := mender{grammar: g, src: src, standIn: standIn, tried: map[Edit]bool{}}
	return m.best()
}

func (g *Grammar) parse(src, standIn []byte) (*Tree, error) {
	a := takeArena()
	defer releaseArena(a)
	text := (*C.char)(unsafe.Pointer(unsafe.SliceData(g.withBreaks(standIn))))
	flat := C.parse_flat(a, g.Language(), text, C.uint32_t(len(standIn)), maxDepth)
	if flat.nodes == nil {
		return nil, errors.New("too deeply nested or too garbled to parse")
	}
	nodes := slices.Clone(unsafe.Slice((*node)(unsafe.Pointer(flat.nodes)), flat.count))
	if len(standIn) > len(src) {
		for i := range nodes {
			nodes[i].start = min(nodes[i].start, uint32(len(src)))
			nodes[i].end = min(nodes[i].end, uint32(len(src)))
		}
	}
	return &Tree{grammar: g, src: unsafe.String(unsafe.SliceData(src), len(src)), nodes: nodes}, nil
}

// withBreaks returns text with a line feed for each of the Breaks, but for the
// carriage return that comes before one.
func (g *Grammar) withBreaks(text []byte) []byte {
	for _, b := range g.Breaks {
		found := bytes.Count(text, []byte(b))
		if b == "\r" {
			found -= bytes.Count(text, []byte("\r\n"))
		}
		if found > 0 {
			text = []byte(strings.NewReplacer("\r\n", "\r\n", b, fmt.Sprintf("%*s", len(b), "\n")).Replace(string(text)))
		}
	}
	return text
}

func (g *Grammar) load() {
	if g.Mends != nil {
		g.mends = g.Mends()
	}
	language := g.Language()
	kinds := make([]*C.char, C.ts_language_symbol_count(language))
	fields := make([]*C.char, C.ts_language_field_count(language))
	C.list_names(language, unsafe.SliceData(kinds), unsafe.SliceData(fields))
	g.kinds = appendNames([]string{"", "ERROR"}, kinds)
	g.fields = appendNames([]string{""}, fields)
}

func appendNames(list []string, names []*C.char) []string {
	list = slices.Grow(list, len(names))
	for _, name := range names {
		list = append(list, C.GoString(name))
	}
	return list
}

// arenas holds the arenas that no parse is using. A sync.Pool would drop them
// without freeing their memory.
var arenas struct {
	sync.Mutex
	idle []*C.arena
}

func takeArena() *C.arena {
	arenas.Lock()
	defer arenas.Unlock()
	C.install_allocator()
	last := len(arenas.idle) - 1
	if last < 0 {
		return C.arena_new()
	}
	a := arenas.idle[last]
	arenas.idle = arenas.idle[:last]
	return a
}

func releaseArena(a *C.arena) {
	C.arena_reset(a)
	arenas.Lock()
	defer arenas.Unlock()
	arenas.idle = append(arenas.idle, a)
}
