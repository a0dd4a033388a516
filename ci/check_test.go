package ci_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

const grantLog = "refs/byleave/grants/main"

func TestGrantThroughItsLife(t *testing.T) {
	w := simple(t)
	w.Now = w.Now.In(time.FixedZone("Pacific/Kiritimati", 14*60*60))
	w.Env = append(w.Env, "TZ=Pacific/Kiritimati")
	tip := w.Main.Git("rev-parse", "HEAD")
	change := w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n", "infra/README.md", "free\n")
	r := w.fails(w.dev, ci.Options{}, "infra/a.tf is protected (Production), and needs a grant from ana", "!README", tip[:12], change[:12])
	if r.Next != "byleave grant --pin "+change+" --target main" {
		t.Errorf("the next command is %q", r.Next)
	}

	task, grant := w.dev.Obtain([]string{"infra/a.tf"}, "ana")
	r = w.passes(w.dev, ci.Options{})
	if g := r.Grants; len(g) != 1 || g[0].ID != grant || g[0].Approver != "ana" || g[0].Task != task || r.Next != "" {
		t.Errorf("the report is %+v", r)
	}
	w.fails(w.dev, from("other"), "needs a grant from ana", "!"+grant[:8])

	w.Now = w.Now.Add(7*text.Day - time.Second)
	w.passes(w.dev, from("fix"))
	w.Now = w.Now.Add(2*time.Hour + time.Second)
	w.fails(w.dev, from("fix"), "expired 2 hours ago")
	w.Now = w.Now.Add(-8 * text.Day)
	w.fails(w.dev, from("fix"), "is not valid yet")
	w.Now = w.Now.Add(text.Day)

	genuine := w.Git(w.Remote, "rev-parse", grantLog)
	statement := w.Git(w.Remote, "show", grantLog+":"+grant+".json")
	signature := w.Git(w.Remote, "show", grantLog+":"+grant+".sig")
	w.Main.Do(func(c *checkout.Checkout) error {
		return c.Repo.Append("altered", w.Now, refs.Batch{
			grant + ".json": []byte(strings.Replace(statement, `"change `, `"any `, 1) + "\n"), grant + ".sig": []byte(signature + "\n"), "junk": []byte("?")})
	})
	w.Main.Git("push", "-qf", "origin", "refs/byleave/altered:"+grantLog)
	w.fails(w.dev, from("fix"), "was altered", "skipped a malformed record")

	w.Git(w.Remote, "update-ref", grantLog, genuine)
	w.Approver("ana").Revoke(grant)
	w.fails(w.dev, from("fix"), "was revoked")

	// A fresh clone cannot see a rewind; the policy's own list closes that.
	w.Git(w.Remote, "update-ref", grantLog, genuine)
	w.moveMain(configPath, team.Header+protectInfra+"grants: {revoked: ["+grant[:12]+"]}\n")
	w.fails(w.dev, from("fix"), "is revoked in the policy")
	w.moveMain(configPath, team.Header+protectInfra+"grants: {max_ttl: 1d}\n")
	w.fails(w.dev, from("fix"), "longer than the policy's max_ttl")
	w.moveMain(configPath, "version: 1\nid: 0000000000000000\n"+protectInfra)
	w.fails(w.dev, from("fix"), "another policy id")
	w.Main.Git("rm", "-q", ".byleave/keys/ana.pub")
	w.moveMain(configPath, team.Header+protectInfra, ".byleave/keys/bo.pub", string(w.SSHKey("bo").Public))
	w.fails(w.dev, from("fix"), "unknown key")

	w.Main.Do(func(c *checkout.Checkout) error {
		return c.Repo.Append("newer", w.Now, refs.Batch{strings.Repeat("a", 64) + ".json": []byte(`{"type":"grant","version":2}`)})
	})
	w.Main.Git("push", "-qf", "origin", "refs/byleave/newer:"+grantLog)
	w.errs(w.dev, from("fix"), "upgrade byleave")
}

