package agent

import (
	"bytes"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/byleave/byleave/internal/agent/jsonedit"
)

func TestSwitches(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the paths are Linux's")
	}
	const off, on = `{"disableAllHooks": true}`, `{"disableAllHooks": false}`
	const managed = "/etc/claude-code/managed-settings.json"
	const gemini, codex = "/repo/.gemini/settings.json", "/home/.codex/config.toml"
	type files = map[string]string
	for _, c := range []struct {
		want  string // the agents that are off
		files files
		env   string
	}{
		{want: "claude", files: files{"/home/.claude/settings.json": off}},
		{want: "claude", files: files{"/else/settings.json": off}, env: "CLAUDE_CONFIG_DIR=/else"},
		{want: "claude copilot", files: files{"/repo/.claude/settings.json": bom + off + "\r\n"}},
		{want: "claude copilot", files: files{"/repo/.claude/settings.json": on, "/repo/.claude/settings.local.json": off}},
		{want: "", files: files{"/home/.claude/settings.json": off, "/repo/.claude/settings.json": on}},
		{want: "claude", files: files{managed: off, "/repo/.claude/settings.json": on}},
		{want: "claude", files: files{managed: `{"allowManagedHooksOnly": true}`}},
		{want: "claude", files: files{managed: `{"strictPluginOnlyCustomization": ["mcp", "hooks"]}`}},
		{want: "", files: files{managed: `{"strictPluginOnlyCustomization": ["mcp"]}`}},
		{want: "", files: files{"/repo/.claude/settings.json": `{"allowManagedHooksOnly": true}`}},
		{want: "claude", env: "CLAUDE_CODE_SAFE_MODE=True"},
		{want: "", env: "CLAUDE_CODE_SAFE_MODE=0"},
		{want: "codex", files: files{codex: "[features]\r\nhooks = false # slow\r\n"}},
		{want: "codex", files: files{"/repo/.codex/config.toml": bom + "features.codex_hooks = false"}},
		{want: "codex", files: files{codex: "[projects.'/repo']\ntrust_level = 'untrusted'"}},
		{want: "codex", files: files{"/etc/codex/requirements.toml": "allow_managed_hooks_only = true"}},
		{want: "codex", files: files{codex: "[hooks.state.'/repo/.codex/hooks.json:pre_tool_use:1:0']\nenabled = false"}},
		{want: "", files: files{codex: "[hooks.state.'/repo/.codex/hooks.json:pre_tool_use:0:0']\nenabled = false"}},
		{want: "", files: files{codex: "[other]\nhooks = false", gemini: "{"}},
		{want: "gemini", files: files{gemini: `{"hooksConfig": {"enabled": false /* for now */}}`}},
		{want: "gemini", files: files{gemini: `{"hooksConfig": {"disabled": []}}`, "/home/.gemini/settings.json": `{"hooksConfig": {"disabled": ["byleave"]}}`}},
		{want: "gemini", files: files{"/home/.gemini/trustedFolders.json": `{"/repo": "DO_NOT_TRUST"}`}},
		{want: "copilot", files: files{"/repo/.github/hooks/byleave.json": off}},
		{want: "copilot", files: files{"/repo/.github/copilot/settings.local.json": off}},
		{want: "copilot", files: files{"/home/.copilot/settings.json": off}},
		{want: "copilot", files: files{"/repo/.vscode/settings.json": `{"chat.useHooks": false,}`}},
		{want: "copilot", files: files{"/home/.config/Code/User/settings.json": `{"chat.hookFilesLocations": {".github/hooks": false}}`}},
		{want: "cline", files: files{"/home/.cline/data/globalState.json": `{"hooksEnabled": false}`}},
		{want: "opencode", env: "OPENCODE_PURE=1"},
	} {
		disk := files{"/repo/.codex/hooks.json": `{"hooks":{"PreToolUse":[{"hooks":[{"command":"lint"}]},{"hooks":[{"command":"byleave hook"}]}]}}`}
		maps.Copy(disk, c.files)
		m := Machine{Root: "/repo", Getenv: env("HOME=/home", c.env), ReadFile: func(path string) ([]byte, error) {
			if content, ok := disk[path]; ok {
				return []byte(content), nil
			}
			return nil, fs.ErrNotExist
		}}
		var got []string
		for _, s := range m.Switches() {
			got = append(got, s.Agent)
		}
		if slices.Sort(got); strings.Join(got, " ") != c.want {
			t.Errorf("%v %s: got %v, want %q", c.files, c.env, m.Switches(), c.want)
		}
	}
}

