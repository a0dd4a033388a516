// Package gitcmd runs the git program in a repository.
//
// It finds a repository, gives git an environment in which it sees that
// repository as it is, and turns git's failures into errors. What the commands
// mean is the business of refs and internal/git.
package gitcmd

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/environ"
)

// Options say how a repository is used. The fields are those of refs.Options.
type Options struct {
	Env         []string
	NoLazyFetch bool
	NoCache     bool
}

// A Runner runs git in one repository. It is safe for concurrent use.
type Runner struct {
	Location
	Settings Settings // as they were when it was opened
	// LogPrefix, if set, says where the repository has its logs, in place of where a clone does.
	LogPrefix func() string

	ctx         context.Context
	env         []string
	noLazyFetch bool
	noCache     bool
	scratch     *scratch
	remotes     *remotes
}

// devNull is understood by git on every system. Some builds for Windows die on NUL.
const devNull = "/dev/null"

// Open returns a Runner for the repository that [Locate] finds from dir. Its
// processes end with ctx. Open itself starts none if the settings are cached.
func Open(ctx context.Context, dir string, opt Options) (*Runner, error) {
	at, err := Locate(dir)
	if err != nil {
		return nil, err
	}
	r := &Runner{
		Location:    at,
		ctx:         ctx,
		env:         cleanEnv(opt.Env),
		noLazyFetch: opt.NoLazyFetch,
		noCache:     opt.NoCache,
		scratch:     new(scratch),
		remotes:     new(remotes),
	}
	// Git names the repository for its hooks. Under safe.bareRepository it would
	// not look for a bare one by itself.
	if named := environ.Get(opt.Env, "GIT_DIR"); named != "" && at.isGitDir() && sameFile(Abs(at.Root, named), at.Root) {
		r.env = append(r.env, "GIT_DIR="+at.Root)
	}
	if r.Settings, err = r.loadSettings(); err != nil {
		return nil, err
	}
	return r, nil
}

// cleanEnv returns the environment in which git sees the repository as it is.
func cleanEnv(env []string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		switch name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_CONFIG", "GIT_SHALLOW_FILE",
			"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_LITERAL_PATHSPECS":
			return true
		}
		return false
	})
	return append(env,
		"GIT_NO_REPLACE_OBJECTS=1", // refs/replace could substitute a grant
		// Before git 2.42, core.useReplaceRefs overrules the line above. No ref can have this name.
		"GIT_REPLACE_REF_BASE=refs/none.lock/",
		"GIT_GRAFT_FILE="+devNull+"/none",
		"GIT_OPTIONAL_LOCKS=0",
		"LC_ALL=C", // some messages are read, and loading a locale takes time
	)
}

// Context returns the context that bounds r's processes.
func (r *Runner) Context() context.Context { return r.ctx }

// WithContext returns a Runner whose processes end with ctx.
func (r *Runner) WithContext(ctx context.Context) *Runner {
	with := *r
	with.ctx = ctx
	return &with
}

// Environ returns git's environment.
func (r *Runner) Environ() []string { return slices.Clone(r.env) }

// Getenv returns a variable of git's environment.
func (r *Runner) Getenv(name string) string { return environ.Get(r.env, name) }

// WithEnv returns a Runner that also sets these variables, each NAME=value.
func (r *Runner) WithEnv(env ...string) *Runner {
	with := *r
	with.env = slices.Concat(r.env, env)
	return &with
}

// Command returns a git command for a caller that needs its pipes. Pass what
// goes wrong with it to [Runner.Failure]. One that reads objects needs a [Watch].
func (r *Runner) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", args...)
	cmd.Dir = r.Root
	cmd.Env = r.env
	if r.noLazyFetch {
		cmd.Env = append(slices.Clip(r.env), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none") // git 2.38 knows only the second
	}
	cmd.WaitDelay = time.Second // a helper that outlives git may hold its pipes
	cmd.Cancel = func() error { return terminate(cmd.Process) }
	return cmd
}

// Output runs git, and returns what it printed even if it failed.
func (r *Runner) Output(args ...string) (string, error) { return r.Input(nil, args...) }

// Line is [Runner.Output] for a command that prints one line, which it returns
// without its end.
func (r *Runner) Line(args ...string) (string, error) {
	out, err := r.Output(args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Input is [Runner.Output] for a command that reads stdin.
func (r *Runner) Input(stdin []byte, args ...string) (string, error) {
	w := r.Watch(args...)
	defer w.Close()
	return w.run(stdin)
}

// NoHooks returns args behind the options that keep git from running the user's
// hooks, be they files or settings.
func (r *Runner) NoHooks(args ...string) []string {
	options := []string{"-c", "core.hooksPath=" + devNull}
	for _, name := range r.Settings.Hooks {
		options = append(options, "-c", "hook."+name+".enabled=false")
	}
	return append(options, args...)
}

// QuietWrite returns args behind the options for a write to byleave's own refs:
// it runs no hook, and reaches the disk before it is acknowledged.
func (r *Runner) QuietWrite(args ...string) []string {
	return append(r.NoHooks("-c", "core.fsync=loose-object,reference"), args...)
}

// CachePath returns the path of a cache file, or "" if caches are off.
func (r *Runner) CachePath(elem ...string) string {
	if r.noCache {
		return ""
	}
	return filepath.Join(r.CacheDir(), filepath.Join(elem...))
}

// Close removes the scratch repository, if there is one.
func (r *Runner) Close() { r.scratch.remove() }

// Fields splits output that git terminated with NULs.
func Fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
