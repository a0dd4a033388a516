package forge

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/text"
)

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

// PipelinePath is the file from which GitLab includes the job.
const PipelinePath = ".gitlab-ci.yml"

const (
	gitlabJobPath = ".gitlab/" + jobFile
	gitlabInclude = "include:\n  - local: " + gitlabJobPath + "\n"
	// gitlabWorkflow puts every job in the one pipeline that a merge request waits for.
	gitlabWorkflow = `workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_OPEN_MERGE_REQUESTS && $CI_COMMIT_REF_PROTECTED != "true"
      when: never
    - when: always
`
)

// Pipelines returns what has been written to [PipelinePath] for a project that had none, the present form first.
func Pipelines() []string {
	return []string{signature + ".\n" + gitlabInclude + "\n" + gitlabWorkflow, signature + ".\n" + gitlabInclude}
}

func (gitlab) JobPath(fs.FS) string { return gitlabJobPath }

func (gitlab) Workflows() []string { return []string{PipelinePath, gitlabJobPath, ".gitlab/ci/"} }

// A pipeline is what byleave needs of [PipelinePath].
type pipeline struct {
	Stages   []string
	Workflow struct{ Rules []pipelineRule }
	Rest     map[string]yaml.Node `yaml:",inline"`

	text string
}

type pipelineRule struct{ If, When string }

func readPipeline(root fs.FS) pipeline {
	data, _ := fs.ReadFile(root, PipelinePath) // a missing one includes nothing
	p := pipeline{text: text.Clean(data)}
	_ = yaml.Unmarshal([]byte(p.text), &p) // GitLab reports what is wrong with it
	return p
}

// admitsMergeRequests reports whether the first rule that is about merge requests, or about all, lets them run.
func (p pipeline) admitsMergeRequests() bool {
	for _, rule := range p.Workflow.Rules {
		isAbout := strings.Contains(rule.If, "merge_request_event") || strings.Contains(rule.If, "CI_MERGE_REQUEST_")
		switch {
		case rule.If == "":
			return rule.When != "never"
		case isAbout && strings.Contains(rule.If, "!="), isAbout && strings.Contains(rule.If, "=~") && rule.When == "never":
			// It singles out other pipelines, or some merge requests, such as drafts.
		case isAbout:
			return rule.When != "never"
		}
	}
	return false
}

func (gitlab) Faults(root fs.FS, path string) []Gap {
	p := readPipeline(root)
	var gaps []Gap
	if !regexp.MustCompile(`(?m)^[^#\n]*` + regexp.QuoteMeta(path)).MatchString(p.text) {
		gaps = append(gaps, Gap{Message: PipelinePath + " does not include the job", Fix: "add this to it:\n" + strings.TrimSpace(gitlabInclude)})
	}
	_, includes := p.Rest["include"]
	hasJobs := len(p.Rest) > 1 || len(p.Rest) == 1 && !includes
	switch rules := strings.TrimSpace(gitlabWorkflow); {
	case len(p.Workflow.Rules) > 0 && !p.admitsMergeRequests():
		message := "the workflow rules in " + PipelinePath + " seem to admit no merge request pipeline, so the job would never run"
		gaps = append(gaps, Gap{Message: message, Fix: "start them with the first rule of these:\n" + rules})
	case len(p.Workflow.Rules) == 0 && hasJobs:
		message := "a merge request waits only for its own pipeline, so your jobs that run only in branch pipelines no longer block it"
		gaps = append(gaps, Gap{Message: message, Fix: "add this to " + PipelinePath + ":\n" + rules})
	}
	return gaps
}

func (gitlab) branchFilter(target string) string {
	return strings.NewReplacer(`\*\*/`, `(.*\/)?`, `\*\*`, ".*", `\*`, `[^\/]*`, "/", `\/`).Replace(regexp.QuoteMeta(target))
}

func (g gitlab) fill(root fs.FS, targets []string) jobValues {
	var filters []string
	for _, target := range targets {
		filters = append(filters, g.branchFilter(target))
	}
	v := jobValues{Branches: "/^(" + strings.Join(filters, "|") + ")$/", Stage: "test"}
	// A pipeline with nothing but .pre does not run.
	stages := slices.DeleteFunc(readPipeline(root).Stages, func(stage string) bool { return stage == ".pre" })
	if len(stages) > 0 && !slices.Contains(stages, v.Stage) {
		v.Stage = stages[0]
	}
	return v
}

const gitlabMoveConfig = "move " + PipelinePath + " and " + gitlabJobPath + " to a project that agents cannot write to, " +
	"and set Settings > CI/CD > General pipelines > CI/CD configuration file to " + PipelinePath + "@GROUP/PROJECT"

func (gitlab) Steps(targets []string) []string {
	return []string{
		fmt.Sprintf(`GitLab: protect %s, and allow no one to push. Under Settings > Merge requests, turn on "Pipelines must succeed", `+
			"leave skipped pipelines unsuccessful, and choose merge trains or a merge method that needs a rebase.", text.List(targets, "and")),
		"GitLab: a merge request can edit its own pipeline, so " + gitlabMoveConfig + ".",
		"GitLab: a fork's pipeline runs the fork's configuration regardless. Turn forks off, or run byleave check yourself before you merge one.",
		"GitLab: for receipts, let the job token push to the repository, under Settings > CI/CD > Job token permissions.",
	}
}
