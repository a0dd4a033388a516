package hook_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/sandbox/team"
)

func TestRepositoryShapes(t *testing.T) {
	t.Parallel()
	clone := func(flags ...string) func(*chat) *team.Clone {
		return func(s *chat) *team.Clone { return s.team.Clone("shaped", flags...) }
	}
	shapes := map[string]func(*chat) *team.Clone{
		"shallow":    clone("--depth=1"),
		"partial":    clone("--filter=blob:none"),
		"alternates": func(s *chat) *team.Clone { return clone("--reference", s.Dir)(s) },
		"sparse": func(s *chat) *team.Clone {
			s.Git("sparse-checkout", "set", "src", "infra")
			return s.Clone
		},
		"linked": func(s *chat) *team.Clone {
			s.Git("worktree", "add", "-qb", "side", "../side")
			return s.team.At(filepath.Join(s.team.Dir, "side"))
		},
		"submodule": func(s *chat) *team.Clone {
			s.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", s.team.Remote, "inner")
			return s.team.At(s.Path("inner"))
		},
	}
	// Reftable takes git 2.45 or newer: the one in $BYLEAVE_TEST_GIT_DIR, or else the usual one.
	var newer []string
	if dir := os.Getenv("BYLEAVE_TEST_GIT_DIR"); dir != "" {
		newer = []string{"GIT_PROGRAM=" + filepath.Join(dir, "git")}
	}
	if newer != nil || sandbox.New(t).Try("", "", "git", "init", "--ref-format=reftable").Exit == 0 {
		shapes["reftable"] = func(s *chat) *team.Clone {
			s.team.Env = append(s.team.Env, newer...)
			return clone("--ref-format=reftable")(s)
		}
	}
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			s := begin(t, team.Spec{Rules: files{"no-todos": noTodos}})
			s.team.Git(s.team.Remote, "config", "uploadpack.allowFilter", "true")
			s = s.in(shape(s))
			s.tryWrite("infra/a.tf", "x").refuses(blocked)
			s.tryWrite("src/a.ts", "TODO").refuses(nudged)
			s.write("src/a.ts", "TODO").silent()
			s.Obtain([]string{"infra/a.tf"}, "ana")
			s.write("infra/a.tf", "x").silent()
			s.bash(s.script("echo x > infra/b.tf")).advises(rejected, "infra/b.tf")
			s.stop().refuses("infra/b.tf").omits("a.tf")
			if logged := s.lapses(); len(logged) > 0 {
				t.Errorf("failed open: %q", logged)
			}
		})
	}
}

func TestPartialCloneWithoutTheTargetsPolicy(t *testing.T) {
	s := begin(t, team.Spec{})
	s.team.Git(s.team.Remote, "config", "uploadpack.allowFilter", "true")
	s = s.in(s.team.Clone("partial", "--filter=blob:none"))
	s.team.Push(files{".byleave/config.yaml": team.Header + "protect: [{paths: [infra/, NOTES.md]}]\n"})
	s.Git("fetch", "-q")
	s.must(os.Rename(s.team.Remote, s.team.Remote+".away"))
	s.tryWrite("infra/a.tf", "x").refuses(blocked).tellsUser("cannot read the policy of main")
	s.must(os.Rename(s.team.Remote+".away", s.team.Remote))
	s.tryWrite("NOTES.md", "x").silent() // the hook does not fetch it, even now
	s.Sync()
	s.tryWrite("NOTES.md", "x").refuses(blocked)
}

func TestLinkedWorkTreeHasItsOwnTask(t *testing.T) {
	s := begin(t, team.Spec{})
	s.Git("worktree", "add", "-qb", "side", "scratch-tree")
	linked := s.team.At(s.Path("scratch-tree"))
	linked.Obtain([]string{"infra/a.tf"}, "ana")
	s.Extra = []string{"CLAUDE_PROJECT_DIR=" + s.Dir}
	s.tryWrite("scratch-tree/infra/a.tf", "x").silent()
	s.tryWrite("infra/a.tf", "x").refuses(blocked)
	s.tryWrite("scratch-tree/infra/b.tf", "x").refuses(blocked, "cd "+linked.Dir+" && byleave declare infra/b.tf")
	s.in(linked).bash(s.script("echo x > infra/b.tf")).advises(rejected)
	s.stop().refuses("infra/b.tf")
}

func TestSubmoduleWithoutAPolicyIsItsParents(t *testing.T) {
	s := begin(t, team.Spec{})
	lib := s.team.Init("lib")
	s.team.Commit(lib, "Begin")
	for _, path := range []string{"infra/lib", "vendor/lib"} {
		s.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", lib, path)
	}
	s.Commit("Add submodules")
	s.tryWrite("infra/lib/a.tf", "x").refuses(blocked, "infra/lib/a.tf")
	s.write("vendor/lib/a.tf", "x").silent()
	s.stop().silent()
	s.bash(s.script("git -C infra/lib commit -q --allow-empty -m next")).advises(rejected, "infra/lib is protected")
}
