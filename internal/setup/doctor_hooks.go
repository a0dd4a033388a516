package setup

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/agent"
)

// switchedOff reports the settings that keep the named agents from running the
// hook, and returns the agents that have one.
func (d *doctor) switchedOff(names []string) (off []string) {
	root := d.Repo.Root()
	for _, s := range (agent.Machine{Root: root, Getenv: d.Getenv, ReadFile: os.ReadFile}).Switches() {
		if slices.Contains(names, s.Agent) {
			d.note(Failure, "take that setting out, or ask whoever manages it", "%s does not run the hook, because of %s", s.Agent, s.Describe(root))
			off = append(off, s.Agent)
		}
	}
	return off
}

// outdatedHooks warns of each hook that init would change.
func (d *doctor) outdatedHooks() error {
	for _, old := range agent.FindOutdated(os.DirFS(d.Repo.Root())) {
		d.note(Warning, "byleave init --agent "+old.Agent, "%s (%s) has an old or incomplete hook, which misses some writes", old.Agent, old.File)
	}
	return nil
}

// displacedGitHooks warns where init's lines were installed, and git no longer runs them.
func (d *doctor) displacedGitHooks() error {
	p := newPlan(d.Checkout)
	active, husky, err := p.hooksDir()
	if err != nil {
		return err
	}
	for _, h := range gitHooks() {
		name := path.Join(active, h.name)
		info, err := os.Stat(p.abs(name))
		switch {
		case p.hasBlock(name) && err == nil && info.Mode()&0o100 == 0 && !husky && runtime.GOOS != "windows":
			d.note(Warning, "chmod +x "+name, "git no longer runs the %s, as %s is not executable", h.what, name)
		case p.hasBlock(name), p.hasBlock(name + ".legacy"), p.toolRuns(h, name): // the tool pre-commit goes on running NAME.legacy
		case p.hasBlock(name + ".old"), p.hasBlock(filepath.Join(filepath.Dir(d.Repo.CacheDir()), "hooks", h.name)),
			p.hasBlock(path.Join(active, "old-hooks", h.name)), err == nil && p.hasAnyBlock(active):
			d.note(Warning, "byleave init --git-hooks, or list byleave's command in that tool's config",
				"git no longer runs the %s, as another tool, such as Husky or lefthook, has taken over %s", h.what, name)
		case !husky && p.hasBlock(path.Join(".husky", h.name)):
			d.note(Warning, "run Husky's install, which npm install usually does", "git does not run the %s, as Husky is not set up in this clone", h.what)
		}
	}
	return nil
}

// holds reports whether a file can be read, and has text in it.
func (p *plan) holds(name, text string) bool {
	data, err := os.ReadFile(p.abs(name))
	return err == nil && bytes.Contains(data, []byte(text))
}

func (p *plan) hasBlock(name string) bool { return p.holds(name, strings.TrimSpace(blockEnd)) }

// hasAnyBlock reports whether init has been at a folder of hooks. A tool that
// overwrites one of them leaves no other trace.
func (p *plan) hasAnyBlock(dir string) bool {
	return slices.ContainsFunc(gitHooks(), func(h gitHook) bool { return p.hasBlock(path.Join(dir, h.name)) })
}

// toolRuns reports whether the hook in that file, or the config of the tool that
// wrote it, has the command that h is there to run.
func (p *plan) toolRuns(h gitHook, name string) bool {
	command := "byleave task"
	if h.name == "pre-commit" {
		command = "byleave check"
	}
	var configs []string
	switch {
	case p.holds(name, "lefthook"):
		configs = []string{"lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml", "lefthook.toml", "lefthook.json", "lefthook-local.yml"}
	case p.holds(name, "pre-commit.com"):
		configs = []string{".pre-commit-config.yaml"}
	}
	return slices.ContainsFunc(append(configs, name), func(file string) bool { return p.holds(file, command) })
}
