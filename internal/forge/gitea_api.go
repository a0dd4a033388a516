package forge

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

func (gitea) hosts() hosts {
	return hosts{
		public: []string{"gitea.com", "codeberg.org"},
		variables: []tokenVariable{
			{names: []string{"FORGEJO_TOKEN"}, hostNames: []string{"FORGEJO_SERVER_URL", "FORGEJO_URL"}, defaultHost: "codeberg.org"},
			{
				names:       []string{"GITEA_TOKEN", "GITEA_SERVER_TOKEN"},
				hostNames:   []string{"GITEA_SERVER_URL", "GITEA_INSTANCE_URL", "GITEA_URL", "GITEA_HOST"},
				defaultHost: "gitea.com",
			},
		},
	}
}

type giteaAPI struct{ pullsAPI }

func (gitea) api(repo repository) (API, bool) {
	c := newClient(repo, repo.site.String()+"/api/v1/repos/"+escapePath(repo.path), "the scopes write:repository and write:issue, and write access")
	if t := repo.token; t.user != "" {
		// Gitea takes a token or a password in this way.
		c.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(t.user+":"+t.secret)))
	}
	return giteaAPI{pullsAPI{c}}, strings.Count(repo.path, "/") == 1
}

// Recheck adds a line break to the description, as Gitea has no call to run a
// job again, and the workflow runs on an edit.
func (a giteaAPI) Recheck(ctx context.Context, pr PullRequest) error {
	if err := a.withdrawPass(ctx, pr); err != nil {
		return err
	}
	var description struct {
		Body string `json:"body"`
		// With this, a Gitea that has it refuses to overwrite an edit made meanwhile.
		Version *int `json:"content_version,omitempty"`
	}
	path := fmt.Sprint("/pulls/", pr.Number)
	if err := a.get(ctx, path, &description); err != nil {
		return err
	}
	description.Body += "\n"
	return a.send(ctx, http.MethodPatch, path, description)
}

// withdrawPass makes a green check pending, so that a revocation holds even if
// no job starts, as none does under a title with [skip ci].
func (a giteaAPI) withdrawPass(ctx context.Context, pr PullRequest) error {
	type status struct{ Context, Status string }
	var latest struct{ Statuses []status }
	head := url.PathEscape(pr.Head)
	if err := a.get(ctx, "/commits/"+head+"/status?limit=100", &latest); err != nil {
		return err
	}
	name := gitea{}.CheckName()
	if !slices.Contains(latest.Statuses, status{Context: name, Status: "success"}) {
		return nil
	}
	return a.send(ctx, http.MethodPost, "/statuses/"+head, struct {
		Context     string `json:"context"`
		State       string `json:"state"`
		Description string `json:"description"`
	}{Context: name, State: "pending", Description: "The grants have changed"})
}
