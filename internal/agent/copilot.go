package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// copilot is GitHub Copilot: its CLI and cloud agent, and its chat in VS Code.
// The CLI sends camelCase payloads to its own hooks, and to Claude Code's it
// sends Claude's envelope and tool names around its own arguments.
type copilot struct{}

const vscode variant = "vscode"

const copilotHooksFile = ".github/hooks/byleave.json"

func (copilot) name() string        { return "copilot" }
func (copilot) variables() []string { return []string{"COPILOT_CLI", "COPILOT_AGENT"} }

func (copilot) recognizes(p object, _ Hint) bool {
	return p.has("sessionId") || p.has("timestamp") && !p.has("prompt_id")
}

func (c copilot) event(p object, hint Hint) (Event, error) {
	hint.Event = c.eventName(p, hint)
	e := claudeEnvelope(p, hint)
	if e.native == "PreCompact" { // there is no event after it
		e.Moment = Start
		e.compacted = true
	}
	// A subagent has a session id of its own, and stops like the main agent.
	e.Session = p.str("parentAgentId", "parent_agent_id", "sessionId", "session_id")
	e.Subagent = p.str("agentId", "agent_id")
	if e.Moment == Stop && e.Subagent != "" {
		e.Moment = Other
	}
	if c.inVSCode(p, hint) {
		e.variant = vscode
	} else {
		e.viaClaude = hint.Agent == "" && p.has("hook_event_name")
	}
	if !e.atTool() {
		return e, nil
	}
	args := "tool_input"
	if p.has("toolArgs") {
		args = "toolArgs"
	}
	in := p.obj(args)
	if in == nil { // a patch comes as a bare string
		in = object{"input": p[args]}
	}
	err := c.tool(&e, p.str("toolName", "tool_name"), in)
	return e, err
}

// eventName gives Claude Code's name for the event of a camelCase payload,
// which does not name it.
func (copilot) eventName(p object, hint Hint) string {
	switch {
	case p.has("hookEventName") || p.has("hookName"):
		return p.str("hookEventName", "hookName")
	case p.has("toolResult"):
		return "PostToolUse"
	case hint.Event == "agentStop", hint.Event == "" && p.has("stopReason"):
		return "Stop"
	case hint.Event != "":
		return strings.ToUpper(hint.Event[:1]) + hint.Event[1:]
	case p.has("toolName"):
		return "PreToolUse"
	case p.has("source"):
		return "SessionStart"
	}
	return ""
}

func (copilot) inVSCode(p object, hint Hint) bool {
	switch {
	case hint.hasEnv("COPILOT_CLI"):
		return false
	case p.has("sessionId"):
		return p.has("hookEventName")
	case p.has("tool_name"):
		return p.has("tool_use_id")
	}
	return !p.has("stop_reason") && !p.has("initial_prompt")
}

func (c copilot) tool(e *Event, name string, in object) error {
	path := in.str("path", "filePath")
	switch name {
	case "create", "edit", "str_replace", "str_replace_editor", "apply_patch", "Write", "Edit":
		switch {
		case path == "":
			return e.patch(in.str("input", "patch"))
		case in.has("file_text") || name == "create" || name == "Write":
			e.edit(path, write(in.str("file_text")))
		case in.has("insert_line"):
			e.edit(path, insert{member[int](in, "insert_line"), in.str("new_str", "insert_text")})
		case in.str("command") != "view":
			e.edit(path, replace{old: in.str("old_str"), new: in.str("new_str")})
		}
	case "create_file":
		e.edit(path, write(in.str("content")))
	case "replace_string_in_file":
		e.edit(path, replace{old: in.str("oldString"), new: in.str("newString")})
	case "multi_replace_string_in_file":
		for _, each := range in.list("replacements") {
			e.edit(each.str("filePath"), replace{old: each.str("oldString"), new: each.str("newString")})
		}
	case "insert_edit_into_file":
		e.edit(path, sketch(in.str("code")))
	case "edit_notebook_file":
		code := cmp.Or(in.str("newCode"), strings.Join(member[[]string](in, "newCode"), "\n"))
		e.edit(path, cellEdit{id: in.str("cellId"), mode: in.str("editType"), source: code})
	default:
		c.otherTool(e, name, in)
	}
	return nil
}

