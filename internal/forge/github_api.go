package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

func (github) hosts() hosts {
	return hosts{
		public: []string{"github.com", "*.ghe.com"},
		variables: []tokenVariable{
			{names: []string{"GH_TOKEN", "GITHUB_TOKEN"}, hostNames: []string{"GITHUB_SERVER_URL"}, defaultHost: "github.com"},
			{names: []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}, hostNames: []string{"GH_HOST"}},
		},
		cli: []string{"gh", "auth", "token", "--hostname"},
	}
}

type githubAPI struct{ pullsAPI }

func (g github) api(repo repository) (API, bool) {
	root := repo.site.String() + "/api/v3"
	if g.hosts().isPublic(repo.site.Host) {
		root = "https://api." + repo.site.Host
	}
	c := newClient(repo, root+"/repos/"+escapePath(repo.path), "the scope repo, or write access to Actions and Pull requests")
	c.header.Set("Accept", "application/vnd.github+json")
	c.header.Set("X-GitHub-Api-Version", "2022-11-28")
	return githubAPI{pullsAPI{c}}, strings.Count(repo.path, "/") == 1
}

type githubRun struct {
	ID           int64
	Name         string
	Path         string // may end in @REF
	Status       string
	PullRequests []pull `json:"pull_requests"` // empty for a fork's
}

// checks reports whether this is a run of byleave's workflow for a pull request.
func (r githubRun) checks(pr PullRequest) bool {
	file, _, _ := strings.Cut(r.Path, "@")
	isOurs := r.Name == jobName || strings.HasSuffix(file, "/"+jobName+".yml")
	return isOurs && (len(r.PullRequests) == 0 || slices.ContainsFunc(r.PullRequests, func(p pull) bool { return p.Number == pr.Number }))
}

// Recheck runs the newest run again. It leaves alone a workflow under any other
// event, which would be the change's own.
func (a githubAPI) Recheck(ctx context.Context, pr PullRequest) error {
	var found struct {
		Runs []githubRun `json:"workflow_runs"`
	}
	if err := a.get(ctx, "/actions/runs?event=pull_request_target&per_page=100&head_sha="+url.QueryEscape(pr.Head), &found); err != nil {
		return err
	}
	var run githubRun
	for _, r := range found.Runs {
		if r.checks(pr) && r.ID > run.ID {
			run = r
		}
	}
	path := fmt.Sprint("/actions/runs/", run.ID)
	switch run.Status {
	case "":
		return fmt.Errorf("%w on pull request %d; edit its description to start one, or see byleave doctor", ErrNoCheck, pr.Number)
	case "completed":
	case "in_progress":
		// It may have read the logs already, and only a finished run can be run again.
		if err := a.cancel(ctx, path); err != nil {
			return err
		}
	default:
		return nil // it has yet to start
	}
	return a.send(ctx, http.MethodPost, path+"/rerun", nil)
}

func (a githubAPI) cancel(ctx context.Context, path string) error {
	// A conflict means that the run has finished meanwhile.
	if err := a.send(ctx, http.MethodPost, path+"/cancel", nil); err != nil && !hasStatus(err, http.StatusConflict) {
		return err
	}
	return a.await(ctx, "the running check to stop", func() (bool, error) {
		var run githubRun
		err := a.get(ctx, path, &run)
		return run.Status == "completed", err
	})
}
