//go:build forge

package forgetest_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/forgetest"
)

var allWays = flag.Bool("all-ways", false, "land a change in all eight ways for each style, and not only in two")

// A story is a team whose main is protected, and requires the check.
type story struct {
	*forgetest.Repo
	t          *testing.T
	ana, agent *forgetest.Person
}

func newStory(t *testing.T) story {
	t.Parallel()
	spec := infraSpec
	spec.Config += "grants: {once: true, follow: true}\n"
	spec.Files = map[string]string{"infra/db.tf": "pool = 1\n", "infra/deps.txt": deps(-1)}
	r := forgetest.NewRepo(t, spec)
	r.Protect("main", forgetest.Rule{RequireCheck: true})
	r.StartRunner("main")
	return story{Repo: r, t: t, ana: r.Member("ana"), agent: r.Member("agent")}
}

// deps returns a list of dependencies, with one of them raised.
func deps(raised int) string {
	var b strings.Builder
	for i := range 30 {
		version := 1
		if i == raised {
			version = 2
		}
		fmt.Fprintf(&b, "dep%d = %d\n", i, version)
	}
	return b.String()
}

func (s story) decode(into any, who *forgetest.Person, args ...string) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(who.Byleave(append(args, "--json")...)), into); err != nil {
		s.t.Fatal(err)
	}
}

// sit runs a bare byleave grant, and answers yes so many times. It returns the grants.
func (s story) sit(answers int) []string {
	s.t.Helper()
	result := s.Try(s.ana.Dir, strings.Repeat("y\n", answers), forgetest.Binary(), "grant", "--json")
	var signed struct{ IDs []string }
	if err := json.Unmarshal([]byte(result.Stdout), &signed); err != nil || result.Exit != 0 || len(signed.IDs) != answers {
		s.t.Fatalf("want %d grants from one sitting, got %+v", answers, result)
	}
	return signed.IDs
}

// landed waits for a pull request to merge, and wants the job on main to pass and write a receipt.
func (s story) landed(pull *forgetest.Pull, grant string) {
	s.t.Helper()
	commit := pull.WaitMerged()
	if run := s.WaitForPush(commit); run.Exit != 0 {
		s.t.Fatalf("the job on main: %+v", run)
	}
	if note := s.OnServer("git", "notes", "--ref=byleave", "show", commit); !strings.Contains(note.Stdout, grant) {
		s.t.Errorf("no receipt for %s: %+v", grant, note)
	}
}

// settled wants the log to say that ana let the last change in, and nothing to be left over.
func (s story) settled(status string) {
	s.t.Helper()
	var seen struct {
		Entries         []struct{ Status, Approver string }
		Requests, Tasks []any
	}
	for _, command := range []string{"inbox", "board", "log"} {
		s.decode(&seen, s.ana, command)
	}
	if len(seen.Requests)+len(seen.Tasks) > 0 || seen.Entries[0].Status != status || seen.Entries[0].Approver != "ana" {
		s.t.Errorf("got %+v, want an empty inbox and board, and %s by ana", seen, status)
	}
}

// A way is how a change is granted and lands.
type way struct{ pinned, trailer, deleted bool }

// waysFor returns the ways to try a style in. Each takes seconds of Gitea's time, so
// as a rule a style gets one scope grant and one pin, and the styles share out the rest.
func waysFor(style forgetest.Style) (ways []way) {
	turn := slices.Index(forgetest.Styles, style)
	for i := range 4 {
		w := way{trailer: i%2 == 1, deleted: i/2 == 1}
		if *allWays || i == turn%4 {
			ways = append(ways, w)
		}
		w.pinned = true
		if *allWays || i == (turn+1)%4 {
			ways = append(ways, w)
		}
	}
	return ways
}

func TestOneGrantTakesARedPullRequestToMerged(t *testing.T) {
	t.Parallel()
	for _, style := range forgetest.Styles {
		t.Run(string(style), func(t *testing.T) {
			s := newStory(t)
			for i, w := range waysFor(style) {
				t.Logf("%+v", w)
				s.land(fmt.Sprint("pool", i), style, w)
			}
		})
	}
}

