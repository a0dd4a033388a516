package forge

// github is github.com and GitHub Enterprise.
type github struct{}

func (github) Name() string { return "github" }

func (github) CheckName() string { return jobName }

func (github) runs(getenv func(string) string) bool { return getenv("GITHUB_EVENT_NAME") != "" }

func (github) event(getenv func(string) string) (Event, error) { return actionsEvent(getenv) }

func (github) headPrefix() string { return "refs/pull/" }

var (
	githubSubject     = lazyRegexp(`^Merge pull request #(\d+) from ([^/\s]+)/(\S+)$`)
	githubQueueBranch = lazyRegexp(`^(?:refs/heads/)?gh-readonly-queue/.+/pr-(\d+)-[^/]+$`)
)

func (github) parseMerge(subject, _ string) (merge, bool) {
	m := githubSubject().FindStringSubmatch(subject)
	if m == nil {
		return merge{}, false
	}
	return merge{pr: number(m[1]), owner: m[2], branch: m[3]}, true
}
