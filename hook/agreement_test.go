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
