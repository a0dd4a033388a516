package agent

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
)

// claude is Claude Code. Its payloads and answers are what others imitate, so the
// other agents' files build on this one.
type claude struct{}

func (claude) name() string                 { return "claude" }
func (claude) variables() []string          { return []string{"CLAUDECODE"} }
func (claude) recognizes(object, Hint) bool { return true }
func (claude) channels(e Event) channels    { return usualChannels(e.Moment) }

func (claude) event(p object, hint Hint) (Event, error) {
	e := claudeEnvelope(p, hint)
	if !e.atTool() {
		return e, nil
	}
	switch in := p.obj("tool_input"); p.str("tool_name") {
	case "Write", "Edit", "MultiEdit":
		e.edit(in.str("file_path"), claudeSteps(in)...)
	case "NotebookEdit":
		e.edit(in.str("notebook_path"), cellEdit{
			id:     in.str("cell_id"),
			mode:   in.str("edit_mode"),
			kind:   in.str("cell_type"),
			source: in.str("new_source"),
		})
	case "Bash":
		e.bash(in.str("command"))
		e.Background = in.flag("run_in_background")
	case "PowerShell":
		e.Shell = true
		e.Background = in.flag("run_in_background")
	case "Monitor":
		if in.has("command") { // or else it listens to a socket
			e.bash(in.str("command"))
			e.Background = true
		}
	default:
		e.mcp(p.str("tool_name"), in)
		// A server does not follow the shell's cd.
		for i, edit := range e.Edits {
			if project := hint.env("CLAUDE_PROJECT_DIR"); project != "" && filepath.IsLocal(hint.localPath(edit.Path)) {
				e.Edits[i].Path = filepath.Join(project, edit.Path)
			}
		}
	}
	return e, nil
}

// claudeEnvelope reads all of a payload in Claude Code's format but the tool.
func claudeEnvelope(p object, hint Hint) Event {
	e := Event{
		Session:    p.str("session_id"),
		Subagent:   p.str("agent_id"),
		StopActive: p.flag("stop_hook_active"),
		native:     cmp.Or(p.str("hook_event_name"), hint.Event),
	}
	e.chdir(p.str("cwd"))
	switch e.native {
	case "SessionStart":
		e.Moment = Start
		e.compacted = p.str("source") == "compact"
	case "PreToolUse":
		e.Moment = Before
	case "PostToolUse", "PostToolUseFailure": // a command can write files and then fail
		e.Moment = After
	case "Stop":
		if e.Subagent == "" {
			e.Moment = Stop
		}
	}
	return e
}

// claudeSteps reads the arguments of Write, Edit or MultiEdit.
func claudeSteps(in object) (steps []step) {
	switch {
	case in.has("edits"):
		for _, each := range in.list("edits") {
			steps = append(steps, claudeSteps(each)...)
		}
		return steps
	case in.has("old_string") || in.has("new_string"):
		return []step{replace{
			old: in.str("old_string"),
			new: in.str("new_string"),
			all: in.flag("replace_all"),
		}}
	}
	return []step{write(in.str("content"))}
}

// claudeOutput must gain no key that Codex does not know, or Codex discards
// the denial that comes with it.
type claudeOutput struct {
	verdict
	SystemMessage string         `json:"systemMessage,omitempty"`
	Specific      claudeSpecific `json:"hookSpecificOutput,omitzero"`
}

type claudeSpecific struct {
	Event string `json:"hookEventName"`
	permission
	verdict
}

// A permission is the answer to a tool call.
type permission struct {
	Permission string `json:"permissionDecision,omitempty"`
	Why        string `json:"permissionDecisionReason,omitempty"`
	Context    string `json:"additionalContext,omitempty"`
}

// A verdict is the answer to a stop.
type verdict struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

func claudeAnswer(e Event, a Answer) claudeOutput {
	out := claudeOutput{SystemMessage: a.Notice}
	switch {
	case a.Deny != "" && e.Moment == Stop:
		out.verdict = verdict{"block", a.Deny}
	case a.Deny != "":
		out.Specific = claudeSpecific{Event: e.native, permission: permission{Permission: "deny", Why: a.Deny}}
	case a.Advice != "":
		out.Specific = claudeSpecific{Event: e.native, permission: permission{Context: a.Advice}}
	}
	return out
}

