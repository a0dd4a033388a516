package gitcmd

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/cache"
)

// A Location says where a repository's folders are. Its paths are absolute.
type Location struct {
	Root   string // the work tree or the bare repository, with symlinks resolved
	GitDir string // this work tree's HEAD and index
	Common string // the objects, refs and config that all work trees share
}

// MainWorkTree is the [Location.Name] of the work tree that is not a linked one.
const MainWorkTree = "main"

// Name tells this work tree from the repository's others.
func (at Location) Name() string {
	if at.GitDir == at.Common {
		return MainWorkTree
	}
	return cache.Name(filepath.Base(at.GitDir))
}

// CacheDir returns the folder that holds byleave's caches and the hook's log.
func (at Location) CacheDir() string { return filepath.Join(at.Common, "byleave") }

// isGitDir reports whether the repository was found as a git directory, with no
// work tree around it.
func (at Location) isGitDir() bool { return at.Root == at.GitDir }

// Locate returns the bare repository at dir, else the work tree that holds dir,
// else the bare repository that holds it. It starts no process.
//
// A folder of a work tree that is made to look like a bare repository therefore
// hides none of the files below it.
func Locate(dir string) (Location, error) {
	dir, err := realPath(dir)
	if err != nil {
		return Location{}, err
	}
	at, err := findWorkTree(dir)
	if err == nil && (at.Root == dir || within(dir, at.GitDir) || !isBare(dir)) {
		return at, nil
	}
	for root := range upward(dir) {
		if isBare(root) {
			return Location{Root: root, GitDir: root, Common: root}, nil
		}
	}
	return Location{}, err
}

// LocateWorkTree returns the work tree that holds dir, which need not exist yet.
func LocateWorkTree(dir string) (Location, error) {
	dir, err := realPath(dir)
	if err != nil {
		return Location{}, err
	}
	return findWorkTree(dir)
}

func findWorkTree(dir string) (Location, error) {
	for root := range upward(dir) {
		if gitDir := gitDirOf(root); gitDir != "" {
			return Location{Root: root, GitDir: gitDir, Common: commonDir(gitDir)}, nil
		}
	}
	return Location{}, fmt.Errorf("%s is not in a git work tree; go to one, or make one with git init", dir)
}

// realPath makes dir absolute and, if it exists, resolves its symlinks.
func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved, nil
	}
	return dir, nil
}

// upward yields dir and each folder above it.
func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && at != filepath.Dir(at); {
			at = filepath.Dir(at)
		}
	}
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, dir+string(filepath.Separator))
}

// isBare reports whether dir has what git looks for in a repository.
func isBare(dir string) bool {
	return !slices.ContainsFunc([]string{"HEAD", "objects", "refs", "config"}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err != nil
	})
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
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
