package hook_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/task"
)

func TestRulesAtEachLevel(t *testing.T) {
	s := begin(t, team.Spec{Files: files{"src/old.ts": "const a = 1\n" + cast}, Rules: files{
		"no-todos": noTodos,
		"no-logs":  "---\nlevel: advisory\ndetect: {pattern: console.log}\n---\n# Use the logger\n",
		"draft":    "---\nlevel: block\nstatus: draft\ndetect: {pattern: const}\n---\n",
		"retired":  "---\nlevel: block\nstatus: retired\ndetect: {pattern: const}\n---\n",
	}})
	for range 2 {
		s.tryWrite("src/a.ts", "\n\n"+cast).refuses(blocked, "src/a.ts:3 breaks the rule no-casts", "Parse the value instead.", "rule:no-casts@src/a.ts")
	}
	s.tryWrite("src/a.ts", strings.TrimSpace(cast)+" // byleave:ignore no-casts\n").refuses(blocked)
	s.tryWrite("lib/a.ts", cast).silent()
	s.tryWrite("src/scratch.ts", cast).silent()

	s.tryWrite("src/a.ts", "console.log(1)\n").advises("no-logs")
	s.tryWrite("src/a.ts", "console.log(2)\n").silent()
	s.tryWrite("src/a.ts", "// TODO\n").refuses(nudged, "File a ticket.", "repeat the same call")
	s.tryWrite("src/a.ts", "// TODO\n").silent()

	s.write("src/old.ts", "const a = 2\n"+cast+"const z = 0\n").silent()
	s.write("src/old.ts", cast+"const a = 2\n").silent()
	s.tryWrite("src/old.ts", cast+"const a = 2\n"+cast).refuses(blocked, "src/old.ts:3")
	s.stop().silent()
}

func TestOnlyAWaiverSetsARuleAside(t *testing.T) {
	s := begin(t, team.Spec{Config: "protect: [{paths: [src/deep/]}]\n"})
	s.Obtain([]string{"src/"}, "ana")
	s.tryWrite("src/deep/b.ts", cast).refuses(blocked, "no-casts").omits("is protected")
	_, waiver := s.Obtain([]string{"rule:no-casts@src/a.ts"}, "ana")
	s.write("src/a.ts", cast).silent()
	s.tryWrite("src/deep/b.ts", cast).refuses(blocked)
	s.stop().silent()

	s.team.Approver("ana").Revoke(waiver)
	s.Sync()
	s.tryWrite("src/a.ts", cast+cast).refuses(blocked, "Its waiver does not count", "was revoked")
	s.stop().refuses("src/a.ts:1")
}

func TestViolationMovedIntoAGovernedPath(t *testing.T) {
	s := begin(t, team.Spec{Files: files{"lib/bad.ts": cast, "lib/good.ts": "fine\n"}})
	for _, command := range []string{
		"mv lib/bad.ts src/", "git mv lib/bad.ts src/bad.ts", "cp lib/bad.ts src/bad.ts", "cp -r lib/. src", "cat lib/bad.ts > src/bad.ts",
		"echo 'x as unknown as T' > ../outside && mv ../outside src/bad.ts",
		"git apply <<'EOF'\ndiff --git a/lib/bad.ts b/src/bad.ts\nsimilarity index 100%\nrename from lib/bad.ts\nrename to src/bad.ts\nEOF",
		"git apply <<'EOF'\n--- /dev/null\n+++ b/src/bad.ts\n@@ -0,0 +1 @@\n+" + cast + "EOF",
		"apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: lib/bad.ts\n*** Move to: src/bad.ts\n@@\n+// moved\n*** End Patch\nEOF",
	} {
		s.run(command, func(s *chat) { s.tryBash(command).refuses(blocked, "src/bad.ts", "no-casts") })
	}
	s.bash("git mv lib/good.ts src/ && mv lib/bad.ts lib/worse.ts").silent()
	s.bash(s.script("mv lib/worse.ts src/")).advises("CI will reject", "src/worse.ts:1")
}

func TestCheckpoints(t *testing.T) {
	s := begin(t, team.Spec{Rules: files{
		"services":   "---\nwhen: create\npaths: [src/]\nlayer: domain\nskill: add-service\n---\n# Services\nKeep them pure.\n",
		"migrations": "---\nwhen: create\nonce: path\npaths: [db/]\n---\n# Migrations\n",
	}})
	s.write("src/scratch.ts", "x").silent()
	s.write("src/a.ts", "const a = 2\n").silent()
	s.tryWrite("src/new0.ts", "x").refuses(nudged, "Layer: domain", "skill add-service", "Keep them pure.", "no-casts (No double casts)")
	for i := range 20 {
		s.write(fmt.Sprintf("src/new%d.ts", i), "x").silent()
	}
	for _, path := range []string{"db/1.sql", "db/2.sql"} {
		s.tryWrite(path, "x").refuses(nudged, path)
		s.tryWrite(path, "x").silent()
	}
	s.fresh().tryBash("touch src/scratch2.ts src/x.ts src/y.ts").refuses(nudged, "src/x.ts").omits("scratch", "src/y.ts")
	s.fresh().bash(s.script("touch src/x.ts src/y.ts")).advises("src/x.ts", "Keep them pure.").omits("src/y.ts")
}

