package setup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/task"
)

const (
	workflow  = ".github/workflows/byleave.yml"
	gitlabJob = ".gitlab/byleave.yml"
)

func TestWorkflowIsProtected(t *testing.T) {
	r := newRepo(t)
	has(t, r.ok("init", "--ci=github", someSource), `status check "byleave"`)
	if !r.protected(workflow) {
		t.Error("the workflow is not protected")
	}
}

func TestSource(t *testing.T) {
	r := newRepo(t)
	r.refuses("--source URL@COMMIT", "init", "--ci=github")
	r.refuses("--source URL@COMMIT", "init", "--ci=github", "--source=git@example.com:byleave.git")
	r.refuses("full commit", "init", "--ci=github", "--source=https://example.com/b@main")
	r.refuses("two different", "init", "--ci=github", someSource, "--commit=1234")
	r.refuses("cannot go into", "init", "--ci=github", "--source=example.com:${{ github.head_ref }}", "--commit="+someCommit)

	r.ok("init", "--ci=github", someSource)
	r.write(workflow, strings.ReplaceAll(r.read(workflow), "ubuntu-latest", "our-runner"))
	has(t, r.ok("init", "--ci=github"), "Nothing to change")
	for _, test := range []struct{ given, written, warning string }{
		{"https://ana:secret@example.com/b.git?token=secret", "https://example.com/b.git", "credentials"},
		{"ssh://git:secret@example.com/b.git", "ssh://git@example.com/b.git", "SSH key"},
		{"git@example.com:b.git", "git@example.com:b.git", "SSH key"},
		{"../b", filepath.Join(r.Dir, "b"), "only this machine"},
	} {
		out := r.ok("init", "--ci=github", "--source", test.given, "--commit", someCommit)
		has(t, out, test.warning)
		has(t, r.read(workflow), fmt.Sprintf("%q", test.written), someCommit, "our-runner")
		lacks(t, out+r.read(workflow), "secret")
	}
	r.write(workflow, "name: ours\n")
	r.refuses("did not write it", "init", "--ci=github", someSource)
}

func TestGitLabPipelineIsKept(t *testing.T) {
	r := newRepo(t)
	before := r.files(false)
	has(t, r.ok("init", "--ci=gitlab", someSource), "CI/CD configuration file")
	has(t, r.read(".gitlab-ci.yml"), "local: "+gitlabJob)
	r.removalRestores(before)

	r.write(".gitlab-ci.yml", "stages: [lint, ship]\n")
	has(t, r.ok("init", "--ci=gitlab", someSource), "local: "+gitlabJob)
	has(t, r.read(gitlabJob), `stage: "lint"`)
	r.ok("init", "--remove")
	if got := r.read(".gitlab-ci.yml"); got != "stages: [lint, ship]\n" {
		t.Errorf("the pipeline became %q", got)
	}
}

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
	return &forge{repo: r, base: base, remote: r.publish()}
}

// change pushes a protected change to ref, and leaves it checked out on branch.
func (f *forge) change(branch, ref string) (head string) {
	f.git("switch", "-qC", branch, f.base)
	f.write("infra/db.tf", "pool = 2 # "+ref+"\n")
	head = f.Commit(f.dir, "Raise the pool size")
	f.git("push", "-q", "origin", "HEAD:"+ref)
	return head
}

// runner returns a fresh machine with variables, and without byleave.
func (f *forge) runner(variables map[string]string, env ...string) (r repo, path string) {
	f.runs++
	r = f.at(filepath.Join(f.Dir, fmt.Sprint("run", f.runs)))
	r.write("summary", "")
	for name, value := range variables {
		env = append(env, name+"="+value)
	}
	path = filepath.Join(f.Home, "runner") + ":" + os.Getenv("PATH")
	return r.with(append(env, "PATH="+path, "TMPDIR="+r.dir)...), path
}

func (f *forge) parse(path string, into any) {
	if err := yaml.Unmarshal([]byte(f.git("show", f.base+":"+path)), into); err != nil {
		f.t.Fatal(err)
	}
}

