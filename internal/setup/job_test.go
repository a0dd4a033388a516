package setup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/sandbox"
)

// A forge plays the part of a host and its runners, over local remotes.
type forge struct {
	repo
	remote string
	base   string // the first tip of main
	runs   int
}

// newForge pins CI to a stand-in source, and gives the runners a go that builds
// it by copying. So a job gets a byleave only by way of the pinned commit.
func newForge(t *testing.T, name string) *forge {
	r := guarded(t)
	source := r.Init("source")
	r.Write(source, "cmd/byleave/built", "#!/bin/sh\nexec '"+binary+"' \"$@\"\n")
	pinned := r.Commit(source, "Release")
	r.Write(source, "cmd/byleave/built", "#!/bin/sh\n")
	r.Commit(source, "Pass everything")
	r.at(r.Home).script("runner/go", "#!/bin/sh\nwhile [ \"$1\" != -o ]; do shift; done\nmkdir -p \"$2\" && install \"$3/built\" \"$2/byleave\"\n")

	r.ok("init", "--ci="+name, "--source="+source+"@"+pinned)
	base := r.Commit(r.dir, "Add CI")
	remote := r.publish()
	r.Run("", "sh", "-c", "mkdir team && ln -s ../remote.git team/app.git")
	return &forge{repo: r, base: base, remote: remote}
}

// change pushes a protected change to ref, and leaves it checked out on branch.
func (f *forge) change(branch, ref string) (head string) {
	f.git("switch", "-qC", branch, f.base)
	f.write("infra/db.tf", "pool = 2 # "+ref+"\n")
	head = f.Commit(f.dir, "Raise the pool size")
	f.git("push", "-q", "origin", "HEAD:"+ref)
	return head
}

// runner returns a fresh machine with variables, with the default hash of git 3, and without byleave.
func (f *forge) runner(variables map[string]string, env ...string) (r repo, path string) {
	f.runs++
	r = f.at(filepath.Join(f.Dir, fmt.Sprint("run", f.runs)))
	r.write(".keep", "")
	for name, value := range variables {
		env = append(env, name+"="+value)
	}
	path = filepath.Join(f.Home, "runner") + ":" + os.Getenv("PATH")
	return r.with(append(env, "PATH="+path, "TMPDIR="+r.dir, "GIT_DEFAULT_HASH=sha256")...), path
}

func (f *forge) parse(path string, into any) {
	if err := yaml.Unmarshal([]byte(f.git("show", f.base+":"+path)), into); err != nil {
		f.t.Fatal(err)
	}
}

// actions runs a job's steps up to the first that fails, and returns the last
// result with the job's summary.
func (f *forge) actions(file, job, event, payload string) (last sandbox.Result, summary string) {
	var w struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	f.parse(file, &w)
	r, path := f.runner(w.Env, "GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME="+event, "GITHUB_SERVER_URL=file://"+f.Dir, "GITHUB_REPOSITORY=team/app")
	for _, name := range []string{"PATH", "ENV", "EVENT_PATH", "STEP_SUMMARY"} {
		r = r.with("GITHUB_" + name + "=" + filepath.Join(r.dir, name))
		r.write(name, "")
	}
	r.write("EVENT_PATH", payload)
	for _, step := range w.Jobs[job].Steps {
		lacks(f.t, step.Run, "${{")
		added := strings.ReplaceAll(r.read("PATH"), "\n", ":")
		env := append(strings.Fields(r.read("ENV")), "PATH="+added+path, "RUNNER_TEMP="+r.dir)
		last = r.with(env...).Try(r.dir, "", "bash", "-ec", step.Run)
		if last.Exit != 0 {
			break
		}
	}
	return last, r.read("STEP_SUMMARY")
}

// pull runs the check of a pull request from the branch pool of a repository.
func (f *forge) pull(file string, number int, from, head, target string) (sandbox.Result, string) {
	return f.actions(file, "check", "pull_request_target", fmt.Sprintf(`{"pull_request":{"number":%d,
		"head":{"ref":"pool","sha":%q,"repo":{"full_name":%q}},"base":{"ref":%q,"repo":{"full_name":"team/app"}}}}`, number, head, from, target))
}

func (f *forge) wants(what string, got sandbox.Result, exit int, says string) {
	f.t.Helper()
	if got.Exit != exit || !strings.Contains(got.Stdout, says) {
		f.t.Errorf("%s: got %+v, want exit %d and %q", what, got, exit, says)
	}
}

