package session

import (
	"os"
	"path/filepath"
	"time"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
)

// Elsewhere returns what sessions have begun to change since a time in the clone's
// other work trees, by their roots. It runs no git there, so files are as the disk has them.
func Elsewhere(c *checkout.Checkout, since time.Time) map[string][]*change.File {
	files := map[string][]*change.File{}
	dir := sessionsDir(c.Repo.CacheDir())
	sessions, _ := os.ReadDir(dir) // no folder, no work
	for _, s := range sessions {
		trees, _ := os.ReadDir(filepath.Join(dir, s.Name()))
		for _, tree := range trees {
			j := Journal{c: c, dir: filepath.Join(dir, s.Name(), tree.Name())}
			if tree.Name() == c.Repo.Name() || modified(j.path("origins")).Before(since) {
				continue
			}
			if root, ok := j.load("root"); ok {
				files[root] = append(files[root], j.begunSince(root, since)...)
			}
		}
	}
	return files
}

func (j Journal) begunSince(root string, since time.Time) (files []*change.File) {
	entries, _ := os.ReadDir(j.path("origins")) // no folder, no changes
	for _, e := range entries {
		if modified(j.path("origins", e.Name())).Before(since) {
			continue
		}
		if path, origin, ok := j.kept("origins", e.Name()); ok {
			files = append(files, &change.File{Path: path, Before: origin, After: change.OnDisk(filepath.Join(root, path))})
		}
	}
	return files
}
