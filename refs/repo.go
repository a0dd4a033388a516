// Package refs is byleave's access to a git repository, and the only package
// that runs git.
//
// The git program does disk, ref updates, merges and transport, so whatever
// repository and remote work for the user work here, with her credentials.
// go-git builds and decodes the objects. A process costs more than the rest of
// the hook, so the two things that it needs on every edit avoid one: refs are
// read from git's files where they are kept in files, and the few settings that
// matter are remembered until a config file changes.
//
// Beside objects, refs and the work tree, the package offers append-only logs
// that any number of writers can share through a remote: see [Repo.Append] and
// [Repo.Sync].
//
// The exported names are a promise: later releases keep them working.
package refs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/cache"
)

// Options say how a repository is used.
type Options struct {
	// Env is the environment for git. Variables that would point it at another
	// repository than the one found are dropped.
	Env []string
	// NoLazyFetch makes an object that a partial clone lacks an error, where git
	// would wait for the network.
	NoLazyFetch bool
	// NoCache neither reads nor writes cache files.
	NoCache bool
}

// A Repo is one work tree of a repository. It is safe for concurrent use.
type Repo struct {
	ctx      context.Context // bounds every git process
	opt      Options
	env      []string
	root     string
	gitDir   string
	common   string
	settings Settings
	objects  objectReader

	mu       sync.Mutex
	isolated string // see isolate
}

// Open returns the work tree that holds dir, which need not exist yet. Every
// git process that it starts ends with ctx.
func Open(ctx context.Context, dir string, opt Options) (*Repo, error) {
	root, gitDir, err := discover(dir)
	if err != nil {
		return nil, err
	}
	r := &Repo{ctx: ctx, opt: opt, env: gitEnv(opt), root: root, gitDir: gitDir, common: commonDir(gitDir)}
	if err := r.loadSettings(); err != nil {
		return nil, err
	}
	return r, nil
}

// Root returns the root of the work tree that holds dir, without opening it.
func Root(dir string) (string, error) {
	root, _, err := discover(dir)
	return root, err
}

// CacheDirOf is [Repo.CacheDir] for a work tree that git may be unable to open.
func CacheDirOf(dir string) (string, error) {
	_, gitDir, err := discover(dir)
	return (&Repo{common: commonDir(gitDir)}).CacheDir(), err
}

func commonDir(gitDir string) string {
	if data, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
		return from(gitDir, strings.TrimSpace(string(data)))
	}
	return gitDir
}

// discover walks up from dir to the nearest .git.
func discover(dir string) (root, gitDir string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", "", err
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	for root = dir; ; root = filepath.Dir(root) {
		gitDir = filepath.Join(root, ".git")
		if exists(filepath.Join(gitDir, "HEAD")) {
			return root, gitDir, nil
		}
		if data, err := os.ReadFile(gitDir); err == nil {
			if link, ok := strings.CutPrefix(string(data), "gitdir: "); ok {
				return root, from(root, strings.TrimSpace(link)), nil
			}
		}
		if root == filepath.Dir(root) {
			return "", "", fmt.Errorf("%s is not in a git work tree; go to one, or make one with git init", dir)
		}
	}
}

// Close stops the processes and removes the temporary files that r made.
func (r *Repo) Close() {
	r.objects.close()
	if r.isolated != "" {
		_ = os.RemoveAll(r.isolated) // a leftover temporary folder harms nothing
	}
}

// Root returns the absolute path of the work tree, with symlinks resolved.
func (r *Repo) Root() string { return r.root }

// MainWorkTree is the [Repo.Name] of the work tree that is not a linked one.
const MainWorkTree = "main"

// Name tells this work tree from the repository's others. It is safe in a file
// name and in a ref, and stays when the work tree moves.
func (r *Repo) Name() string {
	if r.gitDir == r.common {
		return MainWorkTree
	}
	return cache.Name(filepath.Base(r.gitDir))
}

// CachePath returns the path of one of byleave's files under the common git
// directory, or "" under [Options.NoCache].
func (r *Repo) CachePath(elem ...string) string {
	if r.opt.NoCache {
		return ""
	}
	return filepath.Join(r.CacheDir(), filepath.Join(elem...))
}

// CacheDir returns the folder that holds byleave's caches and the hook's log.
func (r *Repo) CacheDir() string { return filepath.Join(r.common, "byleave") }

// from resolves path against dir.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
