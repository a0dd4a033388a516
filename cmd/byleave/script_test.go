package main

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/byleave/byleave/internal/sandbox"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"byleave": main}) }

// TestScripts plays the stories in testdata/script with the real command.
func TestScripts(t *testing.T) { testscript.Run(t, scriptParams(t)) }

// scriptParams sets the stories up, with vars added to their environment.
func scriptParams(t *testing.T, vars ...string) testscript.Params {
	keys := sandbox.New(t)
	ana := keys.SSHKey("ana")
	return testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			keys.Write(env.WorkDir, ".gitconfig", "[user]\nname = Kim\nemail = kim@example.com\n[init]\ndefaultBranch = main\n[byleave]\nautofetch = false\n")
			env.Vars = append(env.Vars, "HOME="+env.WorkDir, "GIT_CONFIG_NOSYSTEM=1", "ANA_KEY="+ana.SigningKey, "ANA_PUBLIC="+string(ana.Public))
			env.Vars = append(env.Vars, vars...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"team": setUpTeam, "exits": exits, "edit": sendEdit, "capture": capture},
	}
}

// setUpTeam publishes the folder ana, with her key and a policy that protects
// infra/, and clones it as agent.
func setUpTeam(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-ec", `
		mkdir -p ana/.byleave/keys ana/infra && cd ana
		printf %s "$ANA_PUBLIC" >.byleave/keys/ana.pub
		printf 'version: 1\nid: 9f2c41d7a0b35e68\nprotect:\n  - paths: [infra/]\n    reason: Production\n' >.byleave/config.yaml
		echo 'pool = 10' >infra/db.tf
		git init -q && git add -A && git commit -qm Start
		git config gpg.format ssh && git config user.signingkey "$ANA_KEY" && git config user.name Ana
		git init -q --bare ../remote.git && git remote add origin "$WORK/remote.git" && git push -q origin main
		git clone -q ../remote.git ../agent`))
}

// exits CODE ARG... runs byleave and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec("byleave", args[1:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("exited with %s, want %s", got, args[0])
	}
}

// sendEdit PATH CONTENT sends the hook Claude Code's payload for a write.
func sendEdit(ts *testscript.TestScript, _ bool, args []string) {
	quote := func(s string) string {
		data, err := json.Marshal(s)
		ts.Check(err)
		return string(data)
	}
	payload := `{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Write","cwd":` + quote(ts.MkAbs(".")) +
		`,"tool_input":{"file_path":` + quote(filepath.Clean(ts.MkAbs(args[0]))) + `,"content":` + quote(args[1]) + `}}`
	ts.Check(ts.Exec("sh", "-c", `printf %s "$0" | byleave hook`, payload))
}

// capture NAME REGEX sets a variable to the first group of a match in stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("stdout has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}