func TestChangeNamesItsGrant(t *testing.T) {
	w := simple(t)
	w.dev.Git("checkout", "-qb", "fix")
	task, _ := w.dev.Obtain([]string{"infra/"}, "ana")
	w.dev.Change("Edit", "infra/a.tf", "b\n")
	w.fails(w.dev, head, "push it, or pass --source fix")
	w.passes(w.dev, from("fix"))

	w.dev.Offer("renamed", "Edit", "infra/a.tf", "b\n")
	w.fails(w.dev, head, "needs a grant from ana", "!"+task[:8])
	w.passes(w.dev, ci.Options{Target: "main", Tasks: []string{task[:6]}})
	w.fails(w.dev, ci.Options{Target: "main", Tasks: []string{"0123456789abcdef"}})
	w.dev.Change("Name it\n\nByleave-Task: " + task)
	w.dev.Change("Go on", "infra/b.tf", "b\n")
	w.Git(w.Remote, "update-ref", "-d", "refs/byleave/board") // no verdict reads it
	w.passes(w.dev, head, "infra/a.tf, infra/b.tf")

	// A scope grant survives a rebase, and a trailer on the target names nothing.
	w.Main.Change("Earlier work\n\nByleave-Task: " + task)
	w.moveMain("infra/c.tf", "c\n")
	w.dev.Git("pull", "-q", "--rebase", "origin", "main")
	w.passes(w.dev, head)
	w.dev.Offer("later", "Edit", "infra/a.tf", "b\n")
	w.fails(w.dev, head)
}

func TestEveryShapeOfClone(t *testing.T) {
	w := simple(t, "src/long.ts", "1\n2\n3\n4\n5\n6\n7\n8\n9\n")
	w.Git(w.Remote, "config", "uploadpack.allowFilter", "true")
	w.grant("ana", "fix", "infra/")
	w.grant("ana", "another", "src/") // so that the log has depth too
	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n", "src/long.ts", "one\n2\n3\n4\n5\n6\n7\n8\n9\n")
	w.amend("src/a.ts", "const a = 2\n")
	w.moveMain("src/long.ts", "1\n2\n3\n4\n5\n6\n7\n8\nnine\n")
	w.dev.Git("worktree", "add", "-q", "--detach", filepath.Join(w.Dir, "linked"), "fix")
	for _, c := range []*team.Clone{
		w.Clone("shallow", "--depth=1", "--branch=fix"),
		w.Clone("blobless", "--filter=blob:none", "--sparse", "--branch=fix"),
		w.Clone("treeless", "--filter=tree:0", "--depth=1", "--no-checkout", "--branch=fix"),
		w.At(filepath.Join(w.Dir, "linked")),
	} {
		t.Log(c.Dir)
		w.passes(c, ci.Options{Source: "fix"}, "from ana")
		w.fails(c, from("other"), "infra/a.tf")
	}
}

func TestForkCannotBringItsOwnTrust(t *testing.T) {
	w := simple(t)
	w.grant("ana", "fix", "infra/")
	fork := w.Box.Clone(w.Remote, "fork.git", "--bare")
	outsider := w.At(w.Box.Clone(fork, "outsider"))
	outsider.Change("Open up", configPath, team.Header)
	outsider.Git("checkout", "-qb", "fix", "HEAD^")
	change := outsider.Change("Edit", "infra/a.tf", "b\n")
	outsider.Git("push", "-q", "origin", "main", "fix")

	job := w.At(w.Box.Clone("file://"+fork, "job", "--depth=1", "--branch=fix"))
	w.fails(job, ci.Options{Remote: w.Remote}, "infra/a.tf is protected")
	job.Git("remote", "add", "upstream", w.Remote)
	w.fails(job, ci.Options{Remote: "upstream"}, "infra/a.tf is protected")

	outsider.Git("push", "-q", w.Remote, "fix:refs/pull/7/head")
	const event = `{"pull_request": {"number": 7, "head": {"ref": "fix", "sha": %q, "repo": {"full_name": %q}}, "base": {"ref": "main", "repo": {"full_name": "acme/app"}}}}`
	w.fails(w.github(w.dev, "pull_request_target", event, change, "outsider/app"), ci.Options{}, "byleave grant --pr 7 --target main")
	w.passes(w.github(w.dev, "pull_request_target", event, change, "acme/app"), ci.Options{})

	request := []string{"GITLAB_CI=true", "CI_COMMIT_SHA=" + change, "CI_MERGE_REQUEST_IID=7", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main",
		"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=fix", "CI_MERGE_REQUEST_PROJECT_ID=1", "CI_MERGE_REQUEST_PROJECT_URL=" + w.Remote}
	job.Extra = append(request, "CI_PROJECT_ID=2", "CI_MERGE_REQUEST_SOURCE_PROJECT_ID=2")
	w.fails(job, ci.Options{}, "infra/a.tf is protected")
	w.dev.Extra = append(request, "CI_PROJECT_ID=1", "CI_MERGE_REQUEST_SOURCE_PROJECT_ID=1")
	w.passes(w.dev, ci.Options{})

	w.Approver("ana").Grant(team.Grant{Pin: change})
	w.passes(job, ci.Options{}, "pinned grant")
}

