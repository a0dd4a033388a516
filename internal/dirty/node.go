package dirty

import (
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/byleave/byleave/internal/cache"
)

// A node is an entry of a folder.
type node struct {
	name string
	kind kind
	meta
	// cleanSize is a file's size when git last found it unchanged, or 0. As git
	// does, the survey takes any other size for a change.
	cleanSize int
	children  []node // of a folder, by name
	// packed is those of a folder's children that are files, as they were stored.
	// Nearly all are only compared with the disk, and never take memory of their own.
	packed string
}

type kind int

const (
	// unread is an entry that git has to be asked about: a new one, one that cannot
	// be read, or a repository, whose HEAD may have moved.
	unread kind = iota
	file        // or a link
	folder
	ignoredFile
	ignoredFolder
)

// A meta is what is kept of an entry's metadata.
type meta struct {
	stamp int // sums it all up, unless it is unsettled
	size  int
}

// unsettled is the stamp of an entry that is missing, or too young to be trusted.
const unsettled = 0

func (m meta) same(other meta) bool { return m == other && m.stamp != unsettled }

// packedFiles yields the files that are still packed.
func (n *node) packedFiles(yield func(node) bool) {
	for d := cache.NewDecoder(n.packed); d.More(); {
		f := node{name: d.Text(), kind: file, meta: meta{stamp: d.Int(), size: d.Int()}, cleanSize: d.Int()}
		if !yield(f) {
			return
		}
	}
}

// unpack makes the packed files children like the others.
func (n *node) unpack() {
	if n.packed == "" {
		return
	}
	n.children = slices.AppendSeq(n.children, n.packedFiles)
	slices.SortFunc(n.children, func(a, b node) int { return strings.Compare(a.name, b.name) })
	n.packed = ""
}

func (n *node) child(name string) *node {
	n.unpack()
	i, found := slices.BinarySearchFunc(n.children, name, func(c node, name string) int { return strings.Compare(c.name, name) })
	if !found {
		return nil
	}
	return &n.children[i]
}

func (n *node) find(path string) *node {
	for name := range strings.SplitSeq(path, "/") {
		if n != nil && name != "." {
			n = n.child(name)
		}
	}
	return n
}

// encodeNode writes an entry that is no file.
func encodeNode(e *cache.Encoder, n node) {
	var files cache.Encoder
	var others []node
	for _, child := range n.children {
		if child.kind != file {
			others = append(others, child)
			continue
		}
		files.Text(child.name)
		files.Int(child.stamp)
		files.Int(child.size)
		files.Int(child.cleanSize)
	}
	e.Text(n.name)
	e.Int(int(n.kind))
	e.Int(n.stamp)
	e.Int(n.size)
	e.Text(n.packed + files.String())
	cache.PutList(e, others, encodeNode)
}

func decodeNode(d *cache.Decoder) node {
	return node{
		name:     d.Text(),
		kind:     kind(d.Int()),
		meta:     meta{stamp: d.Int(), size: d.Int()},
		packed:   d.Text(),
		children: cache.GetList(d, decodeNode),
	}
}

// A place is a node with its path.
type place struct {
	*node
	path string // from the root, which is "."
}

func (p place) pathOf(name string) string {
	if p.path == "." {
		return name
	}
	return p.path + "/" + name
}

// descend visits places, then the children that visit leaves them with and that
// enter accepts, and so on down. Each level is shared out among the processors.
func descend(level []place, enter func(*node) bool, visit func(place)) {
	for len(level) > 0 {
		var taken atomic.Int64
		var workers sync.WaitGroup
		for range min(runtime.GOMAXPROCS(0), len(level)) {
			workers.Go(func() {
				for i := taken.Add(1) - 1; i < int64(len(level)); i = taken.Add(1) - 1 {
					visit(level[i])
				}
			})
		}
		workers.Wait()
		var next []place
		for _, p := range level {
			for i := range p.children {
				if child := &p.children[i]; enter(child) {
					next = append(next, place{node: child, path: p.pathOf(child.name)})
				}
			}
		}
		level = next
	}
}
