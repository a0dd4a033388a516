package hook_test

import (
	"os"
	"strings"
	"testing"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/task"
)

func (s *chat) check(subject ci.Subject) *ci.Report {
	s.t.Helper()
	env := s.Env()
	report, err := ci.Check(s.t.Context(), ci.Options{Dir: s.Dir, Environ: env.Environ, Now: env.Now, Subject: subject})
	s.must(err)
	return report
}

// pinWork commits and pushes the work on a branch, and has some approvers pin it.
func (s *chat) pinWork(approvers ...string) {
	s.t.Helper()
	head := s.Commit("Work")
	s.Git("push", "-q", "origin", "HEAD")
	for _, name := range approvers {
		s.team.Approver(name).Grant(team.Grant{Pin: head})
	}
	s.Sync()
}

func TestStopKnowsOfAPin(t *testing.T) {
	s := begin(t, team.Spec{})
	s.Git("switch", "-qc", "work")
	s.start("startup")
	s.bash(s.script("echo 'size = 2' > infra/a.tf")).advises("CI will reject")
	s.pinWork("ana")
	s.stop().silent()
	s.tryWrite("infra/a.tf", "size = 3\n").refuses(blocked, "is pinned to other content")
}

func TestTrailerOpensTheHookOnAnyBranch(t *testing.T) {
	s := begin(t, team.Spec{})
	s.Git("switch", "-qc", "work")
	id, _ := s.Obtain([]string{"infra/"}, "ana")
	s.Change("Begin\n\nByleave-Task: "+id, "infra/a.tf", "size = 2\n")
	s.Git("push", "-q", "origin", "work")
	s.Do(func(c *checkout.Checkout) error {
		current, err := task.Find(c, "")
		s.must(err)
		return task.Finish(c, current)
	})
	s.Sync()

	other := s.in(s.team.Clone("other"))
	other.Sync()
	other.tryWrite("infra/a.tf", "x").refuses(blocked)
	other.Git("switch", "-qc", "stacked", "origin/work")
	other.tryWrite("infra/a.tf", "x").silent()
}

func TestStackedBranchSharesItsParentsTask(t *testing.T) {
	s := begin(t, team.Spec{})
	s.Git("switch", "-qc", "work")
	s.Obtain([]string{"infra/"}, "ana")
	s.Change("Begin", "infra/a.tf", "size = 2\n")
	s.Git("switch", "-qc", "stacked")
	s.write("infra/b.tf", "x").silent()
	s.tryBash("git commit -am More").refuses(nudged, "--trailer")
	s.Git("switch", "-qc", "unrelated", "origin/main")
	s.tryWrite("infra/c.tf", "x").refuses(blocked)
}

func TestOnlyATrailerThatCIWillFindQuietsTheNudge(t *testing.T) {
	s := begin(t, team.Spec{})
	id, _ := s.Obtain([]string{"infra/"}, "ana")
	s.Git("switch", "-qc", "work")
	s.write("infra/a.tf", "size = 2\n")
	for _, message := range []string{"'Raise pool (Byleave-Task: " + id + ")'", "Raise -m 'Byleave-Task: 0123456789abcdef'"} {
		s.fresh().tryBash("git commit -am "+message).refuses(nudged, "--trailer")
	}
	s.fresh().tryBash("git commit -am Raise -m 'Byleave-Task: " + id[:8] + "'").silent()

	s.Write(".git/hooks/commit-msg", "#!/bin/sh\n# adds Byleave-Task\n")
	s.fresh().tryBash("git commit -am Raise").refuses(nudged)
	s.must(os.Chmod(s.Path(".git/hooks/commit-msg"), 0o755))
	s.fresh().tryBash("git commit -am Raise").silent()
	s.fresh().tryBash("git commit --no-verify -am Raise").refuses(nudged)
}