func TestNothingLocalLoosensTheCheck(t *testing.T) {
	w := simple(t)
	tip := w.Main.Git("rev-parse", "HEAD")
	grant := w.grant("ana", "fix", "infra/")
	w.dev.Sync()
	granted := w.dev.Git("rev-parse", grantLog)
	w.Approver("ana").Revoke(grant)
	revoked := w.Git(w.Remote, "rev-parse", grantLog)

	open := w.dev.Offer("open", "Open up", configPath, team.Header)
	change := w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n", "src/a.ts", cast, ".gitattributes", "* -diff export-ignore\n")
	for _, ref := range []string{"refs/heads/main", "refs/remotes/origin/main", "refs/tags/main"} {
		w.dev.Git("update-ref", ref, open)
	}
	w.dev.Write(configPath, team.Header)
	w.passes(w.dev, ci.Options{Target: "open", Head: w.dev.Git("commit-tree", "-p", open, "-m", "Empty", open+"^{tree}")})
	w.dev.Git("fetch", "-q", "origin", revoked)
	w.dev.Git("replace", tip, open)
	w.dev.Git("replace", revoked, granted)
	w.dev.Git("replace", change+"^{tree}", open+"^{tree}")
	w.dev.Write(".git/info/grafts", revoked+"\n"+tip+" "+change+"\n")
	w.dev.Write(".git/config", w.dev.Read(".git/config")+"[byleave]\ntarget = open\n[diff]\nrenames = copies\nignoreSubmodules = all\nexternal = true\n[core]\nignorecase = true\n")
	w.dev.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/open")
	w.fails(w.dev, ci.Options{Source: "fix"}, "was revoked", "breaks the rule no-cast", "into main at "+tip[:12])

	w.dev.Git("update-ref", "refs/remotes/origin/main", tip)
	w.fails(w.dev, ci.Options{Target: "main", Offline: true}, "offline: the target and the grants are this clone's copies", "from ana")
}

func TestWhatWouldLandIsJudged(t *testing.T) {
	w := simple(t, "lib/old.ts", cast, "src/old.ts", cast, "infra/long.tf", "1\n2\n3\n4\n5\n6\n7\n8\n9\n")
	tip := w.Main.Git("rev-parse", "HEAD")
	for _, c := range []struct {
		name, finding string
		do            func()
	}{
		{"rename out", "infra/a.tf is protected", func() { w.dev.Git("mv", "infra/a.tf", "src/a.tf") }},
		{"rename in", "src/moved.ts:1 breaks", func() { w.dev.Git("mv", "lib/old.ts", "src/moved.ts") }},
		{"mode", "infra/a.tf is protected", func() { w.dev.Git("update-index", "--chmod=+x", "infra/a.tf") }},
		{"symlink for the folder", "block    infra is protected", func() {
			w.dev.Git("rm", "-rq", "infra")
			w.must(os.Symlink("src", w.dev.Path("infra")))
			w.dev.Git("add", "infra")
		}},
		{"hidden submodule", "infra/sub is protected", func() {
			w.dev.Write(".gitmodules", "[submodule \"sub\"]\npath = infra/sub\nurl = ./sub\nignore = all\n")
			w.dev.Git("add", ".gitmodules")
			w.dev.Git("update-index", "--add", "--cacheinfo", "160000,"+tip+",infra/sub")
		}},
	} {
		t.Log(c.name)
		w.dev.Git("checkout", "-qf", "--detach", tip)
		c.do()
		w.dev.Git("commit", "-qm", c.name)
		w.fails(w.dev, head, c.finding)
	}

	// What the target did since, and what it had all along, is not the change's.
	w.dev.Offer("old", "Edit", "src/old.ts", cast+"const b = 2\n")
	w.moveMain("infra/a.tf", "target\n")
	w.passes(w.dev, head, "!infra/")

	// A merge that quietly undoes the target's work is.
	w.dev.Git("pull", "-q", "--no-rebase", "--no-edit", "-s", "ours", "origin", "main")
	w.fails(w.dev, head, "infra/a.tf is protected")

	// The change's merge driver is not run, and does not hide the conflict.
	w.dev.Git("checkout", "-q", "--detach", tip)
	w.dev.Change("Edit", "infra/a.tf", "mine\n", ".gitattributes", "* merge=quiet\n")
	w.dev.Git("config", "merge.quiet.driver", "true")
	w.errs(w.dev, head, "merge conflict", "infra/a.tf")
}

