package agent

import "cmp"

// claude is Claude Code. Its payloads and answers are the common tongue, so the
// other agents' files build on this one.
type claude struct{}

func (claude) name() string              { return "claude" }
func (claude) variables() []string       { return []string{"CLAUDECODE"} }
func (claude) sent(object, Hint) bool    { return true }
func (claude) channels(e Event) channels { return usualChannels(e.Moment) }

func (claude) event(p object, hint Hint) (Event, error) {
	e := claudeEnvelope(p, hint)
	if !e.atTool() {
		return e, nil
	}
	switch in := p.obj("tool_input"); p.str("tool_name") {
	case "Write", "Edit", "MultiEdit":
		e.edit(in.str("file_path"), claudeSteps(in)...)
	case "NotebookEdit":
		e.edit(in.str("notebook_path"), cellEdit{in.str("cell_id"), in.str("edit_mode"), in.str("cell_type"), in.str("new_source")})
	case "Bash":
		e.bash(in.str("command"))
	case "PowerShell":
		e.Shell = true
	}
	return e, nil
}

// claudeEnvelope reads all of a payload in Claude Code's format but the tool.
func claudeEnvelope(p object, hint Hint) Event {
	e := Event{
		Session:    p.str("session_id"),
		Subagent:   p.str("agent_id"),
		Call:       p.str("tool_use_id"),
		StopActive: p.flag("stop_hook_active"),
		native:     cmp.Or(p.str("hook_event_name"), hint.Event),
	}
	e.chdir(p.str("cwd"))
	switch e.native {
	case "SessionStart":
		e.Moment, e.Compacted = Start, p.str("source") == "compact"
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
		return []step{replace{in.str("old_string"), in.str("new_string"), in.flag("replace_all")}}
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
