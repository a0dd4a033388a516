package forge

import (
	"context"
	"fmt"
	"net/http"
)

// A pullsAPI is the part of GitHub's API that Gitea's has copied.
type pullsAPI struct{ *client }

type pullBranch struct {
	Ref  string
	SHA  string
	Repo struct{ ID int64 } // zero for a fork that has been deleted
}

type pull struct {
	Number     int
	Title      string
	State      string
	Draft      bool
	URL        string `json:"html_url"`
	User       struct{ Login string }
	Head, Base pullBranch
}

func (p pull) pullRequest() PullRequest {
	pr := PullRequest{
		Number: p.Number,
		Title:  p.Title,
		Author: p.User.Login,
		Base:   p.Base.Ref,
		Head:   p.Head.SHA,
		Branch: p.Head.Ref,
		Fork:   p.Head.Repo.ID == 0 || p.Head.Repo.ID != p.Base.Repo.ID,
		Draft:  p.Draft,
		Closed: p.State != "open",
		URL:    p.URL,
	}
	// Gitea gives the pull request's own ref where it has no branch.
	if Any.PullNumber(pr.Branch) != 0 {
		pr.Branch = ""
	}
	return pr
}

func (a pullsAPI) PullRequests(ctx context.Context) ([]PullRequest, error) {
	// The page's size is per_page to GitHub, and limit to Gitea.
	pulls, err := list[pull](ctx, a.client, "/pulls?state=open&per_page=100&limit=100")
	return distinct(pulls, pull.pullRequest), err
}

func (a pullsAPI) PullRequest(ctx context.Context, number int) (PullRequest, error) {
	var p pull
	if err := a.get(ctx, fmt.Sprint("/pulls/", number), &p); err != nil {
		return PullRequest{}, err
	}
	return p.pullRequest(), nil
}

func (a pullsAPI) Comment(ctx context.Context, pr PullRequest, message string) error {
	return a.send(ctx, http.MethodPost, fmt.Sprintf("/issues/%d/comments", pr.Number), commentBody{Body: quote(message)})
}
