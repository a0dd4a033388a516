package fake

import (
	"net/http"

	"github.com/byleave/byleave/internal/forge"
)

// GitHubAPI is the path of the repository in the API of [GitHub].
const GitHubAPI = "/api/v3/repos/team/app"

// GitHub starts a GitHub Enterprise. Git reaches the bare repository through it, unless that is "".
func GitHub(bare string) *Server {
	s := newServer(bare)
	s.Env = []string{"GH_HOST=" + s.server.URL, "GH_ENTERPRISE_TOKEN=" + Token}
	s.routes.HandleFunc("GET "+GitHubAPI+"/pulls", func(w http.ResponseWriter, r *http.Request) {
		s.listPulls(w, r, r.URL.Query().Get("state") != "all", githubPull)
	})
	s.onPull("GET "+GitHubAPI+"/pulls/{n}", func(w http.ResponseWriter, _ *http.Request, pr forge.PullRequest) {
		reply(w, http.StatusOK, githubPull(pr))
	})
	s.onPull("POST "+GitHubAPI+"/issues/{n}/comments", s.comment)
	s.routes.HandleFunc("GET "+GitHubAPI+"/actions/runs", s.githubRuns)
	s.onPull("GET "+GitHubAPI+"/actions/runs/{n}", func(w http.ResponseWriter, _ *http.Request, pr forge.PullRequest) {
		reply(w, http.StatusOK, s.githubRun(pr))
	})
	s.onPull("POST "+GitHubAPI+"/actions/runs/{n}/cancel", func(w http.ResponseWriter, _ *http.Request, pr forge.PullRequest) {
		s.checks[pr.Number] = Finished
		reply(w, http.StatusAccepted, object{})
	})
	s.onPull("POST "+GitHubAPI+"/actions/runs/{n}/rerun", s.rerun)
	return s
}

func githubPull(pr forge.PullRequest) object {
	base := object{"id": 1, "full_name": "team/app"}
	head := base
	if pr.Fork {
		head = object{"id": 2, "full_name": pr.Author + "/app"}
	}
	state := "open"
	if pr.Closed {
		state = "closed"
	}
	return object{
		"number":   pr.Number,
		"title":    pr.Title,
		"state":    state,
		"draft":    pr.Draft,
		"html_url": pr.URL,
		"user":     object{"login": pr.Author},
		"head":     object{"ref": pr.Branch, "sha": pr.Head, "repo": head},
		"base":     object{"ref": pr.Base, "repo": base},
	}
}

func (s *Server) githubRuns(w http.ResponseWriter, r *http.Request) {
	runs := []object{}
	query := r.URL.Query()
	for _, pr := range s.pulls {
		if pr.Head == query.Get("head_sha") && query.Get("event") == "pull_request_target" && s.checks[pr.Number] != Absent {
			runs = append(runs, s.githubRun(pr))
		}
	}
	reply(w, http.StatusOK, object{"total_count": len(runs), "workflow_runs": runs})
}

func (s *Server) githubRun(pr forge.PullRequest) object {
	pulls := []object{}
	if !pr.Fork {
		pulls = append(pulls, object{"number": pr.Number})
	}
	return object{
		"id":            pr.Number,
		"name":          "byleave",
		"path":          ".github/workflows/byleave.yml",
		"event":         "pull_request_target",
		"head_sha":      pr.Head,
		"status":        map[Check]string{Finished: "completed", Running: "in_progress", Queued: "queued"}[s.checks[pr.Number]],
		"pull_requests": pulls,
	}
}
