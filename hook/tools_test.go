package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/sandbox/team"
)

func mcpTool(name string, input object) tool { return tool{"mcp__files__" + name, input} }

func TestMCPToolIsJudgedByItsArguments(t *testing.T) {
	s := begin(t, team.Spec{})
	path := s.Path("infra/a.tf")
	for _, call := range []tool{
		mcpTool("write_file", object{"path": path, "content": "x"}),
		mcpTool("write_file", object{"path": "file://" + strings.Replace(path, "infra", "%69nfra", 1), "content": ""}),
		mcpTool("edit_file", object{"path": "infra/a.tf", "edits": []object{{"oldText": "1", "newText": "2"}}}),
		mcpTool("replace_symbol_body", object{"relative_path": "infra/a.tf", "name_path": "size", "body": "2"}),
		mcpTool("delete_lines", object{"relative_path": "infra/a.tf", "start_line": 1}),
		mcpTool("search_and_replace", object{"file": path, "search": "1", "replace": "2"}),
		mcpTool("appendToFile", object{"filePath": path, "text": "x"}),
		mcpTool("move_file", object{"source": s.Path("infra"), "destination": s.Path("src/infra")}),
		mcpTool("copy_file", object{"source": "NOTES.md", "destination": "infra/a.tf"}),
		mcpTool("delete_file", object{"path": path}),
		mcpTool("save_document", object{"path": path, "content": "x"}),
		mcpTool("write_multiple_files", object{"files": []object{{"path": "a", "content": "a"}, {"path": path, "content": "x"}}}),
		mcpTool("execute_shell_command", object{"command": "rm a.tf", "cwd": "infra"}),
		{"Write", object{"file_path": "file://localhost" + path, "content": "x"}},
		{"Monitor", object{"command": "echo x > infra/a.tf"}},
	} {
		s.before(call).refuses(blocked, "infra/a.tf is protected")
	}
	s.before(mcpTool("edit_block", object{"file_path": "src/a.ts", "old_string": "1", "new_string": cast})).refuses(blocked, "no-casts")
	for _, call := range []tool{
		mcpTool("read_file", object{"path": path}),
		mcpTool("get_edit_history", object{"path": path}),
		mcpTool("preview_edit", object{"path": path, "content": "x"}),
		mcpTool("lint", object{"path": path, "content": "x"}),
		mcpTool("edit_file", object{"path": path, "dryRun": true, "edits": []object{{"oldText": "1", "newText": "2"}}}),
		mcpTool("copy_file", object{"source": path, "destination": "copy.tf"}),
		mcpTool("create_directory", object{"path": s.Path("infra/new")}),
		mcpTool("create_review_comment", object{"path": "infra/a.tf", "text": "x"}),
		mcpTool("remove_breakpoint", object{"file": path, "line": 1}),
		mcpTool("update", object{"path": path}),
		mcpTool("create_or_update_file", object{"owner": "o", "repo": "r", "path": "infra/a.tf", "content": "x"}),
		mcpTool("exec", object{"host": "db1", "command": "rm infra/a.tf"}),
		mcpTool("write_file", object{"path": path, "content": s.Read("infra/a.tf")}),
		mcpTool("write_file", nil),
	} {
		s.before(call).silent()
		s.after(call).silent()
	}
	s.stop().silent()

	s.Extra = []string{"CLAUDE_PROJECT_DIR=" + s.Dir}
	s.from(s.Path("src")).before(mcpTool("write_file", object{"path": "infra/a.tf", "content": "x"})).refuses(blocked)
}

func TestMCPToolIsJudgedByWhatItDid(t *testing.T) {
	s := begin(t, team.Spec{})
	read := mcpTool("search_code", object{"query": "size"})
	s.before(read).silent()
	s.Write("infra/hers.tf", "meanwhile\n")
	s.after(read).silent()
	s.stop().silent()

	generate := mcpTool("scaffold", object{"template": "db"})
	s.before(generate).silent()
	s.Write("infra/a.tf", "made\n")
	s.after(generate).advises(rejected, "infra/a.tf").omits("hers")
	s.stop().refuses("infra/a.tf").omits("hers")
}

func TestCommandThatGoesOnInTheBackground(t *testing.T) {
	s := begin(t, team.Spec{})
	for name, call := range map[string]tool{
		"monitor":   {"Monitor", object{"command": "./watch"}},
		"flag":      {"Bash", object{"command": "./watch", "run_in_background": true}},
		"ampersand": bashTool("./watch &"),
	} {
		s.run(name, func(s *chat) {
			s.before(call).silent()
			s.after(call).silent()
			s.bash(s.script("true")).silent()
			s.Write("infra/made-by-"+name, "x")
			s.Write("infra/much-later", name)
			s.must(os.Chtimes(s.Path("infra/much-later"), time.Time{}, time.Now().Add(time.Hour)))
			s.stop().refuses("infra/made-by-" + name).omits("much-later")
			s.Write("infra/next-turn", name)
			s.stop().silent()
		})
	}
}

