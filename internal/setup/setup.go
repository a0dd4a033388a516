// Package setup fits a repository out for byleave, and finds out whether that
// still works.
//
// [Init], [InitServer], [Remove], [AddKey] and [RemoveKey] change files. Each first makes a
// whole plan in memory, so that one file which cannot be understood leaves all
// of them alone, and a dry run is the same plan not carried out. What goes into
// another tool's file can be taken out again, byte for byte.
//
// [Doctor] changes nothing. It tries each installed hook as its agent would.
package setup

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// Options say what [Init] sets up.
type Options struct {
	Agents   []string  // if empty, those that the repository shows signs of
	Forge    string    // its name, for a CI job
	Pin      forge.Pin // where that job gets byleave; what is empty is this binary's own
	GitHooks bool
	// CodeOwners turns the repository's CODEOWNERS file into entries and groups.
	CodeOwners bool
	Recipes    []string // by name, or "all" for those that fit
	// Confirm asks the user a question. It is nil where nobody could answer.
	Confirm func(question string) bool
}

// A Result is what was done or, in a read-only checkout, would be.
type Result struct {
	DryRun      bool          `json:"dry_run"`
	Agents      []string      `json:"agents"`
	Targets     []string      `json:"targets,omitempty"` // the branches and patterns that a server guards
	Changes     []Change      `json:"changes"`
	Approver    string        `json:"approver,omitempty"` // the name under which the user's key was added
	Index       *graph.Report `json:"index,omitempty"`
	Suggestions []Suggestion  `json:"suggestions"`
	Recipes     []Recipe      `json:"recipes,omitempty"` // that fit the repository, and are not in its policy
	CodeOwners  *Conversion   `json:"codeowners,omitempty"`
	Warnings    []string      `json:"warnings"`
	Steps       []string      `json:"steps"` // what is left to the user
}

// Init writes the policy, the user's key and the agents' files, and builds the
// first index. In a read-only checkout it only says what it would do.
func Init(c *checkout.Checkout, o Options) (*Result, error) {
	if c.Repo.Bare() {
		return nil, errors.New("this repository has no work tree; run byleave init in a clone, and byleave init --server here")
	}
	p := newPlan(c)
	existing, err := p.existingPolicy()
	if err != nil {
		return nil, err
	}
	if err := p.addAgents(o.Agents); err != nil {
		return nil, err
	}
	if err := p.addForge(o.Forge, o.Pin, existing); err != nil {
		return nil, err
	}
	if o.GitHooks {
		if err := p.addGitHooks(); err != nil {
			return nil, err
		}
	}
	if err := p.addFirstKey(existing, o.Confirm); err != nil {
		return nil, err
	}
	if err := p.addConfig(existing, o); err != nil {
		return nil, err
	}
	if err := p.apply(); err != nil {
		return nil, err
	}
	if err := p.stageScripts(); err != nil {
		return nil, err
	}
	p.index()
	if !onPath(c.Env, "byleave") {
		p.warnf("byleave is not on PATH, where the agents look for it. Until it is, they run unguarded.")
	}
	return p.Result, p.adviseCommit()
}

// Remove takes out what [Init] put into other tools' files, and leaves the policy.
func Remove(c *checkout.Checkout) (*Result, error) {
	if c.Repo.Bare() {
		return removeServer(c)
	}
	p := newPlan(c)
	files, err := agent.Remove(os.DirFS(p.root))
	if err != nil {
		return nil, err
	}
	p.add(files...)
	if err := errors.Join(p.removeForges(), p.removeGitHooks()); err != nil {
		return nil, err
	}
	if err := p.apply(); err != nil {
		return nil, err
	}
	if len(p.Changes) > 0 && policy.OnDisk(p.root) != nil {
		p.stepf("The policy in %s stays. If it protects these files, the change needs a grant like any other.", policy.Dir)
	}
	return p.Result, nil
}

// existingPolicy returns the work tree's policy, or nil if it has no config yet.
func (p *plan) existingPolicy() (*policy.Policy, error) {
	config, err := p.read(policy.ConfigPath)
	if err != nil {
		return nil, err
	}
	if config != nil {
		existing := policy.OnDisk(p.root)
		// An unknown key may be a misspelt protect, or a newer byleave's.
		if existing.ID == "" || len(existing.UnknownKeys()) > 0 {
			return nil, fmt.Errorf("%w\nNothing was changed, so mend the file and try again", existing.Err())
		}
		for _, problem := range existing.Problems {
			p.warnf("%v", problem)
		}
		return existing, nil
	}
	// A second config would have another id, to which no grant is bound.
	target, theirs, err := targetPolicy(p.c)
	if err == nil && theirs != nil && theirs.ID != "" {
		err = fmt.Errorf("%s has a policy that this work tree lacks; merge %[1]s, or run: git checkout %s -- :/%s",
			target.Name, text.Short(string(target.Tip)), policy.Dir)
	}
	return nil, err
}

