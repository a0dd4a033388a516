package graph

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/byleave/byleave/internal/graph/lang"
)

// An indexer is one run of [Update] or [Build].
type indexer struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc // if ctx is its own
	read     func(path string) ([]byte, error)
	files    []*file // sorted by path
	off      []string
	store    store
	progress progress
	parsed   atomic.Int64
	linked   int
	kept     atomic.Int64 // see maxKept

	old      *Graph // the last index, or nil
	borrowed bool   // old is another work tree's
	records  []record
	renumber []int32 // for each symbol of old, its new number, or gone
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

// ballastSize is how many bytes are held while files are parsed, which makes much
// garbage and keeps little. Untouched, they cost no memory, but they space out the
// collections while the heap is small.
const ballastSize = 48 << 20

// tiny is a number of files so small that the garbage collector needs no help.
const tiny = 32

// run returns the graph of x.files, which is x.old if that is still good.
func (x *indexer) run() (*Graph, error) {
	suspects := x.restamp()
	if len(suspects) > 0 && len(x.files) > tiny {
		defer runtime.KeepAlive(make([]byte, ballastSize))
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
	if len(suspects) <= restampAfter && !x.borrowed && x.unchanged() {
		return x.old, nil
	}

	if err := x.number(); err != nil {
		return nil, err
	}
	indexed := x.indexed()
	for i := range languages {
		x.link(&languages[i], indexed)
		if err := context.Cause(x.ctx); err != nil {
			return nil, err
		}
	}
	return x.assemble(), nil
}

// restamp gives their last records to the files whose stamps are the same, and
// returns the others.
func (x *indexer) restamp() (suspects []*file) {
	for _, f := range x.files {
		switch {
		case f.absent:
		case f.stamp != "" && f.stamp == f.was.stamp:
			f.record = f.was
		default:
			suspects = append(suspects, f)
		}
	}
	return suspects
}

func (x *indexer) unchanged() bool {
	return x.old != nil && len(x.files) == len(x.records) && slices.Equal(x.off, x.old.overview.off) &&
		!slices.ContainsFunc(x.files, (*file).edited)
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
