package graph

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/byleave/byleave/internal/graph/lang"
)

// An indexer is one run of [Update] or [Build].
type indexer struct {
	ctx      context.Context
	read     func(path string) ([]byte, error)
	files    []*file // sorted by path
	off      []string
	store    store
	progress progress
	parsed   atomic.Int64
	kept     atomic.Int64 // see maxKept

	old     *Graph // the last index, or nil
	records []record
}

func newIndexer(ctx context.Context, paths []string, read func(string) ([]byte, error)) *indexer {
	x := &indexer{ctx: ctx, read: read, store: store{limit: maxCacheSize}}
	off := Off()
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		switch l, manifest := classify(path); {
		case l == nil:
		case !slices.Contains(off, l.name):
			x.files = append(x.files, &file{record: record{path: path}, language: l, manifest: manifest})
		case !manifest && !slices.Contains(x.off, l.name):
			x.off = append(x.off, l.name)
		}
	}
	slices.Sort(x.off)
	return x
}

// tiny is a number of files so small that the garbage collector needs no help.
const tiny = 32

// run returns the graph of x.files, which is x.old if that is still good.
func (x *indexer) run() (*Graph, error) {
	var suspects []*file
	for _, f := range x.files {
		switch {
		case f.absent:
		case f.stamp != "" && f.stamp == f.was.stamp:
			f.record = f.was
		default:
			suspects = append(suspects, f)
		}
	}
	if len(suspects) > 0 && len(x.files) > tiny {
		// Parsing makes much garbage and keeps little. Untouched, this costs no
		// memory, but it spaces out the collections while the heap is small.
		defer runtime.KeepAlive(make([]byte, 48<<20))
	}
	x.progress.total = len(suspects) + len(x.files)
	lang.Each(len(suspects), func(i int) {
		x.examine(suspects[i])
		x.progress.add(1)
	})
	defer x.progress.add(x.progress.total)
	if err := context.Cause(x.ctx); err != nil {
		return nil, err
	}
	x.files = slices.DeleteFunc(x.files, func(f *file) bool { return f.absent })
	if len(suspects) <= restampAfter && x.unchanged() {
		return x.old, nil
	}

	renumber, err := x.number()
	if err != nil {
		return nil, err
	}
	for i := range languages {
		x.link(&languages[i], renumber)
		if err := context.Cause(x.ctx); err != nil {
			return nil, err
		}
	}
	return x.assemble(), nil
}

func (x *indexer) unchanged() bool {
	return x.old != nil && len(x.files) == len(x.records) && slices.Equal(x.off, x.old.overview.off) &&
		!slices.ContainsFunc(x.files, (*file).edited)
}

// number gives each file its range of symbols. It returns the new number of each
// symbol of the last index, for the files whose surface is as it was.
func (x *indexer) number() (renumber []int32, err error) {
	if x.old != nil {
		renumber = make([]int32, x.old.count())
	}
	next := 0
	for _, f := range x.files {
		if x.old != nil {
			f.oldFirst, f.oldEnd = x.old.span(f.path)
		}
		f.first = next
		f.count = f.oldEnd - f.oldFirst
		if f.edited() {
			f.count = len(f.symbols)
		}
		for i := range f.oldEnd - f.oldFirst {
			renumber[f.oldFirst+i] = int32(next + i)
		}
		next += f.count
	}
	if next > maxSymbols {
		return nil, fmt.Errorf("the repository has %d symbols, and the index holds at most %d", next, maxSymbols)
	}
	return renumber, nil
}

// link finds the links of every file in one language.
func (x *indexer) link(l *language, renumber []int32) {
	p := &project{indexer: x}
	all := false
	count := 0
	for _, f := range x.files {
		if f.language != l {
			continue
		}
		count++
		all = all || f.surface != f.was.surface
		if f.manifest {
			p.manifests = append(p.manifests, f.path)
		} else {
			p.sources = append(p.sources, f)
			p.paths = append(p.paths, f.path)
		}
	}
	if count == 0 {
		return
	}
	all = all || count != x.recorded(l)

	var dirty []int
	for i, f := range p.sources {
		if all || f.edited() {
			dirty = append(dirty, i)
			f.linkGap = ""
		}
	}
	if len(dirty) < len(p.sources) {
		for _, f := range p.sources {
			x.carryLinks(f, renumber)
		}
	}
	x.progress.add(count - len(dirty))
	if len(dirty) > 0 {
		parser(l.name).Link(p, dirty, p.emit)
	}
}

// recorded returns how many files of one language the last index had.
func (x *indexer) recorded(l *language) int {
	n := 0
	for _, r := range x.records {
		if was, _ := classify(r.path); was == l {
			n++
		}
	}
	return n
}

// carryLinks copies from the last index those links of f that still hold.
func (x *indexer) carryLinks(f *file, renumber []int32) {
	edited := f.edited()
	for id := f.oldFirst; id < f.oldEnd; id++ {
		arcs := x.old.dependencies(id)
		for i := range arcs.len() {
			if a := arc(arcs.at(i)); !edited || a&arcImplicit != 0 {
				f.links = append(f.links, newLink(int(renumber[id]), a.to(int(renumber[a.end()]))))
			}
		}
	}
}

type progress struct {
	tell        func(done, total int)
	mu          sync.Mutex
	done, total int
}

func (p *progress) add(n int) {
	if p.tell == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if done := min(p.done+n, p.total); done > p.done {
		p.done = done
		p.tell(done, p.total)
	}
}
