package ci_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/signing"
)

var trio = []string{"ana", "bo", "cy"}

// force signs and publishes a statement that byleave grant would refuse to.
func (w world) force(approver string, s grants.Statement) {
	w.t.Helper()
	s.Policy = "9f2c41d7a0b35e68"
	s.Target = "main"
	s.Issued = w.Now
	s.Expires = w.Now.Add(text.Day)
	w.Approver(approver).Do(func(c *checkout.Checkout) error {
		get, err := c.Repo.Config()
		w.must(err)
		signer := signing.FromGit(get)
		signer.Env = c.Environ
		e, err := grants.Sign(c.Context(), signer, s)
		w.must(err)
		w.must(grants.Store(c.Repo.Repo, "main", w.Now, e))
		_, err = remote.Publish(c, "")
		return err
	})
}

func TestChangeCannotVouchForItself(t *testing.T) {
	w := simple(t)
	w.force("mal", grants.Statement{Branch: "fix", Scope: []string{".", "rule:no-cast@src/"}})
	w.dev.Offer("fix", "Trust me", rulePath, strings.Replace(castRule, "block", "advisory", 1), configPath, team.Header,
		".byleave/keys/mal.pub", string(w.Keys["mal"].Public), "src/a.ts", cast, "infra/a.tf", "b\n")
	r := w.fails(w.dev, head, "unknown key", "block    src/a.ts:1 breaks", "block    infra/a.tf", "block    .byleave/keys/mal.pub", "block    "+rulePath)
	if len(r.Grants) > 0 {
		t.Errorf("it used %+v", r.Grants)
	}
	// Even a true approver's scope grant does not open the policy.
	w.grant("ana", "fix", ".", "rule:no-cast@src/")
	w.fails(w.dev, head, "needs a pinned grant from ana", "!block    infra/", "!block    src/")
}

func TestApproversAndThreshold(t *testing.T) {
	w := begin(t, "protect:\n  - {paths: [infra/], approvers: [ana, bo, annie], threshold: 2}\n  - {paths: [\"*.sql\"], approvers: [cy]}\n", trio)
	w.moveMain(".byleave/keys/annie.pub", string(w.Keys["ana"].Public))
	w.dev.Git("fetch", "-q")
	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
	w.force("cy", grants.Statement{Branch: "fix", Scope: []string{"infra/a.tf"}})
	w.fails(w.dev, head, "signed by cy, who is not one of its approvers")
	w.grant("ana", "fix", "infra/")
	w.grant("ana", "fix", "infra/a.tf") // her key is annie's too, and she is still one person
	w.fails(w.dev, head, "needs grants from 2 approvers: it has 1, and bo can sign")
	w.grant("bo", "fix", "infra/")
	w.passes(w.dev, head, "from ana", "from bo", "!from cy")

	w.amend("infra/schema.sql", "drop\n") // every entry that matches must be met
	w.fails(w.dev, head, "needs a grant from cy")
	w.pin("cy")
	w.passes(w.dev, head)
}

