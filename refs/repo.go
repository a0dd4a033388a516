// Package refs is byleave's access to a git repository.
//
// The git program does disk, ref updates, merges and transport, so whatever
// repository and remote work for the user work here, with her credentials.
// go-git builds and decodes the objects. A process costs more than the rest of
// the hook, so the two things that it needs on every edit avoid one: refs are
// read from git's files where they are kept in files, and the few settings that
// matter are remembered until a config file changes.
//
// A call to a remote fails once the remote has been silent for 20 seconds, or for
// as many as git's setting byleave.timeout says. Repositories may name their
// objects with SHA-1 or SHA-256.
//
// Beside objects, refs and the work tree, the package offers append-only logs
// that any number of writers can share through a remote: see [Repo.Append] and
// [Repo.Sync].
//
// The exported names are a promise: later releases keep them working.
package refs

import (
	"context"
	"os"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/gitcmd"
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

// A Repo is one work tree of a repository, or a bare repository. It is safe for
// concurrent use.
type Repo struct {
	git     *gitcmd.Runner
	objects objectReader
	// ancestors holds, for two commits of which one descends from the other, the older.
	ancestors sync.Map
}

// Open returns the work tree that holds dir, which need not exist yet, or the
// bare repository at dir. Every git process that it starts ends with ctx.
//
// In a pre-receive hook, pass the hook's environment: the pushed objects can then
// be read, and git lets no ref be written.
func Open(ctx context.Context, dir string, opt Options) (*Repo, error) {
	git, err := gitcmd.Open(ctx, dir, gitcmd.Options(opt))
	if err != nil {
		return nil, err
	}
	return &Repo{git: git, objects: objectReader{git: git}}, nil
}

// Root returns the root of the work tree that holds dir, without opening it.
func Root(dir string) (string, error) {
	at, err := gitcmd.LocateWorkTree(dir)
	return at.Root, err
}

// CacheDirOf is [Repo.CacheDir] for a work tree that git may be unable to open.
func CacheDirOf(dir string) (string, error) {
	at, err := gitcmd.Locate(dir)
	return at.CacheDir(), err
}

// Close stops the processes and removes the temporary files that r made.
func (r *Repo) Close() {
	r.objects.close()
	r.git.Close()
}

// Root returns the absolute path of the work tree, or of the bare repository,
// with symlinks resolved.
func (r *Repo) Root() string { return r.git.Root }

// MainWorkTree is the [Repo.Name] of the work tree that is not a linked one.
const MainWorkTree = gitcmd.MainWorkTree

// Name tells this work tree from the repository's others. It is safe in a file
// name and in a ref, and stays when the work tree moves.
func (r *Repo) Name() string { return r.git.Name() }

// CachePath returns the path of one of byleave's files under the common git
// directory, or "" under [Options.NoCache].
func (r *Repo) CachePath(elem ...string) string { return r.git.CachePath(elem...) }

// CacheDir returns the folder that holds byleave's caches and the hook's log.
func (r *Repo) CacheDir() string { return r.git.CacheDir() }

// GitVersion returns the version of the git program, such as "2.39.5".
func (r *Repo) GitVersion() (string, error) {
	out, err := r.git.Line("version")
	return strings.TrimPrefix(out, "git version "), err
}

// gitID runs a git command that prints one object id.
func (r *Repo) gitID(args ...string) (ID, error) {
	id, err := r.git.Line(args...)
	return ID(id), err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
