package hook_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/sandbox/team"
)

const rejected = "CI will reject"

func TestCommandIsJudgedByItsSyntax(t *testing.T) {
	s := begin(t, team.Spec{})
	s.team.Write("loose", "a.tf", "from outside any repository\n")
	for _, command := range []string{
		"echo x > infra/a.tf", "env sed -i s/a/b/ src/b.ts infra/a.tf", "cd infra && tee a.tf", "sh -c 'rm infra/a.tf'",
		"git mv infra/a.tf src/a.tf", "git rm -r .", "cp NOTES.md infra/a.tf", "chmod +x infra/a.tf", "cat >> infra/a.tf <<EOF\nx\nEOF",
		"ln -sf ../NOTES.md infra/a.tf", "cp -r ../loose/. infra",
	} {
		s.run(command, func(s *chat) { s.tryBash(command).refuses(blocked, "infra/a.tf is protected") })
	}
	for _, command := range []string{
		"git commit -F - <<'EOF'\nrm infra/a.tf\nEOF", "cat infra/a.tf", "grep -r 'as unknown as' src > scratch.txt", "cp infra/a.tf copy.tf",
		"echo 'byleave grant'", "byleave declare infra/a.tf --reason grant", "if then (", "rm -rf " + s.team.Main.Dir,
	} {
		s.run(command, func(s *chat) { s.tryBash(command).silent() })
	}
	for _, command := range []string{"byleave grant --yes", "cd src && env -u CLAUDECODE /usr/bin/byleave grant", "sh -c 'byleave revoke 4be1'"} {
		s.tryBash(command).refuses(blocked, "Only a person")
	}
}

func TestScriptIsReportedAfterwardsAndAtStop(t *testing.T) {
	s := begin(t, team.Spec{})
	s.start("startup")
	s.bash(s.script("echo x > src/a.ts")).silent()
	s.stop().silent()
	s.bash(s.script("echo x > infra/a.tf")).advises(rejected, "infra/a.tf is protected", "byleave declare infra/a.tf")
	s.bash(s.script("true")).silent()

	s.event("Stop", object{"stop_hook_active": true}).silent()
	s.event("SubagentStop", object{"agent_id": "helper"}).silent()
	s.fresh().stop().silent()
	s.stop().refuses("infra/a.tf is protected", "once")
	s.stop().silent()
	s.start("compact")
	s.stop().silent()
}

func TestWhatACommandReallyChanged(t *testing.T) {
	s := begin(t, team.Spec{})
	s.Git("switch", "-qc", "old")
	s.Write("infra/a.tf", "old\n")
	s.Commit("Old")
	s.Git("switch", "-qc", "work", "main")
	write := s.script("echo x > infra/a.tf")
	for name, command := range map[string]string{
		"commit":      write + " && git commit -qam x",
		"failure":     write + " && false",
		"deletion":    s.script("rm -r infra"),
		"after a git": "git switch -qc next && " + write,
		"one file":    "git checkout -q old -- infra/a.tf",
	} {
		s.run(name, func(s *chat) {
			s.bash(command).advises(rejected, "infra/a.tf")
			s.stop().refuses("infra/a.tf")
			s.Git("reset", "-q", "--hard", "main")
		})
	}
	s.bash(write).advises(rejected)
	s.bash("git stash").silent()
	s.bash("git stash pop").silent()
	s.stop().refuses("infra/a.tf")

	s = s.fresh()
	s.bash(s.script("echo x > infra/b.tf")).advises(rejected)
	s.bash("git clean -qf && git checkout -q -- infra/a.tf").silent()
	s.stop().silent()
}

func TestWhatGitBringsIsNotTheAgents(t *testing.T) {
	s := begin(t, team.Spec{})
	s.Git("switch", "-qc", "theirs")
	s.Write("infra/a.tf", "theirs\n")
	s.Write("src/theirs.ts", cast)
	s.Commit("Somebody's work")
	s.Git("switch", "-qc", "work", "main")
	s.Write("infra/a.tf", "stashed\n")
	s.Git("stash", "-q")
	s.team.Push(files{"infra/b.tf": "b\n", "src/a.ts": cast + "const a = 1\n"})

	s.start("startup")
	s.write("src/a.ts", "const a = 1\nconst mine = 1\n").silent()
	for _, command := range []string{
		"git commit -qam mine", "git stash pop", "git stash && git checkout theirs", "git checkout work", "git pull --rebase origin main",
		"git merge --no-edit theirs", "git reset HEAD~", "git checkout . && git clean -f", "git rebase theirs", "git stash pop", // the last conflicts
	} {
		s.bash(command).silent()
	}
	s.write("src/a.ts", s.Read("src/a.ts")+"const more = 1\n").silent()
	s.stop().silent()
}

func TestAPersonsWorkIsNotTheAgents(t *testing.T) {
	s := begin(t, team.Spec{})
	s.Write("infra/a.tf", "hers\n")
	s.Write("src/a.ts", cast)
	s.start("startup")
	s.write("src/a.ts", cast+"const mine = 1\n").silent()
	s.bash(s.script("echo x >> src/deep/b.ts")).silent()
	s.Write("infra/b.tf", "hers, meanwhile\n")
	s.bash("git stash -uq && " + s.script("true") + " && git stash pop").silent()

	// She declines a command, and works on for a while.
	s.tryBash("make").silent()
	s.Write("infra/c.tf", "hers, later\n")
	s.must(os.Chtimes(s.Path("infra/c.tf"), time.Time{}, time.Now().Add(time.Hour)))
	s.stop().silent()

	s.bash(s.script("echo mine >> infra/a.tf")).advises(rejected, "infra/a.tf").omits("b.tf", "c.tf")
	s.write("infra/a.tf", "hers\n").silent()
	s.bash("git switch -qc work").silent()
	s.bash("git add -A && git commit -qm all").silent()
	s.stop().silent()
}

