package checkout

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"time"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/refs"
)

// IndexPath returns the file of this work tree's index.
func (c *Checkout) IndexPath() string {
	return filepath.Join(c.Repo.CacheDir(), c.Repo.Name(), "index")
}

// Graph brings the work tree's index up to date and returns it.
func (c *Checkout) Graph() (*graph.Graph, graph.Report, error) {
	g, err := c.graph.get(func() (g *graph.Graph, err error) {
		paths, err := c.Repo.WorkFiles()
		if err != nil {
			return nil, err
		}
		g, c.report, err = graph.Update(c.ctx, graph.Options{
			Root: c.Repo.Root(), Paths: paths, Progress: c.Progress,
			CacheDir: filepath.Join(c.Repo.CacheDir(), "facts"), IndexPath: c.IndexPath(),
		})
		return g, err
	})
	return g, c.report, err
}

// LastGraph returns the index as it was last built, or nil if it never was. A
// new work tree borrows the main one's.
func (c *Checkout) LastGraph() (*graph.Graph, error) {
	return c.last.get(func() (*graph.Graph, error) {
		for _, path := range []string{c.IndexPath(), filepath.Join(c.Repo.CacheDir(), refs.MainWorkTree, "index")} {
			if g, err := graph.Open(path); !errors.Is(err, fs.ErrNotExist) {
				return g, err
			}
		}
		return nil, nil
	})
}

// Ranks returns the index that the hook would use, and builds one if there is none.
func (c *Checkout) Ranks() (*graph.Graph, error) {
	g, err := c.LastGraph()
	if (g == nil || err != nil) && !c.ReadOnly {
		g, _, err = c.Graph()
	}
	return g, err
}

// GraphAt builds the graph of a commit or tree from git's objects, trusting no
// cache. The caller closes it.
func (c *Checkout) GraphAt(treeish refs.ID) (*graph.Graph, graph.Report, error) {
	files, err := c.Repo.Files(treeish)
	if err != nil {
		return nil, graph.Report{}, err
	}
	var paths []string
	ids := map[string]refs.ID{}
	for _, f := range files {
		if f.Mode.IsFile() && graph.Wanted(f.Path) {
			paths, ids[f.Path] = append(paths, f.Path), f.ID
		}
	}
	// The graph takes a file that it cannot read for a gap. Here that would let
	// a damaged object lower a rank.
	unreadable := make(chan error, 1)
	g, report, err := graph.Build(c.ctx, paths, func(path string) ([]byte, error) {
		if ids[path] == "" {
			return nil, fs.ErrNotExist
		}
		data, err := c.Repo.Blob(ids[path])
		if err != nil && !errors.Is(err, refs.ErrTooLarge) {
			select {
			case unreadable <- fmt.Errorf("%s: %w", path, err):
			default:
			}
		}
		return data, err
	})
	if len(unreadable) > 0 {
		return nil, report, <-unreadable
	}
	return g, report, err
}

// asked is when each symbol's blast radius was last asked for in a work tree.
// Neither the command line nor MCP knows the agent's session, so the hook takes
// each over for the first session that edits the symbol.
type asked map[string]time.Time

// askedFor is how long an answer is assumed to be in the agent's mind.
const askedFor = 2 * time.Hour

func (c *Checkout) askedName() string { return "asked/" + c.Repo.Name() }

// NoteAsked records that the blast radius of symbols has been shown, so that the
// hook does not repeat it. Where that cannot be recorded, the hook merely does.
func (c *Checkout) NoteAsked(symbols ...string) {
	c.updateAsked(func(all asked) {
		for _, s := range symbols {
			all[s] = c.Now()
		}
	})
}

// TakeAsked returns those of symbols that were asked for after since, and
// forgets that they were.
func (c *Checkout) TakeAsked(since time.Time, symbols []string) (taken []string) {
	c.updateAsked(func(all asked) {
		taken = nil
		for _, s := range symbols {
			if all[s].After(since) {
				taken = append(taken, s)
				delete(all, s)
			}
		}
	})
	return taken
}

func (c *Checkout) updateAsked(update func(asked)) {
	if c.ReadOnly {
		return
	}
	_ = c.Repo.UpdateLocal(c.askedName(), func(data []byte) []byte {
		all := asked{}
		_ = json.Unmarshal(data, &all) // a damaged one starts afresh
		maps.DeleteFunc(all, func(_ string, at time.Time) bool { return c.Now().Sub(at) > askedFor })
		before := maps.Clone(all)
		if update(all); maps.Equal(all, before) {
			return nil
		}
		data, _ = json.Marshal(all) // strings and times always encode
		return data
	})
}