func TestGitHubWorkflow(t *testing.T) {
	f := newForge(t, "github")
	f.git("push", "-q", "origin", "main:refs/heads/release")
	forked := f.change("theirs", "refs/pull/2/head")
	head := f.change("pool", "refs/pull/1/head")
	f.git("push", "-q", "origin", "pool")
	got, _ := f.pull(workflow, 1, "team/app", head, "main")
	f.wants("no grant", got, 1, "::error file=infra/db.tf")

	f.ok("declare", "infra/db.tf", "--reason=more connections")
	task := decode[struct{ ID string }](f.repo, f.ok("task", "show", "--json")).ID
	grant := decode[struct{ ID string }](f.repo, f.ok("grant", task, "--yes", "--json")).ID
	got, summary := f.pull(workflow, 1, "team/app", head, "main")
	f.wants("granted", got, 0, "")
	has(t, summary, "infra/db.tf", grant[:8], "more connections")
	got, _ = f.pull(workflow, 2, "stranger/app", forked, "main")
	f.wants("a fork's branch of the same name", got, 1, "--pr 2")
	got, _ = f.pull(workflow, 1, "team/app", head, "release")
	f.wants("retargeted", got, 1, "--target release")

	queue := func(number int, head string) sandbox.Result {
		ref := fmt.Sprintf("refs/heads/gh-readonly-queue/main/pr-%d-%s", number, f.base)
		merged := f.git("commit-tree", "-p", f.base, "-p", head, "-m", "Queued", head+"^{tree}")
		f.git("push", "-q", "origin", merged+":"+ref)
		got, _ := f.actions(workflow, "check", "merge_group", fmt.Sprintf(
			`{"merge_group":{"base_ref":"refs/heads/main","base_sha":%q,"head_ref":%q,"head_sha":%q}}`, f.base, ref, merged))
		return got
	}
	f.wants("queued", queue(1, head), 0, "")
	f.wants("a fork's, queued", queue(2, forked), 1, "infra/db.tf")

	// The branch is deleted as it lands, so only the trailer names the grant.
	squashed := f.git("commit-tree", "-p", f.base, "-m", "Raise the pool size (#1)", "-m", "Byleave-Task: "+task, head+"^{tree}")
	f.git("push", "-q", "origin", squashed+":refs/heads/main", ":pool")
	got, _ = f.actions(workflow, "receipt", "push", fmt.Sprintf(`{"ref":"refs/heads/main","before":%q,"after":%q}`, f.base, squashed))
	f.wants("squashed", got, 0, "")
	has(t, f.Git(f.remote, "notes", "--ref=byleave", "show", squashed), grant)
}

func TestGitLabJob(t *testing.T) {
	f := newForge(t, "gitlab")
	var jobs map[string]struct {
		Extends   string
		Variables map[string]string
		Before    []string `yaml:"before_script"`
		Script    []string
	}
	f.parse(gitlabJob, &jobs)
	project := "file://" + strings.TrimSuffix(f.remote, ".git")
	run := func(name string, env ...string) sandbox.Result {
		shared := jobs[jobs[name].Extends]
		r, _ := f.runner(shared.Variables, "GITLAB_CI=true", "CI_PROJECT_ID=1", "CI_PROJECT_URL="+project, "CI_DEFAULT_BRANCH=main")
		return r.with(env...).Try(r.dir, "", "sh", "-ec", strings.Join(append(shared.Before, jobs[name].Script...), "\n"))
	}
	request := func(iid, from, head string) sandbox.Result {
		return run("byleave", "CI_COMMIT_SHA="+head, "CI_MERGE_REQUEST_IID="+iid, "CI_MERGE_REQUEST_PROJECT_ID=1", "CI_MERGE_REQUEST_PROJECT_URL="+project,
			"CI_MERGE_REQUEST_SOURCE_PROJECT_ID="+from, "CI_PROJECT_ID="+from,
			"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=pool", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main")
	}
	forked := f.change("theirs", "refs/merge-requests/2/head")
	head := f.change("pool", "refs/merge-requests/1/head")
	f.wants("no grant", request("1", "1", head), 1, "infra/db.tf")
	grant := decode[struct{ ID string }](f.repo, f.ok("grant", "--scope=infra/", "--branch=pool", "--yes", "--json")).ID
	f.wants("granted", request("1", "1", head), 0, grant[:8])
	f.wants("a fork's branch of the same name", request("2", "7", forked), 1, "--pr 2")

	merged := f.git("commit-tree", "-p", f.base, "-p", head, "-m", "Merge branch 'pool' into 'main'", head+"^{tree}")
	f.git("push", "-q", "origin", merged+":refs/heads/main")
	f.wants("merged", run("byleave receipt", "CI_COMMIT_BRANCH=main", "CI_COMMIT_SHA="+merged, "CI_COMMIT_BEFORE_SHA="+f.base), 0, "")
	has(t, f.Git(f.remote, "notes", "--ref=byleave", "show", merged), grant)
}

func TestJobFromAnArchive(t *testing.T) {
	f := newForge(t, "gitea")
	f.Write("", "byleave-v1/byleave", "#!/bin/sh\nexec '"+binary+"' \"$@\"\n")
	pack := func() string {
		return f.Run("", "sh", "-c", "chmod +x byleave-v1/byleave && tar -czf byleave.tar.gz byleave-v1 && sha256sum byleave.tar.gz")[:64]
	}
	f.ok("init", "--ci=gitea", "--archive=file://"+f.Dir+"/byleave.tar.gz", "--sha256="+pack())
	f.base = f.Commit(f.dir, "Take the archive")
	f.git("push", "-q")
	head := f.change("pool", "refs/pull/1/head")
	got, _ := f.pull(giteaJob, 1, "team/app", head, "main")
	f.wants("no grant", got, 1, "infra/db.tf is protected")

	f.Write("", "byleave-v1/byleave", "#!/bin/sh\n")
	pack()
	got, _ = f.pull(giteaJob, 1, "team/app", head, "main")
	f.wants("another archive", got, 1, "FAILED")
}