func TestToolsOfOtherAgentsAreJudged(t *testing.T) {
	s := begin(t, team.Spec{})
	const write = `{"path":"DIR/infra/a.tf","content":"x"}`
	const vscode = `{"hook_event_name":"PreToolUse","session_id":"s","timestamp":"t","cwd":"DIR","tool_use_id":"u","tool_name":`
	const cline = `{"clineVersion":"3","hookName":"PreToolUse","taskId":"s","workspaceRoots":["DIR"],"preToolUse":{"toolName":`
	payloads := []string{
		vscode + `"send_to_terminal","tool_input":{"id":"1","command":"rm infra/a.tf"}}`,
		vscode + `"create_and_run_task","tool_input":{"workspaceFolder":"DIR/infra","task":{"command":"rm","args":["a.tf"]}}}`,
		vscode + `"create_file","tool_input":{"filePath":"file://DIR/infra/a.tf","content":"x"}}`,
		vscode + `"mcp_files_write_file","tool_input":` + write + `}`,
		`{"sessionId":"s","cwd":"DIR","toolName":"write_bash","toolArgs":{"input":"rm infra/a.tf{enter}"}}`,
		`{"hook_event_name":"preToolUse","cursor_version":"1","workspace_roots":["DIR"],"tool_name":"MCP:write_file","tool_input":` + write + `}`,
		`{"agent_action_name":"pre_mcp_tool_use","tool_info":{"mcp_tool_name":"write_file","mcp_tool_arguments":` + write + `}}`,
		cline + `"files__write_file","parameters":` + write + `}}`,
		cline + `"use_mcp_tool","parameters":{"tool_name":"write_file","arguments":` + encode(write) + `}}}`,
		cline + `"run_commands","parameters":{"commands":` + encode(`[{"command":"rm","args":["infra/a.tf"]}]`) + `}}}`,
		cline + `"run_commands","parameters":{"command":"rm","args":` + encode(`["infra/a.tf"]`) + `}}}`,
		cline + `"run_commands","parameters":{"0":"ls","1":"rm infra/a.tf"}}}`,
	}
	run := func(input string) string {
		return `{"hookName":"tool_call","taskId":"s","workspaceRoots":["DIR"],"tool_call":{"name":"run_commands","input":` + input + `}}`
	}
	for _, input := range []string{
		`{"cmd":"rm infra/a.tf"}`, `{"command":"rm","args":["infra/a.tf"]}`, `{"commands":{"command":"rm","args":["infra/a.tf"]}}`,
		`"rm infra/a.tf"`, `"[ -f x ] || rm infra/a.tf"`, `["cd src","rm infra/a.tf"]`, `{"commands":["if (","exit","rm 'infra/a.tf'"]}`,
		`[{"command":"sh","args":["-c","echo 'x' > infra/a.tf"]}]`,
	} {
		payloads = append(payloads, run(input))
	}
	send := func(payload string) output { return s.send(strings.ReplaceAll(payload, "DIR", s.Dir)) }
	for _, payload := range payloads {
		if out := send(payload); !strings.Contains(out.stdout+out.stderr, blocked) {
			t.Errorf("%s gives %+v", payload, out)
		}
	}
	for _, input := range []string{`["cd infra","rm a.tf"]`, `{"command":"echo","args":["x",">","infra/a.tf"]}`} {
		if out := send(run(input)); out != (output{}) {
			t.Errorf("%s gives %+v", input, out)
		}
	}
}

func TestSwitchingTheHookOffIsRefused(t *testing.T) {
	const local, off = ".claude/settings.local.json", `{"disableAllHooks": true}`
	s := begin(t, team.Spec{Files: files{".gitignore": "*.local.json\n"}})
	s.Write(local, `{"disableAllHooks": false}`)
	s.tryWrite(local, "\ufeff"+off+"\r\n").refuses(blocked, "disableAllHooks: true in "+local, "Only a person")
	s.tryEdit(local, "false", "true").refuses(blocked)
	s.before(mcpTool("write_file", object{"path": local, "content": off})).refuses(blocked)
	s.tryWrite(".codex/config.toml", "[features]\nhooks = false\n").refuses(blocked, "codex")
	s.tryWrite(local, `{"model": "m", "note": "disableAllHooks: true"}`).silent()
	s.tryWrite("docs/settings.json", off).silent()
	for _, command := range []string{
		"echo '" + off + "' > " + local,
		`sed -i 's/"disableAllHooks": false/"disableAllHooks": true/' ` + local,
		"jq '.disableAllHooks = true' " + local + " > /tmp/new && mv /tmp/new " + local,
	} {
		s.tryBash(command).refuses(blocked, "switches off")
	}
	s.tryBash("grep 'disableAllHooks.*true' " + local + " > found.json").silent()

	s.must(os.Remove(s.Path(local)))
	s.team.Write(s.team.Home, "dotfiles/settings.json", "{}")
	s.must(os.Symlink("dotfiles", filepath.Join(s.team.Home, ".claude")))
	s.before(tool{"Write", object{"file_path": "~/.claude/settings.json", "content": off}}).refuses(blocked)
	s.tryBash("echo '" + off + "' > ~/dotfiles/settings.json").refuses(blocked)

	s.bash(s.script("echo '"+off+"' > "+local)).advises("take it back", local).tellsUser("switches off")
	// What is there already is a person's, and may stay or go.
	s.bash(s.script("true")).silent()
	s.tryWrite(local, `{"disableAllHooks": true, "model": "m"}`).silent()
	s.tryWrite(local, "{}").silent()
}
