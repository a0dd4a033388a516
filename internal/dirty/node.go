package dirty

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A node is an entry of a folder.
type node struct {
	name     string
	kind     kind
	stamp    int    // of its metadata, or unsettled
	children []node // of a folder, by name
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

// unsettled is a stamp that matches nothing.
const unsettled = 0

// A disk compares nodes with a work tree, a folder to a goroutine.
type disk struct {
	root    string
	settled int64 // in Unix nanoseconds

	group     errgroup.Group
	restamped atomic.Bool // a folder has a new stamp
	mu        sync.Mutex
	changed   []string
}

func (d *disk) abs(path string) string { return filepath.Join(d.root, path) }

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

// start does some work beside the caller's, if a processor is free.
func (d *disk) start(work func()) {
	if !d.group.TryGo(func() error { work(); return nil }) {
		work()
	}
}

func (d *disk) wait() { _ = d.group.Wait() } // no work fails

func (d *disk) report(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.changed = append(d.changed, path)
}

// sweep renews the stamps under root, and returns the paths that may have changed.
func (d *disk) sweep(root *node) []string {
	if root.kind != folder {
		return []string{"."}
	}
	d.group.SetLimit(2 * runtime.GOMAXPROCS(0))
	d.sweepFolder(root, ".")
	d.wait()
	return d.changed
}

func (d *disk) sweepFolder(n *node, path string) {
	if !d.sweepEntries(n, path) {
		*n = node{name: n.name, kind: unread}
		d.report(path)
	}
	for i := range n.children {
		if child := &n.children[i]; child.kind == folder {
			d.start(func() { d.sweepFolder(child, join(path, child.name)) })
		}
	}
}

// sweepEntries looks at a folder's own entries, and reports whether it is a plain folder still.
func (d *disk) sweepEntries(n *node, path string) bool {
	dir, err := openFolder(d.abs(path))
	if err != nil {
		return false
	}
	defer dir.close()
	if stamp, _ := dir.stamp(".", d.settled); stamp != n.stamp || stamp == unsettled {
		n.stamp = stamp
		d.restamped.Store(true)
		if !d.relist(n, path) {
			return false
		}
	}
	for i := range n.children {
		switch child := &n.children[i]; child.kind {
		case unread:
			d.report(join(path, child.name))
		case file:
			stamp, isFolder := dir.stamp(child.name, d.settled)
			if stamp != child.stamp || stamp == unsettled {
				d.report(join(path, child.name))
			}
			child.stamp = stamp
			if isFolder {
				child.kind = unread
			}
		}
	}
	return true
}

// relist takes in the entries that a folder has gained and lost.
func (d *disk) relist(n *node, path string) bool {
	entries, ok := d.list(path)
	children := make([]node, len(entries))
	for i, e := range entries {
		children[i] = node{name: e.Name(), kind: unread}
		if old := n.child(e.Name()); old != nil && e.IsDir() == (old.kind == folder || old.kind == ignoredFolder) {
			children[i] = *old
		}
	}
	old := n.children
	n.children = children
	for _, child := range old {
		if n.child(child.name) == nil && child.kind != ignoredFile && child.kind != ignoredFolder {
			d.report(join(path, child.name))
		}
	}
	return ok
}

// list returns a folder's entries by name. It fails on a repository within the work tree.
func (d *disk) list(path string) (entries []fs.DirEntry, ok bool) {
	entries, err := os.ReadDir(d.abs(path))
	all := len(entries)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" })
	return entries, err == nil && (path == "." || len(entries) == all)
}

func (n *node) child(name string) *node {
	i, found := slices.BinarySearchFunc(n.children, name, func(c node, name string) int { return strings.Compare(c.name, name) })
	if !found {
		return nil
	}
	return &n.children[i]
}

// An extension fits nodes to what git has said that it ignores.
type extension struct {
	*disk
	ctx     context.Context
	ignored map[string]kind
}

// extend reads what is new under the paths that git was asked about, and drops what
// it ignores. After a third of the time left, it leaves the rest for the next look.
func (d *disk) extend(ctx context.Context, root *node, asked, ignored []string) {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/3)
		defer cancel()
	}
	x := extension{disk: d, ctx: ctx, ignored: map[string]kind{}}
	for _, path := range ignored {
		if dir, ok := strings.CutSuffix(path, "/"); ok {
			x.ignored[dir] = ignoredFolder
		} else if !bearsOnOthers(path) { // git obeys one that it ignores
			x.ignored[path] = ignoredFile
		}
	}
	d.group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for _, path := range asked {
		if n := root.find(path); n != nil {
			x.fit(n, path)
			d.wait()
		}
	}
}

func (n *node) find(path string) *node {
	for name := range strings.SplitSeq(path, "/") {
		if n != nil && name != "." {
			n = n.child(name)
		}
	}
	return n
}

func (x extension) fit(n *node, path string) {
	if as, ok := x.ignored[path]; ok {
		*n = node{name: n.name, kind: as}
		return
	}
	switch {
	case n.kind == file || n.kind == folder:
	case x.ctx.Err() != nil:
		n.kind = unread
	default:
		*n = x.read(n.name, path)
	}
	for i := range n.children {
		if child := &n.children[i]; child.kind == file {
			x.fit(child, join(path, child.name))
		} else {
			x.start(func() { x.fit(child, join(path, child.name)) })
		}
	}
}

// read returns the node of an entry. The folders in it are left unread.
func (d *disk) read(name, path string) node {
	stamp, isFolder := workingFolder.stamp(d.abs(path), d.settled)
	if !isFolder {
		return node{name: name, kind: file, stamp: stamp}
	}
	dir, err := openFolder(d.abs(path))
	if err != nil {
		return node{name: name, kind: unread}
	}
	defer dir.close()
	entries, ok := d.list(path)
	if !ok {
		return node{name: name, kind: unread}
	}
	n := node{name: name, kind: folder, stamp: stamp, children: make([]node, len(entries))}
	for i, e := range entries {
		n.children[i] = node{name: e.Name(), kind: unread}
		if !e.IsDir() {
			n.children[i].kind = file
			n.children[i].stamp, _ = dir.stamp(e.Name(), d.settled)
		}
	}
	return n
}
