package setup_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
)

// These tests run the real command, since hooks and jobs find it on PATH.
var binary string

// ownCommit is the one that the binary says it was built from.
var ownCommit = strings.Repeat("cd", 20)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "byleave")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "byleave")
	const version = "github.com/byleave/byleave/internal/version"
	ldflags := fmt.Sprintf("-ldflags=-s -w -X %s.commit=%s -X %[1]s.release=v9.1", version, ownCommit)
	if out, err := exec.Command("go", "build", "-buildvcs=false", ldflags, "-o", binary, "../../cmd/byleave").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

// A repo is a work tree on a machine that has byleave on its PATH.
type repo struct {
	*sandbox.Box
	t   *testing.T
	dir string
}

func newRepo(t *testing.T) repo {
	t.Parallel()
	b := sandbox.New(t)
	b.Env = append(b.Env, "PATH="+filepath.Dir(binary)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	b.Git("", "config", "--global", "byleave.autofetch", "false")
	return repo{b, t, b.Init("repo")}
}

// guarded returns a repository whose main has a policy that protects infra/, with
// the user as its approver test.
func guarded(t *testing.T, initFlags ...string) repo {
	r := newRepo(t)
	r.UseKey(r.dir, r.SSHKey("test"))
	r.write("infra/db.tf", "pool = 1\n")
	r.ok(append([]string{"init"}, initFlags...)...)
	r.write(config, r.read(config)+"  - paths: [infra/]\n")
	r.Commit(r.dir, "Set up")
	return r
}

const config = ".byleave/config.yaml"

func (r repo) at(dir string) repo { return repo{r.Box, r.t, dir} }

// with returns the repository on a machine with more variables.
func (r repo) with(env ...string) repo {
	b := *r.Box
	b.Env = slices.Concat(b.Env, env)
	return repo{&b, r.t, r.dir}
}

// withoutByleave takes byleave off PATH.
func (r repo) withoutByleave() repo {
	dir := filepath.Join(r.Home, "tools")
	r.Run("", "sh", "-c", `mkdir -p "$0" && for t in git sh sed grep ssh-keygen gpg; do ln -sf "$(command -v $t)" "$0"; done`, dir)
	return r.with("PATH=" + dir)
}

// publish gives the repository a remote, and returns its path.
func (r repo) publish() string {
	remote := r.Bare("remote.git")
	r.git("remote", "add", "origin", remote)
	r.git("push", "-qu", "origin", "main")
	return remote
}

func (r repo) git(args ...string) string { r.t.Helper(); return r.Git(r.dir, args...) }
func (r repo) ok(args ...string) string  { r.t.Helper(); return r.Run(r.dir, binary, args...) }
func (r repo) write(path, text string)   { r.t.Helper(); r.Write(r.dir, path, text) }

func (r repo) read(path string) string {
	r.t.Helper()
	data, err := os.ReadFile(filepath.Join(r.dir, path))
	if err != nil {
		r.t.Fatal(err)
	}
	return string(data)
}

func decode[T any](r repo, output string) (value T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(output), &value); err != nil {
		r.t.Fatalf("%v in %q", err, output)
	}
	return value
}

// refuses checks that a command is an error that says want, and changes no file.
func (r repo) refuses(want string, args ...string) {
	r.t.Helper()
	before := r.files(false)
	if got := r.Try(r.dir, "", binary, args...); got.Exit != 2 || !strings.Contains(got.Stderr, want) {
		r.t.Errorf("%q: got %+v, want exit 2 and %q", args, got, want)
	}
	r.same(before, r.files(false))
}

// files describes every file and folder of the work tree and git's hooks or,
// with all, of the whole git directory too.
func (r repo) files(all bool) map[string]string {
	r.t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(r.dir), ".", func(path string, e fs.DirEntry, err error) error {
		if err != nil || !all && strings.HasPrefix(path, ".git/") && !strings.HasPrefix(path, ".git/hooks") {
			return err
		}
		info, err := e.Info()
		if err != nil {
			return err
		}
		data, _ := os.ReadFile(filepath.Join(r.dir, path)) // a folder has none
		found[path] = fmt.Sprintf("%v %s", info.Mode(), data)
		return nil
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return found
}

func (r repo) same(before, after map[string]string) {
	r.t.Helper()
	both := maps.Clone(before)
	maps.Copy(both, after)
	for path := range both {
		if before[path] != after[path] {
			r.t.Errorf("%s was %.300q, and is now %.300q", path, before[path], after[path])
		}
	}
}

// removalRestores checks that init --remove leaves before, and the policy.
func (r repo) removalRestores(before map[string]string) {
	r.t.Helper()
	r.ok("init", "--remove")
	after := r.files(false)
	has(r.t, after[config], "version: 1")
	maps.DeleteFunc(after, func(path, _ string) bool { return strings.HasPrefix(path, ".byleave") })
	r.same(before, after)
}

func has(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func lacks(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, s := range unwanted {
		if strings.Contains(got, s) {
			t.Errorf("%q should not be in:\n%s", s, got)
		}
	}
}