// targetPolicy returns the target's own copy of the policy, or nil.
func targetPolicy(c *checkout.Checkout) (checkout.Target, *policy.Policy, error) {
	target, err := c.Target()
	if err != nil {
		return target, nil, err
	}
	p, err := policy.At(c.Repo.Repo, target.Tip)
	return target, p, err
}

func (p *plan) addAgents(given []string) error {
	root := os.DirFS(p.root)
	for _, list := range given {
		p.Agents = append(p.Agents, strings.Split(strings.ToLower(list), ",")...)
	}
	if len(p.Agents) == 0 {
		p.Agents = agent.Detect(root)
	}
	if len(p.Agents) == 0 {
		p.Agents = []string{"claude"}
	}
	slices.Sort(p.Agents)
	p.Agents = slices.Compact(p.Agents)
	files, steps, err := agent.Install(root, p.Agents)
	p.add(files...)
	p.Steps = append(p.Steps, steps...)
	return err
}

// stageScripts stages the hooks to commit with their run bit, where git cannot
// read that from the disk. Otherwise they would not run for a teammate on Unix.
func (p *plan) stageScripts() error {
	var scripts []string
	for _, f := range p.files {
		if f.Executable && f.shared() && f.changes() {
			scripts = append(scripts, f.Path)
		}
	}
	if p.DryRun || len(scripts) == 0 {
		return nil
	}
	if tracked, err := p.c.Repo.TracksModes(); err != nil || tracked {
		return err
	}
	ignored, err := p.c.Repo.Ignored(scripts)
	if err != nil {
		return err
	}
	return p.c.Repo.StageExecutable(slices.DeleteFunc(scripts, func(path string) bool { return slices.Contains(ignored, path) })...)
}

// index builds the graph, without which the hook could not nudge. The rest of
// the set-up is good even if that fails.
func (p *plan) index() {
	if p.DryRun {
		return
	}
	if _, report, err := p.c.WorkGraph(); err != nil {
		p.warnf("The index was not built: %v. Run byleave index.", err)
	} else {
		p.Index = &report
	}
}

// adviseCommit names the files to commit, and those that git would pass over.
func (p *plan) adviseCommit() error {
	var paths []string
	for _, f := range p.files {
		if f.shared() {
			paths = append(paths, f.Path)
		}
	}
	ignored, err := p.c.Repo.Ignored(paths)
	if err != nil {
		return err
	}
	if len(ignored) > 0 {
		p.warnf("Git ignores %s, so the team will not get that. Change .gitignore, or use git add -f.", text.List(ignored, "and"))
	}
	var words []string
	for _, f := range p.files {
		if f.shared() && f.changes() && !slices.Contains(ignored, f.Path) {
			words = append(words, p.word(f.Path))
		}
	}
	if len(words) == 0 {
		return nil
	}
	target, theirs, err := targetPolicy(p.c)
	why := "Until a key is there, protection only nudges."
	if theirs != nil && len(theirs.KeyFiles) > 0 {
		why = "A change to the policy needs an approver's pin: byleave grant --pin BRANCH."
	}
	slices.Sort(words)
	p.stepf("Commit these files and get them onto %s. %s\ngit add %s", target.Name, why, strings.Join(slices.Compact(words), " "))
	return err
}

// word returns a file as an argument to git add, from where the user stands. It
// stands for the whole folder if that is byleave's own.
func (p *plan) word(path string) string {
	if i := strings.Index(path, "/skills/byleave-"); i >= 0 {
		path = path[:i] + "/skills/byleave-*"
	} else if policy.Holds(path) {
		path = policy.Dir
	}
	if dir, _ := filepath.EvalSymlinks(p.c.Dir); dir != p.root {
		path = ":/" + path
	}
	return text.Shell(path)
}

// onPath is exec.LookPath for an environment that is not the process's own.
func onPath(env checkout.Env, program string) bool {
	return slices.ContainsFunc(filepath.SplitList(env.Getenv("PATH")+string(filepath.ListSeparator)+env.Getenv("Path")), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, program))
		return filepath.IsAbs(dir) && err == nil
	})
}