func TestPins(t *testing.T) {
	w := begin(t, "protect: [{paths: [infra/], pin: true}]\n", []string{"ana"}, "infra/b.tf", "1\n2\n3\n4\n5\n6\n7\n8\n9\n")
	const edited = "one\n2\n3\n4\n5\n6\n7\n8\n9\n"
	w.grant("ana", "fix", "infra/")
	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n", "infra/b.tf", edited, "src/a.ts", cast)
	w.fails(w.dev, ci.Options{Subject: ci.Worktree}, "!block    infra/") // one scope grant lets the work begin
	w.fails(w.dev, head, "needs a pinned grant from ana")
	first := w.pin("ana")
	w.passes(w.dev, from("any"), "infra/a.tf, infra/b.tf, src/a.ts: pinned grant")

	// It is for content, whatever the commits and whatever else moves.
	w.moveMain("free", "1\n")
	w.dev.Git("pull", "-q", "--rebase", "origin", "main")
	pinned := w.dev.Change("More", "src/free.ts", "const b = 2\n")
	w.passes(w.dev, head)

	vary := func(do func(), phrases ...string) {
		t.Helper()
		w.dev.Git("checkout", "-qf", "--detach", pinned)
		do()
		w.dev.Git("commit", "-qm", "Vary")
		w.fails(w.dev, head, phrases...)
	}
	add := func(path, content string) func() {
		return func() { w.dev.Write(path, content); w.dev.Git("add", path) }
	}
	vary(add("infra/a.tf", "c\n"), "is pinned to other content of infra/a.tf", "block    infra/b.tf")
	vary(add("infra/c.tf", "c\n"), "block    infra/c.tf", "!block    infra/a.tf")
	vary(add("infra/a.tf", "a\n"), "is pinned to a change that also has infra/a.tf")
	vary(func() { w.dev.Git("update-index", "--chmod=+x", "infra/a.tf") }, "is pinned to other content")

	w.dev.Git("checkout", "-qf", "--detach", pinned)
	w.moveMain("infra/b.tf", "1\n2\n3\n4\n5\n6\n7\n8\nnine\n")
	w.fails(w.dev, head, "is stale: the target has changed infra/b.tf")
	w.moveMain("infra/b.tf", "1\n2\n3\n4\n5\n6\n7\n8\n9\n") // or a pin could be played again after a revert
	w.fails(w.dev, head, "is stale")
	w.dev.Git("push", "-qf", "origin", "HEAD:fix")
	w.Advance(time.Minute)
	w.Approver("ana").Revoke(first)
	w.pin("ana")
	w.passes(w.dev, head)

	// This clone still holds the commit that was pinned on, and the target does not.
	w.Main.Git("reset", "-q", "--hard", "HEAD~2")
	w.Main.Git("push", "-qf", "origin", "main")
	w.fails(w.dev, head, "is not in main's history")
}

func TestPromotionTakesAPin(t *testing.T) {
	w := simple(t)
	w.Main.Git("push", "-q", "origin", "main:release/next")
	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
	w.Approver("ana").Grant(team.Grant{Branch: "fix", Scope: []string{"infra/"}, Target: "release/next"})
	w.passes(w.dev, ci.Options{Target: "release/next"})
	w.fails(w.dev, head)
	w.Git(w.Remote, "update-ref", grantLog, "refs/byleave/grants/release%2Fnext")
	w.fails(w.dev, head, "is for another target, release/next")

	w.dev.Git("push", "-q", "origin", "fix:release/next")
	promotion := ci.Options{Target: "main", Head: "release/next"}
	w.fails(w.Main, promotion)
	w.Approver("ana").Grant(team.Grant{Pin: "release/next", Target: "main"})
	w.passes(w.Main, promotion, "pinned grant")
}

func TestChangingThePolicy(t *testing.T) {
	const vault, infra = "  - {paths: [vault/], approvers: [ana, bo], threshold: 2}\n", "  - {paths: [infra/], approvers: [cy]}\n"
	const config = team.Header + "protect:\n" + vault + infra
	for name, c := range map[string]struct {
		path, content string
		signers       []string // all of them are needed
	}{
		"a new entry":          {configPath, config + "  - paths: [docs/]\n", []string{"bo"}},
		"the order":            {configPath, team.Header + "protect:\n" + infra + vault, []string{"bo"}},
		"a rule":               {rulePath, castRule + "More.\n", []string{"bo"}},
		"a lower threshold":    {configPath, strings.Replace(config, "threshold: 2", "threshold: 1", 1), []string{"ana", "bo"}},
		"an entry's removal":   {configPath, team.Header + "protect:\n" + vault, []string{"cy"}},
		"the id":               {configPath, strings.Replace(config, "9f2c", "0000", 1), trio},
		"max_ttl":              {configPath, config + "grants: {max_ttl: 90d}\n", trio},
		"the revoked":          {configPath, config + "grants: {revoked: [abcd]}\n", trio},
		"remote_refs":          {configPath, config + "remote_refs: refs/heads/byleave\n", trio},
		"a new approver's key": {".byleave/keys/di.pub", "", trio},
	} {
		t.Run(name, func(t *testing.T) {
			w := begin(t, strings.TrimPrefix(config, team.Header), trio)
			if c.content == "" {
				c.content = string(w.SSHKey("di").Public)
			}
			w.dev.Offer("amend", "Amend", c.path, c.content)
			for _, signer := range c.signers {
				w.fails(w.dev, head, "the policy itself", signer)
				w.pin(signer)
			}
			w.passes(w.dev, head)
		})
	}
}