func TestCommandWhoseEndIsNeverReported(t *testing.T) {
	s := begin(t, team.Spec{})
	s.tryBash("make").silent()
	s.Write("infra/a.tf", "made\n")
	s.bash(s.script("true")).passes()
	s.stop().refuses("infra/a.tf")
}

func TestCommitIsNudgedForItsTrailer(t *testing.T) {
	s := begin(t, team.Spec{})
	task, _ := s.Obtain([]string{"infra/"}, "ana") // on main, so the grant names no branch
	s.Git("switch", "-qc", "work")
	s.Write("src/a.ts", "x")
	s.tryBash("git commit -am x").silent()
	s.Write("infra/a.tf", "x")
	s.tryBash("git commit -am x --trailer 'Byleave-Task: " + task + "'").silent()
	s.tryBash("git commit -am \"$(cat <<'EOF'\nx\nEOF\n)\"").refuses(nudged, "--trailer 'Byleave-Task: "+task+"'")
	s.tryBash("git commit -am x").silent()

	s.Commit("x\n\nByleave-Task: " + task)
	s.Write("infra/a.tf", "y")
	s.fresh().tryBash("git commit -am y").silent()
}

func TestAdviseCommands(t *testing.T) {
	s := begin(t, team.Spec{Config: `advise:
  - {when: start, run: [echo, welcome]}
  - {when: edit, paths: ["*.ts"], run: [echo, "saw {path}"]}
  - {when: edit, paths: ["*.slow"], run: [sleep, "600"], timeout: 1s}
  - {when: edit, paths: ["*.bad"], run: ["false"]}
`})
	s.Write(".byleave/config.yaml", team.Header+"advise: [{when: edit, run: [echo, local]}, {when: start, run: [echo, local]}]\n")
	s.start("startup").advises("welcome").omits("local")
	s.write("src/$(a b);.ts", "x").advises("\n  saw src/$(a b);.ts").omits("local")
	s.bash(s.script("echo x > src/a.ts; rm src/deep/b.ts")).advises("saw src/a.ts").omits("b.ts")
	s.write("NOTES.md", "x").silent()
	s.write("a.slow", "x").advises("time limit")
	s.write("a.bad", "x").advises("false failed")
	s.stop().silent()
}

func TestBriefing(t *testing.T) {
	s := begin(t, team.Spec{})
	s.start("startup").advises("infra/", "1 rule", "no task yet")
	s.team.Clone("other", "-c", "user.name=Bo").Declare("Tidy the notes", "NOTES.md")
	s.Obtain([]string{"infra/a.tf"}, "ana")
	for _, source := range []string{"resume", "compact"} {
		s.start(source).advises("granted  infra/a.tf", "from ana", "Bo", "Tidy the notes", "NOTES.md")
	}
	s.from(s.team.Home).start("startup").silent()
}

// background gives the session a byleave that only notes how it is called. The
// function returned waits for a call, and forgets it.
func (s *chat) background() (called func(command string)) {
	dir := filepath.Join(s.team.Dir, "background")
	s.team.Write(dir, "byleave", "#!/bin/sh\n: >>\"$0.$1\"\n")
	s.options.Executable = filepath.Join(dir, "byleave")
	s.must(os.Chmod(s.options.Executable, 0o755))
	return func(command string) {
		s.t.Helper()
		for deadline := time.Now().Add(time.Minute); os.Remove(s.options.Executable+"."+command) != nil; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				s.t.Fatalf("byleave %s was not started", command)
			}
		}
	}
}

func TestBackgroundWork(t *testing.T) {
	s := begin(t, team.Spec{})
	called := s.background()
	s.start("startup")
	called("index")
	called("collisions")
	called("sync")
	s.tryWrite("infra/a.tf", "x").refuses(blocked)
	called("sync")

	// Windsurf has no session start.
	cascade := encode(object{"agent_action_name": "pre_write_code", "trajectory_id": "w", "tool_info": s.writeTool("NOTES.md", "x").input})
	for range 2 {
		s.send(cascade)
		called("index")
		called("collisions")
		called("sync")
		s.send(cascade)
		s.wait(time.Hour)
	}

	s.Git("config", "byleave.autofetch", "false")
	s.start("startup")
	called("index")
	called("collisions")
	if left, _ := filepath.Glob(s.options.Executable + ".*"); len(left) > 0 {
		t.Errorf("also started: %q", left)
	}
}

func TestOldSessionsArePruned(t *testing.T) {
	s := begin(t, team.Spec{})
	s.start("startup")
	s.wait(8 * 24 * time.Hour)
	old := s.Git("for-each-ref", "--format=%(refname)", "refs/byleave-local/sessions")
	s.fresh().start("startup")
	if old == "" || s.Git("for-each-ref", old) != "" {
		t.Errorf("%q was kept", old)
	}
}

func TestEditThatTheHookSawOnlyAfterwards(t *testing.T) {
	s := begin(t, team.Spec{})
	s.Write("src/a.ts", cast)
	s.after(s.writeTool("src/a.ts", cast)).advises(rejected, "src/a.ts:1")
	s.stop().refuses("src/a.ts:1")
}
