package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// repo makes a repository from names and contents; "-> X" is a link to X.
func repo(files map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			root[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return root
}

func carryOut(root fstest.MapFS, files []File) fstest.MapFS {
	root = maps.Clone(root)
	for _, f := range files {
		root[f.Path] = (&fstest.MapFile{Data: f.New})
		if f.New == nil {
			delete(root, f.Path)
		}
	}
	return root
}

func install(t *testing.T, root fstest.MapFS, names ...string) fstest.MapFS {
	t.Helper()
	files, _, err := Install(root, names)
	if err != nil {
		t.Fatal(err)
	}
	after := carryOut(root, files)
	if files, _, err = Install(after, names); err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if !bytes.Equal(f.Old, f.New) {
			t.Fatalf("a second run changes %s from\n%s\nto\n%s", f.Path, f.Old, f.New)
		}
	}
	return after
}

func removalRestores(t *testing.T, installed, want fstest.MapFS) {
	t.Helper()
	files, err := Remove(installed)
	if err != nil {
		t.Fatal(err)
	}
	got := carryOut(installed, files)
	for name := range installed {
		if !reflect.DeepEqual(got[name], want[name]) {
			t.Fatalf("%s was %q, became\n%s\nand is now %q", name, text(want, name), text(installed, name), text(got, name))
		}
	}
}

func text(root fstest.MapFS, name string) string {
	if root[name] == nil {
		return "(no file)"
	}
	return string(root[name].Data)
}

// The golden file also pins the commands, which must not change.
func TestInstallFromNothing(t *testing.T) {
	files, steps, err := Install(fstest.MapFS{}, Names())
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, f := range files {
		fmt.Fprintf(&got, "-- %s (%s) hook=%t executable=%t\n", f.Path, f.What, f.Hook, f.Executable)
		if strings.HasSuffix(f.Path, ".json") && !json.Valid(f.New) {
			t.Errorf("%s is not plain JSON", f.Path)
		}
		if f.What != whatSkill && f.What != whatRules && !strings.HasSuffix(f.Path, ".js") {
			got.Write(f.New)
		}
	}
	golden(t, "install.golden", got.String()+strings.Join(steps, "\n")+"\n")
}

func TestDetect(t *testing.T) {
	for _, name := range Names() {
		if after := install(t, fstest.MapFS{}, name); !slices.Equal(Detect(after), []string{name}) {
			t.Errorf("after installing %s, found %v", name, Detect(after))
		}
	}
	root := repo(map[string]string{"AGENTS.md": "x", "CLAUDE.md": "y", ".cursorrules": "", ".github/workflows/ci.yml": ""})
	if got := Detect(root); !slices.Equal(got, []string{"claude", "codex", "cursor"}) {
		t.Errorf("found %v", got)
	}
}

func TestRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	gap := func() string { return pick("", "", " ", "\n  ", "\n\t", "\n\n", " // note\n", "/* http://x */") }
	container := func(open, shut string, members ...string) string {
		r.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		members = members[:r.IntN(len(members)+1)]
		for i, m := range members {
			members[i] = gap() + m + gap()
		}
		if len(members) > 0 && r.IntN(4) == 0 {
			members = append(members, "")
		}
		return open + strings.Join(members, ",") + gap() + shut
	}
	settings := func() string {
		var events []string
		for _, event := range []string{"PreToolUse", "preToolUse", "BeforeTool", "Stop", "pre_write_code", "Other"} {
			events = append(events, `"`+event+`":`+container("[", "]", `{"command":"lint"}`, `{"hooks":[{"command":"x"}]}`, `{"hooks":[]}`))
		}
		members := []string{`"hooks": ` + container("{", "}", events...), `"version":1`, `"$schema":"s"`, events[0]}
		for _, key := range []string{"mcpServers", "servers", "mcp"} {
			members = append(members, `"`+key+`":`+container("{", "}", `"other":{}`))
		}
		return gap() + container("{", "}", members...) + pick("", "\n", "\n// end")
	}
	all, _, _ := Install(fstest.MapFS{}, Names())
	for range 60 {
		before := map[string]string{}
		for _, f := range all {
			content := pick("", "\n", "# Mine", "# Mine\n", "# Mine\n\n", "@AGENTS.md\n")
			if strings.HasSuffix(f.Path, ".json") && r.IntN(8) > 0 {
				content = settings()
			} else if strings.HasSuffix(f.Path, ".json") {
				content = pick("", "\n")
			}
			if r.IntN(3) > 0 {
				before[f.Path] = pick("", "", bom) + withEnding(content, pick("\n", "\r\n"))
			}
		}
		after := repo(before)
		for range 2 {
			after = install(t, after, slices.DeleteFunc(Names(), func(string) bool { return r.IntN(2) == 0 })...)
		}
		removalRestores(t, after, repo(before))
	}
}

