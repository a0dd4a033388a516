package agent

import (
	"fmt"
	"slices"
	"strings"
)

// windsurf is the Windsurf editor, now Devin Desktop. It has two agents:
// Cascade, which understands only exit codes, and Devin, which has Claude
// Code's envelope and answers around tools of its own.
type windsurf struct{}

const devin variant = "devin"

// cascadeExit is the exit code that the registered command turns into the 2
// that Cascade listens for. The hook cannot use 2 itself: a crash would block.
const cascadeExit = 42

func (windsurf) name() string        { return "windsurf" }
func (windsurf) variables() []string { return nil }
func (windsurf) keys(Machine) []key  { return nil }

func (w windsurf) recognizes(p object, hint Hint) bool {
	if p.has("agent_action_name") {
		return true
	}
	tool := p.str("tool_name")
	known := slices.Contains([]string{"write", "edit", "notebook_edit", "apply_patch", "exec", ""}, tool) ||
		strings.HasPrefix(tool, "mcp__") && !p.has("prompt_id")
	return known && p.has("hook_event_name") && (hint.Agent == w.name() || hint.hasEnv("DEVIN_PROJECT_DIR"))
}

func (w windsurf) event(p object, hint Hint) (Event, error) {
	if !p.has("agent_action_name") {
		return w.devinEvent(p, hint)
	}
	e := Event{Session: p.str("trajectory_id")}
	action := p.str("agent_action_name")
	in := p.obj("tool_info")
	switch action {
	case "pre_write_code", "pre_run_command", "pre_mcp_tool_use":
		e.Moment = Before
	case "post_write_code", "post_run_command", "post_mcp_tool_use":
		e.Moment = After
	}
	switch action {
	case "pre_write_code", "post_write_code":
		e.edit(in.str("file_path"), claudeSteps(in)...)
	case "pre_run_command", "post_run_command":
		e.chdir(in.str("cwd"))
		e.hostShell(in.str("command_line"))
	case "pre_mcp_tool_use", "post_mcp_tool_use":
		e.foreign(in.str("mcp_tool_name"), in.obj("mcp_tool_arguments"))
	}
	return e, nil
}

func (windsurf) devinEvent(p object, hint Hint) (e Event, err error) {
	e = claudeEnvelope(p, hint)
	e.variant = devin
	if !e.atTool() {
		return e, nil
	}
	switch in := p.obj("tool_input"); p.str("tool_name") {
	case "write", "edit":
		e.edit(in.str("file_path"), claudeSteps(in)...)
	case "notebook_edit":
		e.edit(in.str("notebook_path", "file_path"), sketch(in.str("new_source")))
	case "apply_patch":
		err = e.patch(in.str("patch", "input", "command"))
	case "exec":
		e.chdir(in.str("workdir"))
		e.hostShell(in.str("command"))
	default:
		e.mcp(p.str("tool_name"), in)
	}
	return e, err
}

func (windsurf) channels(e Event) channels {
	if e.variant != devin {
		return channels{deny: e.Moment == Before, advice: e.Moment == After, notice: true}
	}
	c := usualChannels(e.Moment)
	c.advice = c.advice && e.Moment != Before
	c.notice = false
	return c
}

func (windsurf) reply(e Event, a Answer) reply {
	if e.variant == devin {
		return reply{json: claudeAnswer(e, a)}
	}
	var r reply
	if a.Notice != "" {
		r.stdout = a.Notice + "\n"
	}
	// After a tool there is nothing left to block, and the agent just reads it.
	if text := a.Deny + a.Advice; text != "" {
		r.stderr = text + "\n"
		r.exit = cascadeExit
	}
	return r
}

func (w windsurf) setup(*plan) setup {
	const flags = " --agent windsurf"
	const tools = "^(write|edit|notebook_edit|apply_patch|exec)$"
	const more = "^mcp__"
	cascade := hooks{
		under: []string{"hooks"},
		triggers: []trigger{{event: "pre_write_code"}, {event: "post_write_code"}, {event: "pre_run_command"}, {event: "post_run_command"},
			{event: "pre_mcp_tool_use"}, {event: "post_mcp_tool_use"}},
		handler: func(trigger) handler {
			return handler{
				Command:    fmt.Sprintf("sh -c '%s; [ $? -eq %d ] && exit 2; exit 0'", hookCommand+flags, cascadeExit),
				PowerShell: fmt.Sprintf("try { %s } catch {}; if ($LASTEXITCODE -eq %d) { exit 2 }; exit 0", hookCommand+flags, cascadeExit),
				ShowOutput: true,
			}
		},
	}
	local := groupedHooks(handler{Type: "command", Command: failOpen(flags), Timeout: hookTimeout},
		trigger{"PreToolUse", tools, more}, trigger{"PostToolUse", tools, more}, trigger{event: "SessionStart"}, trigger{event: "Stop"})
	local.under = nil
	local.writeTools = []string{"write"}
	return setup{
		markers: []string{".windsurf", ".windsurfrules", ".devin"},
		parts: skills(sharedSkills,
			hookPart(".windsurf/hooks.json", cascade).probed(w.sample),
			hookPart(".devin/hooks.v1.json", local).probed(claudeSample("write")),
			rules(sharedRules)),
		steps: []string{"Windsurf: MCP servers are set per user. Add " + serverByHand + " to mcpServers in ~/.codeium/windsurf/mcp_config.json."},
	}
}

func (windsurf) sample(session, _, path, text string) string {
	return fmt.Sprintf(`{"agent_action_name":"pre_write_code","trajectory_id":%s,`+
		`"tool_info":{"file_path":%s,"edits":[{"old_string":"","new_string":%s}]}}`, session, path, text)
}
