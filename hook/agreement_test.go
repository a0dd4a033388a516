package hook_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/sandbox/team"
)

// Each seed is a policy and a set of grants, against which random changes are put
// to the hook as a command, and then run, committed and put to the check.
func TestHookAndCheckAgree(t *testing.T) {
	t.Parallel()
	for _, seed := range []uint64{0, 2, 3, 4} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			pick := func(from ...string) string { return from[random.IntN(len(from))] }
			all := goShop.files()
			all["lib/bad.ts"] = cast
			all["src/old.ts"] = cast
			all["infra/README.md"] = "read me\n"
			s := begin(t, team.Spec{Files: all, Approvers: []string{"ana", "bo"}, Config: "protect:\n" +
				"  - {paths: [infra/, '!infra/README.md'], threshold: " + pick("1", "1", "2") + "}\n" +
				"  - " + pick("{paths: [shop/price.go]}", "{symbols: ['shop/price.go::Tax']}") + "\n" +
				"gate: {level: " + pick("nudge", "block") + "}\n"})
			s.Index()
			s.Git("switch", "-qc", "work")
			for _, name := range []string{"ana", "bo"} {
				s.team.Approver(name).Grant(team.Grant{Branch: "work", Scope: []string{
					pick("infra/a.tf", "infra/"), pick("shop/price.go::Price", "shop/price.go::Tax"), pick("rule:no-casts@src/a.ts", "rule:no-casts@src/deep/"),
				}})
			}
			s.Sync()

			write := func(path, content string) string { return "cat > " + path + " <<'EOF'\n" + content + "EOF" }
			price := func(from, to string) string { return write(goShop.path, strings.Replace(goShop.source(), from, to, 1)) }
			step := func() string {
				path := pick("infra/a.tf", "infra/new.tf", "infra/README.md", "src/a.ts", "src/old.ts", "src/deep/b.ts", "lib/new.ts")
				return pick(
					write(path, pick("plain\n", cast, "plain\n"+cast, cast+cast)), "echo more >> "+path, "rm -f "+pick(path, goShop.path),
					pick("cp lib/bad.ts ", "cat lib/bad.ts >> ")+path,
					pick(price("count * 250", "count"), price("/ 10", "/ 20"), price("cents", "pence"), price("10 }", "10"), price("shop\n", "shop // x\n")),
					pick(price("count * 250", "count"), price("/ 10", "/ 20"), price(goShop.tax, "")),
				)
			}
			verdicts := map[bool]int{}
			for range 12 {
				command := step() + "\n" + pick("true", step())
				refused := strings.Contains(s.fresh().tryBash(command).denial, blocked)
				s.team.Run(s.Dir, "sh", "-ec", command+"\ngit add -A\ngit commit -q --allow-empty -m change")
				env := s.Env()
				report, err := ci.Check(context.Background(), ci.Options{Dir: s.Dir, Environ: env.Environ, Now: env.Now, Source: "work", Offline: true})
				s.must(err)
				verdicts[refused]++
				if refused == report.OK {
					t.Errorf("the hook blocks: %v; the check finds %+v, for\n%s", refused, report.Findings, command)
				}
				s.Git("reset", "-q", "--hard", "origin/main")
			}
			if len(verdicts) < 2 {
				t.Errorf("this seed tries only one verdict: %v", verdicts)
			}
		})
	}
}

// Here the grants are for some task, branch or content, and the work comes by them
// in one of the ways that it can, or in none.
func TestHookAndCheckAgreeOnWhoseGrantItIs(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 2))
			pick := func(from ...string) string { return from[random.IntN(len(from))] }
			signers := func() []string { return strings.Fields(pick("ana", "ana bo", "ana bo")) }
			s := begin(t, team.Spec{Approvers: []string{"ana", "bo"}, Config: fmt.Sprintf("protect: [{paths: [infra/], threshold: %d}]\n", 1+seed%2)})
			author := s.team.Clone("author")
			author.Git("switch", "-qc", "parent")
			id, _ := author.Obtain([]string{"infra/a.tf"}, signers()...)
			author.Offer("parent", "Begin\n\nByleave-Task: "+id, "src/a.ts", "begun\n")
			for _, files := range [][]string{{"infra/b.tf", "pinned\n"}, {"infra/c.tf", "pinned\n", "infra/d.tf", "pinned\n"}} {
				head := author.Offer("pinned", "Edit", files...)
				for _, name := range signers() {
					s.team.Approver(name).Grant(team.Grant{Pin: head})
				}
			}
			s.Git("fetch", "-q")
			s.Sync()

			verdicts := map[bool]int{}
			for range 10 {
				branch := pick("parent", "stacked", "other")
				s.Git("checkout", "-qB", branch, pick("origin/main", "origin/parent"))
				s.Commit("Go on\n\n" + pick("", "", "Byleave-Task: "+id[:8], "Not a Byleave-Task: "+id))
				write := func(name string) string {
					return "echo " + pick("pinned", "pinned", "other") + " > infra/" + name + ".tf\n"
				}
				command := pick(write("a"), write("a"), write("b"), write("c"), write("c")+write("d"), write("a")+write("b"))
				refused := strings.Contains(s.fresh().tryBash(command).denial, blocked)
				s.team.Run(s.Dir, "sh", "-ec", command)
				local := s.check(ci.Worktree)
				s.Commit("Change")
				env := s.Env()
				merge, err := ci.Check(t.Context(), ci.Options{Dir: s.Dir, Environ: env.Environ, Now: env.Now, Source: branch, Offline: true})
				s.must(err)
				verdicts[refused]++
				if refused == merge.OK || refused == local.OK {
					t.Errorf("on %s the hook blocks: %v; the checks find %+v and %+v, for\n%s", branch, refused, local.Findings, merge.Findings, command)
				}
			}
			if len(verdicts) < 2 {
				t.Errorf("this seed tries only one verdict: %v", verdicts)
			}
		})
	}
}
