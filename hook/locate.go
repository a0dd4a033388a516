package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/refs"
)

// A place is a path in a work tree that has a policy.
type place struct {
	tree *tree
	path string // from its root, with slashes; "." for the root
}

func (p place) abs() string { return filepath.Join(p.tree.root, p.path) }

// locate returns where a write to path, taken from dir, really lands. With
// follow, that is through a final symlink too. There are two answers only for a
// path with backslashes, which may or may not be separators to whoever writes.
func (c *call) locate(dir, path string, follow bool) (places []place) {
	for _, spelling := range slices.Compact([]string{strings.ReplaceAll(path, `\`, "/"), filepath.ToSlash(path)}) {
		if !filepath.IsAbs(spelling) {
			spelling = dir + "/" + spelling
		}
		if p, ok := c.placeOf(resolve(spelling, follow)); ok && !slices.Contains(places, p) {
			places = append(places, p)
		}
	}
	return places
}

// placeOf finds the nearest work tree with a policy around a resolved path, so
// that a submodule without one is still its parent's to protect.
func (c *call) placeOf(abs string) (place, bool) {
	dir := abs
	if _, err := os.Readlink(abs); err == nil {
		dir = filepath.Dir(abs) // a link belongs where it is, wherever it points
	}
	for ; ; dir = filepath.Dir(dir) {
		root, err := refs.Root(dir)
		if err != nil {
			return place{}, false
		}
		if t := c.tree(root); t != nil {
			rel, err := filepath.Rel(root, abs)
			rel = filepath.ToSlash(rel)
			if t.Repo.Settings().IgnoreCase {
				rel = trueCase(root, rel)
			}
			first, _, _ := strings.Cut(rel, "/")
			return place{t, rel}, err == nil && first != ".git" && first != ".."
		}
		dir = root
		if dir == filepath.Dir(dir) {
			return place{}, false
		}
	}
}

// here returns where the agent stands.
func (c *call) here() (place, bool) { return c.placeOf(resolve(c.env.Dir, true)) }

// resolve follows the symlinks in an absolute path as the system would. Unlike
// filepath.EvalSymlinks it goes on where the path, or a link's target, does not
// exist yet.
func resolve(path string, follow bool) string {
	split := func(p string) (root string, names []string) {
		volume := filepath.VolumeName(p)
		return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(p[len(volume):]), "/")
	}
	at, names := split(path)
	for hops := 0; len(names) > 0; {
		next := filepath.Join(at, names[0])
		names = names[1:]
		link, err := os.Readlink(next)
		if err != nil || len(names) == 0 && !follow || hops > 40 {
			at = next
			continue
		}
		root, more := split(link)
		if filepath.IsAbs(link) {
			at = root
		}
		names = append(more, names...)
		hops = hops + 1
	}
	return at
}

// trueCase spells a path as the disk does, as far as it exists.
func trueCase(root, rel string) string {
	names := strings.Split(rel, "/")
	dir := root
	for i, name := range names {
		entries, _ := os.ReadDir(dir) // what does not exist keeps its spelling
		for _, e := range entries {
			if strings.EqualFold(e.Name(), name) {
				names[i] = e.Name()
				if e.Name() == name {
					break
				}
			}
		}
		dir = filepath.Join(dir, names[i])
	}
	return strings.Join(names, "/")
}
