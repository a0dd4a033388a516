package checkout

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/refs"
)

// indexFile differs from the name that the first release uses, which would take
// this index for a damaged one of its own.
const indexFile = "graph"

// IndexPath returns the file of this work tree's index.
func (c *Checkout) IndexPath() string {
	return filepath.Join(c.Repo.CacheDir(), c.Repo.Name(), indexFile)
}

// WorkGraph brings the work tree's index up to date and returns it.
func (c *Checkout) WorkGraph() (*graph.Graph, graph.Report, error) {
	g, err := c.workGraph.get(func() (g *graph.Graph, err error) {
		o, err := c.indexOptions()
		if err != nil {
			return nil, err
		}
		c.workPaths = o.Paths
		g, c.report, err = graph.Update(c.ctx, o)
		return g, err
	})
	return g, c.report, err
}

// WorkPaths returns the files that [Checkout.WorkGraph] chose from.
func (c *Checkout) WorkPaths() []string { return c.workPaths }

// WorkTree returns the work tree's files with its index as it is, to lay a change over.
func (c *Checkout) WorkTree() (graph.Tree, error) {
	o, err := c.indexOptions()
	return o.Tree(), err
}

func (c *Checkout) indexOptions() (graph.Options, error) {
	paths, err := c.Repo.WorkFiles()
	return graph.Options{
		Root: c.Repo.Root(), Paths: paths, Progress: c.Progress,
		CacheDir: filepath.Join(c.Repo.CacheDir(), "facts"), IndexPath: c.IndexPath(), Seeds: c.siblingIndexes(),
	}, err
}

// siblingIndexes returns the indexes of the clone's work trees, the main one's first.
func (c *Checkout) siblingIndexes() []string {
	paths := []string{filepath.Join(c.Repo.CacheDir(), refs.MainWorkTree, indexFile)}
	entries, _ := os.ReadDir(c.Repo.CacheDir()) // without them, the index is built from the sources
	for _, entry := range entries {
		paths = append(paths, filepath.Join(c.Repo.CacheDir(), entry.Name(), indexFile))
	}
	return paths
}

// CachedGraph returns the index as it was last built, or nil if it never was. A
// new work tree borrows the main one's.
func (c *Checkout) CachedGraph() (*graph.Graph, error) {
	return c.cachedGraph.get(func() (*graph.Graph, error) {
		for _, path := range []string{c.IndexPath(), filepath.Join(c.Repo.CacheDir(), refs.MainWorkTree, indexFile)} {
			if g, err := graph.Open(path); !errors.Is(err, fs.ErrNotExist) {
				return g, err
			}
		}
		return nil, nil
	})
}

// CommitGraph builds the graph of a commit or tree from git's objects, trusting no
// cache. The caller closes it.
func (c *Checkout) CommitGraph(treeish refs.ID) (*graph.Graph, graph.Report, error) {
	paths, read, err := c.sourcesAt(treeish)
	if err != nil {
		return nil, graph.Report{}, err
	}
	return graph.Build(c.ctx, paths, read)
}

// CommitTree returns the files of a commit or tree, to lay a change over. It trusts no cache.
func (c *Checkout) CommitTree(treeish refs.ID) (graph.Tree, error) {
	paths, read, err := c.sourcesAt(treeish)
	return graph.TreeOf(paths, read), err
}

// sourcesAt returns the files of a commit or tree that the graph wants, and how to read one.
func (c *Checkout) sourcesAt(treeish refs.ID) (paths []string, read func(string) ([]byte, error), err error) {
	files, err := c.Repo.Files(treeish)
	ids := map[string]refs.ID{}
	for _, f := range files {
		if f.Mode.IsFile() && graph.Wanted(f.Path) {
			paths = append(paths, f.Path)
			ids[f.Path] = f.ID
		}
	}
	return paths, func(path string) ([]byte, error) {
		if ids[path] == "" {
			return nil, fs.ErrNotExist
		}
		return c.Repo.Blob(ids[path])
	}, err
}
