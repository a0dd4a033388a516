package agent

import (
	"bytes"
	"fmt"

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
	// One command has to fail open in both bash and PowerShell.
	h := groupedHooks(handler{Name: "byleave", Type: "command", Command: hookCommand + " --agent gemini; exit 0", Timeout: hookTimeout * 1000},
		trigger{"BeforeTool", tools}, trigger{"AfterTool", tools}, trigger{event: "SessionStart"}, trigger{event: "AfterAgent"})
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

func (gemini) sample(session, dir, path, text string) string {
	return fmt.Sprintf(`{"hook_event_name":"BeforeTool","session_id":%s,"cwd":%s,`+
		`"tool_name":"write_file","tool_input":{"file_path":%s,"content":%s}}`, session, dir, path, text)
}