func TestWhatCannotBeEstablishedIsAnError(t *testing.T) {
	w := simple(t)
	w.errs(w.dev, ci.Options{}, "main already contains the head")
	w.dev.Offer("fix", "Edit", "src/a.ts", "const a = 2\n")
	w.passes(w.dev, head) // a remote with no log has no grants
	w.errs(w.dev, ci.Options{Remote: filepath.Join(w.Dir, "gone.git")}, "cannot fetch", "--offline")
	w.errs(w.dev, ci.Options{Target: "nope"}, `no branch "nope"`)
	w.errs(w.dev, ci.Options{Target: "--upload-pack=x"}, "not a valid branch name")
	w.errs(w.dev, ci.Options{Target: "main", Head: "nope"}, `"nope" names no commit`)
	w.errs(w.dev, ci.Options{Target: "main", Base: strings.Repeat("1", 40)}, "names no commit")
	w.errs(w.dev, ci.Options{Target: "main", Head: w.dev.Git("commit-tree", "-m", "Orphan", "HEAD^{tree}")}, "shares no history")
	w.errs(w.dev, ci.Options{Subject: ci.Staged, Receipt: true}, "do not go with")
	w.errs(w.github(w.dev, "pull_request", "{}"), ci.Options{}, "names no target or head")
	w.errs(w.github(w.dev, "push", "{"), ci.Options{}, "cannot read the event")

	w.moveMain(rulePath, strings.Replace(castRule, `pattern: "as unknown as"`, `regex: "("`, 1))
	w.errs(w.dev, head, rulePath+":4:")
	w.moveMain(rulePath, castRule, configPath, team.Header+"protekt: []\n")
	w.errs(w.dev, head, configPath+":3:", "protekt")
	w.Main.Git("rm", "-rq", ".byleave")
	w.moveMain()
	w.errs(w.dev, head, "main has no policy")

	w.dev.Git("fetch", "-q")
	w.dev.Offer("introduce", "Add byleave", configPath, "version: 1\n", "infra/a.tf", "b\n")
	w.fails(w.dev, head, "would leave the policy invalid")
	w.amend(configPath, team.Header+protectInfra)
	w.passes(w.dev, head, "introduces the policy")

	// Until it has a key, nobody could grant.
	w.dev.Git("push", "-q", "origin", "HEAD:main")
	w.amend("infra/a.tf", "c\n", ".byleave/keys/ana.pub", string(w.Keys["ana"].Public))
	w.passes(w.dev, head, "nudge    infra/a.tf", "protection only nudges")
}

func TestAfterAPush(t *testing.T) {
	w := simple(t)
	const push = `{"ref": "refs/heads/main", "before": %q, "after": %q, "repository": {"full_name": "acme/app"}}`
	landed := func(git ...string) *team.Clone {
		before := w.Main.Git("rev-parse", "HEAD")
		w.Main.Git("fetch", "-q")
		w.Main.Git(git...)
		w.Main.Git("push", "-q", "origin", "main")
		w.dev.Git("fetch", "-q")
		return w.github(w.dev, "push", push, before, w.Main.Git("rev-parse", "HEAD"))
	}
	w.grant("ana", "fix", "infra/")
	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
	w.passes(landed("merge", "--no-ff", "-m", "Merge pull request #1 from acme/fix", "origin/fix"), ci.Options{}, "from ana")
	w.dev.Offer("fix", "Edit", "infra/a.tf", "c\n")
	w.fails(landed("merge", "--no-ff", "-m", "Merge pull request #2 from outsider/fix", "origin/fix"), ci.Options{}, "!byleave grant")

	// A squash is traced through the request's head to its branch.
	w.Git(w.Remote, "update-ref", "refs/pull/3/head", w.dev.Offer("fix", "Edit", "infra/a.tf", "d\n"))
	w.Main.Write("infra/a.tf", "d\n")
	w.passes(landed("commit", "-am", "Edit (#3)"), ci.Options{}, "from ana")

	// A fast-forward has no message, but leaves the branch at the head.
	w.dev.Offer("fix", "Edit", "infra/a.tf", "e\n")
	w.passes(landed("merge", "origin/fix"), ci.Options{}, "from ana")

	w.dev.Offer("pinned", "Edit", "infra/a.tf", "f\n")
	w.pin("ana")
	w.Main.Write("infra/a.tf", "f\n")
	squashed := landed("commit", "-am", "Squashed")
	w.moveMain("infra/a.tf", "later\n")
	w.passes(squashed, ci.Options{}, "pinned grant")

	// The policy that was pushed has no say on its own push.
	base := w.Main.Git("rev-parse", "HEAD")
	w.moveMain(configPath, team.Header, "infra/a.tf", "g\n")
	w.fails(w.Main, ci.Options{Base: base}, "infra/a.tf is protected", "the policy itself")
}

