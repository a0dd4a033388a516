package setup_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/setup"
)

// doctor returns the checks, one a line, having seen that no file changed.
func (r repo) doctor(exit int, flags ...string) string {
	r.t.Helper()
	before := r.files(true)
	got := r.Try(r.dir, "", binary, append([]string{"doctor", "--json"}, flags...)...)
	r.same(before, r.files(true))
	d := decode[setup.Diagnosis](r, got.Stdout)
	var b strings.Builder
	for _, c := range d.Checks {
		fmt.Fprintf(&b, "%s %s: %s\n", c.Status, c.Area, c.Message)
		if c.Status != setup.Fine && c.Fix == "" {
			r.t.Errorf("no fix for %+v", c)
		}
	}
	if got.Exit != exit || d.OK != (exit == 0) {
		r.t.Errorf("exit %d, want %d:\n%s", got.Exit, exit, &b)
	}
	return b.String()
}

// edit has Claude Code announce a harmless write.
func (r repo) edit() {
	r.Try(r.dir, fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":%q,"tool_name":"Write","tool_input":{"file_path":"a.txt","content":"a"}}`, r.dir), binary, "hook")
}

func TestDoctorFindsNothing(t *testing.T) {
	r := guarded(t)
	r.ok("key", "add", "bo", r.SSHKey("bo").SigningKey+".pub")
	r.Run(r.Home, "ssh-keygen", "-q", "-p", "-a", "1", "-N", "passphrase", "-f", ".ssh/test")
	r.Commit(r.dir, "Add bo")
	r.publish()
	r.ok("task", "new", "Tidy")
	r.edit()
	got := r.doctor(0)
	has(t, got, "ok keys: bo and test can grant", "claude last called", "ok remote", "ok logs", "ok index")
	lacks(t, got, "warning")
	has(t, r.ok("doctor"), "0 failures, 0 warnings")
}

func TestDoctorTriesEveryHook(t *testing.T) {
	r := guarded(t, everyAgent)
	got := r.doctor(0)
	for _, name := range agent.Names() {
		has(t, got, "ok hooks: "+name+" (", name+" has never called")
	}
	got = r.withoutByleave().doctor(1)
	has(t, got, "not on PATH")
	lacks(t, got, "ok hooks")

	r.write(".claude/settings.json", "// mine\n"+r.read(".claude/settings.json"))
	r.write(".codex/hooks.json", strings.ReplaceAll(r.read(".codex/hooks.json"), "2>/dev/null", ">/dev/null"))
	has(t, r.doctor(1), "failure hooks: claude cannot read", "failure hooks: codex (.codex/hooks.json) lets a protected write through")
	r.git("restore", ".")
	r.ok("init", "--remove")
	has(t, r.doctor(1), "no agent has the hook")
}

func TestDoctorWhenTheHookNeedNotRefuse(t *testing.T) {
	r := newRepo(t)
	has(t, r.doctor(1), "failure policy: there is no")
	r.ok("init")
	has(t, r.doctor(0), "not on main yet", "main has no approver's key", "can only nudge", "there is no remote")

	r.UseKey(r.dir, r.SSHKey("test"))
	r.ok("init")
	r.Commit(r.dir, "Set up")
	r.git("switch", "-qc", "work")
	r.ok("grant", "--scope=.byleave/", "--branch=work", "--yes")
	has(t, r.doctor(0), "a grant covers")
}

func TestDoctorBlamesTheLogAndNotTheHook(t *testing.T) {
	r := guarded(t)
	r.git("switch", "-qc", "work")
	r.write(".git/refs/byleave/grants/main", someCommit+"\n")
	has(t, r.doctor(1), "lets a protected write through, as it cannot read the grants")
}

func TestDoctorOnPolicyAndKeys(t *testing.T) {
	r := guarded(t)
	has(t, r.doctor(0), "sole approver", "without a passphrase")
	r.gpg("--quick-generate-key", "soon", "ed25519", "sign", "10d")
	r.ok("key", "add", "soon", r.export("soon"))
	r.Run(r.dir, "cp", r.certificate("old", "1y"), ".byleave/keys")
	r.Commit(r.dir, "Add keys")
	r.UseKey(r.dir, r.SSHKey("stranger"))
	r.write(config, r.read(config)+"  - symbols: [a.go::Gone]\n")
	r.write(".byleave/rules/broken.md", "---\nlevel: loud\n---\n# Broken\n")
	r.edit()
	has(t, r.doctor(1), "soon's key expires in 10 days", "old cannot sign", "is not an approver's", "a.go::Gone", "main lacks 1 of",
		"failure policy: .byleave/rules/broken.md:2", "failed open 1 time for claude")
}

func TestDoctorOnPatternsThatMatchNothing(t *testing.T) {
	r := guarded(t)
	r.write(config, r.read(config)+"  - paths: [docs/ infra/, '*.tf', '!gone.tf']\n")
	got := r.doctor(0)
	has(t, got, `warning policy: the protected pattern "docs/ infra/" matches no file`)
	lacks(t, got, ".tf")
}

func TestDoctorOnRemoteLogsAndIndex(t *testing.T) {
	r := guarded(t)
	remote := r.publish()
	other := r.at(r.Clone(remote, "other"))
	has(t, other.doctor(0), "there is no index yet")
	other.Commit(other.dir, "Move on")
	other.git("push", "-q")
	other.ok("task", "new", "Theirs")
	got := r.doctor(0)
	has(t, got, "main has moved", "differ on the log board")
	lacks(t, got, "nobody has seen")
	r.ok("task", "new", "Ours", "--offline")
	has(t, r.doctor(0, "--offline"), "nobody has seen this clone's latest records in board")

	junk := r.git("commit-tree", "-m", "Junk", "-p", "refs/byleave/board", "HEAD:infra")
	r.git("update-ref", "refs/byleave/board", junk)
	r.write(".git/refs/byleave/grants/main", someCommit+"\n")
	r.write(".git/byleave/main/graph", "damaged")
	r.git("remote", "set-url", "origin", filepath.Join(r.Dir, "gone"))
	has(t, r.doctor(1), "1 malformed record", "failure logs: the log grants/main cannot be read", "failure index", "failure remote")
}

func TestDoctorOnGitHooksThatWereTakenOver(t *testing.T) {
	r := guarded(t, "--git-hooks")
	const warning = "warning hooks: git no longer runs the staged check"
	lacks(t, r.doctor(0), warning)

	r.git("config", "core.hooksPath", ".husky/_")
	r.write(".husky/_/husky.sh", "")
	has(t, r.doctor(0), warning)
	r.ok("init", "--git-hooks")
	lacks(t, r.doctor(0), warning)

	r.git("config", "--unset", "core.hooksPath")
	r.Run(r.dir, "mv", ".git/hooks/pre-commit", ".git/hooks/pre-commit.old")
	r.script(".git/hooks/pre-commit", "#!/bin/sh\nlefthook run pre-commit\n")
	has(t, r.doctor(0), warning)
}

func TestDoctorOnARuleThatCannotMatch(t *testing.T) {
	r := guarded(t)
	r.write(".byleave/rules/two-lines.md", "---\nlevel: block\ndetect:\n  regex: 'a\\nb'\n---\n# Two lines\n")
	has(t, r.doctor(0), "warning policy: .byleave/rules/two-lines.md:4")
}
