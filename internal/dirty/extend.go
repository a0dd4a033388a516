package dirty

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/git"
)

// An extension fits nodes to what git has said of them.
type extension struct {
	disk
	ctx     context.Context
	dirty   []string // sorted
	ignored map[string]kind
}

// extend reads what is new under the paths that git was asked about, and drops what
// it ignores. After a third of the time left, it leaves the rest for the next look.
func (d disk) extend(ctx context.Context, root *node, asked []string, answer git.Status) {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/3)
		defer cancel()
	}
	x := extension{disk: d, ctx: ctx, dirty: slices.Sorted(slices.Values(answer.Dirty)), ignored: map[string]kind{}}
	for _, path := range answer.Ignored {
		if dir, ok := strings.CutSuffix(path, "/"); ok {
			x.ignored[dir] = ignoredFolder
		} else if !bearsOnOthers(path) { // git obeys one that it ignores
			x.ignored[path] = ignoredFile
		}
	}
	for _, path := range asked {
		if n := root.find(path); n != nil {
			descend([]place{{node: n, path: path}}, func(*node) bool { return true }, x.fit)
		}
	}
}

func (x extension) fit(p place) {
	switch as, ignored := x.ignored[p.path]; {
	case ignored:
		*p.node = node{name: p.name, kind: as}
	case p.kind == file || p.kind == folder:
		p.unpack()
	case x.ctx.Err() != nil:
		p.kind = unread
	default:
		*p.node = x.read(p)
	}
	p.cleanSize = 0
	if _, dirty := slices.BinarySearch(x.dirty, p.path); !dirty && p.stamp != unsettled {
		p.cleanSize = p.size
	}
}

// read returns an entry as the disk has it. The folders in it are left unread.
func (d disk) read(p place) node {
	now, isFolder := workingFolder.stat(d.abs(p.path), d.settled)
	if !isFolder {
		return node{name: p.name, kind: file, meta: now}
	}
	dir, err := workingFolder.open(d.abs(p.path))
	if err != nil {
		return node{name: p.name, kind: unread}
	}
	defer dir.close()
	entries, ok := d.list(p.path)
	if !ok {
		return node{name: p.name, kind: unread}
	}
	n := node{name: p.name, kind: folder, meta: now, children: make([]node, len(entries))}
	for i, e := range entries {
		n.children[i] = node{name: e.Name(), kind: unread}
		if !e.IsDir() {
			n.children[i].kind = file
			n.children[i].meta, _ = dir.stat(e.Name(), d.settled)
		}
	}
	return n
}
