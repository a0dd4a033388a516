package checkout

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/scope"
)

// Path turns a path as the user typed it, relative to where she stands, into one
// from the root. As in git, a leading ":/" means the root.
func (c *Checkout) Path(typed string) (string, error) {
	if rest, ok := strings.CutPrefix(typed, ":/"); ok {
		return "./" + rest, nil
	}
	// A symlink that leads to the repository is followed, and one inside it is not.
	dir, err := filepath.EvalSymlinks(c.Dir)
	if err != nil {
		return "", err
	}
	abs := filepath.Join(dir, typed)
	if filepath.IsAbs(typed) {
		abs = filepath.Clean(typed)
	}
	for base := abs; ; base = filepath.Dir(base) {
		if resolved, err := filepath.EvalSymlinks(base); err == nil && resolved == c.Repo.Root() {
			rel, err := filepath.Rel(base, abs)
			return filepath.ToSlash(rel), err
		}
		if base == filepath.Dir(base) {
			return "", errors.New("lies outside the repository; name a path inside it")
		}
	}
}

// Scope reads scope items as the user typed them. A directory gets its slash.
func (c *Checkout) Scope(typed []string) ([]scope.Item, error) {
	var items []scope.Item
	for _, s := range typed {
		it, err := scope.ParseWith(s, func(p string) (string, error) {
			path, err := c.Path(p)
			if info, statErr := os.Lstat(filepath.Join(c.Repo.Root(), path)); statErr == nil && info.IsDir() || strings.HasSuffix(p, "/") {
				path += "/"
			}
			return path, err
		})
		if err != nil {
			return nil, err
		}
		if it.Symbol != "" {
			if lang.Of(it.Path) == "" {
				return nil, fmt.Errorf("scope %q: byleave reads no symbols in files like %s; name the file instead", s, it.Path)
			}
		}
		if !slices.Contains(items, it) {
			items = append(items, it)
		}
	}
	return items, nil
}
