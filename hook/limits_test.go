package hook_test

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/hook"
	"github.com/byleave/byleave/internal/sandbox/team"
)

func TestFileThatGitConvertsIsPutBack(t *testing.T) {
	for name, attribute := range map[string]string{
		"lfs":      "filter=lfs -text",
		"cipher":   "filter=cipher",
		"ident":    "ident",
		"encoding": "working-tree-encoding=UTF-16LE",
	} {
		t.Run(name, func(t *testing.T) {
			s := begin(t, team.Spec{})
			s.Git("lfs", "install", "--local", "--skip-repo")
			s.Git("config", "filter.cipher.clean", "tr a-z b-za")
			s.Git("config", "filter.cipher.smudge", "tr b-za a-z")
			content := "$Id$ size\n"
			if name == "encoding" {
				content = "s\x00i\x00\n\x00"
			}
			s.Change("Convert", ".gitattributes", "*.dat "+attribute+"\n", "infra/a.dat", content)
			s.Git("push", "-q", "origin", "main")
			s.must(os.Remove(s.Path("infra/a.dat")))
			s.Git("checkout", "infra/a.dat")
			original := s.Read("infra/a.dat")

			s.start("startup")
			s.bash(s.script("printf ab >> infra/a.dat")).advises("CI will reject")
			s.write("infra/a.dat", original).silent()
			s.stop().silent()
			s.bash(s.script("printf ab >> infra/a.dat")).advises("CI will reject")
			s.bash("git checkout infra/a.dat").silent()
			s.stop().silent()
		})
	}
}

func TestStreamThatStaysOpen(t *testing.T) {
	s := begin(t, team.Spec{})
	run := func(payload string, patience time.Duration) output {
		silent, writer := io.Pipe()
		defer writer.Close()
		var stdout, stderr strings.Builder
		o := hook.Options{Dir: s.Dir, Environ: s.Env().Environ, Patience: patience}
		exit := hook.Run(t.Context(), io.MultiReader(strings.NewReader(payload), silent), &stdout, &stderr, o)
		return output{stdout: stdout.String(), stderr: stderr.String(), exit: exit}
	}
	if out := run(`{"tool_name":`, time.Millisecond); out.exit != 0 || out.stdout != "" || !strings.Contains(out.stderr, "had not arrived whole") {
		t.Errorf("the first time: %+v", out)
	}
	if out := run("", time.Millisecond); out != (output{}) {
		t.Errorf("the second time: %+v", out)
	}
	write := object{"hook_event_name": "PreToolUse", "tool_name": "Write", "cwd": s.Dir, "tool_input": s.writeTool("infra/a.tf", "x").input}
	if out := run(encode(write), time.Minute); !strings.Contains(out.stdout, blocked) {
		t.Errorf("a whole payload is judged: %+v", out)
	}
}

func TestHookOutOfTimeTellsTheUserOnce(t *testing.T) {
	s := begin(t, team.Spec{})
	settle()
	s.tryWrite("src/a.ts", "x").silent()
	// Reading a pipe that nobody writes to never ends, and no deadline reaches it.
	s.team.Run(s.Dir, "mkfifo", ".git/info-pipe")
	s.must(os.Rename(s.Path(".git/info-pipe"), s.Path(".git/HEAD")))
	s.options.Patience = 500 * time.Millisecond
	s.tryWrite("infra/a.tf", "x").passes().tellsUser("had no answer after")
	s.tryWrite("infra/a.tf", "x").silent()
}

func TestCommandPastTheLimitTellsTheUserOnce(t *testing.T) {
	s := begin(t, team.Spec{})
	long := "rm infra/a.tf # " + strings.Repeat("x", 1<<20)
	s.tryBash(long).passes().tellsUser("longer than 1 MiB")
	s.tryBash(long).silent()
	s.fresh().tryBash("Get-Item (").silent()
}
