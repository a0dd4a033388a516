package graph

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
)

// Options says what [Update] indexes, and where it keeps the result.
type Options struct {
	Root string
	// Paths are relative to Root, with slashes. Repeats, deleted files, symbolic
	// links and files that are not [Wanted] are passed over.
	Paths     []string
	CacheDir  string // the content cache, shared between work trees
	IndexPath string // this work tree's index
	// Seeds are the indexes of other work trees, likeliest first. One that has
	// no index of its own starts from the first that is sound.
	Seeds []string
	// Progress, if set, is told how far the work is, by one goroutine at a time.
	Progress func(done, total int)
}

// A Report describes an index, and the work that it took.
type Report struct {
	Files     int      `json:"files"`  // source files that have symbols: all but the generated
	Parsed    int      `json:"parsed"` // files that were not in the cache
	Linked    int      `json:"-"`      // files whose references were resolved again
	Symbols   int      `json:"symbols"`
	Edges     int      `json:"edges"`
	Gaps      []Gap    `json:"gaps"` // all that the index has, not only the new
	Off       []string `json:"off"`  // languages that the repository uses and this build lacks
	Unread    Unread   `json:"unread"`
	Generated []string `json:"-"` // the paths of the generated files, sorted
	// Unsaved says why the index could not be written, as in a read-only
	// sandbox. The graph is good all the same.
	Unsaved string `json:"unsaved,omitempty"`
}

// A Gap is a file that could not be read in full.
type Gap struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// restampAfter is how many files may be read in vain, their times changed but
// not their content, before it pays to write the index for the times alone.
const restampAfter = 64

// Update brings the index at o.IndexPath up to date and returns it. An index or
// a cache that is damaged is rebuilt. Updates may run at once, or be killed.
func Update(ctx context.Context, o Options) (*Graph, Report, error) {
	x, err := o.open(ctx)
	if err != nil {
		return nil, Report{}, err
	}
	defer x.store.close()
	g, err := x.run()
	if x.old != nil && g != x.old {
		_ = x.old.Close() // it was only read
	}
	if err != nil {
		return nil, Report{}, err
	}
	report := x.report(g, o.Paths)
	if g != x.old {
		if err := x.save(g, o.IndexPath); err != nil {
			report.Unsaved = err.Error()
		}
	}
	return g, report, nil
}

// open returns an indexer that knows the last index and the files' stamps. The
// caller closes its store and that index.
func (o Options) open(ctx context.Context) (*indexer, error) {
	if _, err := os.Stat(o.Root); err != nil {
		return nil, err
	}
	locate := func(path string) string { return filepath.Join(o.Root, filepath.FromSlash(path)) }
	x := newIndexer(ctx, o.Paths, func(path string) ([]byte, error) { return os.ReadFile(locate(path)) })
	x.store.dir = o.CacheDir
	x.progress.tell = o.Progress
	if !x.recall(o.IndexPath) {
		x.borrowed = slices.ContainsFunc(o.Seeds, x.recall)
	}

	now := time.Now()
	lang.Each(len(x.files), func(i int) {
		f := x.files[i]
		if x.borrowed {
			f.was.stamp = "" // it describes another copy of the file
		}
		status, err := lstat(locate(f.path))
		f.absent = errors.Is(err, fs.ErrNotExist)
		if err == nil {
			f.size = status.size
			f.stamp = status.stamp(now)
		}
	})
	return x, nil
}

// Build indexes paths in memory, trusting no cache. It may call read from
// several goroutines, and more than once for a path. If read fails with anything
// but [fs.ErrNotExist], so does Build.
func Build(ctx context.Context, paths []string, read func(path string) ([]byte, error)) (*Graph, Report, error) {
	x := newStrictIndexer(ctx, paths, read)
	defer x.cancel(nil)
	g, err := x.run()
	if err != nil {
		return nil, Report{}, err
	}
	return g, x.report(g, paths), nil
}

// newStrictIndexer returns an indexer that stops at the first file that is there
// and cannot be read.
func newStrictIndexer(ctx context.Context, paths []string, read func(path string) ([]byte, error)) *indexer {
	ctx, cancel := context.WithCancelCause(ctx)
	x := newIndexer(ctx, paths, func(path string) ([]byte, error) {
		src, err := read(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			cancel(&fs.PathError{Op: "index", Path: path, Err: err})
		}
		return src, err
	})
	x.cancel = cancel
	return x
}

// recall takes up an index, and reports whether it is sound and this build wrote it.
func (x *indexer) recall(indexPath string) bool {
	g, err := Open(indexPath)
	if err != nil {
		return false
	}
	d := cache.NewDecoder(string(g.whole(secRecords)))
	records := cache.GetList(d, getRecord)
	if d.Err() != nil || !g.sound(0, g.bounds[sectionCount]) {
		_ = g.Close() // it was only read
		return false
	}
	g.checked = nil
	x.old = g
	x.records = records
	for _, f := range x.files {
		if i, ok := slices.BinarySearchFunc(records, f.path, func(r record, path string) int { return cmp.Compare(r.path, path) }); ok {
			f.was = records[i]
		}
	}
	return true
}

func (x *indexer) save(g *Graph, indexPath string) error {
	live := make([]string, len(x.files))
	for i, f := range x.files {
		live[i] = f.key
	}
	defer sweep(filepath.Dir(indexPath))
	return cmp.Or(x.store.save(live), cache.WriteFile(indexPath, g.data))
}

func (x *indexer) report(g *Graph, paths []string) Report {
	files := g.size(secFiles) / (4 * fileWords)
	r := Report{
		Files:   files,
		Parsed:  int(x.parsed.Load()),
		Linked:  x.linked,
		Symbols: g.count() - files,
		Edges:   g.size(secOut) / 4,
		Gaps:    []Gap{},
		Off:     append([]string{}, x.off...),
	}
	for _, f := range x.files {
		if reason := f.gap(); reason != "" {
			r.Gaps = append(r.Gaps, Gap{f.path, reason})
		}
		if _, end := g.span(f.path); end == 0 && !f.manifest {
			r.Generated = append(r.Generated, f.path)
		}
	}
	r.Unread = UnreadOf(paths, r.Generated)
	return r
}
