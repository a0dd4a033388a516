package forge

// gitea is Gitea and Forgejo.
type gitea struct{}

func (gitea) Name() string { return "gitea" }

func (gitea) CheckName() string { return jobName + " / " + jobName + " (pull_request_target)" }

func (gitea) runs(getenv func(string) string) bool {
	return getenv("GITEA_ACTIONS") == "true" || getenv("FORGEJO_ACTIONS") == "true"
}

func (gitea) event(getenv func(string) string) (Event, error) { return actionsEvent(getenv) }

func (gitea) headPrefix() string { return "refs/pull/" }

// A fork's branch is OWNER/REPOSITORY:BRANCH.
var giteaSubject = lazyRegexp(`^Merge pull request '.*' \([#!](\d+)\) from (?:([^/:\s]+)(?:/[^:\s]+)?:)?([^:\s]+) into \S+$`)

func (gitea) parseMerge(subject, _ string) (merge, bool) {
	m := giteaSubject().FindStringSubmatch(subject)
	if m == nil {
		return merge{}, false
	}
	return merge{pr: number(m[1]), owner: m[2], branch: m[3]}, true
}
