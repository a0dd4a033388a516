package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// cline is the Cline extension and its CLI. A denial ends the whole run, and
// nothing can be said at its end.
type cline struct{}

func (cline) name() string { return "cline" }

// CLINE_ACTIVE is set only in the terminals that Cline opens for itself.
func (cline) variables() []string { return []string{"CLINE_ACTIVE"} }

func (cline) recognizes(p object, _ Hint) bool {
	return p.has("clineVersion") || p.has("hookName") && p.has("taskId")
}

func (c cline) event(p object, hint Hint) (e Event, err error) {
	e.Session = cmp.Or(p.obj("sessionContext").str("rootSessionId"), p.str("taskId"))
	if p.str("parent_agent_id") != "" {
		e.Subagent = p.str("agent_id")
	}
	e.chdir(p.first("workspaceRoots"))

	// The extension describes a call in one member, and the CLI in another too.
	var extension, cli object
	switch cmp.Or(p.str("hookName"), hint.Event) {
	case "TaskStart", "TaskResume", "agent_start", "agent_resume":
		e.Moment = Start
	case "PreToolUse", "tool_call":
		e.Moment = Before
		extension = p.obj("preToolUse")
		cli = p.obj("tool_call")
	case "PostToolUse", "tool_result":
		e.Moment = After
		extension = p.obj("postToolUse")
		cli = p.obj("tool_result")
	}
	in := cli.obj("input")
	if in == nil {
		in = extension.obj("parameters")
	}
	name := cmp.Or(cli.str("name"), extension.str("toolName"))
	switch path := in.str("path", "absolutePath"); name {
	case "editor":
		if line := embedded[int](in, "insert_line"); line > 0 {
			e.edit(path, insert{line - 1, in.str("new_text")})
		} else {
			e.edit(path, replace{old: in.str("old_text"), new: in.str("new_text")})
		}
	case "write_to_file":
		e.edit(path, write(in.str("content")))
	case "replace_in_file":
		e.edit(path, c.blocks(in.str("diff"))...)
	case "apply_patch":
		err = e.patch(cmp.Or(in.str("input"), cli.str("input")))
	case "run_commands", "execute_command":
		input := cli["input"]
		if !cli.has("input") {
			input = extension["parameters"]
		}
		e.hostShell(c.commands(input)...)
	case "use_mcp_tool":
		e.foreign(in.str("tool_name"), in.obj("arguments"))
	default:
		if _, tool, ok := strings.Cut(name, "__"); ok {
			e.foreign(tool, in)
		}
	}
	return e, err
}

// commands reads the input of run_commands: a command line, a program with its
// arguments, a list of either, or an object that holds any of those.
func (c cline) commands(input json.RawMessage) (commands []string) {
	var line string
	var list []json.RawMessage
	var in object
	switch {
	case json.Unmarshal(input, &line) == nil:
		// The extension encodes what is not a string as one.
		if trimmed := strings.TrimSpace(line); trimmed != "" && strings.Contains("[{", trimmed[:1]) && json.Valid([]byte(line)) {
			return c.commands(json.RawMessage(line))
		}
		return []string{line}
	case json.Unmarshal(input, &list) == nil:
	case json.Unmarshal(input, &in) != nil:
	case in.has("commands"):
		list = []json.RawMessage{in["commands"]}
	case in.has("command") || in.has("cmd"):
		return []string{commandLine(in.str("command", "cmd"), embedded[[]string](in, "args"))}
	default: // a list that has been given its indexes as keys
		for i := 0; in.has(strconv.Itoa(i)); i++ {
			list = append(list, in[strconv.Itoa(i)])
		}
	}
	for _, each := range list {
		commands = append(commands, c.commands(each)...)
	}
	return commands
}

// blocks reads the diff of replace_in_file, which is made of these:
//
//	------- SEARCH
//	old lines
//	=======
//	new lines
//	+++++++ REPLACE
func (cline) blocks(diff string) (steps []step) {
	var old, text strings.Builder
	for line := range strings.Lines(diff) {
		switch mark := strings.TrimSpace(line); {
		case len(mark) > 8 && strings.TrimLeft(mark, "-<") == " SEARCH":
			text.Reset()
		case len(mark) > 2 && strings.TrimLeft(mark, "=") == "" && old.Len() == 0:
			old.WriteString(text.String())
			text.Reset()
		case len(mark) > 9 && strings.TrimLeft(mark, "+>") == " REPLACE":
			steps = append(steps, replace{old: old.String(), new: text.String()})
			old.Reset()
			text.Reset()
		default:
			text.WriteString(line)
		}
	}
	if strings.TrimSpace(text.String()) != "" {
		steps = append(steps, sketch(text.String()))
	}
	return steps
}

func (cline) channels(e Event) channels {
	return channels{deny: e.Moment == Before, advice: true, denyEndsRun: true}
}

type clineOutput struct {
	Cancel  bool   `json:"cancel"`
	Error   string `json:"errorMessage,omitempty"`
	Context string `json:"contextModification,omitempty"`
}

func (cline) reply(_ Event, a Answer) reply {
	return reply{json: clineOutput{Cancel: a.Deny != "", Error: a.Deny, Context: a.Advice}}
}

// setup writes scripts, since a Cline hook is a program named after its event.
func (c cline) setup(p *plan) setup {
	const flags = " --agent cline"
	const header = "# " + Signature + ".\n"
	const line = hookCommand + flags + " 2>/dev/null || true"
	s := setup{
		markers: []string{".clinerules", ".cline"},
		parts:   skills(sharedSkills, rules(sharedRules)),
		steps:   []string{"Cline: turn on hooks in its settings, and add " + serverByHand + " to mcpServers in cline_mcp_settings.json."},
	}
	// .clinerules may be a single file, and then only the CLI can have hooks.
	rulesIsFile := p.peek(".clinerules") != nil
	if rulesIsFile {
		s.steps = append(s.steps, "Cline: the extension reads hooks only from a .clinerules folder. "+
			"Move that file into a folder of its name, and run byleave init again.")
	}
	for _, dir := range []string{".clinerules/hooks/", ".cline/hooks/"} {
		unused := rulesIsFile == (dir == ".clinerules/hooks/")
		for _, event := range []string{"PreToolUse", "PostToolUse", "TaskStart", "TaskResume"} {
			instead := "Have it pass its input to " + hookCommand + flags + " and print the answer."
			script := part{path: dir + event, what: whatHook, unused: unused, content: ownFile{"#!/bin/sh\n" + header + line + "\n", instead}}
			if event == "PreToolUse" {
				script.sample = c.sample
				script.runs = "./" + script.path
			}
			s.parts = append(s.parts, script,
				part{path: script.path + ".ps1", what: whatHook, unused: unused, content: ownFile{header + failOpenPowerShell(flags) + "\n", instead}})
		}
	}
	return s
}

func (cline) keys(m Machine) []key {
	state := m.inHome("CLINE_DIR", ".cline", "data/globalState.json")
	if dir := m.Getenv("CLINE_DATA_DIR"); dir != "" {
		state = within(dir, "globalState.json")
	}
	return []key{whenFalse(state, "hooksEnabled")}
}

func (cline) sample(session, dir, path, text string) string {
	return fmt.Sprintf(`{"clineVersion":"0","hookName":"PreToolUse","taskId":%s,"workspaceRoots":[%s],`+
		`"preToolUse":{"toolName":"write_to_file","parameters":{"path":%s,"content":%s}}}`, session, dir, path, text)
}
