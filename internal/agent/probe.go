package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/agent/jsonedit"
)

const (
	// ProbeSession is the session id of every probe, by which the hook can tell
	// doctor's test from an agent's call.
	ProbeSession = "byleave-doctor"

	probeText = "a write that is never made\n"
)

// A Probe tries one installed hook as its agent would: run Command with sh -c
// in the repository's root, with Payload on its standard input.
type Probe struct {
	Agent   string
	File    string // where the command was found
	Command string
	Payload []byte
	// Problem, if not empty, says why the agent never gets as far as running
	// the command, and what to do about it.
	Problem string
}

// A sample makes an agent's payload for a write of probeText to path. The
// arguments are JSON strings already.
type sample func(session, dir, path, text string) string

// Probes returns a probe for each command that is registered to run the hook
// before an edit. Their payloads announce a write to editPath, made from dir;
// both should be absolute.
func Probes(root fs.FS, dir, editPath string) (probes []Probe, err error) {
	p := &plan{root: root}
	for _, name := range Names() {
		a, _ := named(name)
		for _, part := range a.setup(p).parts {
			file := p.peek(part.path)
			if part.sample == nil || !bytes.Contains(file, []byte("byleave")) {
				continue
			}
			commands, idle, err := part.commands(file)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", part.path, err)
			}
			payload := part.sample(encode(ProbeSession), encode(dir), encode(editPath), encode(probeText))
			problem := cmp.Or(part.unreadable(a, file), part.unversioned(a, file))
			if len(commands) == 0 && len(idle) > 0 {
				commands = idle[:1]
				problem = fmt.Sprintf(`%s does not wait for the hook before a write, because of its "matcher", "if" or "async" in %s.`, name, part.path)
			}
			for _, command := range commands {
				probes = append(probes, Probe{
					Agent:   name,
					File:    part.path,
					Command: command,
					Payload: []byte(payload),
					Problem: problem,
				})
			}
		}
	}
	return probes, nil
}

// unversioned says that the agent ignores the file for lack of a version, or returns "".
func (p part) unversioned(a agent, file []byte) string {
	s, _ := p.content.(settings)
	if doc, err := jsonedit.Parse(file); s.requiredKey == "" || err != nil || doc.Get(s.requiredKey) != nil {
		return ""
	}
	return fmt.Sprintf("%s ignores %s, until you add %q: %s to it.", a.name(), p.path, s.requiredKey, s.requiredValue)
}

// probed marks the part as one that registers the hook before an edit.
func (p part) probed(s sample) part {
	p.sample = s
	return p
}

// commands returns what the file has its agent run before an edit, and apart from
// those the commands that are registered for that event but cannot refuse a write.
func (p part) commands(file []byte) (commands, idle []string, err error) {
	s, ok := p.content.(settings)
	if !ok {
		return []string{p.runs}, nil, nil
	}
	doc, err := jsonedit.Parse(file)
	if err != nil {
		return nil, nil, err
	}
	h := s.setting.(hooks)
	for _, r := range h.find(doc, h.triggers[0]) {
		if r.limited || h.writeTools != nil && !slices.ContainsFunc(h.writeTools, r.selects) {
			idle = append(idle, r.command)
		} else {
			commands = append(commands, r.command)
		}
	}
	return commands, idle, nil
}

// An Outdated is a file that registers the hook otherwise than [Install] would leave it.
type Outdated struct{ Agent, File string }

// FindOutdated lists the files in which an earlier release registered the hook, or
// from which a part of it has been taken.
func FindOutdated(root fs.FS) (found []Outdated) {
	p := &plan{root: root}
	for _, a := range alphabetical() {
		for _, part := range a.setup(p).parts {
			file := p.peek(part.path)
			if part.what != whatHook || part.unused || !bytes.Contains(file, []byte(hookCommand)) {
				continue
			}
			if current, err := part.add(file); err == nil && !bytes.Equal(current, file) {
				found = append(found, Outdated{Agent: a.name(), File: part.path})
			}
		}
	}
	return found
}

// Denied reports whether the agent would take the command's result as a refusal.
func (p Probe) Denied(stdout []byte, exit int) bool {
	e, err := Read(bytes.NewReader(p.Payload), Hint{Agent: p.Agent})
	if err != nil {
		return false
	}
	a, _ := named(e.Agent)
	want := a.reply(e, Answer{Deny: anyText})
	if want.json == nil {
		return exit == 2
	}
	return exit == 0 && matches(json.RawMessage(encode(want.json)), stdout)
}

const anyText = "*"

// matches reports whether got has all that want has, where anyText stands for
// any string but the empty one.
func matches(want, got json.RawMessage) bool {
	if string(want) == encode(anyText) {
		return len(got) > 2 && got[0] == '"'
	}
	var w, g object
	if !strings.HasPrefix(string(want), "{") {
		return bytes.Equal(want, got)
	}
	if json.Unmarshal(want, &w) != nil || json.Unmarshal(got, &g) != nil {
		return false
	}
	for key := range w {
		if !matches(w[key], g[key]) {
			return false
		}
	}
	return true
}

// IsDuplicate reports whether the event came by way of Claude Code's settings from
// an agent that has a hook of its own in the repository, and calls both. The
// hook can then leave it to the other call, and not say everything twice.
func (e Event) IsDuplicate(root fs.FS) bool {
	if !e.viaClaude {
		return false
	}
	p := &plan{root: root}
	a, _ := named(e.Agent)
	return slices.ContainsFunc(a.setup(p).parts, func(part part) bool {
		file := p.peek(part.path)
		if part.sample == nil || !bytes.Contains(file, []byte(`"version"`)) { // the agent ignores a file with none
			return false
		}
		commands, _, _ := part.commands(file) // a broken file runs none
		// A command that does not name the agent may be this very call.
		unnamed := func(command string) bool { return !strings.Contains(command, "--agent") }
		return len(commands) > 0 && !slices.ContainsFunc(commands, unnamed)
	})
}
