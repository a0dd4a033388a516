package forge

import (
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/byleave/byleave/internal/text"
)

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

const giteaWorkflows = ".gitea/workflows/"

// Workflows is in the order in which the forge looks. It reads only the first folder that is there.
func (gitea) Workflows() []string {
	return []string{".forgejo/workflows/", giteaWorkflows, githubWorkflows}
}

// JobPath is in the folder that is in use, as a new one would switch the team's workflows off.
func (g gitea) JobPath(root fs.FS) string {
	for _, dir := range g.Workflows() {
		if files, _ := fs.ReadDir(root, path.Clean(dir)); len(files) > 0 {
			return dir + jobFile
		}
	}
	return giteaWorkflows + jobFile
}

func (g gitea) Faults(root fs.FS, file string) []Gap {
	inUse := g.JobPath(root)
	if inUse == file {
		return nil
	}
	return []Gap{{Open: true, Message: file + " is ignored, as there are workflows in " + path.Dir(inUse), Fix: "git mv " + file + " " + inUse}}
}

func (gitea) branchFilter(target string) string { return github{}.branchFilter(target) }

func (gitea) fill(root fs.FS, targets []string) jobValues { return github{}.fill(root, targets) }

const giteaServerDoor = "on the server, run byleave init --server in the repository's folder"

func (g gitea) Steps(targets []string) []string {
	steps := []string{
		"Gitea: turn on Actions in the repository's settings, with a runner labelled ubuntu-latest.",
		fmt.Sprintf("Gitea: once the workflow has landed, add a rule for %s under Settings > Branches. Have it disable pushes, "+
			"require the status check %q, block a merge if the pull request is outdated, and bind administrators.", text.List(targets, "and"), g.CheckName()),
		"Gitea: anyone with write access can post that status. To close that, " + giteaServerDoor + ".",
		"Gitea: so that a grant runs the check again, each approver runs: git config byleave.forge gitea",
	}
	if len(targets) > 1 {
		steps = slices.Insert(steps, 1, "Gitea: a pull request runs its own target's workflows, so get this one onto every target.")
	}
	return steps
}
