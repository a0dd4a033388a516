package agent

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/agent/jsonedit"
)

// gemini is Google's Gemini CLI. It does not tell subagents from their parent,
// and has no usable compaction event: PreCompress fires before every request.
type gemini struct{}

func (gemini) name() string        { return "gemini" }
func (gemini) variables() []string { return []string{"GEMINI_CLI"} }

func (g gemini) recognizes(p object, hint Hint) bool {
	switch p.str("hook_event_name") {
	case "BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "PreCompress":
		return true
	case "SessionStart", "SessionEnd":
		return p.has("timestamp") && (hint.Agent == g.name() || hint.hasEnv("GEMINI_SESSION_ID"))
	}
	return false
}

func (gemini) event(p object, hint Hint) (Event, error) {
	e := claudeEnvelope(p, hint)
	switch e.native {
	case "BeforeTool":
		e.Moment = Before
	case "AfterTool":
		e.Moment = After
	case "AfterAgent":
		e.Moment = Stop
	}
	if !e.atTool() {
		return e, nil
	}
	switch in := p.obj("tool_input"); p.str("tool_name") {
	case "write_file":
		e.edit(in.str("file_path"), write(in.str("content")))
	case "replace":
		all := in.flag("allow_multiple") || member[int](in, "expected_replacements") > 1
		e.edit(in.str("file_path"), replace{old: in.str("old_string"), new: in.str("new_string"), all: all})
	case "run_shell_command":
		e.chdir(in.str("dir_path"))
		e.hostShell(in.str("command"))
		e.Background = in.flag("is_background")
	default:
		if name := p.str("tool_name"); strings.HasPrefix(name, "mcp_") || strings.HasPrefix(name, "discovered_tool_") {
			e.foreign(cmp.Or(p.obj("mcp_context").str("tool_name"), name), in)
		}
	}
	return e, nil
}

func (gemini) channels(e Event) channels {
	c := usualChannels(e.Moment)
	c.advice = c.advice && e.Moment != Before
	return c
}

func (gemini) reply(e Event, a Answer) reply {
	if a.Deny != "" && e.Moment == Before {
		return reply{json: claudeOutput{verdict: verdict{"deny", a.Deny}, SystemMessage: a.Notice}}
	}
	return reply{json: claudeAnswer(e, a)}
}

func (g gemini) setup(p *plan) setup {
	const file = ".gemini/settings.json"
	const tools = "^(replace|write_file|run_shell_command)$"
	const more = "^(mcp|discovered_tool)_"
	// One command has to fail open in both bash and PowerShell.
	h := groupedHooks(handler{Name: "byleave", Type: "command", Command: hookCommand + " --agent gemini; exit 0", Timeout: hookTimeout * 1000},
		trigger{"BeforeTool", tools, more}, trigger{"AfterTool", tools, more}, trigger{event: "SessionStart"}, trigger{event: "AfterAgent"})
	h.writeTools = []string{"write_file"}
	own := rules("GEMINI.md")
	shared := rules(sharedRules)
	shared.unused = true
	if doc, err := jsonedit.Parse(p.peek(file)); err == nil && bytes.Contains(doc.Get("context", "fileName"), []byte(sharedRules)) {
		own.unused = true
		shared.unused = false
	}
	return setup{
		markers: []string{".gemini", own.path},
		parts: skills(sharedSkills,
			hookPart(file, h).rejecting(byteOrderMark).probed(g.sample),
			serverPart(file, "mcpServers", `{"command":"byleave","args":["mcp"]}`),
			own, shared),
		steps: []string{"Gemini CLI: trust the folder, and start it in the repository's root, since from a subdirectory it runs no project hooks."},
	}
}

func (gemini) keys(m Machine) []key {
	system := bySystem("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`)
	overrides := cmp.Or(m.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(system, "settings.json"))
	defaults := cmp.Or(m.Getenv("GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(overrides), "system-defaults.json"))
	user := func(name string) []string { return m.inHome("GEMINI_CLI_HOME", "", ".gemini/"+name) }
	all := slices.Concat([]string{defaults}, user("settings.json"), m.inRepo(".gemini/settings.json"), []string{overrides})
	return []key{
		whenFalse(all, "hooksConfig", "enabled"),
		{path: []string{"hooksConfig", "disabled"}, off: []string{`"byleave"`}, files: all, anywhere: true},
		{path: []string{m.Root}, off: []string{`"DO_NOT_TRUST"`}, files: user("trustedFolders.json")},
	}
}

func (gemini) sample(session, dir, path, text string) string {
	return fmt.Sprintf(`{"hook_event_name":"BeforeTool","session_id":%s,"cwd":%s,`+
		`"tool_name":"write_file","tool_input":{"file_path":%s,"content":%s}}`, session, dir, path, text)
}