// asFirstReleased takes out of an installation the matchers and events that came later.
func asFirstReleased(t *testing.T, root fstest.MapFS) fstest.MapFS {
	root = maps.Clone(root)
	for _, a := range agents() {
		for _, part := range a.setup(&plan{root: root}).parts {
			s, _ := part.content.(settings)
			h, ok := s.setting.(hooks)
			if !ok {
				continue
			}
			doc, err := jsonedit.Parse(root[part.path].Data)
			if err == nil {
				err = doc.Delete("hooks", "pre_mcp_tool_use")
			}
			if err != nil {
				t.Fatal(err)
			}
			data := doc.Bytes()
			if more := h.triggers[0].more; more != "" {
				data = bytes.ReplaceAll(data, []byte("|"+more), nil)
			}
			root[part.path] = &fstest.MapFile{Data: data}
		}
	}
	root[".opencode/plugins/byleave.js"] = &fstest.MapFile{Data: []byte("// " + Signature + ". It runs " + hookCommand)}
	return root
}

func TestOldHooksAreFoundAndUpgraded(t *testing.T) {
	current := install(t, fstest.MapFS{}, Names()...)
	old := asFirstReleased(t, current)
	outdated := FindOutdated(old)
	upgraded := install(t, old, Names()...)
	if len(outdated) != 8 || FindOutdated(current) != nil || FindOutdated(upgraded) != nil {
		t.Errorf("outdated are %v, and after the upgrade %v", outdated, FindOutdated(upgraded))
	}
	for _, o := range outdated {
		if got := text(upgraded, o.File); got != text(current, o.File) && o.Agent != "codex" && o.File != ".windsurf/hooks.json" {
			t.Errorf("%s became\n%s", o.File, got)
		}
	}
	// Codex goes on running the entry that the user has approved.
	if got := text(upgraded, codexHooksFile); !strings.Contains(got, `"Edit|Write|Bash"`) || !strings.Contains(got, `"mcp__.*"`) {
		t.Errorf("Codex has\n%s", got)
	}
	removalRestores(t, upgraded, fstest.MapFS{})
}

func TestUpgradeKeepsAMatcherThatIsNotOursAlone(t *testing.T) {
	const file = ".claude/settings.json"
	ours := `{"command":"` + failOpen("") + `"}`
	for _, group := range []string{
		`{"matcher":"Write|Mine","hooks":[` + ours + `]}`,
		`{"matcher":"Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell","hooks":[` + ours + `,{"command":"lint"}]}`,
	} {
		after := install(t, repo(map[string]string{file: `{"hooks":{"PreToolUse":[` + group + `]}}`}), "claude")
		probes, _ := Probes(after, "/repo", "/repo/a")
		if got := text(after, file); !strings.Contains(got, group) || !strings.Contains(got, `"Monitor|mcp__.*"`) || len(probes) != 1 {
			t.Errorf("got %d probes of\n%s", len(probes), got)
		}
	}
}

func TestAHookThatCannotRefuseIsAProblem(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{".claude/settings.json", `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"byleave hook"}]}]}}`, "matcher"},
		{".claude/settings.json", `{"hooks":{"PreToolUse":[{"hooks":[{"command":"byleave hook","async":true}]}]}}`, "async"},
		{".claude/settings.json", `{"hooks":{"PreToolUse":[{"matcher":"*","hooks":[{"command":"byleave hook"}]}]}}`, ""},
		{".cursor/hooks.json", `{"hooks":{"preToolUse":[{"command":"byleave hook"}]}}`, `"version": 1`},
	} {
		probes, err := Probes(repo(map[string]string{c.file: c.content}), "/repo", "/repo/a")
		if err != nil || len(probes) != 1 || !strings.Contains(probes[0].Problem, c.want) || c.want == "" && probes[0].Problem != "" {
			t.Errorf("%s: got %+v, %v", c.content, probes, err)
		}
	}
}
