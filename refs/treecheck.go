package refs

import (
	"fmt"
	"strings"
)

// checkTrees reports the first malformed one of the trees that after has, and before
// lacks at that place. Either may be a commit, and before may be empty.
func (r *Repo) checkTrees(before, after ID) error {
	if before == after {
		return nil
	}
	entries, err := r.children(after)
	if err != nil {
		return err
	}
	if err := checkNames(entries); err != nil {
		return fmt.Errorf("the tree of %s is malformed: %w", after, err)
	}
	old, err := r.subtrees(before)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Mode != directory {
			continue
		}
		if err := r.checkTrees(old[e.Path], e.ID); err != nil {
			return err
		}
	}
	return nil
}

// subtrees returns the folders directly in a tree, by name.
func (r *Repo) subtrees(tree ID) (map[string]ID, error) {
	if tree == "" {
		return nil, nil
	}
	entries, err := r.children(tree)
	folders := map[string]ID{}
	for _, e := range entries {
		if e.Mode == directory {
			folders[e.Path] = e.ID
		}
	}
	return folders, err
}

// checkNames reports entries that git would not have written in one tree.
func checkNames(entries []File) error {
	seen := make(map[string]bool, len(entries))
	last := ""
	for _, e := range entries {
		key := e.Path // by which git sorts
		if e.Mode == directory {
			key += "/"
		}
		switch {
		case e.Path == "." || e.Path == ".." || strings.Contains(e.Path, "/"):
			return fmt.Errorf("%q is no file's name", e.Path)
		case seen[e.Path]:
			return fmt.Errorf("it holds %q twice", e.Path)
		case key < last:
			return fmt.Errorf("%q is out of order", e.Path)
		}
		seen[e.Path] = true
		last = key
	}
	return nil
}