func TestUsersSettingsAreKept(t *testing.T) {
	const file = ".claude/settings.json"
	const own = `{
	// Ours.
	"hooks": {
		"PreToolUse": [
			{"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint"}]} // slow
		],
		"Stop": [{"hooks": [{"type": "command", "command": "/opt/byleave hook"}]}]
	},
	"model": "m"
}
`
	before := repo(map[string]string{file: own})
	after := install(t, before, "claude")
	golden(t, "merged.golden", text(after, file))
	removalRestores(t, after, before)

	// A handler that the user has put beside ours stays.
	shared := `{"hooks":{"Stop":[{"hooks":[{"command":"mine"}%s]}]}}`
	removalRestores(t,
		repo(map[string]string{file: fmt.Sprintf(shared, `,{"command":"`+failOpen("")+`"}`)}),
		repo(map[string]string{file: fmt.Sprintf(shared, "")}))
}

func TestInstallRefuses(t *testing.T) {
	for want, files := range map[string]map[string]string{
		".claude/settings.json: line 3":               {".claude/settings.json": "{\n\"a\": 1\n\"b\": 2}"},
		".mcp.json: line 1: mcpServers is not an obj": {".mcp.json": `{"mcpServers": []}`},
		"CLAUDE.md: line 2: <!-- byleave:begin -->":   {"CLAUDE.md": "x\n<!-- byleave:begin -->\nmine"},
	} {
		if planned, _, err := Install(repo(files), Names()); planned != nil || err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %d files and %v, want %q", len(planned), err, want)
		}
	}
	if _, _, err := Install(fstest.MapFS{}, []string{"emacs"}); err == nil || !strings.Contains(err.Error(), "claude, cline") {
		t.Errorf("unknown agent: got %v", err)
	}
	if files, err := Remove(repo(map[string]string{".mcp.json": "{"})); len(files) > 0 || err != nil {
		t.Errorf("a broken file with nothing of ours: got %v, %v", files, err)
	}
}

func TestRuleFiles(t *testing.T) {
	type files = map[string]string
	for name, c := range map[string]struct {
		before  files
		holders string // of the rules
		imports bool
	}{
		"none":           {files{}, "CLAUDE.md", false},
		"only AGENTS.md": {files{"AGENTS.md": "a\n"}, "AGENTS.md", true},
		"both":           {files{"AGENTS.md": "a\n", "CLAUDE.md": "c\n"}, "CLAUDE.md", false},
		"imported":       {files{"AGENTS.md": "a\n", "CLAUDE.md": "@AGENTS.md\n"}, "AGENTS.md", true},
		"inner":          {files{".claude/CLAUDE.md": "c\n"}, ".claude/CLAUDE.md", false},
		"linked":         {files{"AGENTS.md": "a\n", "CLAUDE.md": "-> AGENTS.md"}, "AGENTS.md", false},
		"linked back":    {files{"CLAUDE.md": "c\n", "AGENTS.md": "-> ./CLAUDE.md"}, "CLAUDE.md", false},
		"dangling":       {files{"CLAUDE.md": "-> AGENTS.md"}, "AGENTS.md", false},
		"link as a file": {files{"AGENTS.md": "a\n", "CLAUDE.md": "AGENTS.md"}, "AGENTS.md", false},
	} {
		t.Run(name, func(t *testing.T) {
			after := install(t, repo(c.before), "claude")
			var holders, all string
			for name, f := range after {
				holders += strings.Repeat(name, bytes.Count(f.Data, []byte(asset("rules.md"))))
				all += string(f.Data)
			}
			if imports := strings.Contains(all, "@AGENTS.md"); holders != c.holders || imports != c.imports {
				t.Errorf("the rules are in %q, and import is %t", holders, imports)
			}
			after = install(t, after, Names()...)
			removalRestores(t, after, repo(c.before))
		})
	}
}

func TestOtherPeoplesFilesAreLeftAlone(t *testing.T) {
	for _, c := range []struct{ path, content, step string }{
		{".clinerules/hooks/PreToolUse", "#!/bin/sh\nmine\n", "byleave did not write it"},
		{".clinerules", "my rules", "Move that file"},
		{"GEMINI.md", "-> ../elsewhere.md", "a link out of the repository"},
		{"GEMINI.md", "-> GEMINI.md", "in a circle"},
		{"GEMINI.md", "\xff\xfe#\x00", "not UTF-8"},
		{".codex", "", ".codex is a file"},
		{".codex/config.toml", "mcp_servers = {}\n", "inline table"},
		{".codex/config.toml", "[mcp_servers.\"byleave\"]\ncommand = \"x\"\n", ""},
	} {
		dir := t.TempDir() // a MapFS never returns from a link in a circle
		name := filepath.Join(dir, c.path)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, ok := strings.CutPrefix(c.content, "-> "); ok {
			err = errors.Join(err, os.Symlink(target, name))
		} else {
			err = errors.Join(err, os.WriteFile(name, []byte(c.content), 0o644))
		}
		files, steps, planErr := Install(os.DirFS(dir), Names())
		if err = errors.Join(err, planErr); err != nil || !strings.Contains(strings.Join(steps, "\n"), c.step) {
			t.Errorf("%s: got %v and the steps %q", c.path, err, steps)
		}
		if slices.ContainsFunc(files, func(f File) bool { return f.Path == c.path && !bytes.Equal(f.Old, f.New) }) {
			t.Errorf("%s is changed", c.path)
		}
	}
}

