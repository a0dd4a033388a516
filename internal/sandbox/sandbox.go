// Package sandbox gives a test a small machine of its own: a temporary folder,
// a home, a clean environment, and the real git, gpg and ssh-keygen.
//
// Nothing of the developer's settings, keys or agents reaches a Box, and a Box
// changes nothing in the test's process, so tests that use one can run in parallel.
package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Maintenance is off because it would outlive the test and race its cleanup.
const gitConfig = `[user]
	name = Test User
	email = test@example.com
[init]
	defaultBranch = main
[gc]
	auto = 0
[maintenance]
	auto = false
[receive]
	autogc = false
[advice]
	detachedHead = false
`

// A Box is one test's machine. Its methods take a working directory that is
// absolute or relative to Dir, and fail the test when something goes wrong.
type Box struct {
	Dir  string   // holds the repositories; has no symlink in it
	Home string   // holds .gitconfig and the SSH keys
	Env  []string // the whole environment of every command; append to change it

	t     testing.TB
	gnupg string
}

// New makes a Box that is removed when the test ends.
func New(t testing.TB) *Box {
	t.Helper()
	b := &Box{t: t}
	root, err := filepath.EvalSymlinks(t.TempDir())
	b.must(err)
	b.Dir = filepath.Join(root, "work")
	b.Home = filepath.Join(root, "home")
	b.must(os.Mkdir(b.Dir, 0o755))
	b.Write(b.Home, ".gitconfig", gitConfig)

	// gpg-agent's socket lives here, and a socket's path holds only about 100 bytes.
	b.gnupg, err = os.MkdirTemp("", "gpg")
	b.must(err)
	t.Cleanup(b.removeGnuPG)

	b.Env = []string{
		"HOME=" + b.Home,
		"GNUPGHOME=" + b.gnupg,
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CEILING_DIRECTORIES=" + root,
		"GIT_TERMINAL_PROMPT=0",
		"LC_ALL=C",
	}
	for _, name := range []string{"PATH", "TMPDIR", "SYSTEMROOT"} {
		if value, ok := os.LookupEnv(name); ok {
			b.Env = append(b.Env, name+"="+value)
		}
	}
	return b
}

func (b *Box) removeGnuPG() {
	if used, _ := os.ReadDir(b.gnupg); len(used) > 0 {
		b.Try(b.gnupg, "", "gpgconf", "--homedir", b.gnupg, "--kill", "gpg-agent")
	}
	b.must(os.RemoveAll(b.gnupg))
}

// A Result is what a command printed, untrimmed, and how it ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Try runs a command that may fail. Only one that cannot start fails the test.
func (b *Box) Try(dir, stdin, name string, args ...string) Result {
	b.t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir = b.abs(dir)
	cmd.Env = b.Env
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		b.t.Fatalf("cannot run %s, which this test needs: %v", name, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()}
}

// Run runs a command that must succeed, and returns its trimmed output.
func (b *Box) Run(dir, name string, args ...string) string {
	b.t.Helper()
	r := b.Try(dir, "", name, args...)
	if r.Exit != 0 {
		b.t.Fatalf("%s %q in %s: exit %d\n%s%s", name, args, b.abs(dir), r.Exit, r.Stdout, r.Stderr)
	}
	return strings.TrimSpace(r.Stdout)
}

// Git is Run for git.
func (b *Box) Git(dir string, args ...string) string {
	b.t.Helper()
	return b.Run(dir, "git", args...)
}

// Write writes a file under dir, making the folders that lead to it.
func (b *Box) Write(dir, path, content string) {
	b.t.Helper()
	path = filepath.Join(b.abs(dir), path)
	b.must(os.MkdirAll(filepath.Dir(path), 0o755))
	b.must(os.WriteFile(path, []byte(content), 0o644))
}

// Commit commits everything in the work tree, even nothing, and returns the commit's id.
func (b *Box) Commit(dir, message string) string {
	b.t.Helper()
	b.Git(dir, "add", "-A")
	b.Git(dir, "commit", "-q", "--allow-empty", "-m", message)
	return b.Git(dir, "rev-parse", "HEAD")
}

// Init makes an empty repository on branch main, and returns its path.
func (b *Box) Init(name string) string {
	b.t.Helper()
	b.Git("", "init", "-q", b.abs(name))
	return b.abs(name)
}

// Bare makes an empty bare repository, and returns its path.
func (b *Box) Bare(name string) string {
	b.t.Helper()
	b.Git("", "init", "-q", "--bare", b.abs(name))
	return b.abs(name)
}

// Clone clones remote, and returns the clone's path. Git heeds --depth and
// --filter only if remote is a URL, such as "file://" + path.
func (b *Box) Clone(remote, name string, flags ...string) string {
	b.t.Helper()
	args := append([]string{"clone", "-q"}, flags...)
	b.Git("", append(args, "--", remote, b.abs(name))...)
	return b.abs(name)
}

func (b *Box) abs(dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(b.Dir, dir)
}

func (b *Box) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}
