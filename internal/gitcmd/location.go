package gitcmd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Location says where a repository's folders are. Its paths are absolute.
type Location struct {
	Root   string // the work tree, with symlinks resolved
	GitDir string // this work tree's HEAD and index
	Common string // the objects, refs and config that all work trees share
}

// Locate walks up from dir, which need not exist yet, to the nearest repository.
// It starts no process.
func Locate(dir string) (Location, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Location{}, err
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for root := dir; ; root = filepath.Dir(root) {
		if gitDir := gitDirOf(root); gitDir != "" {
			return Location{Root: root, GitDir: gitDir, Common: commonDir(gitDir)}, nil
		}
		if root == filepath.Dir(root) {
			return Location{}, fmt.Errorf("%s is not in a git work tree; go to one, or make one with git init", dir)
		}
	}
}

// gitDirOf returns the git directory of the work tree at root, or "".
func gitDirOf(root string) string {
	dotGit := filepath.Join(root, ".git")
	if _, err := os.Lstat(filepath.Join(dotGit, "HEAD")); err == nil {
		return dotGit
	}
	data, _ := os.ReadFile(dotGit) // most folders have none
	if link, ok := strings.CutPrefix(string(data), "gitdir: "); ok {
		return Abs(root, strings.TrimSpace(link))
	}
	return ""
}

func commonDir(gitDir string) string {
	if data, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
		return Abs(gitDir, strings.TrimSpace(string(data)))
	}
	return gitDir
}

// Abs resolves a path that git gave against the folder that it is relative to.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
