package agent

import (
	"fmt"
	"strings"
)

// codex is OpenAI's Codex CLI. It edits only through apply_patch, and takes
// Claude Code's answers.
type codex struct{ claude }

func (codex) name() string        { return "codex" }
func (codex) variables() []string { return []string{"CODEX_THREAD_ID", "CODEX_SANDBOX"} }

func (c codex) recognizes(p object, hint Hint) bool {
	// At session start there is no turn yet, and nothing else to go by.
	return p.has("turn_id") || hint.Agent == c.name() && !p.has("tool_name") && !p.has("timestamp")
}

func (codex) event(p object, hint Hint) (e Event, err error) {
	e = claudeEnvelope(p, hint)
	if !e.atTool() {
		return e, nil
	}
	switch p.str("tool_name") {
	case "apply_patch":
		err = e.patch(p.obj("tool_input").str("command"))
	case "Bash":
		e.hostShell(p.obj("tool_input").str("command"))
	}
	return e, err
}

func (c codex) setup(*plan) setup {
	const flags = " --agent codex"
	const tools = "Edit|Write|Bash" // the first two select apply_patch
	h := groupedHooks(handler{
		Type: "command", Command: failOpen(flags), Timeout: hookTimeout,
		CommandWindows: `cmd /c "` + hookCommand + flags + ` 2>nul || exit 0"`,
	}, trigger{"PreToolUse", tools}, trigger{"PostToolUse", tools}, trigger{event: "SessionStart"}, trigger{event: "Stop"})
	entry := block{
		begin: "# byleave:begin",
		text:  "[mcp_servers.byleave]\ncommand = \"byleave\"\nargs = [\"mcp\"]\n",
		end:   "# byleave:end",
	}
	return setup{
		markers: []string{".codex", sharedRules},
		parts: skills(sharedSkills,
			hookPart(".codex/hooks.json", h).rejecting(comments|byteOrderMark).probed(c.sample),
			part{path: ".codex/config.toml", what: whatServer, content: codexServer{entry}},
			rules(sharedRules)),
		steps: []string{"Codex: each user must trust the project, then approve byleave's hooks under /hooks. Until then Codex skips them without a word."},
	}
}

// A codexServer is a block that defines a TOML table, which may be done only once.
type codexServer struct{ block }

func (s codexServer) add(file []byte) ([]byte, error) {
	theirs, err := s.remove(file)
	if err != nil {
		return nil, err
	}
	bare := strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "", bom, "").Replace(string(theirs))
	for line := range strings.Lines(bare) {
		switch key := strings.TrimPrefix(strings.TrimPrefix(line, "["), "mcp_servers."); {
		case strings.HasPrefix(key, "byleave]"), strings.HasPrefix(key, "byleave="), strings.HasPrefix(key, "byleave."):
			return file, nil
		case strings.HasPrefix(line, "mcp_servers="):
			return nil, leftAlone(`its mcp_servers is an inline table. Add to it: byleave = { command = "byleave", args = ["mcp"] }`)
		}
	}
	return s.block.add(file)
}

func (codex) sample(session, dir, path, text string) string {
	// A JSON string without its quotes can be set into another.
	patch := fmt.Sprintf(`"*** Begin Patch\n*** Add File: %s\n+%s*** End Patch\n"`, path[1:len(path)-1], text[1:len(text)-1])
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":%s,"turn_id":"1","cwd":%s,`+
		`"tool_name":"apply_patch","tool_input":{"command":%s}}`, session, dir, patch)
}
