package agent

import (
	"fmt"
	"path/filepath"
	"slices"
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
	default:
		e.mcp(p.str("tool_name"), p.obj("tool_input"))
	}
	return e, err
}

const codexHooksFile = ".codex/hooks.json"

func (codex) hooks() hooks {
	const flags = " --agent codex"
	const tools = "Edit|Write|Bash" // the first two select apply_patch
	const more = "mcp__.*"
	h := groupedHooks(handler{
		Type: "command", Command: failOpen(flags), Timeout: hookTimeout,
		CommandWindows: `cmd /c "` + hookCommand + flags + ` 2>nul || exit 0"`,
	}, trigger{"PreToolUse", tools, more}, trigger{"PostToolUse", tools, more}, trigger{event: "SessionStart"}, trigger{event: "Stop"})
	h.writeTools = []string{"apply_patch", "Edit", "Write"}
	h.reviewed = true
	return h
}

func (c codex) setup(*plan) setup {
	entry := block{
		begin: "# byleave:begin",
		text:  "[mcp_servers.byleave]\ncommand = \"byleave\"\nargs = [\"mcp\"]\n",
		end:   "# byleave:end",
	}
	return setup{
		markers: []string{".codex", sharedRules},
		parts: skills(sharedSkills,
			hookPart(codexHooksFile, c.hooks()).rejecting(comments|byteOrderMark).probed(c.sample),
			part{path: ".codex/config.toml", what: whatServer, content: codexServer{entry}},
			rules(sharedRules)),
		steps: []string{"Codex: each user must trust the project, then approve byleave's hooks under /hooks. Until then Codex skips them without a word."},
	}
}

func (c codex) keys(m Machine) []key {
	system := bySystem("/etc/codex", "/etc/codex", filepath.Join(m.Getenv("ProgramData"), "OpenAI", "Codex"))
	user := m.inHome("CODEX_HOME", ".codex", "config.toml")
	required := within(system, "requirements.toml")
	all := slices.Concat(within(system, "config.toml"), user, m.inRepo(".codex/config.toml"), within(system, "managed_config.toml"), required)
	keys := []key{
		whenFalse(all, "features", "hooks"),
		whenFalse(all, "features", "codex_hooks"),
		whenTrue(required, "allow_managed_hooks_only"),
		{path: []string{"projects", m.Root, "trust_level"}, off: []string{`"untrusted"`}, files: user},
	}
	// /hooks switches off one handler, which it names by its place in the file.
	h := c.hooks()
	file := filepath.Join(m.Root, codexHooksFile)
	for _, r := range h.find(m.parse(file), h.triggers[0]) {
		place := r.handler[len(h.under)+1:]
		name := file + ":pre_tool_use:" + place[0] + ":" + place[len(place)-1]
		keys = append(keys, whenFalse(user, "hooks", "state", name, "enabled"))
	}
	return keys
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
