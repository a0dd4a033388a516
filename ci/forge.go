package ci

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/landing"
)

// requestFor completes the options with what the forge says about this run. A
// head that is given is some other change than the event's, so the event then
// supplies only the target.
func requestFor(o Options, getenv func(string) string) (r landing.Request, err error) {
	switch {
	case getenv("GITHUB_EVENT_NAME") != "":
		r, err = fromGitHub(getenv)
	case getenv("GITLAB_CI") != "" || getenv("CI_MERGE_REQUEST_IID") != "":
		r = fromGitLab(getenv)
	default:
		r.Guess = true
	}
	if o.Head != "" && o.Head != r.Head {
		r = landing.Request{Remote: r.Remote, Target: r.Target, Owner: r.Owner, Head: o.Head, Guess: r.Guess}
	}
	r.Remote = cmp.Or(o.Remote, r.Remote)
	r.Target = cmp.Or(o.Target, r.Target)
	r.Base = cmp.Or(o.Base, r.Base)
	r.Tasks = o.Tasks
	if o.Source != "" {
		r.Sources = []string{o.Source}
	}
	return r, err
}

type githubRepo struct {
	FullName string `json:"full_name"`
}

type githubEvent struct {
	Number      int
	PullRequest struct {
		Number     int
		Head, Base struct {
			Ref, SHA string
			Repo     githubRepo
		}
	} `json:"pull_request"`
	MergeGroup struct {
		BaseRef string `json:"base_ref"`
		BaseSHA string `json:"base_sha"`
		HeadRef string `json:"head_ref"`
		HeadSHA string `json:"head_sha"`
	} `json:"merge_group"`
	Ref, Before, After string
	Repository         githubRepo
}

func fromGitHub(getenv func(string) string) (r landing.Request, err error) {
	var e githubEvent
	data, err := os.ReadFile(getenv("GITHUB_EVENT_PATH"))
	if err == nil {
		err = json.Unmarshal(data, &e)
	}
	if err != nil {
		return r, fmt.Errorf("cannot read the event in $GITHUB_EVENT_PATH: %w", err)
	}
	repository := cmp.Or(e.PullRequest.Base.Repo.FullName, e.Repository.FullName, getenv("GITHUB_REPOSITORY"))
	r.Owner, _, _ = strings.Cut(repository, "/")
	name := getenv("GITHUB_EVENT_NAME")
	switch name {
	case "pull_request", "pull_request_target", "pull_request_review":
		// GITHUB_SHA is not the change here, and GITHUB_BASE_REF may predate a retargeting.
		pr := e.PullRequest
		r.Target = cmp.Or(pr.Base.Ref, getenv("GITHUB_BASE_REF"))
		r.Head = pr.Head.SHA
		r.PR = cmp.Or(pr.Number, e.Number)
		if repository != "" && pr.Head.Repo.FullName == repository {
			r.Sources = []string{pr.Head.Ref}
		}
	case "merge_group":
		g := e.MergeGroup
		r.Target = strings.TrimPrefix(g.BaseRef, "refs/heads/")
		r.Head = g.HeadSHA
		r.Base = g.BaseSHA
		// The queue's ref is gh-readonly-queue/TARGET/pr-N-SHA.
		ref := cmp.Or(g.HeadRef, getenv("GITHUB_REF"))
		_, _ = fmt.Sscanf(ref[strings.LastIndexByte(ref, '/')+1:], "pr-%d", &r.PR) // without it, trailers and pins still count
	case "push":
		r.Target = strings.TrimPrefix(cmp.Or(e.Ref, getenv("GITHUB_REF")), "refs/heads/")
		r.Head = cmp.Or(e.After, getenv("GITHUB_SHA"))
		r.Base = e.Before
	default:
		return r, nil
	}
	if r.Target == "" || r.Head == "" {
		return r, fmt.Errorf("the %s event in $GITHUB_EVENT_PATH names no target or head", name)
	}
	return r, nil
}

func fromGitLab(getenv func(string) string) (r landing.Request) {
	request := func(name string) string { return getenv("CI_MERGE_REQUEST_" + name) }
	r.Head = cmp.Or(request("SOURCE_BRANCH_SHA"), getenv("CI_COMMIT_SHA"))
	branch := getenv("CI_COMMIT_BRANCH")
	switch {
	case request("TARGET_BRANCH_NAME") != "":
		r.Target = request("TARGET_BRANCH_NAME")
		r.PR, _ = strconv.Atoi(request("IID")) // it only serves to fetch the head
		project := cmp.Or(request("PROJECT_ID"), getenv("CI_PROJECT_ID"))
		if project != "" && request("SOURCE_PROJECT_ID") == project {
			r.Sources = []string{request("SOURCE_BRANCH_NAME")}
		}
		// A fork's pipeline runs in the fork, whose origin is not the base.
		if here := getenv("CI_PROJECT_ID"); here != "" && here != project {
			r.Remote = request("PROJECT_URL")
		}
	case branch != "" && (branch == getenv("CI_DEFAULT_BRANCH") || getenv("CI_COMMIT_REF_PROTECTED") == "true"):
		r.Target = branch
		r.Base = cmp.Or(getenv("CI_COMMIT_BEFORE_SHA"), landing.NoCommit)
	case branch != "":
		r.Target = getenv("CI_DEFAULT_BRANCH")
		r.Sources = []string{branch}
	}
	return r
}