func TestNoGrantBreaksThePolicy(t *testing.T) {
	w := simple(t)
	for finding, do := range map[string]func(){
		"would remove the policy's last key": func() { w.dev.Git("rm", "-q", ".byleave/keys/ana.pub") },
		"would remove the policy, and":       func() { w.dev.Git("rm", "-rq", ".byleave") },
		"invalid: " + rulePath + ":2:":       func() { w.dev.Write(rulePath, "---\nlevel: loud\n---\n# Broken\n") },
		"the threshold is 2":                 func() { w.dev.Write(configPath, team.Header+protectInfra+"    threshold: 2\n") },
	} {
		w.dev.Git("checkout", "-qB", "break", "origin/main")
		do()
		w.dev.Commit("Break")
		w.dev.Git("push", "-qf", "origin", "break")
		if r := w.fails(w.dev, head, finding); r.Next != "" {
			t.Errorf("%q would not settle %q", r.Next, finding)
		}
		w.pin("ana")
		w.fails(w.dev, head, finding)
	}
	w.dev.Offer("case", "Shadow", ".ByLeave/keys/mal.pub", "x\n")
	w.fails(w.dev, head, "the policy itself")
}

func TestCertificateRefreshNeedsNoGrant(t *testing.T) {
	w := simple(t)
	const path = ".byleave/keys/bo.asc"
	bo := w.PGPKey("bo")
	mal := w.PGPKey("mal")
	w.moveMain(path, string(bo.Public))
	w.dev.Git("fetch", "-q")
	w.Run("", "gpg", "--batch", "--quick-add-key", "--pinentry-mode=loopback", "--passphrase=", bo.SigningKey, "ed25519", "sign", "never")
	refreshed := w.Run("", "gpg", "--armor", "--export", bo.SigningKey) + "\n"
	w.dev.Offer("refresh", "Refresh", path, refreshed)
	w.passes(w.dev, head, "!granted")
	w.dev.Offer("smuggle", "Refresh", path, refreshed+string(mal.Public))
	w.fails(w.dev, head, path)
	w.dev.Offer("swap", "Refresh", path, string(mal.Public))
	w.fails(w.dev, head, path)

	w.moveMain(path, refreshed)
	w.dev.Git("fetch", "-q")
	w.dev.Offer("drop", "Refresh", path, string(bo.Public))
	w.fails(w.dev, head, path)
}

func TestMovingTheLogsOnAHostThatTakesOnlyBranches(t *testing.T) {
	w := simple(t)
	w.script(w.Remote, "hooks/update", `case "$1" in refs/heads/*) ;; *) exit 1;; esac`)
	w.dev.Do(func(c *checkout.Checkout) error {
		items, err := c.Scope([]string{"infra/"})
		w.must(err)
		if _, err = task.Declare(c, task.Declaration{Items: items, Reason: "why"}); !errors.As(err, new(*remote.UnpublishedError)) {
			t.Fatalf("declaring gave %v", err)
		}
		w.holds(err.Error(), "remote_refs: refs/heads/byleave")
		return nil
	})
	w.dev.Offer("move", "Move the logs", configPath, team.Header+protectInfra+"remote_refs: refs/heads/byleave\n")
	w.fails(w.dev, head)
	w.pin("ana")
	w.passes(w.dev, head)
	w.dev.Git("push", "-q", "origin", "move:main")

	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
	_, grant := w.dev.Obtain([]string{"infra/"}, "ana")
	w.passes(w.Clone("job", "--depth=1", "--branch=fix"), ci.Options{}, "from ana")
	w.Approver("ana").Revoke(grant)
	w.fails(w.dev, head, "was revoked")
}

func TestWaivers(t *testing.T) {
	w := simple(t)
	w.dev.Offer("fix", "Edit", "src/a.ts", "const a = 1\n"+cast, "src/b.ts", "// byleave:ignore\n"+cast)
	w.grant("ana", "fix", "src/") // a path sets no rule aside
	w.fails(w.dev, head, "src/a.ts:2 breaks the rule no-cast (No double casts)", "Narrow the type.", "src/b.ts:2")
	waiver := w.grant("ana", "fix", "rule:no-cast@src/a.ts")
	w.fails(w.dev, head, "!src/a.ts:2", "src/b.ts:2")
	w.amend("src/b.ts", "")
	w.passes(w.dev, head, "src/a.ts: grant "+waiver[:8])
	w.Approver("ana").Revoke(waiver)
	w.fails(w.dev, head, "Its waiver does not count", "was revoked")
}