// otherTool reads the tools that run something, and those of MCP servers, which
// the CLI calls SERVER-TOOL and VS Code mcp_SERVER_TOOL.
func (copilot) otherTool(e *Event, name string, in object) {
	e.Background = in.str("mode") == "async" || in.flag("isBackground") || in.flag("detach")
	switch name {
	case "bash":
		e.bash(in.str("command"))
	case "Bash", "run_in_terminal":
		e.hostShell(in.str("command"))
	case "powershell", "vscode_renameSymbol", "run_notebook_cell", "run_vscode_command", "runTests":
		e.Shell = true
	case "write_bash":
		e.bash(strings.ReplaceAll(in.str("input"), "{enter}", "\n"))
		e.Background = true
	case "send_to_terminal":
		e.hostShell(in.str("command"))
		e.Background = true
	case "write_powershell", "run_task":
		e.Shell = true
		e.Background = true
	case "create_and_run_task":
		task := in.obj("task")
		e.chdir(in.str("workspaceFolder"))
		e.hostShell(commandLine(task.str("command"), embedded[[]string](task, "args")))
		e.Background = true
	default:
		if strings.HasPrefix(name, "mcp_") || strings.Contains(name, "-") {
			e.foreign(name, in)
		}
	}
}

func (copilot) channels(e Event) channels {
	c := usualChannels(e.Moment)
	c.advice = c.advice && e.native != "PreCompact"
	c.notice = e.variant == vscode
	return c
}

func (copilot) reply(e Event, a Answer) reply {
	out := claudeAnswer(e, a)
	switch {
	case e.variant != vscode && e.Moment == Stop:
		return reply{json: out.verdict}
	case e.variant != vscode:
		return reply{json: out.Specific.permission}
	case out.Decision != "":
		out.Specific = claudeSpecific{Event: e.native, verdict: out.verdict}
		out.verdict = verdict{}
	}
	return reply{json: out}
}

func (c copilot) setup(*plan) setup {
	const shells = "bash|powershell|run_in_terminal"
	const tools = "create|edit|str_replace|str_replace_editor|apply_patch|create_file|replace_string_in_file|" +
		"multi_replace_string_in_file|insert_edit_into_file|edit_notebook_file|" + shells
	const more = "write_bash|write_powershell|send_to_terminal|create_and_run_task|run_task|run_notebook_cell|run_vscode_command|" +
		"runTests|vscode_renameSymbol|mcp_.+|.+-.+"
	// The CLI, the cloud agent and VS Code all read this one file.
	h := hooks{
		under: []string{"hooks"},
		triggers: []trigger{{"preToolUse", tools, more}, {"postToolUse", tools, more}, {"postToolUseFailure", shells, more},
			{event: "sessionStart"}, {event: "preCompact"}, {event: "agentStop"}},
		handler: func(t trigger) handler {
			flags := " --agent copilot --event " + t.event
			return handler{Type: "command", Matcher: t.matcher(), Bash: failOpen(flags), PowerShell: failOpenPowerShell(flags), TimeoutSec: hookTimeout}
		},
		writeTools: []string{"create"},
	}
	const instructions = ".github/copilot-instructions.md"
	return setup{
		markers: []string{instructions, ".github/instructions", ".github/hooks", ".github/copilot", ".github/workflows/copilot-setup-steps.yml"},
		parts: skills(sharedSkills,
			versionedHookPart(copilotHooksFile, h).probed(c.sample),
			serverPart(".mcp.json", "mcpServers", stdioServer),
			serverPart(".vscode/mcp.json", "servers", stdioServer),
			rules(instructions)),
		steps: []string{"Copilot: trust the folder, or the CLI skips its hooks. For the cloud agent, install byleave in .github/workflows/copilot-setup-steps.yml."},
	}
}

func (copilot) keys(m Machine) []key {
	cli := slices.Concat(m.inHome("COPILOT_HOME", ".copilot", "config.json", "settings.json"),
		m.inRepo(".claude/settings.json", ".claude/settings.local.json", ".github/copilot/settings.json", ".github/copilot/settings.local.json"))
	user := m.inHome(bySystem("XDG_CONFIG_HOME", "", "APPDATA"), bySystem(".config", "Library/Application Support", "AppData/Roaming"),
		"Code/User/settings.json")
	editor := append(user, m.inRepo(".vscode/settings.json")...)
	return []key{
		whenTrue(cli, "disableAllHooks"),
		whenTrue(m.inRepo(copilotHooksFile), "disableAllHooks"),
		whenFalse(editor, "chat.useHooks"),
		whenFalse(editor, "chat.hookFilesLocations", ".github/hooks"),
	}
}

func (copilot) sample(session, dir, path, text string) string {
	return fmt.Sprintf(`{"sessionId":%s,"timestamp":0,"cwd":%s,"toolName":"create","toolArgs":{"path":%s,"file_text":%s}}`, session, dir, path, text)
}
