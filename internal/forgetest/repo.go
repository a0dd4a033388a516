//go:build forge

package forgetest

import (
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/sandbox"
)

// A Spec is what main holds at first.
type Spec struct {
	Config    string            // follows the version and the id in config.yaml
	Files     map[string]string // by path
	Approvers []string          // each gets an SSH key, which her clone signs with
	// Actions has Gitea start the repository's workflows. They stay pending, as no runner takes them.
	Actions bool
}

// A Repo is one test's private repository, and the machine that its clones are
// on. Its methods fail the test when something goes wrong, unless they return an error.
type Repo struct {
	*sandbox.Box
	Name    string // OWNER/NAME
	URL     string // to clone
	BareDir string // on the server

	t      testing.TB
	keys   map[string]sandbox.Key
	people map[string]*Person
	runner *runner
}

var repoCount atomic.Int32

// NewRepo makes a repository with a policy on main, which allows every style of merge.
func NewRepo(t testing.TB, spec Spec) *Repo {
	t.Helper()
	name := fmt.Sprint("app", repoCount.Add(1))
	r := &Repo{Box: sandbox.New(t), Name: org + "/" + name, t: t, keys: map[string]sandbox.Key{}, people: map[string]*Person{}}
	r.URL = gitea.url + "/" + r.Name + ".git"
	r.BareDir = filepath.Join(gitea.dir, "repos", r.Name+".git")
	r.Env = append(r.Env, "PATH="+searchPath())
	r.must(gitea.api(Admin, http.MethodPost, "/orgs/"+org+"/repos", Object{"name": name, "private": true}, nil))
	r.must(r.API(Admin, http.MethodPatch, "", Object{"has_actions": spec.Actions, "has_pull_requests": true, "allow_fast_forward_only_merge": true}, nil))

	admin := r.Member(Admin)
	admin.Write(".byleave/config.yaml", "version: 1\nid: 9f2c41d7a0b35e68\n"+spec.Config)
	for _, approver := range spec.Approvers {
		key := r.SSHKey(approver)
		r.keys[approver] = key
		admin.Write(".byleave/keys/"+key.File, string(key.Public))
	}
	for path, content := range spec.Files {
		admin.Write(path, content)
	}
	admin.Commit("Start")
	admin.Git("push", "-qu", "origin", "main")
	admin.Git("remote", "set-head", "origin", "main")
	r.WaitUntil("Gitea to see main", func() bool {
		var repo struct{ Empty bool }
		r.must(r.API(Admin, http.MethodGet, "", nil, &repo))
		return !repo.Empty
	})
	return r
}

// API calls a path under /repos/OWNER/NAME as a user. The body and into may be nil.
func (r *Repo) API(user, method, path string, body, into any) error {
	return gitea.api(user, method, "/repos/"+r.Name+path, body, into)
}

// A Rule protects branches. The zero Rule refuses every push, and allows any merge.
type Rule struct {
	RequireCheck bool     // under its real name
	UpToDate     bool     // a pull request must have the branch's tip
	BindAdmins   bool     // administrators cannot merge past the rule
	Pushers      []string // who may still push
}

// Protect adds a rule for a branch or a pattern.
func (r *Repo) Protect(pattern string, rule Rule) {
	r.t.Helper()
	r.must(r.API(Admin, http.MethodPost, "/branch_protections", Object{
		"rule_name":                  pattern,
		"enable_status_check":        rule.RequireCheck,
		"status_check_contexts":      []string{checkName()},
		"block_on_outdated_branch":   rule.UpToDate,
		"block_admin_merge_override": rule.BindAdmins,
		"enable_push":                len(rule.Pushers) > 0,
		"enable_push_whitelist":      len(rule.Pushers) > 0,
		"push_whitelist_usernames":   rule.Pushers,
	}, nil))
}

func checkName() string { return forge.Named("gitea").CheckName() }

// SetHook sets the repository's custom pre-receive, update or post-receive hook. It has byleave on its PATH.
func (r *Repo) SetHook(name, script string) {
	r.t.Helper()
	r.must(r.API(Admin, http.MethodPatch, "/hooks/git/"+name, Object{"content": script}, nil))
}

// OnServer runs git or byleave in the bare repository, under the server's account.
func (r *Repo) OnServer(name string, args ...string) sandbox.Result {
	r.t.Helper()
	if name == "byleave" {
		name = Binary()
	}
	result, err := capture(gitea.asServer(r.BareDir, name, args...))
	r.must(err)
	return result
}

// Tip returns the commit at a branch or any other ref on the server, or "".
func (r *Repo) Tip(ref string) string {
	r.t.Helper()
	return strings.TrimSpace(r.OnServer("git", "rev-parse", "-q", "--verify", ref).Stdout)
}

// Render returns the HTML that Gitea shows for a comment.
func (r *Repo) Render(markdown string) string {
	r.t.Helper()
	var html []byte
	r.must(gitea.api(Admin, http.MethodPost, "/markdown", Object{"Text": markdown, "Mode": "comment", "Context": "/" + r.Name}, &html))
	return string(html)
}

// WaitUntil waits for something that Gitea does in the background.
func (r *Repo) WaitUntil(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(timeout); !done(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s\n%s", what, r.runner.log())
		}
	}
}

func (r *Repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// capture runs a command. Only one that cannot start is an error.
func capture(cmd *exec.Cmd) (sandbox.Result, error) {
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = nil
	}
	return sandbox.Result{Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()}, err
}