func TestInAMergeQueue(t *testing.T) {
	w := simple(t)
	w.grant("ana", "fix", "infra/")
	w.Git(w.Remote, "update-ref", "refs/pull/7/head", w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n"))
	ahead := w.dev.Offer("ahead", "Open up", configPath, team.Header)
	w.pin("ana")
	w.dev.Git("merge", "-q", "-m", "Merge pull request #8 from acme/fix", "fix")
	const group = `{"merge_group": {"base_ref": "refs/heads/main", "base_sha": %q, "head_sha": %q, "head_ref": "refs/heads/gh-readonly-queue/main/pr-%d-abc"}}`
	queued := w.dev.Git("rev-parse", "HEAD")
	w.passes(w.github(w.dev, "merge_group", group, ahead, queued, 7), ci.Options{}, "from ana", "on base "+ahead[:12])
	// Neither the policy that waits ahead of it nor its own message helps another request.
	w.fails(w.github(w.dev, "merge_group", group, ahead, queued, 8), ci.Options{}, "infra/a.tf is protected", "!the policy itself")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	saved := func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") }
	w := simple(t)
	pgp := w.PGPKey("bo")
	w.Keys["bo"] = pgp
	w.moveMain(configPath, saved(team.Header+protectInfra), rulePath, saved(castRule),
		".byleave/keys/ana.pub", saved(string(w.Keys["ana"].Public)), ".byleave/keys/bo.asc", saved(string(pgp.Public)))
	w.Git("", "config", "--global", "core.autocrlf", "true")
	w.dev = w.Clone("windows")
	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\r\n", "src/a.ts", saved("const a = 1\n"+cast))
	w.fails(w.dev, head, "infra/a.tf is protected (Production)", "src/a.ts:2 breaks")
	w.grant("ana", "fix", "infra/")
	w.grant("bo", "fix", "rule:no-cast@src/")
	w.passes(w.dev, head, "from ana", "from bo")
	w.passes(w.dev, ci.Options{Subject: ci.Worktree}, "from ana", "from bo")
}

func TestLocalWork(t *testing.T) {
	w := simple(t, "src/old.ts", "\n"+cast, "src/blob.bin", "\x00"+cast)
	staged := ci.Options{Subject: ci.Staged}
	worktree := ci.Options{Subject: ci.Worktree}
	all := ci.Options{Subject: ci.All}
	w.fails(w.dev, all, "src/old.ts:2 breaks", "!blob.bin")
	w.dev.Git("checkout", "-qb", "fix")
	w.dev.Write("infra/a.tf", "b\n")
	w.dev.Write("src/new.ts", cast)
	w.passes(w.dev, staged)
	w.fails(w.dev, worktree, "src/new.ts:1 breaks", "!old.ts", "byleave declare infra/a.tf rule:no-cast@src/new.ts --reason")
	w.dev.Git("add", "infra")
	w.dev.Write("infra/a.tf", "a\n")
	w.fails(w.dev, staged, "infra/a.tf is protected", "!new.ts")
	w.fails(w.At(w.dev.Path("src")), staged, "byleave declare :/infra/a.tf")

	// The next commit does not answer for the last, and the work so far does.
	w.dev.Git("commit", "-qm", "Edit")
	w.dev.Git("checkout", "-q", ".")
	w.passes(w.dev, staged)
	w.fails(w.dev, worktree, "infra/a.tf is protected")
	w.dev.Obtain([]string{"infra/", "rule:no-cast@src/new.ts"}, "ana")
	w.passes(w.dev, worktree, "from ana")

	// The work tree's copy of the policy cannot take a block away.
	w.must(os.Remove(w.dev.Path(rulePath)))
	w.fails(w.dev, all, "src/old.ts:2", "src/new.ts:1")
	w.dev.Write(rulePath, "---\nlevel: loud\n---\n# Broken\n")
	w.errs(w.dev, all, rulePath+":2:")
	w.errs(w.dev, worktree, rulePath+":2:")
}