func (s story) land(branch string, style forgetest.Style, w way) {
	s.t.Helper()
	s.agent.Branch(branch)
	var made struct{ ID, Task string }
	if w.pinned {
		s.decode(&made, s.agent, "task", "new", "Raise the pool")
	} else {
		s.decode(&made, s.agent, "declare", "infra/db.tf", "--reason", "raise the pool")
	}
	message := "fix typo"
	if w.trailer {
		message += "\n\nByleave-Task: " + made.ID + made.Task
	}
	s.agent.Write("infra/db.tf", branch+" = 2\n")
	s.agent.Commit(message)
	pull := s.agent.Open("main", "Raise the pool")
	pull.WaitFor(forgetest.Red)
	var options []forgetest.MergeOption
	if w.deleted {
		options = append(options, forgetest.DeleteBranch)
	}
	pull.AutoMerge(s.agent, style, options...)
	s.landed(pull, s.sit(1)[0])
	s.WaitUntil("the branch to be kept or deleted", func() bool { return (s.Tip("refs/heads/"+branch) == "") == w.deleted })
	s.settled("granted")
}

func TestForkIsRefusedAndThenSigned(t *testing.T) {
	s := newStory(t)
	eve := s.Outsider("eve")
	pull := eve.Offer("pool", "Raise the pool", "infra/db.tf", "pool = 999\n")
	pull.WaitFor(forgetest.Red)
	if said := s.ana.Byleave("grant", "--yes"); strings.Contains(said, "Signed") {
		t.Fatalf("a stranger's change was signed unseen: %s", said)
	}
	s.ana.Byleave("refuse", "--pr", pull.Arg(), "--reason", "too large")
	if comments := pull.Comments(); len(comments) != 1 || !strings.Contains(comments[0], "too large") {
		t.Errorf("the comments are %q", comments)
	}
	s.sit(0)

	eve.Write("infra/db.tf", "pool = 2\n")
	head := eve.Commit("Less")
	eve.Git("push", "-q")
	s.WaitUntil("the new head", func() bool { return pull.Head() == head })
	pull.WaitFor(forgetest.Red)
	grant := s.sit(1)[0]
	pull.WaitFor(forgetest.Green)
	s.ana.Byleave("revoke", grant, "--yes")
	pull.WaitFor(forgetest.Red)

	pull.AutoMerge(s.agent, forgetest.Squash)
	s.landed(pull, s.sit(1)[0])
	s.settled("granted")
}

func TestThreeBotPullRequestsInOneSitting(t *testing.T) {
	s := newStory(t)
	bot := s.Member("renovate")
	var pulls []*forgetest.Pull
	for i := range 3 {
		pulls = append(pulls, bot.Offer(fmt.Sprint("bump", i), fmt.Sprint("Raise dep", 10*i), "infra/deps.txt", deps(10*i)))
	}
	for i, pull := range pulls {
		pull.WaitFor(forgetest.Red)
		pull.AutoMerge(bot, forgetest.Styles[i], forgetest.DeleteBranch)
	}
	for i, grant := range s.sit(3) {
		s.landed(pulls[i], grant)
	}
	s.settled("granted")
}

func TestEmergencyEndsInARatification(t *testing.T) {
	s := newStory(t)
	pull := s.agent.Offer("outage", "Stop the outage", "infra/db.tf", "pool = 0\n")
	pull.WaitFor(forgetest.Red)
	commit := pull.Merge(s.Member(forgetest.Admin), forgetest.Merge, forgetest.Force)
	if run := s.WaitForPush(commit); run.Exit != 1 {
		t.Errorf("the job on main: %+v", run)
	}
	if said := s.agent.Byleave("status"); !strings.Contains(said, "Landed without a grant") {
		t.Errorf("status says:\n%s", said)
	}
	s.sit(1)
	s.settled("ratified")
}
