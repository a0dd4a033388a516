package agent

import (
	"fmt"
	"slices"
	"strings"
)

// opencode is OpenCode. It has no command hooks, so a plugin passes the
// arguments of its own hooks on, and acts on answers in Claude Code's form.
type opencode struct{ claude }

func (opencode) name() string        { return "opencode" }
func (opencode) variables() []string { return []string{"OPENCODE"} }

func (opencode) recognizes(p object, _ Hint) bool {
	return p.has("directory") && (p.has("input") || p.has("event"))
}

func (o opencode) event(p object, hint Hint) (e Event, err error) {
	e = claudeEnvelope(p, hint)
	call := p.obj("input")
	if call == nil {
		call = p.obj("event").obj("properties")
	}
	e.Session = call.str("sessionID")
	if root := p.str("root_session_id"); root != "" && root != e.Session {
		e.Subagent = e.Session
		e.Session = root
	}
	e.chdir(p.str("directory"))
	switch {
	case e.native == "session.created" && e.Subagent == "":
		e.Moment = Start
	case e.native == "session.compacted":
		e.Moment = Start
		e.compacted = true
	case e.native == "session.idle" && e.Subagent == "":
		e.Moment = Stop
	}
	if !e.atTool() {
		return e, nil
	}
	in := call.obj("args")
	if in == nil {
		in = p.obj("output").obj("args")
	}
	switch path := in.str("filePath"); call.str("tool") {
	case "write":
		e.edit(path, write(in.str("content")))
	case "edit":
		e.edit(path, replace{
			old: in.str("oldString"),
			new: in.str("newString"),
			all: in.flag("replaceAll"),
		})
	case "multiedit":
		for _, each := range in.list("edits") {
			e.edit(path, replace{
				old: each.str("oldString"),
				new: each.str("newString"),
				all: each.flag("replaceAll"),
			})
		}
	case "apply_patch", "patch":
		err = e.patch(in.str("patchText"))
	case "bash":
		e.chdir(in.str("workdir"))
		e.hostShell(in.str("command"))
	default:
		if !slices.Contains(o.quietTools(), call.str("tool")) {
			e.foreign(call.str("tool"), in)
		}
	}
	return e, err
}

// quietTools are OpenCode's own that write no file. Those of plugins and MCP servers bear no mark.
func (opencode) quietTools() []string {
	return []string{"read", "glob", "grep", "list", "lsp", "webfetch", "websearch", "codesearch", "todoread", "todowrite",
		"task", "batch", "skill", "question", "plan_enter", "plan_exit", "invalid"}
}

func (o opencode) setup(*plan) setup {
	source := strings.Replace(asset("opencode.js"), "new Set(/* quiet tools */)", "new Set("+encode(o.quietTools())+")", 1)
	plugin := part{path: ".opencode/plugins/byleave.js", what: whatHook, content: ownFile{text: source}, runs: hookCommand + " --agent opencode"}
	// OpenCode merges this file with the user's own, and would write $schema
	// into it if it had none.
	entry := server{"mcp", `{"type":"local","command":["byleave","mcp"]}`}
	config := part{path: ".opencode/opencode.json", what: whatServer, content: settings{
		setting:       entry,
		key:           entry.under,
		requiredKey:   "$schema",
		requiredValue: `"https://opencode.ai/config.json"`,
	}}
	return setup{
		markers: []string{".opencode", "opencode.json", "opencode.jsonc"},
		parts:   skills(sharedSkills, plugin.probed(o.sample), config, rules(sharedRules)),
	}
}

func (opencode) keys(Machine) []key {
	return []key{{variable: "OPENCODE_PURE"}, {variable: "OPENCODE_DISABLE_PROJECT_CONFIG"}}
}

func (opencode) sample(session, dir, path, text string) string {
	return fmt.Sprintf(`{"hook_event_name":"PreToolUse","input":{"tool":"write","sessionID":%s},"directory":%s,`+
		`"output":{"args":{"filePath":%s,"content":%s}}}`, session, dir, path, text)
}
