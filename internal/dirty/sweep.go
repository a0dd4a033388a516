package dirty

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// A disk is a work tree, whose entries from after a certain time are unsettled.
type disk struct {
	root    string
	settled time.Time
}

func (d disk) abs(path string) string { return filepath.Join(d.root, path) }

// list returns a folder's entries by name. It fails on a repository within the work tree.
func (d disk) list(path string) (entries []fs.DirEntry, ok bool) {
	entries, err := os.ReadDir(d.abs(path))
	all := len(entries)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" })
	return entries, err == nil && (path == "." || len(entries) == all)
}

// A sweep is one comparison of a survey with the disk.
type sweep struct {
	disk
	top      handle // the root, from which a folder has the shortest path
	mu       sync.Mutex
	resized  []string // files that have surely changed
	doubtful []string // files and folders that may have
	relisted bool     // some folder has a new stamp
}

// sweep renews the stamps under root.
func (d disk) sweep(root *node) *sweep {
	top, err := workingFolder.open(d.root)
	if err != nil {
		return &sweep{doubtful: []string{"."}}
	}
	defer top.close()
	if root.kind != folder {
		return &sweep{doubtful: []string{"."}}
	}
	s := &sweep{disk: d, top: top}
	isFolder := func(n *node) bool { return n.kind == folder }
	descend([]place{{node: root, path: "."}}, isFolder, func(p place) {
		if !s.folder(p) {
			*p.node = node{name: p.name, kind: unread}
			s.note(&s.doubtful, p.path)
		}
	})
	return s
}

func (s *sweep) note(list *[]string, path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, path)
}

// folder looks at a folder's own entries, and reports whether it is a plain folder still.
func (s *sweep) folder(p place) bool {
	dir, err := s.top.open(p.path)
	if err != nil {
		return false
	}
	defer dir.close()
	if now, _ := dir.stat(".", s.settled); !now.same(p.meta) {
		p.meta = now
		if !s.relist(p) {
			return false
		}
	}
	if !s.packedAreSame(dir, p.node) {
		p.unpack()
	}
	for i := range p.children {
		switch child := &p.children[i]; child.kind {
		case unread:
			s.note(&s.doubtful, p.pathOf(child.name))
		case file:
			s.file(dir, p, child)
		}
	}
	return true
}

func (s *sweep) packedAreSame(dir handle, n *node) bool {
	for f := range n.packedFiles {
		if now, _ := dir.stat(f.name, s.settled); !now.same(f.meta) {
			return false
		}
	}
	return true
}

func (s *sweep) file(dir handle, parent place, n *node) {
	now, isFolder := dir.stat(n.name, s.settled)
	switch {
	case now.same(n.meta):
	case isFolder:
		n.kind = unread
		s.note(&s.doubtful, parent.pathOf(n.name))
	case n.cleanSize != 0 && now.size != n.cleanSize && !bearsOnOthers(n.name):
		s.note(&s.resized, parent.pathOf(n.name))
	default:
		s.note(&s.doubtful, parent.pathOf(n.name))
	}
	n.meta = now
}

// relist takes in the entries that a folder has gained and lost.
func (s *sweep) relist(p place) bool {
	p.unpack()
	entries, ok := s.list(p.path)
	children := make([]node, len(entries))
	for i, e := range entries {
		children[i] = node{name: e.Name(), kind: unread}
		if old := p.child(e.Name()); old != nil && e.IsDir() == (old.kind == folder || old.kind == ignoredFolder) {
			children[i] = *old
		}
	}
	old := p.children
	p.children = children
	for _, child := range old {
		if p.child(child.name) == nil && child.kind != ignoredFile && child.kind != ignoredFolder {
			s.note(&s.doubtful, p.pathOf(child.name))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relisted = true
	return ok
}
