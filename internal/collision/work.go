package collision

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/refs"
)

// A work is what one side has changed, in the order of its paths.
type work []*edit

// An edit is one file of a work.
type edit struct {
	*change.File
	stamp string // of the file on disk, from before it was read

	// These are worked out on first use.
	touched []change.Touch
	words   *vocabulary
}

func (w work) at(path string) *edit {
	i := slices.IndexFunc(w, func(e *edit) bool { return e.Path == path })
	if i < 0 {
		return nil
	}
	return w[i]
}

var errCut = errors.New("this shallow clone lacks the commit at which it left the target; run git fetch --unshallow")

// read works out a side's work. Several may be read at once.
func (h *neighbourhood) read(ctx context.Context, s *side) (err error) {
	repo := h.c.Repo
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.base, err = h.baseOf(s); err != nil {
		return err
	}
	if s.base == "" && repo.Shallow() {
		return errCut
	}
	if s.base == "" { // such as a branch of web pages
		return nil
	}
	if s.commits, err = repo.CommitsAhead(s.head, s.base); err != nil {
		return err
	}
	edits, err := h.edits(ctx, s)
	if err != nil {
		return err
	}
	paths := slices.Sorted(maps.Keys(edits))
	s.leftOut = max(len(paths)-MaxFiles, 0)
	for _, path := range paths[:len(paths)-s.leftOut] {
		e := edits[path]
		before, baseErr := h.c.Stored(s.base, path)
		landed, targetErr := h.c.Stored(h.target.Tip, path)
		if err := cmp.Or(baseErr, targetErr, ctx.Err()); err != nil {
			return err
		}
		e.Before = before
		// In the middle of a merge, the target's own changes are uncommitted too.
		if !same(e.Before, e.After) && !same(landed, e.After) {
			e.vocabulary() // which parses it, while other sides are read
			s.work = append(s.work, e)
		}
	}
	return nil
}

// edits returns the files that may differ from a side's base, as they are now.
func (h *neighbourhood) edits(ctx context.Context, s *side) (map[string]*edit, error) {
	repo := h.c.Repo
	edits := map[string]*edit{}
	if s.base != s.head {
		deltas, err := repo.Diff(s.base, s.head)
		if err != nil {
			return nil, err
		}
		for _, f := range change.FromDeltas(repo.Repo, deltas) {
			edits[f.Path] = &edit{File: f, stamp: stampOf(s.WorkTree, f.Path)}
		}
	}
	dirty, err := h.dirty(ctx, s)
	for _, path := range dirty {
		// A submodule or a work tree within this one has no content here.
		if e := onDisk(s.WorkTree, path); e.After.Mode != refs.Submodule {
			edits[path] = e
		}
	}
	return edits, err
}

// dirty returns a side's uncommitted files. Those that take a filter to read are left out.
func (h *neighbourhood) dirty(ctx context.Context, s *side) (paths []string, err error) {
	switch {
	case s.sibling != nil:
		paths, err = h.c.Repo.DirtyIn(ctx, *s.sibling)
	case s == h.self:
		paths, err = h.c.Repo.Dirty()
	}
	if err != nil {
		return nil, err
	}
	filtered, err := h.c.Repo.Filtered(paths)
	return slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(filtered, path) }), err
}

func stampOf(root, path string) string {
	if root == "" {
		return ""
	}
	return cache.FileStamp(filepath.Join(root, path))
}

// onDisk returns an edit that ends in a work tree's file.
func onDisk(root, path string) *edit {
	stamp := stampOf(root, path)
	return &edit{File: &change.File{Path: path, After: change.OnDisk(filepath.Join(root, path))}, stamp: stamp}
}

// same reports whether two states differ in no more than line ends and the executable bit.
func same(a, b change.State) bool {
	switch {
	case !a.Exists() || !b.Exists():
		return a.Exists() == b.Exists()
	case a.Mode == refs.Submodule && b.Mode == refs.Submodule:
		return a.ID == b.ID
	case a.ID != "":
		return b.Is(a.Entry)
	case b.ID != "":
		return a.Is(b.Entry)
	}
	first, isText := textOf(a)
	second, _ := textOf(b)
	return isText && first == second || a.Identical(b)
}

// since returns the part of a work that came after one of its commits.
func (w work) since(c *checkout.Checkout, commit refs.ID) (rest work, err error) {
	for _, e := range w {
		before, err := c.Stored(commit, e.Path)
		if err != nil {
			return nil, err
		}
		if !same(before, e.After) {
			rest = append(rest, &edit{File: &change.File{Path: e.Path, Before: before, After: e.After}, stamp: e.stamp})
		}
	}
	return rest, nil
}

// touches returns the symbols whose own text an edit changes. A type that only gains a member is not among them.
func (e *edit) touches() []change.Touch {
	if e.touched == nil {
		all, _ := e.Touched() // a file without symbols can still conflict
		e.touched = append([]change.Touch{}, slices.DeleteFunc(all, func(t change.Touch) bool { return !e.Rewrites(t) })...)
	}
	return e.touched
}

// differing returns the names of the symbols in which two versions of a file differ.
func differing(path string, a, b change.State) map[string]bool {
	touches, _ := (&change.File{Path: path, Before: a, After: b}).Touched() // the edits' own files could be read
	names := map[string]bool{}
	for _, t := range touches {
		names[t.Name] = names[t.Name] || t.How != change.Context
	}
	return names
}
