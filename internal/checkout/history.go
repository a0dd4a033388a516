package checkout

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/refs"
)

// OnDisk returns what the work tree has at a path from its root, as git would store it.
func (c *Checkout) OnDisk(path string) (change.State, error) {
	abs := filepath.Join(c.Repo.Root(), path)
	state := change.OnDisk(abs)
	if info, err := os.Lstat(abs); err != nil || !state.Mode.IsFile() || info.Size() <= refs.MaxBlob {
		return state.AsStored(c.Repo, path), nil //nolint:nilerr // nothing is there
	}
	// A file that is too large to read can still be told by its id.
	id, err := c.Repo.HashFile(path)
	state.ID = id
	return state, err
}

// Stored returns what a commit or tree has at a path.
func (c *Checkout) Stored(treeish refs.ID, path string) (change.State, error) {
	e, err := c.Repo.Entry(treeish, path)
	return change.Stored(c.Repo.Repo, e), err
}

// EntryAt is [refs.Repo.Entry] for the hook. Agents edit the same few files over
// and over, so the answers are remembered, in a small set of slots.
func (c *Checkout) EntryAt(commit refs.ID, path string) (refs.Entry, error) {
	question := string(commit) + path
	answer, err := cache.Remember(c.Repo.CachePath("entries", cache.Name(question)[:2]), question, func() (string, error) {
		e, err := c.Repo.Entry(commit, path)
		return string(e.Mode) + " " + string(e.ID), err
	})
	mode, id, _ := strings.Cut(answer, " ")
	return refs.Entry{Mode: refs.Mode(mode), ID: refs.ID(id)}, err
}

// Base returns the commit at which HEAD's work branched from the target, or HEAD
// itself if they share none.
func (c *Checkout) Base(t Target) (refs.ID, error) {
	head, err := c.Repo.Ref("HEAD")
	if err != nil || head == "" || t.Tip == "" || head == t.Tip {
		return head, err
	}
	base, err := cache.Remember(c.Repo.CachePath(c.Repo.Name(), "base"), string(t.Tip+head), func() (string, error) {
		base, err := c.Repo.MergeBase(t.Tip, head)
		return string(base), err
	})
	return cmp.Or(refs.ID(base), head), err
}

// Paths returns the sorted paths of a commit's files.
func (c *Checkout) Paths(commit refs.ID) ([]string, error) {
	if paths, known := c.paths[commit]; known || commit == "" {
		return paths, nil
	}
	files, err := c.Repo.Files(commit)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	c.paths[commit] = paths
	return paths, nil
}
