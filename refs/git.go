package refs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/byleave/byleave/internal/environ"
)

// gitEnv returns the environment in which git sees the repository as it is.
func gitEnv(opt Options) []string {
	env := slices.DeleteFunc(slices.Clone(opt.Env), func(kv string) bool {
		name, _, _ := strings.Cut(kv, "=")
		switch name {
		case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_PREFIX", "GIT_CONFIG", "GIT_SHALLOW_FILE",
			"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_LITERAL_PATHSPECS":
			return true
		}
		return false
	})
	env = append(env,
		"GIT_NO_REPLACE_OBJECTS=1",                  // refs/replace could substitute a grant
		"GIT_REPLACE_REF_BASE="+localPrefix+"none/", // before git 2.42, core.useReplaceRefs overrules the line above
		"GIT_GRAFT_FILE="+os.DevNull+"/none",
		"GIT_OPTIONAL_LOCKS=0",
		"LC_ALL=C", // some messages are read, and loading a locale takes time
	)
	if opt.NoLazyFetch {
		env = append(env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none") // git 2.38 knows only the second
	}
	return env
}

func (r *Repo) getenv(name string) string { return environ.Get(r.env, name) }

func (r *Repo) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", args...)
	cmd.Dir = r.root
	cmd.Env = r.env
	cmd.WaitDelay = time.Second // a helper that outlives git may hold its pipes
	cmd.Cancel = func() error {
		if cmd.Process.Signal(syscall.SIGTERM) == nil { // which lets git remove its locks
			return nil
		}
		return cmd.Process.Kill()
	}
	return cmd
}

// talk is [Repo.git] for a command that is meant to reach a remote.
func (r *Repo) talk(args ...string) (string, error) {
	cmd := r.command(args...)
	cmd.Env = gitEnv(Options{Env: r.opt.Env})
	return r.run(cmd, nil)
}

// git runs git in the work tree and returns what it printed.
func (r *Repo) git(args ...string) (string, error) { return r.run(r.command(args...), nil) }

// gitID runs a git command that prints one object id.
func (r *Repo) gitID(args ...string) (ID, error) {
	out, err := r.git(args...)
	return ID(strings.TrimSpace(out)), err
}

func (r *Repo) run(cmd *exec.Cmd, stdin []byte) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	err := cmd.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return stdout.String(), r.failure(cmd, err, stderr.String())
}

// A gitError is a git process that failed.
type gitError struct {
	verb   string
	exit   int
	stderr string
}

func (e *gitError) Error() string {
	var said []string
	for line := range strings.Lines(e.stderr) {
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "fatal: "), "error: ")
		if line != "" && !strings.HasPrefix(line, "hint:") && len(said) < 4 {
			said = append(said, line)
		}
	}
	if len(said) == 0 && e.exit < 0 {
		return fmt.Sprintf("git %s was killed", e.verb)
	} else if len(said) == 0 {
		return fmt.Sprintf("git %s exited with %d", e.verb, e.exit)
	}
	return fmt.Sprintf("git %s: %s", e.verb, strings.Join(said, " "))
}

func (r *Repo) failure(cmd *exec.Cmd, err error, stderr string) error {
	args := cmd.Args[1:]
	for args[0] == "-c" {
		args = args[2:]
	}
	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case r.ctx.Err() != nil:
		return fmt.Errorf("git %s did not finish: %w", args[0], r.ctx.Err())
	case errors.As(err, &exit):
		return &gitError{verb: args[0], exit: exit.ExitCode(), stderr: stderr}
	}
	return fmt.Errorf("cannot run git (byleave needs 2.38 or newer): %w", err)
}

// answeredNo reports whether git exited with 1, its way to say no to a question.
func answeredNo(err error) bool {
	var e *gitError
	return errors.As(err, &e) && e.exit == 1
}

// mentions reports whether err's full message from git holds one of phrases.
func mentions(err error, phrases ...string) bool {
	var e *gitError
	return errors.As(err, &e) && slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(e.stderr, p) })
}

// fields splits output that git terminated with NULs.
func fields(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

// GitVersion returns the version of the git program, such as "2.39.5".
func (r *Repo) GitVersion() (string, error) {
	out, err := r.git("version")
	return strings.TrimSpace(strings.TrimPrefix(out, "git version")), err
}
