package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

func (gitlab) hosts() hosts {
	return hosts{
		public: []string{"gitlab.com"},
		variables: []tokenVariable{{
			names:       []string{"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"},
			hostNames:   []string{"GITLAB_HOST", "GITLAB_URI", "GL_HOST", "CI_SERVER_URL"},
			defaultHost: "gitlab.com",
		}},
		cli:    []string{"glab", "config", "get", "token", "--host"},
		nested: true,
	}
}

type gitlabAPI struct{ *client }

func (gitlab) api(repo repository) (API, bool) {
	root := repo.site.String() + "/api/v4/projects/" + url.PathEscape(repo.path)
	return gitlabAPI{newClient(repo, root, "the scope api, and the role Developer or higher")}, strings.Contains(repo.path, "/")
}

type mergeRequest struct {
	IID           int
	Title         string
	State         string
	Draft         bool
	SHA           string
	Author        struct{ Username string }
	URL           string `json:"web_url"`
	SourceBranch  string `json:"source_branch"`
	TargetBranch  string `json:"target_branch"`
	SourceProject int64  `json:"source_project_id"`
	TargetProject int64  `json:"target_project_id"`
	// Pipeline is not in lists.
	Pipeline struct {
		ID      int64
		Project int64 `json:"project_id"`
	} `json:"head_pipeline"`
}

func (m mergeRequest) pullRequest() PullRequest {
	return PullRequest{
		Number: m.IID,
		Title:  m.Title,
		Author: m.Author.Username,
		Base:   m.TargetBranch,
		Head:   m.SHA,
		Branch: m.SourceBranch,
		Fork:   m.SourceProject != m.TargetProject,
		Draft:  m.Draft,
		Closed: m.State != "opened",
		URL:    m.URL,
	}
}

func (a gitlabAPI) PullRequests(ctx context.Context) ([]PullRequest, error) {
	requests, err := list[mergeRequest](ctx, a.client, "/merge_requests?state=opened&per_page=100")
	return distinct(requests, mergeRequest.pullRequest), err
}

func (a gitlabAPI) PullRequest(ctx context.Context, number int) (PullRequest, error) {
	var m mergeRequest
	if err := a.get(ctx, fmt.Sprint("/merge_requests/", number), &m); err != nil {
		return PullRequest{}, err
	}
	return m.pullRequest(), nil
}

func (a gitlabAPI) Comment(ctx context.Context, pr PullRequest, message string) error {
	return a.send(ctx, http.MethodPost, fmt.Sprintf("/merge_requests/%d/notes", pr.Number), commentBody{Body: quote(message)})
}

type gitlabJob struct {
	ID     int64
	Name   string
	Status string
}

func (j gitlabJob) finished() bool {
	return slices.Contains([]string{"success", "failed", "canceled"}, j.Status)
}

// Recheck retries the one job. It starts no pipeline: a fork's would run the
// fork's configuration in this project, with its variables and no warning.
func (a gitlabAPI) Recheck(ctx context.Context, pr PullRequest) error {
	var m mergeRequest
	if err := a.get(ctx, fmt.Sprint("/merge_requests/", pr.Number), &m); err != nil {
		return err
	}
	switch {
	case m.Pipeline.ID == 0:
		return fmt.Errorf("%w: merge request %d has no pipeline; see byleave doctor", ErrNoCheck, pr.Number)
	case m.Pipeline.Project != m.TargetProject:
		return fmt.Errorf("%w: the pipeline of merge request %d is its fork's; ask its author to retry the job %s", ErrNoCheck, pr.Number, jobName)
	}
	jobs, err := list[gitlabJob](ctx, a.client, fmt.Sprintf("/pipelines/%d/jobs?per_page=100", m.Pipeline.ID))
	if err != nil {
		return err
	}
	i := slices.IndexFunc(jobs, func(j gitlabJob) bool { return j.Name == jobName })
	if i < 0 {
		return fmt.Errorf("%w: the pipeline of merge request %d has no job %s; see byleave doctor", ErrNoCheck, pr.Number, jobName)
	}
	path := fmt.Sprint("/jobs/", jobs[i].ID)
	switch {
	case jobs[i].finished():
	case jobs[i].Status == "running" || jobs[i].Status == "canceling":
		// It may have read the logs already, and only a finished job can be retried.
		if err := a.cancel(ctx, path); err != nil {
			return err
		}
	default:
		return nil // it has yet to start
	}
	return a.send(ctx, http.MethodPost, path+"/retry", nil)
}

func (a gitlabAPI) cancel(ctx context.Context, path string) error {
	if err := a.send(ctx, http.MethodPost, path+"/cancel", nil); err != nil {
		return err
	}
	return a.await(ctx, "the running check to stop", func() (bool, error) {
		var job gitlabJob
		err := a.get(ctx, path, &job)
		return job.finished(), err
	})
}
