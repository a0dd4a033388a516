// Package gitcmd runs the git program. No other package starts it.
//
// It finds a repository, gives git an environment in which it sees that
// repository as it is, and turns git's failures into errors. What the commands
// mean is the business of refs and internal/git.
package gitcmd

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/byleave/byleave/internal/environ"
)

// A Runner runs git in one repository. It is safe for concurrent use.
type Runner struct {
	Location

	ctx     context.Context
	env     []string
	offline bool
	scratch *scratch
}

// New returns a Runner whose processes end with ctx. It starts none yet. With
// noLazyFetch, an object that a partial clone lacks is an error, where git would
// wait for the network.
func New(ctx context.Context, at Location, env []string, noLazyFetch bool) *Runner {
	return &Runner{Location: at, ctx: ctx, env: cleanEnv(env), offline: noLazyFetch, scratch: new(scratch)}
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
		"GIT_NO_REPLACE_OBJECTS=1",                      // refs/replace could substitute a grant
		"GIT_REPLACE_REF_BASE=refs/byleave-local/none/", // before git 2.42, core.useReplaceRefs overrules the line above
		"GIT_GRAFT_FILE="+os.DevNull+"/none",
		"GIT_OPTIONAL_LOCKS=0",
		"LC_ALL=C", // some messages are read, and loading a locale takes time
	)
}

// Context returns the context that bounds r's processes.
func (r *Runner) Context() context.Context { return r.ctx }

// Env returns git's environment, which the caller must not change.
func (r *Runner) Env() []string { return r.env }

// Getenv returns a variable of git's environment.
func (r *Runner) Getenv(name string) string { return environ.Get(r.env, name) }

// WithEnv returns a Runner that also sets these variables, each NAME=value.
func (r *Runner) WithEnv(env ...string) *Runner {
	with := *r
	with.env = slices.Concat(r.env, env)
	return &with
}

// Command returns a git command for a caller that needs its pipes. Pass what
// goes wrong with it to [Runner.Failure].
func (r *Runner) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", args...)
	cmd.Dir = r.Root
	cmd.Env = r.env
	if r.offline {
		cmd.Env = append(slices.Clip(r.env), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none") // git 2.38 knows only the second
	}
	cmd.WaitDelay = time.Second // a helper that outlives git may hold its pipes
	cmd.Cancel = func() error {
		if cmd.Process.Signal(syscall.SIGTERM) == nil { // which lets git remove its locks
			return nil
		}
		return cmd.Process.Kill()
	}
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
	var stdout, stderr strings.Builder
	cmd := r.Command(args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	err := cmd.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return stdout.String(), r.Failure(cmd, err, stderr.String())
}

// Remote is [Runner.Output] for a command that is meant to reach a remote.
func (r *Runner) Remote(args ...string) (string, error) {
	online := *r
	online.offline = false
	return online.Output(args...)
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
