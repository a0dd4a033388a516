package setup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/policy"
)

const (
	workflow  = ".github/workflows/byleave.yml"
	gitlabJob = ".gitlab/byleave.yml"
	giteaJob  = ".gitea/workflows/byleave.yml"

	someArchive = "--archive=https://example.com/byleave-v1-linux-amd64.tar.gz"
)

var someSum = "--sha256=" + strings.Repeat("ef", 32)

func TestWorkflowIsProtected(t *testing.T) {
	r := newRepo(t)
	has(t, r.ok("init", "--ci=github", someSource), `status check "byleave"`)
	if !r.protected(workflow) || !r.protected(".github/workflows/other.yml") {
		t.Errorf("not every workflow is protected:\n%s", r.read(config))
	}
	if p := policy.OnDisk(r.dir); !p.Once || !p.Follow {
		t.Errorf("a new policy lacks once or follow:\n%s", r.read(config))
	}
}

func TestSource(t *testing.T) {
	r := newRepo(t)
	r.refuses("--source URL@COMMIT", "init", "--ci=github")
	r.refuses("SHA256SUMS", "init", "--ci=github", "--archive=https://example.com/b.tar.gz")
	r.refuses("SHA256SUMS", "init", "--ci=github", someSum)
	r.refuses("either builds", "init", "--ci=github", someArchive, someSum, someSource)
	r.refuses("no URL", "init", "--ci=github", "--archive=b.tar.gz", someSum)
	r.refuses("for Windows", "init", "--ci=github", "--archive=https://example.com/b.zip", someSum)
	r.refuses("cannot go into", "init", "--ci=github", "--archive=https://example.com/$HOME", someSum)
	r.refuses("full commit", "init", "--ci=github", "--source=https://example.com/b@main")
	r.refuses("two different", "init", "--ci=github", someSource, "--commit=1234")
	r.refuses("cannot go into", "init", "--ci=github", "--source=example.com:${{ github.head_ref }}", "--commit="+someCommit)

	r.ok("init", "--ci=github", someSource)
	r.write(workflow, strings.ReplaceAll(r.read(workflow), "ubuntu-latest", "our-runner"))
	has(t, r.ok("init", "--ci=github"), "Nothing to change")
	for _, test := range []struct{ given, written, warning string }{
		{"https://ana:hunter2@example.com/b.git?token=hunter2", "https://example.com/b.git", "credentials"},
		{"ssh://git:hunter2@example.com/b.git", "ssh://git@example.com/b.git", "SSH key"},
		{"git@example.com:b.git", "git@example.com:b.git", "SSH key"},
		{"../b", filepath.Join(r.Dir, "b"), "only this machine"},
	} {
		out := r.ok("init", "--ci=github", "--source", test.given, "--commit", someCommit)
		has(t, out, test.warning)
		has(t, r.read(workflow), fmt.Sprintf("%q", test.written), someCommit, "our-runner")
		lacks(t, out+r.read(workflow), "hunter2")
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

func TestGitLabWorkflowRules(t *testing.T) {
	r := newRepo(t)
	const (
		include = "include: .gitlab/byleave.yml\ntest: {script: [make]}\n"
		never   = "admit no merge request pipeline"
		outrun  = "no longer block it"
	)
	for _, test := range []struct{ rules, want string }{
		{rules: "", want: outrun},
		{rules: "[{if: $CI_COMMIT_BRANCH}]", want: never},
		{rules: `[{if: '$CI_PIPELINE_SOURCE == "merge_request_event"', when: never}, {when: always}]`, want: never},
		{rules: `[{if: '$CI_PIPELINE_SOURCE != "merge_request_event"'}]`, want: never},
		{rules: "[{if: $CI_COMMIT_TAG}, {if: $CI_MERGE_REQUEST_IID}]"},
		{rules: "[{if: $CI_MERGE_REQUEST_TITLE =~ /Draft/, when: never}, {when: always}]"},
	} {
		r.write(".gitlab-ci.yml", include+"workflow:\n  rules: "+test.rules+"\n")
		out := r.ok("init", "--ci=gitlab", someSource)
		if strings.Contains(out, never) != (test.want == never) || strings.Contains(out, outrun) != (test.want == outrun) {
			t.Errorf("under the rules %s, want %q in:\n%s", test.rules, test.want, out)
		}
		lacks(t, out, "does not include")
	}
}

func TestGiteaJobJoinsTheOtherWorkflows(t *testing.T) {
	r := newRepo(t)
	before := r.files(false)
	has(t, r.ok("init", "--ci=gitea", someSource), giteaJob, `"byleave / byleave (pull_request_target)"`, "init --server")
	for _, dir := range []string{".gitea", ".github", ".forgejo"} {
		if !r.protected(dir + "/workflows/other.yml") {
			t.Errorf("%s is not protected", dir)
		}
	}
	r.removalRestores(before)

	r.write(".github/workflows/test.yml", "on: push\n")
	lacks(t, r.ok("init", "--ci=gitea", someSource), giteaJob)
	has(t, r.read(workflow), "job: gitea")
	r.refuses("is the job for gitea", "init", "--ci=github")
	r.write(".gitea/workflows/new.yml", "on: push\n")
	has(t, r.doctor(1), "failure forge: "+workflow+" is ignored")
}

func TestJobCoversEveryTarget(t *testing.T) {
	r := guarded(t, "--ci=github", someSource)
	r.ok("init", "--ci=gitlab", someSource)
	r.write(config, "targets: [release/*, v1.c++]\n"+r.read(config))
	r.Commit(r.dir, "Govern releases")
	has(t, r.doctor(0), workflow+" does not run for release/* or v1.c++", gitlabJob+" does not run for")
	r.ok("init", "--ci=github")
	r.ok("init", "--ci=gitlab")
	has(t, r.read(workflow), `branches: ["main", "release/*", "v1.c\\+\\+"]`, someCommit)
	has(t, r.read(gitlabJob), `=~ /^(main|release\\/[^\\/]*|v1\\.c\\+\\+)$/`)
	lacks(t, r.doctor(0), "does not run for")
}

func TestUpgradeOfTheFirstJobs(t *testing.T) {
	r := guarded(t)
	for name, path := range map[string]string{"github": workflow, "gitlab": gitlabJob} {
		data, err := os.ReadFile("testdata/first-" + name + ".yml")
		if err != nil {
			t.Fatal(err)
		}
		first := string(data)
		r.write(path, strings.ReplaceAll(first, "\n", "\r\n"))
		has(t, r.doctor(0), path+" was written by an older byleave")
		lacks(t, r.ok("init", "--ci="+name), "edited")
		has(t, r.read(path), "byleave job: "+name, someCommit, "BYLEAVE_TOKEN")

		edited := strings.Replace(first, `"main"`, `"main", "stable"`, 1)
		r.write(path, edited)
		has(t, r.ok("init", "--ci="+name), "has been edited, so it was not upgraded", "--source https://example.com/byleave.git@"+someCommit)
		r.refuses("gets byleave in another way", "init", "--ci="+name, someArchive, someSum)
		r.ok("init", "--ci="+name, "--source=https://example.com/byleave.git")
		if got, want := r.read(path), strings.Replace(edited, someCommit, ownCommit, 1); got != want {
			t.Errorf("more than the pin has moved:\n%s", got)
		}
	}
}

func TestJobIsReplacedOnlyIfUnedited(t *testing.T) {
	r := guarded(t, "--ci=github", someSource)
	lacks(t, r.ok("init", "--ci=github", someArchive, someSum), "edited", "compiles")
	job := r.read(workflow)
	lacks(t, job, "setup-go", "BYLEAVE_SOURCE")
	for changed, says := range map[string]string{
		"\uFEFF" + strings.ReplaceAll(job, "\n", "\r\n"):           "Nothing to change",
		strings.Replace(job, "ubuntu-latest", "ours", 1):           "Your edits were kept",
		strings.Replace(job, "job: github 2", "job: github 99", 1): "newer byleave",
	} {
		r.write(workflow, changed)
		has(t, r.ok("init", "--ci=github"), says, "Nothing to change")
	}
}

func TestHooksKeepTheRunBitWithoutFileModes(t *testing.T) {
	r := newRepo(t)
	r.git("config", "core.fileMode", "false")
	r.git("config", "core.hooksPath", ".githooks")
	r.ok("init", "--git-hooks", "--agent=cline")
	r.Commit(r.dir, "Set up")
	for line := range strings.Lines(r.git("ls-files", "--stage")) {
		path := strings.Fields(line)[3]
		if strings.HasPrefix(r.read(path), "#!") != strings.HasPrefix(line, "100755") {
			t.Errorf("wrong mode: %s", line)
		}
	}
	has(t, r.git("ls-files"), ".githooks/pre-commit")
}