func TestLinkedSkillFoldersAreWrittenOnce(t *testing.T) {
	before := repo(map[string]string{".claude/skills": "-> ../.agents/skills"})
	after := install(t, before, "claude", "codex")
	if after[".claude/skills/byleave-safe-edit/SKILL.md"] != nil || after[".agents/skills/byleave-safe-edit/SKILL.md"] == nil {
		t.Errorf("planned %v", slices.Sorted(maps.Keys(after)))
	}
	removalRestores(t, after, before)
}

// Each installed command runs in a real shell, with a byleave that refuses, one
// that crashes, and none.
func TestProbes(t *testing.T) {
	root := install(t, fstest.MapFS{}, Names()...)
	const target = `/re "po/infra/a.tf`
	probes, err := Probes(root, `/re "po`, target)
	if err != nil || len(probes) != len(Names())+1 { // Windsurf has two agents
		t.Fatalf("got %d probes, %v", len(probes), err)
	}
	dir := t.TempDir()
	bin := t.TempDir()
	sh, err := exec.LookPath("sh")
	const script = ".clinerules/hooks/PreToolUse"
	root[script].Mode = 0o755
	if err = errors.Join(err, os.CopyFS(dir, root), os.Symlink(sh, filepath.Join(bin, "sh"))); err != nil {
		t.Fatal(err)
	}
	for _, p := range probes {
		e, err := Read(bytes.NewReader(p.Payload), Hint{Agent: p.Agent})
		if err != nil || e.Agent != p.Agent || e.Moment != Before || e.Session != ProbeSession || len(e.Edits) != 1 || e.Edits[0].Path != target {
			t.Fatalf("%s: read as %s, %v", p.File, describe(e), err)
		}
		run := func(program string) (denied bool, exit int) {
			fake := filepath.Join(bin, "byleave")
			os.Remove(fake)
			if program != "" {
				if err := os.WriteFile(fake, []byte("#!"+sh+"\n"+program), 0o755); err != nil {
					t.Fatal(err)
				}
			}
			cmd := exec.Command(sh, "-c", p.Command)
			cmd.Dir = dir
			cmd.Env = []string{"PATH=" + bin}
			cmd.Stdin = bytes.NewReader(p.Payload)
			out, _ := cmd.Output()
			return p.Denied(out, cmd.ProcessState.ExitCode()), cmd.ProcessState.ExitCode()
		}
		answering := func(a Answer) string {
			var out strings.Builder
			exit := e.Reply(a, &out, &out)
			return fmt.Sprintf("printf %%s '%s'; exit %d", out.String(), exit)
		}
		if denied, _ := run(answering(Answer{Deny: "no", Notice: "note"})); !denied {
			t.Errorf("%s: a refusal is not seen", p.File)
		}
		for _, program := range []string{answering(Answer{Advice: "fine"}), "echo panic >&2; exit 2", ""} {
			// OpenCode's command is wrapped by the plugin, and Cursor's by nothing.
			if denied, exit := run(program); denied || exit != 0 && p.Agent != "opencode" && p.Agent != "cursor" {
				t.Errorf("%s with %q: denied=%t, exit %d", p.File, program, denied, exit)
			}
		}
	}
}

func TestSettingsThatTheAgentCannotRead(t *testing.T) {
	for _, c := range []struct{ agent, path, content, cause string }{
		{"claude", ".claude/settings.json", "{ // mine\n}", "comments"},
		{"claude", ".claude/settings.json", bom + "{}", ""},
		{"codex", ".codex/hooks.json", bom + "{}", "byte-order mark"},
		{"gemini", ".gemini/settings.json", "{ // mine\n}", ""},
	} {
		root := repo(map[string]string{c.path: c.content})
		_, steps, _ := Install(root, []string{c.agent})
		probes, err := Probes(install(t, root, c.agent), "/repo", "/repo/a")
		if err != nil || len(probes) != 1 {
			t.Fatalf("%s: got %v, %v", c.path, probes, err)
		}
		if got := probes[0].Problem; !strings.Contains(got, c.cause) || slices.Contains(steps, got) != (c.cause != "") || c.cause == "" && got != "" {
			t.Errorf("%s with %q: the problem is %q, and the steps are %q", c.path, c.content, got, steps)
		}
	}
}

func TestIsDuplicate(t *testing.T) {
	alone := install(t, fstest.MapFS{}, "claude")
	both := install(t, fstest.MapFS{}, "claude", "copilot")
	payloads(t, func(name string, data []byte, hint Hint) {
		e, _ := Read(bytes.NewReader(data), hint)
		want := strings.Contains(name, "via-claude-settings")
		if e.Moment != Other && (e.IsDuplicate(alone) || e.IsDuplicate(both) != want) {
			t.Errorf("%s: duplicate is %t without Copilot's own hook, and %t with it", name, e.IsDuplicate(alone), e.IsDuplicate(both))
		}
	})
}
