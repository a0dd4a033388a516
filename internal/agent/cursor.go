package agent

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
)

// cursor is the Cursor editor and its CLI.
type cursor struct{}

func (cursor) name() string                     { return "cursor" }
func (cursor) variables() []string              { return []string{"CURSOR_AGENT"} }
func (cursor) keys(Machine) []key               { return nil }
func (cursor) recognizes(p object, _ Hint) bool { return p.has("cursor_version") }

func (cursor) event(p object, hint Hint) (e Event, err error) {
	e = Event{
		Session:   p.str("conversation_id", "session_id"),
		Subagent:  p.str("subagent_id"),
		viaClaude: hint.Agent == "",
	}
	e.chdir(p.first("workspace_roots"))
	e.chdir(p.str("cwd"))
	switch cmp.Or(p.str("hook_event_name"), hint.Event) {
	case "sessionStart":
		e.Moment = Start
	case "preCompact": // there is no event after it
		e.Moment = Start
		e.compacted = true
	case "preToolUse":
		e.Moment = Before
	case "postToolUse", "postToolUseFailure":
		e.Moment = After
	case "stop":
		// A turn that the user broke off must not be started again.
		if status := p.str("status"); status != "aborted" && status != "error" {
			e.Moment = Stop
			e.StopActive = member[int](p, "loop_count") > 0
		}
	}
	if !e.atTool() {
		return e, nil
	}
	in := p.obj("tool_input")
	switch path := in.str("file_path", "path"); p.str("tool_name") {
	case "Write", "StrReplace", "Edit":
		e.edit(path, claudeSteps(in)...)
	case "Delete":
		e.Edits = []Edit{{Path: path, Delete: true}}
	case "ApplyPatch":
		err = e.patch(cmp.Or(in.str("patch", "input"), p.str("tool_input")))
	case "Shell":
		e.chdir(in.str("cwd", "working_directory"))
		e.hostShell(in.str("command"))
		e.Background = in.flag("is_background")
	default:
		if tool, ok := strings.CutPrefix(p.str("tool_name"), "MCP:"); ok {
			e.foreign(tool, in)
		}
	}
	return e, err
}

func (cursor) channels(e Event) channels {
	c := usualChannels(e.Moment)
	c.advice = c.advice && !e.compacted
	c.notice = false
	return c
}

type cursorOutput struct {
	Permission   string `json:"permission,omitempty"`
	UserMessage  string `json:"user_message,omitempty"`
	AgentMessage string `json:"agent_message,omitempty"`
	Context      string `json:"additional_context,omitempty"`
	Followup     string `json:"followup_message,omitempty"`
}

func (cursor) reply(e Event, a Answer) reply {
	switch {
	case e.Moment == Stop:
		return reply{json: cursorOutput{Followup: a.Deny}}
	case a.Deny != "":
		// Despite the names, the model's tool error is made from user_message.
		return reply{json: cursorOutput{Permission: "deny", UserMessage: a.Deny, AgentMessage: a.Deny}}
	}
	return reply{json: cursorOutput{Context: a.Advice}}
}

func (c cursor) setup(p *plan) setup {
	const file = ".cursor/hooks.json"
	const tools = "^(Write|StrReplace|Edit|ApplyPatch|Delete|Shell)$"
	const more = "^MCP:"
	h := hooks{
		under: []string{"hooks"},
		triggers: []trigger{{"preToolUse", tools, more}, {"postToolUse", tools, more}, {"postToolUseFailure", "^Shell$", more},
			{event: "sessionStart"}, {event: "preCompact"}, {event: "stop"}},
		// One command has to suit sh, which gets a here-document after it, and on Windows
		// PowerShell, which gets a pipe before it. So it has no wrapper, and needs none:
		// only exit code 2 blocks, and a missing or crashed hook ends with another.
		handler: func(t trigger) handler {
			return handler{Matcher: t.matcher(), Command: hookCommand + " --agent cursor", Timeout: hookTimeout}
		},
		former:     failOpen(""),
		writeTools: []string{"Write"},
	}
	always := "---\ndescription: How byleave guards this repository\nalwaysApply: true\n---\n<!-- " + Signature + ". -->\n\n" + asset("rules.md")
	s := setup{
		markers: []string{".cursor", ".cursorrules"},
		parts: skills(sharedSkills,
			versionedHookPart(file, h).probed(c.sample),
			serverPart(".cursor/mcp.json", "mcpServers", stdioServer),
			part{path: ".cursor/rules/byleave.mdc", what: whatRules, content: ownFile{text: always}}),
	}
	// A rule with only a description is one that the model asks for, like a skill.
	for _, name := range skillNames() {
		text := strings.Replace(asset(name+".md"), "name: "+name, "alwaysApply: false", 1)
		s.parts = append(s.parts, part{path: ".cursor/rules/" + name + ".mdc", what: whatSkill, content: ownFile{text: text}})
	}
	if theirs := p.peek(file); bytes.Contains(theirs, []byte(`"hooks"`)) && !bytes.Contains(theirs, []byte(`"version"`)) {
		s.steps = []string{`Cursor: add "version": 1 to ` + file + ", or it ignores the file."}
	}
	return s
}

func (cursor) sample(session, dir, path, text string) string {
	return fmt.Sprintf(`{"hook_event_name":"preToolUse","cursor_version":"0","conversation_id":%s,"workspace_roots":[%s],`+
		`"tool_name":"Write","tool_input":{"file_path":%s,"content":%s}}`, session, dir, path, text)
}
