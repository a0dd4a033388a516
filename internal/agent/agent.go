// Package agent speaks to coding agents: it reads their hook payloads, answers
// in their dialects, and plans the files that register byleave with them.
//
// [Read] turns any agent's payload into an [Event], and [Event.Reply] turns an
// [Answer] into what that agent obeys. The caller is recognised from the
// payload, because several agents run Claude Code's settings file and send
// payloads of their own.
//
// [Install] and [Remove] plan changes to the agents' settings, rule files and
// skills. [Probes] gives a way to try what is installed, and [Machine.Switches]
// finds the settings that keep it from running.
//
// Each agent is one file that implements the agent interface, and one entry in
// the list below. The package writes nothing to disk and makes no verdict.
package agent

import (
	"slices"
	"strings"
)

// An agent is what byleave knows of one product.
type agent interface {
	name() string
	// recognizes reports whether the payload is this agent's, given that it is not
	// that of any agent earlier in the list.
	recognizes(p object, hint Hint) bool
	// event decodes a payload that the agent sent.
	event(p object, hint Hint) (Event, error)
	// channels says which parts of an answer to e would reach anyone.
	channels(e Event) channels
	// reply formats an answer that uses only those channels.
	reply(e Event, a Answer) reply
	// variables lists what the agent adds to the environment of its commands.
	variables() []string
	// setup lists what the agent needs in the repository, as planned so far.
	setup(p *plan) setup
	// keys lists the settings by which it can be kept from running the hook.
	keys(m Machine) []key
}

// agents lists the agents, those with the most distinctive payloads first. Claude
// Code is last, as its format is the one that the others imitate, and as its
// rule file depends on whether they have an AGENTS.md.
func agents() []agent {
	return []agent{cursor{}, cline{}, opencode{}, gemini{}, codex{}, windsurf{}, copilot{}, claude{}}
}

func named(name string) (agent, bool) {
	all := agents()
	i := slices.IndexFunc(all, func(a agent) bool { return a.name() == name })
	if i < 0 {
		return claude{}, false
	}
	return all[i], true
}

func alphabetical() []agent {
	return slices.SortedFunc(slices.Values(agents()), func(a, b agent) int { return strings.Compare(a.name(), b.name()) })
}

// Names lists the supported agents in alphabetical order.
func Names() []string {
	var names []string
	for _, a := range alphabetical() {
		names = append(names, a.name())
	}
	return names
}

// UnderAgent names the coding agent that started this process, or returns "".
// It goes only by variables that agents set for the commands they run, never
// by ones that a person's terminal in the same editor has too.
func UnderAgent(getenv func(string) string) (name string) {
	for _, a := range agents() {
		if slices.ContainsFunc(a.variables(), func(v string) bool { return getenv(v) != "" }) {
			return a.name()
		}
	}
	// By convention, any other agent puts its name here.
	return getenv("AI_AGENT")
}
