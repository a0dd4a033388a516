//go:build forge

package forgetest_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/forgetest"
)

// guardedRepo returns a repository whose server has the hooks, and whose grants are spent when they land.
func guardedRepo(t *testing.T) *forgetest.Repo {
	t.Parallel()
	spec := infraSpec
	spec.Config = "targets: [release/*]\ngrants: {once: true}\n" + spec.Config
	r := forgetest.NewRepo(t, spec)
	if got := r.OnServer("byleave", "init", "--server"); got.Exit != 0 || !strings.Contains(got.Stdout, "hooks/pre-receive.d/byleave") {
		t.Fatalf("got %+v", got)
	}
	return r
}

func TestServerMergesNothingOnAForgedStatus(t *testing.T) {
	r := guardedRepo(t)
	r.Protect("main", forgetest.Rule{RequireCheck: true})
	agent := r.Member("agent")
	before := r.Tip("main")
	pull := agent.Offer("pool", "Raise the pool", "infra/db.tf", "pool = 2\n")
	pull.SetState(agent, forgetest.Green)
	for _, style := range forgetest.Styles {
		if err := pull.TryMerge(agent, style); err == nil || !strings.Contains(err.Error(), "byleave ask") {
			t.Errorf("%s: got %v, want the server's refusal", style, err)
		}
	}
	if err := pull.TryMerge(r.Member(forgetest.Admin), forgetest.Merge, forgetest.Force); err == nil {
		t.Error("the forge's administrator has merged past the hook")
	}
	if r.Tip("main") != before {
		t.Fatal("main has moved")
	}

	// The server's own administrator can let that very commit in.
	r.OnServer("git", "config", "byleave.main.admit", pull.Head())
	pull.Merge(agent, forgetest.FastForward)
}

func TestServerMergesAGrantedPullRequestInEveryStyle(t *testing.T) {
	for _, style := range forgetest.Styles {
		for _, kind := range []string{"scope", "pin"} {
			t.Run(string(style)+" "+kind, func(t *testing.T) {
				r := guardedRepo(t)
				agent := r.Member("agent")
				pull := agent.Offer("pool", "Raise the pool", "infra/db.tf", "pool = 2\n")
				if style != forgetest.FastForward {
					admin := r.Member(forgetest.Admin)
					admin.Write("README", "Meanwhile\n")
					admin.Commit("Write docs")
					admin.Git("push", "-q")
				}
				agent.TryByleave("declare", "infra/", "--reason", "The pool runs dry")
				if kind == "scope" {
					r.Member("ana").Byleave("grant", "--yes")
				} else {
					r.Member("ana").Byleave("grant", "--yes", "--pr", pull.Arg())
				}
				landed := pull.Merge(agent, style, forgetest.DeleteBranch)
				if note := r.OnServer("git", "notes", "--ref=byleave", "show", landed); !strings.Contains(note.Stdout, `"approver":"ana"`) {
					t.Errorf("the receipt is %+v", note)
				}
				if board := r.OnServer("byleave", "board"); board.Exit != 0 || strings.Contains(board.Stdout, "runs dry") {
					t.Errorf("the task is still open: %+v", board)
				}
				if log := r.OnServer("byleave", "log"); !strings.Contains(log.Stdout, "ana") {
					t.Errorf("the log is %+v", log)
				}
			})
		}
	}
}

func TestServerKeepsTheLogsAndTheTargets(t *testing.T) {
	r := guardedRepo(t)
	r.SetHook("pre-receive", "#!/bin/sh\n! grep -q secret\n")
	agent := r.Member("agent")
	for _, branch := range []string{"one", "two"} {
		r.Member("ana").Byleave("grant", "--yes", "--scope", "infra/", "--branch", branch)
	}
	agent.Byleave("sync")
	agent.Git("push", "-q", "origin", "main:release/1")
	agent.Write("infra/db.tf", "pool = 2\n")
	agent.Commit("Raise the pool")
	const log = "refs/byleave/grants/main"
	for refspec, want := range map[string]string{
		"+" + log + "~:" + log: "only move forward",
		":" + log:              "cannot be deleted",
		":release/1":           "cannot be deleted",
		"main":                 "blocked on purpose",
		"main:release/2":       "blocked on purpose",
		"main:secret":          "hook declined",
	} {
		if got := agent.TryGit("push", "origin", refspec); got.Exit == 0 || !strings.Contains(got.Stderr, want) {
			t.Errorf("git push %s: got %+v, want %q", refspec, got, want)
		}
	}
	edit := forgetest.Object{"content": "cG9vbCA9IDIK", "branch": "main"}
	if err := r.API(agent.Name, http.MethodPost, "/contents/infra/new.tf", edit, nil); err == nil {
		t.Error("Gitea's editor has written a protected file")
	}

	// Gitea deletes a branch without running any hook, so that takes a rule.
	if err := r.API(agent.Name, http.MethodDelete, "/branches/release/1", nil, nil); err != nil {
		t.Errorf("the manual says that only a rule stops this: %v", err)
	}
	agent.Git("push", "-q", "origin", "origin/main:refs/heads/release/3")
	r.Protect("release/*", forgetest.Rule{})
	if err := r.API(agent.Name, http.MethodDelete, "/branches/release/3", nil, nil); err == nil {
		t.Error("a writer has deleted a target under a rule")
	}
}
