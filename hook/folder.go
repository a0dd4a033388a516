package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The bounds on the files that one command on a folder is judged by beforehand.
const (
	maxBelow   = 20_000 // in a work tree
	maxOutside = 1000   // of a folder elsewhere that is copied in
)

// below returns the files in a folder, relative to it, or "." for anything else.
// In a work tree they are those that git would see.
func (p *plan) below(dir string) (names []string) {
	dir = resolve(dir, false)
	at, inTree := p.placeOf(dir)
	prefix := strings.TrimPrefix(at.path+"/", "./")
	for _, planned := range p.order {
		if rest, ok := strings.CutPrefix(planned.path, prefix); ok && inTree && planned.tree == at.tree {
			names = append(names, rest)
		}
	}
	switch info, err := os.Lstat(dir); {
	case err != nil || !info.IsDir():
		if len(names) == 0 {
			return []string{"."}
		}
	case inTree:
		p.attempt(at.tree, func() error {
			paths, err := at.tree.Repo.WorkFiles(at.path)
			for _, path := range paths {
				if path == at.path {
					path = prefix + "." // a submodule
				}
				names = append(names, strings.TrimPrefix(path, prefix))
			}
			return err
		})
	default:
		_ = filepath.WalkDir(dir, func(path string, d os.DirEntry, err error) error { // what it misses is judged afterwards
			if rel, relErr := filepath.Rel(dir, path); err == nil && relErr == nil && !d.IsDir() {
				names = append(names, rel)
			}
			if len(names) >= maxOutside {
				p.cutShort = true
				return filepath.SkipAll
			}
			return nil
		})
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > maxBelow {
		p.tooMany(maxBelow)
		return names[:maxBelow]
	}
	return names
}

func (p *plan) tooMany(limit int) {
	p.failOpen(nil, fmt.Errorf("a command takes in a folder of more than %d files, and the rest are judged only after it has run", limit))
}