func TestBlockedEditUsesUpNoNudge(t *testing.T) {
	s := begin(t, team.Spec{Rules: files{"a-todos": noTodos}})
	a := s.tryWrite("src/a.ts", "// TODO\n"+cast).refuses(blocked, "a-todos", "no-casts")
	if strings.Index(a.denial, "no-casts") > strings.Index(a.denial, "a-todos") {
		t.Error("the block must come first")
	}
	s.tryWrite("src/a.ts", "// TODO\n").refuses(nudged, "a-todos")
}

func TestNudgeIsRememberedPerAgentUntilCompaction(t *testing.T) {
	s := begin(t, team.Spec{Rules: files{"no-todos": noTodos}})
	nudgedOnce := func(s *chat) {
		t.Helper()
		s.tryWrite("NOTES.md", "TODO").refuses(nudged)
		s.tryWrite("NOTES.md", "TODO").silent()
	}
	for _, s.subagent = range []string{"first", "second", ""} {
		nudgedOnce(s)
	}
	nudgedOnce(s.fresh())
	s.tryWrite("NOTES.md", "TODO again").silent()
	s.start("compact").advises("byleave guards this repository")
	nudgedOnce(s)
}

func TestBatchDoesNotLandByHalves(t *testing.T) {
	s := begin(t, team.Spec{Rules: files{"no-todos": noTodos}})
	s.tryEdit("src/a.ts", "1", "1 // TODO").refuses(nudged)
	s.wait(200 * time.Millisecond)
	s.tryEdit("src/a.ts", "const", "let").refuses("held on purpose")
	s.tryEdit("src/deep/b.ts", "const", "let").silent()
	s.tryEdit("src/a.ts", "1", "1 // TODO").silent()
	s.tryEdit("src/a.ts", "const", "let").silent()

	s.tryWrite("NOTES.md", "TODO").refuses(nudged)
	s.wait(time.Second)
	s.tryWrite("NOTES.md", "something else").silent()
}

func TestCallsSideBySideCountANudgeOnce(t *testing.T) {
	s := begin(t, team.Spec{Rules: files{"new": "---\nwhen: create\n---\n"}})
	answers := make([]answer, 3)
	var wg sync.WaitGroup
	for i := range answers {
		wg.Go(func() { answers[i] = s.tryWrite(fmt.Sprint("new", i), "x") })
	}
	wg.Wait()
	if n := strings.Count(fmt.Sprint(answers), nudged); n != 1 {
		t.Errorf("%d nudges: %v", n, answers)
	}
}

func TestOverlapNamesTheTaskAndItsOwner(t *testing.T) {
	s := begin(t, team.Spec{Files: files{"p/p.go": "package p\n\nfunc A() int { return 1 }\n\nfunc B() int { return 2 }\n"}})
	other := s.team.Clone("other", "-c", "user.name=Bo")
	other.Declare("Rework the deep end", "src/deep/", "p/p.go::A")
	s.Declare("Mine", "src/", "p/")

	s.tryEdit("p/p.go", "2", "3").silent()
	s.tryEdit("p/p.go", "1", "3").refuses(nudged, "p/p.go::A")
	s.tryWrite("src/a.ts", "x").silent()
	s.tryWrite("src/deep/b.ts", "x").refuses(nudged, "Bo", "Rework the deep end")
	s.tryWrite("src/deep/c.ts", "x").silent()

	other.Do(func(c *checkout.Checkout) error {
		current, err := task.Find(c, "")
		if err != nil {
			return err
		}
		return task.Finish(c, current)
	})
	other.Sync()
	s.Sync()
	s.fresh().tryWrite("src/deep/b.ts", "x").silent()
}

func TestEditOutsideTheDeclaration(t *testing.T) {
	s := begin(t, team.Spec{Files: files{"p/p.go": "package p\n\nfunc A() int { return 1 }\n\nfunc B() int { return 2 }\n"}})
	s.tryWrite("NOTES.md", "x").silent()
	s.Declare("Mine", "src/", "p/p.go::A")
	s.tryWrite("src/a.ts", "x").silent()
	s.tryWrite("scratch.txt", "x").silent()
	s.tryEdit("p/p.go", "1", "3").silent()
	s.tryEdit("p/p.go", "2", "3").advises("byleave declare p/p.go::B")
	s.tryWrite("NOTES.md", "x").advises("NOTES.md is outside", "byleave declare NOTES.md")
	s.tryWrite("NOTES.md", "y").silent()

	s.Write(".byleave/config.yaml", team.Header+"scope: {level: nudge}\n")
	s.fresh().tryWrite("NOTES.md", "x").refuses(nudged, "outside")
	s.Write(".byleave/config.yaml", team.Header+"scope: {level: off}\n")
	s.fresh().tryWrite("NOTES.md", "x").silent()
}
