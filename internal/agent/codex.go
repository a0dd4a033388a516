package agent

// codex is OpenAI's Codex CLI. It edits only through apply_patch, and takes
// Claude Code's answers.
type codex struct{ claude }

func (codex) name() string        { return "codex" }
func (codex) variables() []string { return []string{"CODEX_THREAD_ID", "CODEX_SANDBOX"} }

func (c codex) sent(p object, hint Hint) bool {
	// At session start there is no turn yet, and nothing else to go by.
	return p.has("turn_id") || hint.Agent == c.name() && !p.has("tool_name") && !p.has("timestamp")
}

func (codex) event(p object, hint Hint) (e Event, err error) {
	if e = claudeEnvelope(p, hint); !e.atTool() {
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