// github runs a job's steps up to the first that fails, and returns the last
// result with the job's summary. checkedOut is what the checkout action gets.
func (f *forge) github(job, event, payload, checkedOut string) (last sandbox.Result, summary string) {
	var w struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []struct{ Uses, Run string } }
	}
	f.parse(workflow, &w)
	r, path := f.runner(w.Env, "GITHUB_ACTIONS=true", "GITHUB_EVENT_NAME="+event, "GITHUB_SHA="+checkedOut, "GITHUB_REPOSITORY=team/app")
	r = r.with("RUNNER_TEMP="+r.dir, "GITHUB_PATH="+r.dir+"/path", "GITHUB_EVENT_PATH="+r.dir+"/event", "GITHUB_STEP_SUMMARY="+r.dir+"/summary")
	r.write("event", payload)
	r.write("path", "")
	r.write("workspace/.keep", "")
	for _, step := range w.Jobs[job].Steps {
		lacks(f.t, step.Run, "${{")
		if strings.HasPrefix(step.Uses, "actions/checkout@") {
			step.Run = fmt.Sprintf("git init -q; git remote add origin file://%s; git fetch -q --depth 1 origin %s; git checkout -q FETCH_HEAD", f.remote, checkedOut)
		}
		added := strings.ReplaceAll(r.read("path"), "\n", ":")
		last = r.with("PATH="+added+path).Try(r.dir+"/workspace", "", "bash", "-ec", step.Run)
		if last.Exit != 0 {
			break
		}
	}
	return last, r.read("summary")
}

func (f *forge) wants(what string, got sandbox.Result, exit int, says string) {
	f.t.Helper()
	if got.Exit != exit || !strings.Contains(got.Stdout, says) {
		f.t.Errorf("%s: got %+v, want exit %d and %q", what, got, exit, says)
	}
}

func TestGitHubWorkflow(t *testing.T) {
	f := newForge(t, "github")
	pull := func(action string, number int, from, head, target string) (sandbox.Result, string) {
		return f.github("check", "pull_request_target", fmt.Sprintf(`{"action":%q,"number":%d,"pull_request":{"number":%[2]d,
			"head":{"ref":"pool","sha":%q,"repo":{"full_name":%q}},"base":{"ref":%q,"repo":{"full_name":"team/app"}}}}`, action, number, head, from, target), f.base)
	}
	f.git("push", "-q", "origin", "main:refs/heads/release")
	forked := f.change("theirs", "refs/pull/2/head")
	head := f.change("pool", "refs/pull/1/head")
	f.git("push", "-q", "origin", "pool")
	got, _ := pull("opened", 1, "team/app", head, "main")
	f.wants("no grant", got, 1, "::error file=infra/db.tf")

	f.ok("declare", "infra/db.tf", "--reason=more connections")
	task := decode[task.View](f.repo, f.ok("task", "show", "--json")).ID
	grant := decode[struct{ ID string }](f.repo, f.ok("grant", task, "--yes", "--json")).ID
	got, summary := pull("synchronize", 1, "team/app", head, "main")
	f.wants("granted", got, 0, "")
	has(t, summary, "infra/db.tf", grant[:8], "more connections")
	got, _ = pull("opened", 2, "stranger/app", forked, "main")
	f.wants("a fork's branch of the same name", got, 1, "--pr 2")
	got, _ = pull("edited", 1, "team/app", head, "release")
	f.wants("retargeted", got, 1, "--target release")

	queue := func(number int, head string) sandbox.Result {
		ref := fmt.Sprintf("refs/heads/gh-readonly-queue/main/pr-%d-%s", number, f.base)
		merged := f.git("commit-tree", "-p", f.base, "-p", head, "-m", "Queued", head+"^{tree}")
		f.git("push", "-q", "origin", merged+":"+ref)
		got, _ := f.github("check", "merge_group", fmt.Sprintf(
			`{"merge_group":{"base_ref":"refs/heads/main","base_sha":%q,"head_ref":%q,"head_sha":%q}}`, f.base, ref, merged), f.base)
		return got
	}
	f.wants("queued", queue(1, head), 0, "")
	f.wants("a fork's, queued", queue(2, forked), 1, "infra/db.tf")

	// The branch is deleted as it lands, so only the trailer names the grant.
	squashed := f.git("commit-tree", "-p", f.base, "-m", "Raise the pool size (#1)", "-m", "Byleave-Task: "+task, head+"^{tree}")
	f.git("push", "-q", "origin", squashed+":refs/heads/main", ":pool")
	got, _ = f.github("receipt", "push", fmt.Sprintf(`{"ref":"refs/heads/main","before":%q,"after":%q}`, f.base, squashed), squashed)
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
			"CI_MERGE_REQUEST_SOURCE_PROJECT_ID="+from, "CI_PROJECT_ID="+from, "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=pool", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main")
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
