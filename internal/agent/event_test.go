package agent

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

var rewrite = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) {
	onWindows = false // the payloads were captured on Linux
	m.Run()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	name = "testdata/" + name
	if *rewrite {
		if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	wanted := lines(string(want))
	for i, line := range lines(got) {
		if i >= len(wanted) || line != wanted[i] {
			t.Fatalf("%s:%d: got\n%s\nRun with -update to see the whole difference.", name, i+1, line)
		}
	}
	if len(wanted) != len(lines(got)) {
		t.Fatalf("%s has lines left over", name)
	}
}

// payloads calls f with each payload captured from a real client, and with the
// hint that the client's registered command and environment would give.
func payloads(t testing.TB, f func(name string, data []byte, hint Hint)) {
	t.Helper()
	dir := os.DirFS("testdata/captured")
	err := fs.WalkDir(dir, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		hint := Hint{Agent: path.Dir(name)}
		if strings.Contains(name, "via-claude-settings") {
			hint = Hint{Getenv: env("COPILOT_CLI")}
		}
		data, err := fs.ReadFile(dir, name)
		f(name, data, hint)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func env(set ...string) func(string) string {
	return func(name string) string {
		for _, s := range set {
			if key, value, ok := strings.Cut(s, "="); key == name && ok {
				return value
			} else if key == name {
				return "1"
			}
		}
		return ""
	}
}

// describe puts an event on one line, with its edits applied to the files of
// the repository in which the payloads were captured.
func describe(e Event) string {
	files := map[string]string{
		"a.go":    "package a\n\nfunc Old() int { return 1 }\n",
		"mv.txt":  "one\n",
		"n.ipynb": `{"cells":[{"id":"c1","source":["x = 1"]}]}`,
	}
	s := fmt.Sprintf("%s %s session=%s dir=%s", e.Agent, e.Moment, e.Session, filepath.ToSlash(e.Dir))
	add := func(when bool, format string, args ...any) {
		if when {
			s += " " + fmt.Sprintf(format, args...)
		}
	}
	add(e.variant != "", "variant=%s", e.variant)
	add(e.Subagent != "", "subagent=%s", e.Subagent)
	add(e.Shell, "shell=%q", e.Command)
	add(e.StopActive, "again")
	add(e.compacted, "compacted")
	for _, ed := range e.Edits {
		after, exact := ed.Apply([]byte(files[path.Base(ed.Path)]))
		add(ed.Delete, "delete %s", ed.Path)
		add(!ed.Delete, "%s=%q", ed.Path, after)
		add(ed.MoveTo != "", "to %s", ed.MoveTo)
		add(!exact, "inexact")
	}
	return s
}

func TestCapturedPayloads(t *testing.T) {
	var got strings.Builder
	payloads(t, func(name string, data []byte, hint Hint) {
		e, err := Read(bytes.NewReader(data), hint)
		if want, _, _ := strings.Cut(name, "/"); err != nil || e.Agent != want {
			t.Errorf("%s: read as from %q, error %v", name, e.Agent, err)
		}
		fmt.Fprintf(&got, "%s: %s\n", name, describe(e))

		marked, _ := Read(strings.NewReader(bom+string(data)+"\r\n"), hint)
		if describe(marked) != describe(e) {
			t.Errorf("%s: with a BOM it reads as %s", name, describe(marked))
		}
		for _, wrong := range Names() {
			other, _ := Read(bytes.NewReader(data), Hint{Agent: wrong})
			if (e.Shell || e.Edits != nil) && describe(other) != describe(e) {
				t.Errorf("%s: --agent %s outranks the payload: %s", name, wrong, describe(other))
			}
		}
	})
	golden(t, "captured.golden", got.String())
}

func TestBadPayloads(t *testing.T) {
	const call = `{"hook_event_name":"PreToolUse",`
	for payload, want := range map[string]string{
		``:            "not a JSON object",
		`[1]`:         "not a JSON object",
		`{"cwd":"/re`: "not a JSON object",
		call + `"tool_name":"Write","tool_input":7}`:                                   "names no file",
		call + `"turn_id":"t","tool_name":"apply_patch","tool_input":{"command":"x"}}`: "the patch has no",
	} {
		if _, err := Read(strings.NewReader(payload), Hint{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", payload, err, want)
		}
	}
	if _, err := Read(endless{}, Hint{}); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("endless input: got %v", err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestUnderAgent(t *testing.T) {
	for set, want := range map[string]string{
		"CLAUDECODE AI_AGENT=claude-code": "claude",
		"CODEX_THREAD_ID":                 "codex",
		"GEMINI_CLI":                      "gemini",
		"COPILOT_CLI":                     "copilot",
		"CURSOR_AGENT CLAUDECODE":         "cursor",
		"OPENCODE":                        "opencode",
		"AI_AGENT=amp":                    "amp",
		"ANTHROPIC_API_KEY GEMINI_API_KEY CURSOR_TRACE_ID CODEX_HOME CLAUDE_CODE_SSE_PORT TERM_PROGRAM=vscode": "",
	} {
		if got := UnderAgent(env(strings.Fields(set)...)); got != want {
			t.Errorf("with %s: got %q, want %q", set, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"hookName":"tool_call","taskId":"t","tool_call":{"name":"run_commands","input":["a",{"command":"b","args":["c"]}]}}`), "", "", []byte{})
	payloads(f, func(_ string, data []byte, hint Hint) { f.Add(data, hint.Agent, "", []byte("a\r\nb")) })
	f.Fuzz(func(t *testing.T, data []byte, name, event string, before []byte) {
		e, _ := Read(bytes.NewReader(data), Hint{Agent: name, Event: event})
		for _, ed := range e.Edits {
			if after, _ := ed.Apply(before); ed.Path == "" || (after == nil) != ed.Delete {
				t.Errorf("edit %+v gives %q", ed, after)
			}
		}
		if exit := e.Reply(Answer{Deny: "no"}, io.Discard, io.Discard); exit != 0 && e.Agent != "windsurf" {
			t.Errorf("%s is answered with exit code %d", e.Agent, exit)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	data, err := os.ReadFile("testdata/captured/claude/PreToolUse-Edit.json")
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := Read(bytes.NewReader(data), Hint{}); err != nil {
			b.Fatal(err)
		}
	}
}
