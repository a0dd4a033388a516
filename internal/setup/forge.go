package setup

import (
	"bytes"
	_ "embed" // the jobs
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/text"
)

var (
	//go:embed assets/github.yml
	githubWorkflow string
	//go:embed assets/github-build.yml
	githubBuild string
	//go:embed assets/gitlab.yml
	gitlabJobs string
)

const (
	githubPath     = ".github/workflows/byleave.yml"
	gitlabPath     = ".gitlab/byleave.yml"
	gitlabPipeline = ".gitlab-ci.yml"
	gitlabInclude  = "include:\n  - local: " + gitlabPath + "\n"
	// gitlabStub is the whole pipeline of a project that had none.
	gitlabStub = "# " + agent.Signature + ".\n" + gitlabInclude

	whatCI = "CI check"
)

// addForge plans the job that runs the check on a forge.
func (p *plan) addForge(forge string, source Source) error {
	target, err := p.c.Target()
	if err != nil {
		return err
	}
	switch strings.ToLower(forge) {
	case "":
		if source != (Source{}) {
			return errors.New("--source and --commit say where CI gets byleave; add --ci github or --ci gitlab")
		}
		return nil
	case "github":
		// To GitHub a branch's name is a pattern, in which git leaves these two special.
		branch := strconv.Quote(strings.NewReplacer("+", `\+`, "!", `\!`).Replace(target.Name))
		p.stepf("GitHub: once the workflow is on the default branch, make it required. Under Settings > Rules > Rulesets, add a rule for %s "+
			"that requires a pull request, the status check \"byleave\" and an up-to-date branch or a merge queue. After a grant, re-run the check.", target.Name)
		return p.addJob(githubPath, strings.NewReplacer("@TARGET@", branch, "@BUILD@\n", githubBuild).Replace(githubWorkflow), source)
	case "gitlab":
		return p.addGitLab(target.Name, source)
	}
	return fmt.Errorf("--ci %q: choose github or gitlab; on any other CI, run byleave check", forge)
}

func (p *plan) addGitLab(target string, source Source) error {
	pipeline, err := p.read(gitlabPipeline)
	if err != nil {
		return err
	}
	var theirs struct{ Stages []string }
	_ = yaml.Unmarshal(pipeline, &theirs) // GitLab names a stage that is missing
	stage := "test"
	if i := slices.IndexFunc(theirs.Stages, func(s string) bool { return s != ".pre" }); i >= 0 && !slices.Contains(theirs.Stages, stage) {
		stage = strconv.Quote(theirs.Stages[i])
	}
	if pipeline == nil {
		p.files = append(p.files, file{Path: gitlabPipeline, New: []byte(gitlabStub), Hook: true, What: whatCI})
	} else if !bytes.Contains(pipeline, []byte(gitlabPath)) {
		p.stepf("GitLab: add the job to your %s, and protect that file:\n%s", gitlabPipeline, strings.TrimSpace(gitlabInclude))
	}
	p.stepf("GitLab: turn on \"Pipelines must succeed\". A merge request can edit its own pipeline, so move %s and %s to a project that "+
		"agents cannot write to, and set Settings > CI/CD > General pipelines > CI/CD configuration file to %[1]s@GROUP/PROJECT. "+
		"For receipts, let the job token push to the repository.", gitlabPipeline, gitlabPath)
	return p.addJob(gitlabPath, strings.NewReplacer("@TARGET@", strconv.Quote(target), "@STAGE@", stage).Replace(gitlabJobs), source)
}

// addJob writes a job's file. In one that is already there it moves only the
// pin, and only to a source that is given: the team may have added branches or
// changed the runner, and a teammate's byleave may be older.
func (p *plan) addJob(path, job string, source Source) error {
	old, err := p.read(path)
	if err != nil {
		return err
	}
	if old != nil {
		job = string(old)
		if !strings.Contains(job, agent.Signature) {
			return fmt.Errorf("%s is there already, and byleave did not write it; nothing was changed, so rename it and try again", path)
		}
	}
	if old == nil || source != (Source{}) {
		if source, err = p.pin(source); err != nil {
			return err
		}
		for name, value := range map[string]string{"BYLEAVE_SOURCE": source.URL, "BYLEAVE_COMMIT": source.Commit} {
			job = regexp.MustCompile(name+`: [^\r\n]*`).ReplaceAllLiteralString(job, name+": "+strconv.Quote(value))
		}
	}
	p.files = append(p.files, file{Path: path, Old: old, New: []byte(job), Hook: true, What: whatCI})
	return nil
}

// removeForges plans taking out the jobs that init wrote.
func (p *plan) removeForges() error {
	for _, path := range []string{githubPath, gitlabPath, gitlabPipeline} {
		old, err := p.read(path)
		if err != nil {
			return err
		}
		switch signed := bytes.Contains(old, []byte(agent.Signature)); {
		case signed && (path != gitlabPipeline || text.Clean(old) == gitlabStub):
			p.files = append(p.files, file{Path: path, Old: old, What: whatCI})
		case path == gitlabPipeline && bytes.Contains(old, []byte(gitlabPath)):
			p.stepf("Take the include of %s out of your %s.", gitlabPath, gitlabPipeline)
		}
	}
	if slices.ContainsFunc(p.files, func(f file) bool { return f.Path == githubPath }) {
		p.stepf("GitHub: stop requiring the status check \"byleave\", or pull requests will wait for it.")
	}
	return nil
}
