package setup_test

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/forge/fake"
)

func TestDoctorAsksTheForge(t *testing.T) {
	r := guarded(t, "--ci=gitlab", someSource)
	s := fake.GitLab(r.publish())
	defer s.Close()
	has(t, r.doctor(0), "ok forge: did not look at the branch rules: the remote is on no forge")
	r.git("remote", "set-url", "origin", s.Remote)
	has(t, r.doctor(0), "warning forge: did not look at the branch rules: byleave cannot tell")
	r.git("config", "byleave.forge", "gitlab")
	has(t, r.doctor(0), "warning forge: did not look at the branch rules: there is no token")
	r = r.with(s.Env...)
	has(t, r.doctor(0, "--offline"), "--offline was given")
	if got := s.Requests(); len(got) > 0 {
		t.Errorf("the forge was asked for %q", got)
	}

	s.Answer(fake.GitLabAPI, 500, `{}`)
	has(t, r.doctor(0), "warning forge: did not look at the branch rules", "500")
	s.Answer(fake.GitLabAPI, 200, `{"only_allow_merge_if_pipeline_succeeds": true}`)
	s.Answer(fake.GitLabAPI+"/protected_branches", 200, `[{"name": "main"}]`)
	has(t, r.doctor(0), "ok forge: a merge into main waits for the check")

	r.write(config, "targets: [release/*]\n"+r.read(config))
	r.Commit(r.dir, "Govern releases")
	r.git("push", "-q", "origin", "main", "main:release/1")
	got := r.doctor(1)
	has(t, got, "failure forge: release/*: not protected, so any writer can create", "failure forge: release/1: not protected")
	lacks(t, got, "waits for the check", fake.Token)
}

func TestDoctorRecommendsOnlyKeysThatTheJobKnows(t *testing.T) {
	r := guarded(t, "--ci=github", someSource)
	const advice = "the job's byleave knows grants: {once: true}"
	r.write(config, strings.Replace(r.read(config), "once: true", "once: false", 1))
	r.Commit(r.dir, "Keep grants")
	lacks(t, r.doctor(0), advice)

	r.ok("init", "--ci=github", "--source=https://example.com/byleave.git")
	lacks(t, r.doctor(0), advice)
	r.Commit(r.dir, "Upgrade the job")
	has(t, r.doctor(0), advice)

	for release, known := range map[string]bool{"v9.1": true, "v9.1-rc1": false, "v1": false} {
		r.ok("init", "--ci=github", "--archive=https://example.com/byleave-"+release+"-linux-amd64.tar.gz", someSum)
		r.Commit(r.dir, "Take an archive")
		if got := r.doctor(0); strings.Contains(got, advice) != known {
			t.Errorf("with the archive of %s:\n%s", release, got)
		}
	}
}

func TestDoctorWarnsOfAnEntryThatNeedsEveryone(t *testing.T) {
	r := guarded(t)
	r.ok("key", "add", "bo", r.SSHKey("bo").SigningKey+".pub")
	r.write(config, "groups: {ops: [bo]}\n"+r.read(config)+"  - {paths: [a], threshold: 2}\n  - {paths: [b], approvers: ['@ops']}\n")
	r.Commit(r.dir, "Add bo")
	got := r.doctor(0)
	has(t, got, "needs all of its approvers (bo, test), so one leaver would lock the policy", "needs all of its approvers (bo)")
	if n := strings.Count(got, "needs all of"); n != 2 {
		t.Errorf("%d warnings, want 2:\n%s", n, got)
	}
}

func TestDoctorSeesThatTheJobCoversEveryTarget(t *testing.T) {
	for _, name := range []string{"github", "gitlab", "gitea"} {
		t.Run(name, func(t *testing.T) {
			r := guarded(t)
			r.git("branch", "release/1")
			r.ok("init", "--ci="+name, someSource)
			// The job's own text has these words.
			r.write(config, "targets: [release/*, check, byleave, mai]\n"+r.read(config))
			r.Commit(r.dir, "Govern releases")
			has(t, r.doctor(0), "does not run for release/*, check, byleave or mai")
			r.ok("init", "--ci="+name)
			r.Commit(r.dir, "Cover them")
			r.git("branch", "release/2")
			got := r.doctor(0)
			has(t, got, "is missing from release/1, or")
			lacks(t, got, "does not run for", "pins another")
			r.ok("init", "--ci="+name, "--source=https://example.com/byleave.git")
			r.Commit(r.dir, "Upgrade the job")
			has(t, r.doctor(0), "pins another byleave on release/2,")
		})
	}
}
