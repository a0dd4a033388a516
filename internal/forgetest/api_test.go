//go:build forge

package forgetest_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/forgetest"
)

func lookUp(t *testing.T, api forge.API, pull *forgetest.Pull) forge.PullRequest {
	t.Helper()
	pr, err := api.PullRequest(t.Context(), pull.Number)
	if err != nil {
		t.Fatal(err)
	}
	return pr
}

func TestAPIListsPullRequests(t *testing.T) {
	t.Parallel()
	r := forgetest.NewRepo(t, infraSpec)
	agent := r.Member("agent")
	forked := r.Outsider("eve").Offer("fix", "WIP: Mine", "a", "1\n")
	agent.Offer("fix", "Ours", "a", "2\n")
	// The server's pages hold five.
	for n := range 4 {
		agent.Git("switch", "-qc", fmt.Sprint("copy", n))
		agent.Open("main", "Copy")
	}
	api := r.Member("ana").Connect()
	prs, err := api.PullRequests(t.Context())
	if err != nil || len(prs) != 6 {
		t.Fatalf("got %+v, %v", prs, err)
	}
	want := forge.PullRequest{
		Number: 1, Title: "WIP: Mine", Author: "eve", Base: "main", Head: forked.Head(), Branch: "fix", Fork: true, Draft: true,
		URL: strings.TrimSuffix(r.URL, ".git") + "/pulls/1",
	}
	if prs[0] != want || prs[1].Fork || prs[1].Draft {
		t.Errorf("got %+v, want %+v and then one of the team's", prs[:2], want)
	}
	if _, err := api.PullRequest(t.Context(), 99); !errors.Is(err, forge.ErrNotFound) {
		t.Errorf("got %v for a number that is not there", err)
	}
}

func TestAPIRunsTheCheckAgain(t *testing.T) {
	t.Parallel()
	r := forgetest.NewRepo(t, infraSpec)
	r.Protect("main", forgetest.Rule{RequireCheck: true})
	r.StartRunner("main")
	agent := r.Member("agent")
	ana := r.Member("ana")
	pull := agent.Offer("pool", "Raise the pool", "infra/db.tf", "pool = 2\n")
	pull.WaitFor(forgetest.Red)
	if pull.TryMerge(agent, forgetest.Merge) == nil {
		t.Fatal("a red pull request was merged")
	}
	pull.AutoMerge(agent, forgetest.Merge)

	// With the API off, the grant itself starts nothing.
	ana.Git("config", "byleave.forge", "none")
	ana.Byleave("grant", "--pr", pull.Arg(), "--yes")
	api := ana.Connect()
	if err := api.Recheck(t.Context(), lookUp(t, api, pull)); err != nil {
		t.Fatal(err)
	}
	if run := r.WaitForPush(pull.WaitMerged()); run.Exit != 0 {
		t.Errorf("the job on main: %+v", run)
	}
}

func TestAPIRecheckKeepsTheDescription(t *testing.T) {
	t.Parallel()
	r := forgetest.NewRepo(t, infraSpec)
	agent := r.Member("agent")
	pull := agent.Offer("pool", "Raise the pool", "a", "1\n")
	const description = "  Why\r\n\r\n```\nan open fence, é, <b>  "
	if err := r.API(agent.Name, http.MethodPatch, "/pulls/"+pull.Arg(), forgetest.Object{"body": description}, nil); err != nil {
		t.Fatal(err)
	}
	pull.SetState(agent, forgetest.Green)
	api := r.Member("ana").Connect()
	if err := api.Recheck(t.Context(), lookUp(t, api, pull)); err != nil {
		t.Fatal(err)
	}
	var got struct{ Title, Body string }
	err := r.API(agent.Name, http.MethodGet, "/pulls/"+pull.Arg(), nil, &got)
	if err != nil || got.Body != description+"\n" || got.Title != "Raise the pool" {
		t.Errorf("got %q, %v", got, err)
	}
	if got := pull.State(); got != forgetest.Pending {
		t.Errorf("with no runner, the old pass became %q", got)
	}
}

func TestAPICommentStaysText(t *testing.T) {
	t.Parallel()
	r := forgetest.NewRepo(t, infraSpec)
	pull := r.Member("agent").Offer("pool", "Raise the pool", "a", "1\n")
	api := r.Member("ana").Connect()
	if err := api.Comment(t.Context(), lookUp(t, api, pull), "@agent **no**\n\n```\n# see #1 <img src=x>"); err != nil {
		t.Fatal(err)
	}
	html := r.Render(pull.Comments()[0])
	if !strings.Contains(html, "@agent **no**\n\n```\n# see #1 &lt;img src=x&gt;") || strings.Contains(html, "<a ") {
		t.Errorf("the comment is shown as %s", html)
	}
}

func TestMergeMessagesAreRead(t *testing.T) {
	t.Parallel()
	r := forgetest.NewRepo(t, infraSpec)
	agent := r.Member("agent")
	const title = "Merge pull request 'x' (#99) from other into main"
	read := func(commit string) string {
		pr, owner, branch := forge.Any.ParseMerge(r.OnServer("git", "log", "-1", "--format=%B", commit).Stdout)
		return fmt.Sprintf("%d %s:%s", pr, owner, branch)
	}
	for _, style := range forgetest.Styles {
		agent.Branch("b/" + string(style))
		agent.Write("a", string(style))
		agent.Commit("Edit")
		pull := agent.Open("main", title)
		want := "0 :"
		switch style {
		case forgetest.Merge, forgetest.RebaseMerge:
			want = pull.Arg() + " :b/" + string(style)
		case forgetest.Squash:
			want = pull.Arg() + " :"
		}
		if got := read(pull.Merge(agent, style, forgetest.DeleteBranch)); got != want {
			t.Errorf("%s: got %q, want %q", style, got, want)
		}
	}
	pull := r.Outsider("eve").Offer("fix", title, "b", "1\n")
	if got, want := read(pull.Merge(agent, forgetest.Merge)), pull.Arg()+" eve:fix"; got != want {
		t.Errorf("a fork's: got %q, want %q", got, want)
	}
}

func TestCustomHookRuns(t *testing.T) {
	t.Parallel()
	r := forgetest.NewRepo(t, infraSpec)
	r.SetHook("pre-receive", "#!/bin/sh\nbyleave --version\nexit 1\n")
	agent := r.Member("agent")
	agent.Commit("Nothing")
	if got := agent.TryGit("push"); got.Exit == 0 || !strings.Contains(got.Stderr, "remote: byleave") {
		t.Errorf("got %+v", got)
	}
}
