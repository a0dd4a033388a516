package fake

import (
	"net/http"

	"github.com/byleave/byleave/internal/forge"
)

// GitLabAPI is the path of the project in the API of [GitLab].
const GitLabAPI = "/api/v4/projects/team%2Fapp"

// GitLab starts a GitLab. Git reaches the bare repository through it, unless that is "".
func GitLab(bare string) *Server {
	s := newServer(bare)
	s.Env = []string{"GITLAB_HOST=" + s.server.URL, "GITLAB_TOKEN=" + Token}
	s.routes.HandleFunc("GET "+GitLabAPI+"/merge_requests", func(w http.ResponseWriter, r *http.Request) {
		s.listPulls(w, r, r.URL.Query().Get("state") == "opened", mergeRequest)
	})
	s.onPull("GET "+GitLabAPI+"/merge_requests/{n}", func(w http.ResponseWriter, _ *http.Request, pr forge.PullRequest) {
		m := mergeRequest(pr)
		m["head_pipeline"] = object{"id": pr.Number, "project_id": m["source_project_id"], "sha": pr.Head}
		reply(w, http.StatusOK, m)
	})
	s.onPull("POST "+GitLabAPI+"/merge_requests/{n}/notes", s.comment)
	s.onPull("GET "+GitLabAPI+"/pipelines/{n}/jobs", func(w http.ResponseWriter, _ *http.Request, pr forge.PullRequest) {
		jobs := []object{{"id": 1 << 20, "name": "test", "status": "success"}}
		if s.checks[pr.Number] != Absent {
			jobs = append(jobs, s.gitlabJob(pr))
		}
		reply(w, http.StatusOK, jobs)
	})
	s.onPull("GET "+GitLabAPI+"/jobs/{n}", func(w http.ResponseWriter, _ *http.Request, pr forge.PullRequest) {
		reply(w, http.StatusOK, s.gitlabJob(pr))
	})
	s.onPull("POST "+GitLabAPI+"/jobs/{n}/cancel", func(w http.ResponseWriter, _ *http.Request, pr forge.PullRequest) {
		s.checks[pr.Number] = Finished
		reply(w, http.StatusCreated, s.gitlabJob(pr))
	})
	s.onPull("POST "+GitLabAPI+"/jobs/{n}/retry", s.rerun)
	return s
}

func mergeRequest(pr forge.PullRequest) object {
	source := 1
	if pr.Fork {
		source = 2
	}
	state := "opened"
	if pr.Closed {
		state = "closed"
	}
	return object{
		"id":                1000 + pr.Number,
		"iid":               pr.Number,
		"title":             pr.Title,
		"state":             state,
		"draft":             pr.Draft,
		"sha":               pr.Head,
		"web_url":           pr.URL,
		"author":            object{"username": pr.Author},
		"source_branch":     pr.Branch,
		"target_branch":     pr.Base,
		"source_project_id": source,
		"target_project_id": 1,
	}
}

func (s *Server) gitlabJob(pr forge.PullRequest) object {
	status := map[Check]string{Finished: "failed", Running: "running", Queued: "pending"}[s.checks[pr.Number]]
	return object{"id": pr.Number, "name": "byleave", "status": status}
}
