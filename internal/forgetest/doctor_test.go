//go:build forge

package forgetest_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/forgetest"
)

func doctorSays(t *testing.T, who *forgetest.Person, exit int, wants ...string) string {
	t.Helper()
	got := who.TryByleave("doctor")
	for _, want := range wants {
		if !strings.Contains(got.Stdout, want) || got.Exit != exit {
			t.Errorf("want exit %d and %q, got exit %d:\n%s%s", exit, want, got.Exit, got.Stdout, got.Stderr)
		}
	}
	return got.Stdout
}

func TestFromNothingToAShutDoor(t *testing.T) {
	t.Parallel()
	spec := infraSpec
	spec.Config = "targets: [release/*]\n" + spec.Config
	spec.Actions = true
	r := forgetest.NewRepo(t, spec)
	admin := r.Member(forgetest.Admin)
	admin.Byleave("init", "--ci=gitea", "--archive=https://example.com/byleave.tar.gz", "--sha256="+strings.Repeat("ef", 32))
	admin.Commit("Add the check")
	admin.Git("push", "-q")
	agent := r.Member("agent")
	doctorSays(t, admin, 1, "main: not protected", "release/*: not protected, so any writer can create")
	doctorSays(t, agent, 1, "main: not protected")

	r.Protect("main", forgetest.Rule{Pushers: []string{"agent"}})
	doctorSays(t, admin, 1, "is not required", "agent can push past the check", "administrators can merge past", "an old pass")
	doctorSays(t, agent, 1, "is not required", "you can push past the check", "did not look at who can bypass", "did not look at who may create")

	if err := r.API(forgetest.Admin, http.MethodDelete, "/branch_protections/main", nil, nil); err != nil {
		t.Fatal(err)
	}
	for _, target := range []string{"main", "release/*"} {
		r.Protect(target, forgetest.Rule{RequireCheck: true, UpToDate: true, BindAdmins: true})
	}
	out := doctorSays(t, admin, 0, "a merge into main or release/* waits for the check", "any writer can post the check's status")
	if n := strings.Count(out, "warn  forge"); n != 1 {
		t.Errorf("%d warnings about the forge, want 1:\n%s", n, out)
	}
	byAPI := r.API(agent.Name, http.MethodPost, "/branches", forgetest.Object{"new_branch_name": "release/1"}, nil)
	if byAPI == nil || agent.TryGit("push", "origin", "main:release/1").Exit == 0 {
		t.Error("a writer has created a target")
	}

	// Gitea itself reads the workflow, and starts the job under the name that is required.
	pull := agent.Offer("pool", "Raise the pool", "infra/db.tf", "pool = 2\n")
	r.WaitUntil("the job's status", func() bool { return pull.State() == forgetest.Pending })
	pull.SetState(agent, forgetest.Red)
	api := r.Member("ana").Connect()
	if err := api.Recheck(t.Context(), lookUp(t, api, pull)); err != nil {
		t.Fatal(err)
	}
	r.WaitUntil("Gitea to start the job again", func() bool { return pull.State() == forgetest.Pending })
}