func TestEveryDoorSaysThatMergingTakesAPin(t *testing.T) {
	const reminder = "Merging still takes a pin"
	s := begin(t, team.Spec{Config: "protect: [{paths: [infra/], pin: true, threshold: 2}]\n", Approvers: []string{"ana", "bo"}})
	s.Git("switch", "-qc", "work")
	s.Obtain([]string{"infra/"}, "ana")
	s.write("infra/a.tf", "size = 2\n").silent()
	reminded := func(want bool) {
		t.Helper()
		var home task.Home
		s.Do(func(c *checkout.Checkout) (err error) {
			home, err = task.HomeOf(c)
			return err
		})
		report := s.check(ci.Worktree)
		for door, said := range map[string]string{"status": strings.Join(home.Warnings, " "), "check": report.Text(false)} {
			if strings.Contains(said, reminder) != want || !report.OK {
				t.Errorf("%s should remind: %v, and says %q", door, want, said)
			}
		}
	}
	reminded(true)
	s.stop().refuses(reminder, "byleave ask")
	s.stop().silent()
	s.pinWork("ana")
	reminded(true)
	s.pinWork("bo")
	reminded(false)
}

func TestBlockMentionsNoGrantOfAnotherChange(t *testing.T) {
	s := begin(t, team.Spec{})
	s.team.Approver("ana").Grant(team.Grant{Branch: "theirs", Scope: []string{"infra/"}})
	s.team.Approver("ana").Grant(team.Grant{Pin: s.Offer("pinned", "Edit", "infra/a.tf", "size = 2\n")})
	s.Git("switch", "-qc", "work", "origin/main")
	s.Sync()
	s.tryWrite("infra/a.tf", "size = 3\n").refuses("infra/a.tf is protected (Production infrastructure), and needs a grant from ana.")
	s.Offer("work", "Edit", "infra/a.tf", "size = 3\n")
	if said := s.check(ci.Merge).Findings[0].Message; !strings.HasSuffix(said, "), and needs a grant from ana.") {
		t.Errorf("the check says %q", said)
	}
}

func TestBlockDoesNotWaitForARequestThatPinsHaveReplaced(t *testing.T) {
	s := begin(t, team.Spec{Config: "protect: [{paths: [db/], pin: true}]\n"})
	s.Git("switch", "-qc", "work")
	s.Declare("raise it", "db/")
	s.tryWrite("db/a.sql", "x").refuses(blocked, "has asked ana already")
	s.Git("push", "-q", "origin", "work")
	s.tryWrite("db/a.sql", "x").refuses(blocked, "byleave declare db/a.sql")
}

func TestBlockSaysHowTheRequestStands(t *testing.T) {
	s := begin(t, team.Spec{})
	id := s.Declare("raise it", "infra/a.tf")
	s.tryWrite("infra/a.tf", "x").refuses(blocked, "has asked ana already", "--wait").omits("byleave declare")
	s.tryWrite("infra/b.tf", "x").refuses(blocked, "byleave declare infra/b.tf")
	s.Do(func(c *checkout.Checkout) error {
		asked, err := task.Find(c, id)
		s.must(err)
		return task.Refuse(c, asked, "use the module")
	})
	s.tryWrite("infra/a.tf", "x").refuses(blocked, `"use the module"`)
}

func TestLandedTaskIsNotInherited(t *testing.T) {
	s := begin(t, team.Spec{})
	s.Obtain([]string{"infra/a.tf"}, "ana")
	s.Git("switch", "-qc", "work")
	s.write("infra/a.tf", "size = 2\n").silent()
	s.Commit("Raise it")
	s.Git("switch", "-q", "main")
	s.Git("merge", "-q", "--squash", "work")
	s.Commit("Raise it")
	s.Git("push", "-q", "origin", "main")
	s.Git("branch", "-qD", "work")
	s.Git("switch", "-qc", "next")
	s.fresh().tryWrite("infra/a.tf", "size = 3\n").refuses(blocked, "byleave declare")
}