func (claude) reply(e Event, a Answer) reply { return reply{json: claudeAnswer(e, a)} }

func (c claude) setup(p *plan) setup {
	const shells = "Bash|PowerShell"
	const tools = "Edit|Write|MultiEdit|NotebookEdit|" + shells
	const more = "Monitor|mcp__.*"
	// No --agent, since other agents run this file too.
	h := groupedHooks(handler{Type: "command", Command: failOpen(""), Timeout: hookTimeout},
		trigger{"PreToolUse", tools, more}, trigger{"PostToolUse", tools, more}, trigger{"PostToolUseFailure", shells, more},
		trigger{event: "SessionStart"}, trigger{event: "Stop"})
	h.writeTools = []string{"Write"}
	// Without these it asks before each question, or refuses where nobody can
	// answer. The tool that writes, declare, is left to the user's permission.
	const file, tool = ".claude/settings.json", "mcp__byleave__get_"
	allowed := stringList{[]string{"permissions", "allow"},
		[]string{tool + "blast_radius", tool + "why_context", tool + "context_for_task", tool + "pr_impact", tool + "board", tool + "collisions"}}
	return setup{
		markers: []string{".claude", "CLAUDE.md"},
		parts: append(skills(".claude/skills",
			hookPart(file, h).rejecting(comments).probed(claudeSample("Write")),
			part{path: file, what: whatTools, content: settings{setting: allowed}},
			serverPart(".mcp.json", "mcpServers", stdioServer).rejecting(comments),
		), c.rules(p)...),
		steps: []string{"Claude Code: start it in the repository's root, since from a subdirectory it runs no project hooks, " +
			"and trust the folder and the byleave MCP server when it asks."},
	}
}

func (claude) keys(m Machine) []key {
	system := bySystem("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)
	dropIns, _ := filepath.Glob(filepath.Join(system, "managed-settings.d", "*.json")) // the pattern is well formed
	managed := append(within(system, "managed-settings.json"), dropIns...)
	all := slices.Concat(m.inHome("CLAUDE_CONFIG_DIR", ".claude", "settings.json"),
		m.inRepo(".claude/settings.json", ".claude/settings.local.json"), managed)
	return []key{
		whenTrue(all, "disableAllHooks"),
		whenTrue(managed, "allowManagedHooksOnly"),
		{path: []string{"strictPluginOnlyCustomization"}, off: []string{"true", `"hooks"`}, files: managed},
		{variable: "CLAUDE_CODE_SIMPLE"},
		{variable: "CLAUDE_CODE_SAFE_MODE"},
	}
}

// rules picks the rule file. Claude Code reads AGENTS.md only while there is no
// CLAUDE.md, and old versions never do, so a CLAUDE.md that byleave makes
// beside an AGENTS.md imports it.
func (claude) rules(p *plan) []part {
	const imports = "@" + sharedRules
	top := rules("CLAUDE.md")
	inner := rules(".claude/CLAUDE.md")
	shared := rules(sharedRules)
	own := p.usersRules(top.path)
	topPath, _ := p.resolve(top.path)
	sharedPath, _ := p.resolve(shared.path)
	inner.unused = true
	shared.unused = true
	switch {
	case topPath == sharedPath:
	case bytes.Contains(own, []byte(imports)):
		top.unused = true
		shared.unused = false
	case p.peek(top.path) == nil && p.peek(inner.path) != nil:
		top.unused = true
		inner.unused = false
	case own == nil && p.peek(shared.path) != nil, bytes.Contains(p.peek(top.path), []byte(imports)):
		top.content = markdownBlock(imports + "\n")
		shared.unused = false
	}
	return []part{top, inner, shared}
}

func claudeSample(tool string) sample {
	return func(session, dir, path, text string) string {
		return fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":%s,"cwd":%s,`+
			`"tool_name":%q,"tool_input":{"file_path":%s,"content":%s}}`, session, dir, tool, path, text)
	}
}
