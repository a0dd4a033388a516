package hook_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/sandbox/team"
)

func TestEachGuardFailsOpenAlone(t *testing.T) {
	t.Parallel()
	lose := func(log string) func(*chat) {
		return func(s *chat) { s.Write(".git/refs/byleave/"+log, strings.Repeat("1", 40)+"\n") }
	}
	for name, test := range map[string]struct {
		damage func(*chat)
		told   string
		lost   string
	}{
		"rule":      {func(s *chat) { s.Write(".byleave/rules/no-todos.md", "---\nlevel: loud\n---\n") }, "no-todos.md:2", "no-todos"},
		"index":     {func(s *chat) { s.Write(".git/byleave/main/graph", "junk") }, "gate", "high-impact"},
		"board":     {lose("board"), "overlap", "Another task"},
		"grant log": {lose("grants/main"), "protection", "is protected"},
	} {
		t.Run(name, func(t *testing.T) {
			s := begin(t, team.Spec{Files: goShop.files(), Rules: files{"no-todos": noTodos}, Config: "protect: [{symbols: ['shop/price.go::Tax']}]\n"})
			s.Index()
			s.team.Main.Declare("Theirs", "shop/")
			s.Sync()
			test.damage(s)
			try := func(s *chat) answer {
				return s.tryWrite(goShop.path, strings.ReplaceAll(goShop.source(), "250", "275")+"// TODO\n")
			}
			a := try(s).tellsUser("failing open", test.told)
			for _, guard := range []string{"no-todos", "high-impact", "Another task", "is protected"} {
				if lost := guard == test.lost; strings.Contains(a.denial, guard) == lost {
					t.Errorf("%q: lost should be %v in\n%s", guard, lost, a)
				}
			}
			try(s).omits("failing open")
			try(s.fresh()).tellsUser(test.told)
			if logged := strings.Join(s.lapses(), "\n"); !strings.Contains(logged, test.told) {
				t.Errorf("the log holds %q", logged)
			}
		})
	}
}

func TestDamagedCachesLoseNothing(t *testing.T) {
	s := begin(t, team.Spec{Rules: files{"no-todos": noTodos}})
	s.Obtain([]string{"infra/a.tf", "src/"}, "ana")
	s.start("startup")
	s.tryWrite("src/a.ts", "TODO").refuses(nudged)
	s.write("src/a.ts", "TODO").silent()
	cache := s.Path(".git/byleave")
	for _, damage := range []func() error{
		func() error {
			return filepath.WalkDir(cache, func(path string, d fs.DirEntry, err error) error {
				if err != nil || d.IsDir() {
					return err
				}
				return os.WriteFile(path, []byte("junk that is not a cache"), 0o644)
			})
		},
		func() error { return os.RemoveAll(cache) },
	} {
		s.must(damage())
		s.tryWrite("infra/a.tf", "x").silent()
		s.tryWrite("infra/b.tf", "x").refuses(blocked)
		s.tryWrite("src/a.ts", "TODO again").silent()
		s.stop().silent()
	}
}

func TestNudgeThatCannotBeRecordedIsAdvice(t *testing.T) {
	s := begin(t, team.Spec{Rules: files{"no-todos": noTodos}})
	s.Git("update-ref", "refs/byleave-local/sessions", "HEAD") // so no ref can be made below it
	s.tryWrite("NOTES.md", "TODO").advises("no-todos").tellsUser("cannot record")
	s.tryWrite("NOTES.md", "TODO").advises("no-todos").omits("cannot record")
	s.tryWrite("infra/a.tf", "x").refuses(blocked)
}

func TestMalformedInputPasses(t *testing.T) {
	s := begin(t, team.Spec{})
	for _, payload := range []string{"", "{", "[]", "null", "\x00\xff", "{}", `{"hook_event_name":7,"cwd":[]}`} {
		if out := s.send(payload); out != (output{}) {
			t.Errorf("%q: %+v", payload, out)
		}
	}
	s.before(tool{"Write", object{"file_path": 7}}).passes().tellsUser("cannot read")
	s.before(tool{"Write", object{"file_path": "a\x00b", "content": "x"}}).passes()
	if len(s.lapses()) == 0 {
		t.Error("nothing was logged")
	}
}

func TestHungGit(t *testing.T) {
	s := begin(t, team.Spec{})
	s.Extra = []string{"GIT_HANGS=1"}
	s.options.Patience = 300 * time.Millisecond
	s.tryWrite("infra/a.tf", "x").passes()
	s.Extra = nil
	if logged := strings.Join(s.lapses(), "\n"); !strings.Contains(logged, "did not finish") {
		t.Errorf("the log holds %q", logged)
	}
}

func TestGitProcesses(t *testing.T) {
	s := beginShop(t, goShop, "")
	s.Git("switch", "-qc", "work")
	s.Commit("Begin")
	s.Obtain([]string{"infra/", "src/", "shop/"}, "ana")
	quiet := func(s *chat) {
		s.write("src/a.ts", "const a = '"+s.id+"'\n").silent()
		s.write("infra/a.tf", s.id).silent()
		s.tryEdit(goShop.path, "/ 10", "/ 20").silent()
		s.bash("cat infra/a.tf | wc -l").silent()
	}
	settle()
	quiet(s)
	s.tryPrice().refuses(nudged)

	calls := filepath.Join(s.team.Dir, "calls")
	count := func(want int, work func()) {
		t.Helper()
		s.team.Write("", "calls", "")
		work()
		if got, err := os.ReadFile(calls); err != nil || strings.Count(string(got), "\n") != want {
			t.Errorf("want %d git processes, got:\n%s", want, got)
		}
	}
	s.Extra = []string{"GIT_CALLS=" + calls}
	s = s.fresh()
	count(0, func() { quiet(s) })
	count(2, func() { s.tryPrice().refuses(nudged) })
	s.wait(5 * time.Second)
	count(0, func() { s.tryPrice().silent() })
}
