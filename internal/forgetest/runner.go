//go:build forge

package forgetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/sandbox"
)

// A Run is one finished job.
type Run struct {
	PR   int    // zero for a push
	Head string // the commit that was judged
	sandbox.Result
}

func (r Run) state() State {
	if r.Exit == 0 {
		return Green
	}
	return Red
}

// A runner stands in for Gitea's own. It learns of events by webhook, and runs
// one job at a time, each in a new shallow clone.
type runner struct {
	repo    *Repo
	targets []string
	helper  string // git's credential.helper
	jobs    chan job

	mu   sync.Mutex
	runs []Run
}

// A job is what the workflow would be given.
type job struct {
	Run
	event   string
	payload []byte
	target  string
}

const runnerUser = "runner"

// StartRunner runs what the workflow would for these branches or patterns:
// byleave check for a pull request, whose status it posts, and byleave check
// --receipt for a push.
func (r *Repo) StartRunner(targets ...string) {
	r.t.Helper()
	r.runner = &runner{repo: r, targets: targets, helper: r.credentialHelper(runnerUser, r.admit(runnerUser, "write")), jobs: make(chan job, 1000)}
	receiver := httptest.NewServer(r.runner)
	var worker sync.WaitGroup
	worker.Go(r.runner.work)
	r.t.Cleanup(func() {
		receiver.Close()
		close(r.runner.jobs)
		worker.Wait()
	})
	r.must(r.API(Admin, http.MethodPost, "/hooks", Object{
		"type":   "gitea",
		"active": true,
		"events": []string{"push", "pull_request"},
		"config": Object{"url": receiver.URL, "content_type": "json"},
	}, nil))
}

// ServeHTTP receives a webhook.
func (n *runner) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	var e struct {
		Action, Ref, After string
		PullRequest        struct {
			Number     int
			Merged     bool
			Head, Base struct{ Ref, SHA string }
		} `json:"pull_request"`
	}
	payload, err := io.ReadAll(request.Body)
	if err != nil || json.Unmarshal(payload, &e) != nil {
		return
	}
	j := job{payload: payload}
	switch pr := e.PullRequest; {
	case slices.Contains([]string{"opened", "synchronized", "reopened", "edited"}, e.Action) && !pr.Merged:
		j.event = "pull_request_target"
		j.target = pr.Base.Ref
		j.Run = Run{PR: pr.Number, Head: pr.Head.SHA}
	case request.Header.Get("X-Gitea-Event") == "push":
		j.event = "push"
		j.target = strings.TrimPrefix(e.Ref, "refs/heads/")
		j.Run = Run{Head: e.After}
	}
	matches := func(pattern string) bool {
		ok, _ := path.Match(pattern, j.target) // a bad pattern matches nothing
		return ok
	}
	if slices.ContainsFunc(n.targets, matches) {
		n.jobs <- j
	}
}

func (n *runner) work() {
	for j := range n.jobs {
		if n.repo.t.Context().Err() != nil {
			continue // the test is over
		}
		if err := n.run(j); err != nil {
			n.repo.t.Errorf("the runner, on %s of %s: %v", j.event, j.Head, err)
		}
	}
}

func (n *runner) run(j job) (err error) {
	if j.PR != 0 {
		if err := n.repo.postStatus(runnerUser, j.Head, Pending); err != nil {
			return err
		}
	}
	if j.Result, err = n.check(j); err != nil {
		return err
	}
	if j.PR != 0 {
		err = n.repo.postStatus(runnerUser, j.Head, j.state())
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.runs = append(n.runs, j.Run)
	return err
}

func (n *runner) check(j job) (sandbox.Result, error) {
	dir, err := os.MkdirTemp(n.repo.Dir, "job")
	if err != nil {
		return sandbox.Result{}, err
	}
	event := filepath.Join(dir, "event.json")
	workspace := filepath.Join(dir, "workspace")
	if err := os.WriteFile(event, j.payload, 0o600); err != nil {
		return sandbox.Result{}, err
	}
	clone := exec.Command("git", "clone", "-q", "--depth=1", "--branch", j.target, "-c", "credential.helper="+n.helper, n.repo.URL, workspace)
	clone.Env = n.repo.Env
	if err := run(clone); err != nil {
		return sandbox.Result{}, err
	}
	check := exec.Command(Binary(), "check")
	if j.PR == 0 {
		check.Args = append(check.Args, "--receipt")
	}
	check.Dir = workspace
	check.Env = append(slices.Clone(n.repo.Env),
		"CI=true", "GITEA_ACTIONS=true", "GITHUB_ACTIONS=true",
		"GITHUB_REPOSITORY="+n.repo.Name, "GITHUB_EVENT_NAME="+j.event, "GITHUB_EVENT_PATH="+event)
	return capture(check)
}

// Runs returns the jobs that have finished, oldest first.
func (r *Repo) Runs() []Run {
	r.runner.mu.Lock()
	defer r.runner.mu.Unlock()
	return slices.Clone(r.runner.runs)
}

// lastRun returns the newest finished job for a commit.
func (r *Repo) lastRun(pr int, head string) (Run, bool) {
	for _, run := range slices.Backward(r.Runs()) {
		if run.PR == pr && run.Head == head {
			return run, true
		}
	}
	return Run{}, false
}

// WaitFor waits until the newest job for the head has ended red or green, and returns it.
func (p *Pull) WaitFor(state State) (run Run) {
	p.repo.t.Helper()
	p.repo.WaitUntil(fmt.Sprintf("the check of pull request %d to end in %s", p.Number, state), func() (found bool) {
		run, found = p.repo.lastRun(p.Number, p.Head())
		return found && run.state() == state && p.State() == state
	})
	return run
}

// WaitForPush waits for the job that the push of a commit to a target starts, and returns it.
func (r *Repo) WaitForPush(commit string) (run Run) {
	r.t.Helper()
	r.WaitUntil("the job for the push of "+commit, func() (found bool) {
		run, found = r.lastRun(0, commit)
		return found
	})
	return run
}

// log returns what the jobs printed, for a test that fails.
func (n *runner) log() string {
	if n == nil {
		return ""
	}
	var b strings.Builder
	for _, run := range n.repo.Runs() {
		fmt.Fprintf(&b, "--- pull request %d at %s: exit %d\n%s%s", run.PR, run.Head, run.Exit, run.Stdout, run.Stderr)
	}
	return b.String()
}
