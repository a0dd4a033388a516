package forge

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/environ"
)

// jobEnv returns the getenv of a job with these variables, and the payload in its event file.
func jobEnv(t *testing.T, variables, payload string) func(string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "event.json")
	if err := os.WriteFile(file, []byte(payload), 0o666); err != nil {
		t.Fatal(err)
	}
	env := append(strings.Fields(variables), "GITHUB_EVENT_PATH="+file)
	return func(name string) string { return environ.Get(env, name) }
}

func TestCurrentEvent(t *testing.T) {
	const (
		pull    = "GITHUB_EVENT_NAME=pull_request_target GITHUB_BASE_REF=old"
		request = "GITLAB_CI=true CI_COMMIT_SHA=abc CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main CI_MERGE_REQUEST_PROJECT_ID=1 " +
			"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=fix CI_MERGE_REQUEST_PROJECT_URL=base "
	)
	from := func(repository, ref, state string) string {
		return `{"pull_request": {"number": 7, ` + state + `, "base": {"ref": "main", "repo": {"full_name": "acme/app"}},
			"head": {"ref": "` + ref + `", "sha": "abc", "repo": {"full_name": "` + repository + `"}}}}`
	}
	for name, test := range map[string]struct {
		variables, payload string
		want               Event
	}{
		"own branch": {pull, from("acme/app", "fix", `"state": "open"`), Event{Target: "main", Head: "abc", Source: "fix", Owner: "acme", PR: 7}},
		"fork":       {pull, from("eve/app", "fix", `"state": "open"`), Event{Target: "main", Head: "abc", Owner: "acme", PR: 7}},
		"closed":     {pull, from("eve/app", "fix", `"state": "closed"`), Event{Target: "main", Head: "abc", Owner: "acme", PR: 7}},
		"merged":     {pull, from("eve/app", "fix", `"merged": true`), Event{Target: "main", Head: "abc", Owner: "acme", PR: 7, Merged: true}},
		"Gitea no branch": {
			pull + " GITEA_ACTIONS=true", from("acme/app", "refs/pull/7/head", `"state": "open"`),
			Event{Target: "main", Head: "abc", Owner: "acme", PR: 7},
		},
		"queue": {
			"GITHUB_EVENT_NAME=merge_group",
			`{"merge_group": {"base_ref": "refs/heads/main", "base_sha": "def", "head_sha": "abc", "head_ref": "refs/heads/gh-readonly-queue/main/pr-7-def"}}`,
			Event{Target: "main", Head: "abc", Base: "def", PR: 7, Queue: true},
		},
		"push": {
			"GITHUB_EVENT_NAME=push", `{"ref": "refs/heads/main", "before": "def", "after": "abc"}`,
			Event{Target: "main", Head: "abc", Base: "def", Push: true},
		},
		"schedule": {"GITHUB_EVENT_NAME=schedule GITHUB_REPOSITORY=acme/app", `{}`, Event{Owner: "acme"}},

		"GitLab own branch": {request + "CI_PROJECT_ID=1 CI_MERGE_REQUEST_SOURCE_PROJECT_ID=1", "", Event{Target: "main", Head: "abc", Source: "fix", PR: 7}},
		"GitLab fork":       {request + "CI_PROJECT_ID=2 CI_MERGE_REQUEST_SOURCE_PROJECT_ID=2", "", Event{Remote: "base", Target: "main", Head: "abc", PR: 7}},
		"GitLab new target": {
			"GITLAB_CI=true CI_COMMIT_SHA=abc CI_COMMIT_BRANCH=v1 CI_COMMIT_REF_PROTECTED=true", "",
			Event{Target: "v1", Head: "abc", Base: "000", Push: true},
		},
		"GitLab branch": {
			"GITLAB_CI=true CI_COMMIT_SHA=abc CI_COMMIT_BRANCH=fix CI_DEFAULT_BRANCH=main", "",
			Event{Target: "main", Head: "abc", Source: "fix"},
		},
	} {
		got, onForge, err := CurrentEvent(jobEnv(t, test.variables, test.payload))
		if got != test.want || !onForge || err != nil {
			t.Errorf("%s: got %+v, %v, %v; want %+v", name, got, onForge, err, test.want)
		}
	}
	if _, onForge, err := CurrentEvent(jobEnv(t, "CI=true", "")); onForge || err != nil {
		t.Errorf("on no forge: got %v, %v", onForge, err)
	}
	for _, payload := range []string{"{", "{}"} {
		if _, _, err := CurrentEvent(jobEnv(t, pull, payload)); err == nil {
			t.Errorf("the payload %s was accepted", payload)
		}
	}
}

func TestAnnotation(t *testing.T) {
	got := Annotation(Error, "a,b:c", 0, "50%\n::stop")
	if want := "::error file=a%2Cb%3Ac,line=1,title=byleave::50%25%0A::stop\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !Annotates(jobEnv(t, "GITHUB_ACTIONS=true", "")) || Annotates(jobEnv(t, "GITHUB_ACTIONS=true GITEA_ACTIONS=true", "")) {
		t.Error("only GitHub shows annotations")
	}
}

func TestLongSummaryIsCut(t *testing.T) {
	file := filepath.Join(t.TempDir(), "summary")
	if err := AppendSummary(func(string) string { return file }, strings.Repeat("| a row |\n", 200_000)); err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(file)
	if err != nil || len(got) > 1<<20 || !strings.HasSuffix(string(got), "|\n\nThe rest is in the job's log.\n") {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}
