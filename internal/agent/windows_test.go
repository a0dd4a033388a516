package agent

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/byleave/byleave/internal/sandbox"
)

func TestWindowsPayloads(t *testing.T) {
	onWindows = true
	defer func() { onWindows = false }()
	const call = `{"hook_event_name":"PreToolUse","cwd":"/c/repo",`
	for payload, want := range map[string]string{
		`"tool_name":"Write","tool_input":{"file_path":"/mnt/c/repo/db.tf"}}`: `C:/repo/db.tf=""`,
		`"tool_name":"Bash","tool_input":{"command":"ls"}}`:                   `shell="ls"`,
		`"turn_id":"1","tool_name":"Bash","tool_input":{"command":"ls"}}`:     `shell=""`, // Codex runs PowerShell
		`"turn_id":"1","tool_name":"apply_patch","tool_input":{"command":` +
			encode("*** Update File: \\repo\\a\n*** Move to: c:infra\\b") + `}}`: `C:/repo/a="" to infra/b`,
	} {
		e, err := Read(strings.NewReader(call+payload), Hint{})
		if got := describe(e); err != nil || !strings.HasSuffix(got, "dir=C:/repo "+want) {
			t.Errorf("%s: got %s, %v; want %s", payload, got, err, want)
		}
	}
}

// The first release wrote commands for Cursor and Cascade that need sh.
const (
	releasedCursor  = `{"hooks": {"preToolUse": [{"command": "sh -c 'byleave hook 2>/dev/null || true'", "timeout": 7}]}, "version": 1}` + "\n"
	releasedCascade = `{"hooks": {"pre_write_code": [{"command": "sh -c 'byleave hook --agent windsurf; [ $? -eq 42 ] && exit 2; exit 0'"}]}}` + "\n"
)

func TestReleasedCommandsAreUpgraded(t *testing.T) {
	const cursorFile, cascadeFile = ".cursor/hooks.json", ".windsurf/hooks.json"
	before := repo(map[string]string{cursorFile: releasedCursor, cascadeFile: releasedCascade})
	after := install(t, before, "cursor", "windsurf")
	if got := text(after, cursorFile); strings.Contains(got, "sh -c") || !strings.Contains(got, `[{"command": "byleave hook --agent cursor", "timeout": 7}]`) {
		t.Errorf("Cursor has\n%s", got)
	}
	if got := text(after, cascadeFile); strings.Count(got, `"powershell"`) != 6 || strings.Count(got, `"command"`) != 6 {
		t.Errorf("Cascade should have both commands for each of six events, and has\n%s", got)
	}
	removalRestores(t, before, fstest.MapFS{})
	removalRestores(t, after, fstest.MapFS{})

	own := strings.Replace(releasedCursor, "'byleave", "'/opt/byleave", 1)
	if got := text(install(t, repo(map[string]string{cursorFile: own}), "cursor"), cursorFile); !strings.Contains(got, "/opt/byleave hook") {
		t.Errorf("the user's own command is gone:\n%s", got)
	}
}

// Cursor also runs Claude Code's hook, unless its own has the very same command.
func TestCursorIsAnsweredOnce(t *testing.T) {
	const file = ".cursor/hooks.json"
	current := text(install(t, fstest.MapFS{}, "cursor"), file)
	for _, c := range []struct {
		name, hooks, flag string
		silent            bool
	}{
		{name: "its own hook", hooks: current, flag: "cursor"},
		{name: "Claude Code's, beside its own", hooks: current, silent: true},
		{name: "Claude Code's alone", hooks: "{}"},
		{name: "the released command, which both share", hooks: releasedCursor},
		{name: "Claude Code's, as Cursor ignores its own file", hooks: strings.Replace(current, "version", "other", 1)},
	} {
		e, err := Read(strings.NewReader(cursor{}.sample(`"s"`, `"/repo"`, `"a"`, `"b"`)), Hint{Agent: c.flag})
		if got := e.IsDuplicate(repo(map[string]string{file: c.hooks})); err != nil || got != c.silent {
			t.Errorf("%s: silent is %t, %v", c.name, got, err)
		}
	}
}

// Cursor may append the payload as a here-document, which only the last command gets.
func TestCursorCommandGetsAHereDocument(t *testing.T) {
	probes, err := Probes(install(t, fstest.MapFS{}, "cursor"), "/repo", "/repo/a")
	if err != nil || len(probes) != 1 {
		t.Fatalf("got %v, %v", probes, err)
	}
	script := "byleave() { cat; }\n" + probes[0].Command + " <<'END'\npayload\nEND"
	if got := sandbox.New(t).Run("", "sh", "-c", script); got != "payload" {
		t.Errorf("the hook read %q", got)
	}
}
