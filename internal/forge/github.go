package forge

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/text"
)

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

const githubWorkflows = ".github/workflows/"

func (github) JobPath(fs.FS) string { return githubWorkflows + jobFile }

func (github) Workflows() []string { return []string{githubWorkflows} }

func (github) Faults(fs.FS, string) []Gap { return nil }

// To GitHub a branch's name is a pattern, in which git leaves these two special.
func (github) branchFilter(target string) string {
	return strings.NewReplacer("+", `\+`, "!", `\!`).Replace(target)
}

func (g github) fill(_ fs.FS, targets []string) jobValues {
	var quoted []string
	for _, target := range targets {
		quoted = append(quoted, strconv.Quote(g.branchFilter(target)))
	}
	return jobValues{Branches: strings.Join(quoted, ", ")}
}

const (
	githubAllowEvents = "under Settings > Actions > Policies, allow the events pull_request_target, merge_group and push, and those of your other workflows"
	githubBindCheck   = `add the rule "Require workflows to pass" for ` + jobFile + " to an organization's ruleset, " +
		"or give agents credentials that can write neither workflows nor statuses"
	githubAllGreen = `turn on "Only merge non-failing pull requests"`
)

func (github) Steps(targets []string) []string {
	return []string{
		"GitHub: a public repository blocks the workflow's trigger until you allow it: " + githubAllowEvents + ".",
		fmt.Sprintf("GitHub: once the workflow is on the default branch, add a ruleset for %s under Settings > Rules > Rulesets, with no bypass. "+
			"Have it require a pull request, the status check %q from GitHub Actions, and an up-to-date branch or a merge queue. In a queue, %s. "+
			"In a private repository, rulesets take a paid plan.", text.List(targets, "and"), jobName, githubAllGreen),
		"GitHub: a required check goes by its name, so a change can bring a job of that name, and from a branch named like a commit id " +
			"the real one may not start. To close that, " + githubBindCheck + ".",
	}
}
