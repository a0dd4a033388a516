package hook

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/text"
)

// The agents' settings are mostly ignored by git, or outside the work tree, where
// neither the policy nor the check would see the hook being switched off.

func (c *call) machine(t *tree) agent.Machine {
	return agent.Machine{Root: t.root, Getenv: c.env.Getenv, ReadFile: os.ReadFile}
}

// refuseSwitches refuses a call that would switch some agent's hook off, and reports whether it did.
func (p *plan) refuseSwitches() bool {
	planned := p.settings()
	if len(planned) == 0 {
		return false
	}
	for _, t := range p.shellTrees() {
		if thrown := newSwitches(p.machine(t), planned, p.Command); len(thrown) > 0 {
			p.denials = append(p.denials, blockedLead+wordSwitch(t, thrown[0])+" Only a person may set that.\n"+
				"If the hook is in your way, tell the user why.")
			return true
		}
	}
	return false
}

// settings returns the planned files that could be an agent's settings, by absolute path.
func (p *plan) settings() map[string]*change.File {
	files := map[string]*change.File{}
	add := func(abs string, f *change.File) {
		if ext := filepath.Ext(abs); ext == ".json" || ext == ".toml" {
			files[abs] = f
		}
	}
	for at, f := range p.files {
		add(at.abs(), f)
	}
	for abs, f := range p.outside {
		add(abs, f)
	}
	return files
}

// newSwitches returns the switches that are not on the machine now, and would be after the planned changes.
func newSwitches(now agent.Machine, planned map[string]*change.File, command string) (thrown []agent.Switch) {
	changed := map[string]*change.File{}
	for _, path := range now.SettingsFiles() {
		if f := planned[resolve(path, true)]; f != nil {
			changed[path] = f
		}
	}
	if len(changed) == 0 {
		return nil
	}
	then := now
	then.ReadFile = func(path string) ([]byte, error) {
		if f := changed[path]; f != nil && !f.Vague {
			return f.After.Content()
		}
		return now.ReadFile(path)
	}
	thrown = then.Switches()
	for path, f := range changed {
		if f.Vague {
			before, _ := f.Before.Content() // what cannot be read spells out nothing
			after, _ := f.After.Content()
			thrown = append(thrown, now.SpelledOut(path, command+string(bytes.TrimPrefix(after, before)))...)
		}
	}
	old := now.Switches()
	return slices.DeleteFunc(thrown, func(s agent.Switch) bool { return slices.Contains(old, s) })
}

func wordSwitch(t *tree, s agent.Switch) string {
	return text.Line(s.Describe(t.root)) + " switches off byleave's hook for " + s.Agent + "."
}

// noteSwitches remembers how the switches stand before a command.
func (c *call) noteSwitches(t *tree) {
	var settings []string
	for _, s := range c.machine(t).Switches() {
		settings = append(settings, wordSwitch(t, s))
	}
	t.journal.NoteSwitches(settings)
}

// reportSwitches tells the agent and the user of a switch that a command turns out to have set.
func (c *call) reportSwitches(t *tree) {
	old, noted := t.journal.TakeSwitches()
	for _, s := range c.machine(t).Switches() {
		if said := wordSwitch(t, s); noted && !slices.Contains(old, said) {
			c.advice = append(c.advice, adviceLead+"after what just ran, "+said+" Only a person may set that, so take it back.")
			c.notices = append(c.notices, adviceLead+"after the agent's command, "+said)
			return
		}
	}
}
