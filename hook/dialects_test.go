package hook_test

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox/team"
)

func TestEveryAgentInItsDialect(t *testing.T) {
	s := begin(t, team.Spec{Rules: files{"no-todos": noTodos, "no-logs": "---\nlevel: advisory\ndetect: {pattern: console.log}\n---\n"}})
	const deny, context = `"permissionDecision":"deny"`, `"additionalContext"`
	for _, agent := range []struct {
		name, before, after, payload string
		refusal, advice              string // how each is marked; none for an exit code
		lateAdvice, noNudge          bool
	}{
		{name: "codex", before: "PreToolUse", after: "PostToolUse", refusal: deny, advice: context,
			payload: `{"hook_event_name":"EVENT","session_id":"WHO","turn_id":"t","cwd":"DIR","tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Add File: PATH\n+TEXT\n*** End Patch"}}`},
		{name: "gemini", before: "BeforeTool", after: "AfterTool", refusal: `"decision":"deny"`, advice: context, lateAdvice: true,
			payload: `{"hook_event_name":"EVENT","session_id":"WHO","timestamp":"t","cwd":"DIR","tool_name":"write_file","tool_input":{"file_path":"PATH","content":"TEXT"}}`},
		{name: "copilot", before: "toolless", after: "toolResult", refusal: deny, advice: context,
			payload: `{"sessionId":"WHO","timestamp":1,"cwd":"DIR","EVENT":{},"toolName":"create","toolArgs":{"path":"DIR/PATH","file_text":"TEXT"}}`},
		{name: "vscode", before: "PreToolUse", after: "PostToolUse", refusal: deny, advice: context,
			payload: `{"hook_event_name":"EVENT","session_id":"WHO","timestamp":"t","cwd":"DIR","tool_use_id":"u","tool_name":"create_file","tool_input":{"filePath":"DIR/PATH","content":"TEXT"}}`},
		{name: "cursor", before: "preToolUse", after: "postToolUse", refusal: `"permission":"deny"`, advice: `"additional_context"`,
			payload: `{"hook_event_name":"EVENT","cursor_version":"1","conversation_id":"WHO","workspace_roots":["DIR"],"tool_name":"Write","tool_input":{"file_path":"PATH","content":"TEXT"}}`},
		{name: "opencode", before: "PreToolUse", after: "PostToolUse", refusal: deny, advice: context,
			payload: `{"hook_event_name":"EVENT","directory":"DIR","input":{"tool":"write","sessionID":"WHO"},"output":{"args":{"filePath":"DIR/PATH","content":"TEXT"}}}`},
		{name: "cline", before: "reToolUse", after: "ostToolUse", refusal: `"cancel":true`, advice: `"contextModification"`, noNudge: true,
			payload: `{"clineVersion":"3","hookName":"PEVENT","taskId":"WHO","workspaceRoots":["DIR"],"pEVENT":{"toolName":"write_to_file","parameters":{"path":"PATH","content":"TEXT"}}}`},
		{name: "windsurf", before: "pre_write_code", after: "post_write_code", lateAdvice: true,
			payload: `{"agent_action_name":"EVENT","trajectory_id":"WHO","tool_info":{"file_path":"DIR/PATH","edits":[{"old_string":"","new_string":"TEXT"}]}}`},
	} {
		s.run(agent.name, func(s *chat) {
			send := func(event, path, text string) output {
				return s.send(strings.NewReplacer("EVENT", event, "WHO", agent.name, "DIR", s.Dir, "PATH", path, "TEXT", text).Replace(agent.payload))
			}
			want := func(out output, mark, text string) {
				s.t.Helper()
				ok := out.exit == 0 && strings.Contains(out.stdout, mark) && strings.Contains(out.stdout, text)
				switch {
				case text == "" && agent.name == "cursor":
					ok = out == output{stdout: "{}\n"}
				case text == "":
					ok = out == output{}
				case mark == "":
					ok = out.exit == 42 && strings.Contains(out.stderr, text)
				case mark == agent.advice:
					ok = ok && !strings.Contains(out.stdout, agent.refusal)
				}
				if !ok {
					s.t.Errorf("want %s with %q, got %+v", mark, text, out)
				}
			}
			want(send(agent.before, "infra/new.tf", "x"), agent.refusal, blocked)
			want(send(agent.before, "a.txt", "x"), "", "")
			if out := send(agent.before, "a.txt", "TODO"); agent.noNudge {
				want(out, agent.advice, "no-todos")
			} else {
				want(out, agent.refusal, nudged)
			}
			want(send(agent.before, "a.txt", "TODO"), "", "")

			early := send(agent.before, "b.txt", "console.log")
			late := send(agent.after, "b.txt", "console.log")
			if agent.lateAdvice {
				early, late = late, early
			}
			want(early, agent.advice, "no-logs")
			want(late, "", "")
		})
	}
}

func TestPatchIsRefusedWhole(t *testing.T) {
	s := begin(t, team.Spec{})
	s.event("PreToolUse", object{"turn_id": "t", "tool_name": "apply_patch", "tool_input": object{
		"command": "*** Begin Patch\n*** Update File: src/a.ts\n*** Move to: infra/a.ts\n@@\n-const a = 1\n+const a = 2\n*** End Patch",
	}}).refuses(blocked, "infra/a.ts is protected")
}
