package agent

import (
	"bytes"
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
			commands, err := part.commands(file)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", part.path, err)
			}
			payload := part.sample(encode(ProbeSession), encode(dir), encode(editPath), encode(probeText))
			for _, command := range commands {
				probes = append(probes, Probe{
					Agent:   name,
					File:    part.path,
					Command: command,
					Payload: []byte(payload),
					Problem: part.unreadable(a, file),
				})
			}
		}
	}
	return probes, nil
}

// probed marks the part as one that registers the hook before an edit.
func (p part) probed(s sample) part {
	p.sample = s
	return p
}

// commands returns what the file has its agent run before an edit.
func (p part) commands(file []byte) (commands []string, err error) {
	s, ok := p.content.(settings)
	if !ok {
		return []string{p.runs}, nil
	}
	doc, err := jsonedit.Parse(file)
	if err != nil {
		return nil, err
	}
	h := s.setting.(hooks)
	for _, r := range h.find(doc, h.triggers[0]) {
		commands = append(commands, r.command)
	}
	return commands, nil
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
		commands, _ := part.commands(file) // a broken file runs none
		// A command that does not name the agent may be this very call.
		unnamed := func(command string) bool { return !strings.Contains(command, "--agent") }
		return len(commands) > 0 && !slices.ContainsFunc(commands, unnamed)
	})
}
