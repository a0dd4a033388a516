package approve_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/forge/fake"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/task"
)

// A hosted is an office whose approver ana reaches the remote through a forge.
type hosted struct {
	office
	*fake.Server
	headRef string // a format
}

func onEachForge(t *testing.T, test func(*testing.T, hosted)) {
	t.Parallel()
	t.Run("GitHub", func(t *testing.T) { test(t, host(t, fake.GitHub, "refs/pull/%d/head")) })
	t.Run("GitLab", func(t *testing.T) { test(t, host(t, fake.GitLab, "refs/merge-requests/%d/head")) })
}

func host(t *testing.T, serve func(bare string) *fake.Server, headRef string) hosted {
	o := open(t)
	server := serve(o.Remote)
	t.Cleanup(server.Close)
	o.Approver("ana").Git("remote", "set-url", "origin", server.Remote)
	o.Approver("ana").Extra = server.Env
	return hosted{office: o, Server: server, headRef: headRef}
}

// offer opens a pull request with one commit. A fork's branch is not on the remote.
func (h hosted) offer(pr forge.PullRequest, files ...string) {
	h.dev.Git("checkout", "-qB", pr.Branch, "origin/main")
	pr.Head = h.dev.Change("fix typo", files...)
	if pr.Base == "" {
		pr.Base = "main"
	}
	h.dev.Git("push", "-qf", "origin", "HEAD:"+fmt.Sprintf(h.headRef, pr.Number))
	if !pr.Fork {
		h.dev.Git("push", "-qf", "origin", pr.Branch)
	}
	h.Put(pr)
}

func (h hosted) rechecked(want ...int) {
	h.t.Helper()
	if got := h.Rechecks(); !slices.Equal(got, want) {
		h.t.Errorf("the checks of %v were run again, want %v", got, want)
	}
}

func TestBlockedPullRequestsComeByThemselves(t *testing.T) {
	onEachForge(t, func(t *testing.T, h hosted) {
		h.Approver("bo").Grant(team.Grant{Scope: []string{"infra/"}, Branch: "granted"})
		h.offer(forge.PullRequest{Number: 1, Branch: "free"}, "src/a", "1\n")
		h.offer(forge.PullRequest{Number: 2, Branch: "granted"}, "infra/a.tf", "2\n")
		h.offer(forge.PullRequest{Number: 3, Branch: "granted", Fork: true, Title: "From afar", Author: "eve"}, "infra/a.tf", "3\n")
		h.offer(forge.PullRequest{Number: 4, Branch: "asked", Title: "A title"}, "infra/a.tf", "4\n")
		h.asks("a reason", task.Pending)
		h.lists("pin #4 [infra/a.tf] [ana bo]", "pin #3 [infra/a.tf] [ana bo]")

		signed := h.signAll("ana")
		h.holds(h.statement("grants/main", signed[0].ID), `"reason": "a reason"`, `"branch": "asked"`)
		h.holds(h.statement("grants/main", signed[1].ID), `"reason": "From afar"`, "!branch", "!fix typo")
		// On GitLab the pipeline of a fork is the fork's, and only its author can retry it.
		var ofFork []int
		if strings.HasPrefix(h.headRef, "refs/pull/") {
			ofFork = []int{3}
		}
		h.rechecked(slices.Concat([]int{4}, ofFork)...)
		h.lists()

		h.Approver("ana").Revoke(signed[1].ID)
		h.Approver("ana").Revoke(signed[0].ID)
		h.rechecked(slices.Concat([]int{4}, ofFork, ofFork, []int{4})...)
		h.lists("pin #4 [infra/a.tf] [ana bo]", "pin #3 [infra/a.tf] [ana bo]")
	})
}

func TestPullRequestGivesItsBaseAndHearsOfARefusal(t *testing.T) {
	onEachForge(t, func(t *testing.T, h hosted) {
		h.dev.Git("push", "-q", "origin", "main:develop")
		h.offer(forge.PullRequest{Number: 1, Branch: "fix", Base: "develop"}, "infra/a.tf", "1\n")
		h.offer(forge.PullRequest{Number: 2, Branch: "other"}, "infra/a.tf", "2\n")
		h.as("ana", func(a *approve.Approver) {
			h.holds(h.screen(a.Pin(approve.Change{PR: 1}, "")), "pull request 1 from branch fix into develop")
			_, err := a.RefuseChange(approve.Change{Rev: "other"}, "too large")
			h.must(err)
		})
		h.holds(strings.Join(h.Comments(2), ""), "too large")
		h.holds(h.asks("", task.Refused).Reason, "too large")
		h.lists("pin #1 [infra/a.tf] [ana bo]")
	})
}

func TestScopeGrantRunsItsChecksAgain(t *testing.T) {
	h := host(t, fake.GitHub, "refs/pull/%d/head")
	id := h.declare("fix", "why", "infra/")
	h.offer(forge.PullRequest{Number: 1, Branch: "fix"}, "infra/a.tf", "1\n")
	h.offer(forge.PullRequest{Number: 2, Branch: "unrelated"}, "infra/a.tf", "2\n")
	h.dev.Git("commit", "-q", "--amend", "-m", "Edit\n\nByleave-Task: "+id)
	h.dev.Git("push", "-q", "origin", "HEAD:refs/pull/3/head")
	h.Put(forge.PullRequest{Number: 3, Base: "main", Fork: true, Head: h.dev.Git("rev-parse", "HEAD")})
	grant := h.Approver("ana").Grant(team.Grant{Task: id})
	h.rechecked(1, 3)
	h.Approver("ana").Revoke(grant)
	h.rechecked(1, 3, 1, 3)
}

func TestInboxSaysWhatItCouldNotSee(t *testing.T) {
	h := host(t, fake.GitHub, "refs/pull/%d/head")
	h.offer(forge.PullRequest{Number: 1, Branch: "clash"}, "README", "theirs\n")
	h.offer(forge.PullRequest{Number: 2, Branch: "fix"}, "infra/a.tf", "1\n")
	h.asks("why", task.Pending)
	h.Push(map[string]string{"README": "ours\n"})
	h.offer(forge.PullRequest{Number: 3, Branch: "unasked"}, "infra/a.tf", "3\n")
	h.dev.Git("checkout", "-q", "fix")
	whole := h.listing()
	h.holds(strings.Join(whole.Gaps, ""), "pull request 1: the change has a merge conflict")

	h.Answer("/api/v3/repos/team/app/pulls", http.StatusForbidden, "{}")
	partial := h.listing()
	h.holds(strings.Join(partial.Gaps, ""), "pull requests are not listed")
	var watcher approve.Watcher
	for i, l := range []approve.Listing{whole, partial, whole} {
		if news := watcher.News(l); len(news) > 0 != (i == 0) {
			t.Errorf("look %d brought %+v", i, news)
		}
	}
	h.Approver("ana").Extra = nil
	h.holds(strings.Join(h.listing().Gaps, ""), "pull requests are not listed")
	h.lists("pin fix [infra/a.tf] [ana bo]")
	h.signAll("ana")
	h.rechecked()
	h.asks("", task.Granted)
}
