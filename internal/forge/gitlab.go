package forge

import "cmp"

// gitlab is gitlab.com and self-managed GitLab.
type gitlab struct{}

func (gitlab) Name() string { return "gitlab" }

func (gitlab) CheckName() string { return jobName }

func (gitlab) runs(getenv func(string) string) bool {
	return getenv("GITLAB_CI") != "" || getenv("CI_MERGE_REQUEST_IID") != ""
}

func (gitlab) event(getenv func(string) string) (Event, error) {
	request := func(name string) string { return getenv("CI_MERGE_REQUEST_" + name) }
	e := Event{Head: cmp.Or(request("SOURCE_BRANCH_SHA"), getenv("CI_COMMIT_SHA"))}
	branch := getenv("CI_COMMIT_BRANCH")
	switch {
	case request("TARGET_BRANCH_NAME") != "":
		e.Target = request("TARGET_BRANCH_NAME")
		e.PR = number(request("IID"))
		here := getenv("CI_PROJECT_ID")
		base := cmp.Or(request("PROJECT_ID"), here)
		if base != "" && request("SOURCE_PROJECT_ID") == base {
			e.Source = request("SOURCE_BRANCH_NAME")
		}
		// A fork's pipeline runs in the fork, whose origin is not the base.
		if here != "" && here != base {
			e.Remote = request("PROJECT_URL")
		}
	case branch != "" && (branch == getenv("CI_DEFAULT_BRANCH") || getenv("CI_COMMIT_REF_PROTECTED") == "true"):
		e.Push = true
		e.Target = branch
		e.Base = pushBase(getenv("CI_COMMIT_BEFORE_SHA"), e.Head)
	case branch != "":
		e.Target = getenv("CI_DEFAULT_BRANCH")
		e.Source = branch
	}
	return e, nil
}

func (gitlab) headPrefix() string { return "refs/merge-requests/" }

// The title and the description come before this line, so the last one is GitLab's.
var gitlabFooter = lazyRegexp(`(?ms)\A.*^See merge request \S*!(\d+)$`)

func (gitlab) parseMerge(subject, body string) (merge, bool) {
	m := gitlabFooter().FindStringSubmatch(body)
	if m == nil {
		return merge{}, false
	}
	return merge{pr: number(m[1]), branch: mergedBranch(subject)}, true
}
