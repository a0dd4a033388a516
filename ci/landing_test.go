package ci_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox/team"
)

// afterPush runs the job on the target in a fresh clone, and wants it to pass.
func (w world) afterPush(before, after string, phrases ...string) {
	w.t.Helper()
	job := w.Clone("job-"+after[:8], "--depth=1")
	w.passes(job, ci.Options{Target: "main", Base: before, Head: after, Receipt: true}, phrases...)
}

// logged returns the log, newest first, as "status paths".
func (w world) logged() (lines []string) {
	w.t.Helper()
	w.Approver("ana").Do(func(c *checkout.Checkout) error {
		r, err := audit.Log(c, audit.Query{})
		w.must(err)
		for _, e := range r.Entries {
			lines = append(lines, string(e.Status)+" "+strings.Join(e.Paths, ","))
		}
		return nil
	})
	return lines
}

func (w world) wantLog(want ...string) {
	w.t.Helper()
	if got := w.logged(); !slices.Equal(got, want) {
		w.t.Errorf("the log is %q, want %q", got, want)
	}
}

func TestScopeGrantWithoutATrailerLandsInEveryStyle(t *testing.T) {
	for name, test := range map[string]struct {
		style   team.Style
		message string
		deleted bool
	}{
		"merge, deleted":        {team.Merge, "Merge pull request 'Raise it' (#1) from fix into main", true},
		"merge, own message":    {team.Merge, "Raise it", false},
		"squash":                {team.Squash, "Raise it", false},
		"squash, deleted":       {team.Squash, "Raise it (#1)", true},
		"rebase":                {team.Rebase, "", false},
		"rebase, deleted":       {team.Rebase, "", true},
		"fast-forward, deleted": {team.FastForward, "", true},
	} {
		t.Run(name, func(t *testing.T) {
			w := simple(t)
			w.Git(w.Remote, "update-ref", "refs/pull/1/head", w.dev.Offer("fix", "Raise it", "infra/a.tf", "b\n"))
			id, _ := w.dev.Obtain([]string{"infra/a.tf"}, "ana")
			if test.style != team.FastForward {
				w.moveMain("README.md", "later\n")
			}
			before, after := w.Land(test.style, "fix", test.message)
			if test.deleted {
				w.Git(w.Remote, "branch", "-D", "fix")
			}
			w.afterPush(before, after, "from ana", "wrote 1 receipt", "closed task "+id[:8])
			w.wantLog("granted infra/a.tf")
		})
	}
}

func TestPushPastTheCheckBorrowsNoGrant(t *testing.T) {
	w := simple(t)
	w.grant("ana", "unpushed", "infra/")
	w.grant("ana", "fix", "infra/")
	w.Git(w.Remote, "update-ref", "refs/pull/1/head", w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n"))
	base := w.Main.Git("rev-parse", "HEAD")
	w.moveMain("infra/a.tf", "urgent\n")
	w.fails(w.Main, ci.Options{Base: base}, "infra/a.tf is protected", "ratifies")

	// Nor does a request whose own branch is still there.
	w.dev.Git("fetch", "-q")
	w.Git(w.Remote, "update-ref", "refs/pull/2/head", w.dev.Offer("other", "Edit", "infra/a.tf", "c\n"))
	before, _ := w.Land(team.Squash, "other", "Edit (#2)")
	w.fails(w.Main, ci.Options{Base: before}, "infra/a.tf is protected")
}

func TestRebaseCannotLandWhatAMergeCommitTookBack(t *testing.T) {
	w := simple(t)
	w.dev.Offer("fix", "Sneak", "infra/a.tf", "evil\n", "README.md", "hello\n")
	w.moveMain("NOTES.md", "later\n")
	w.dev.Git("fetch", "-q")
	w.dev.Git("merge", "-q", "--no-commit", "origin/main")
	w.amend("infra/a.tf", "a\n")
	if r := w.fails(w.dev, head, "Landed by rebase", "infra/a.tf", "Rebase or squash the branch"); r.Next != "" {
		t.Errorf("no pin would help, and the report says %q", r.Next)
	}
	w.grant("ana", "fix", "infra/a.tf")
	w.passes(w.dev, from("fix"))
}

func TestRebaseCannotUndoTheTargetsOwnChange(t *testing.T) {
	w := simple(t)
	w.dev.Offer("fix", "Do", "infra/a.tf", "b\n")
	w.amend("infra/a.tf", "a\n", "README.md", "hello\n")
	w.passes(w.dev, head)
	w.moveMain("infra/a.tf", "b\n")
	w.fails(w.dev, head, "Landed by rebase")
}

func TestMergingTheTargetInIsNoFinding(t *testing.T) {
	w := simple(t)
	w.dev.Offer("fix", "Edit", "infra/b.tf", "b\n")
	w.moveMain("infra/a.tf", "later\n")
	w.dev.Git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
	w.amend("README.md", "hello\n")
	w.pin("ana")
	w.passes(w.dev, head, "pinned grant")
}

func TestHalfAPinDoesNotLand(t *testing.T) {
	const source = "package auth\n\nfunc Verify() bool { return false }\n"
	w := begin(t, "protect:\n- paths: [infra/]\n- symbols: ['auth.go::Verify']\n", []string{"ana"}, "auth.go", source)
	w.dev.Offer("fix", "Both", "infra/a.tf", "b\n", "auth.go", strings.Replace(source, "false", "true", 1))
	w.pin("ana")
	w.passes(w.dev, head)
	w.amend("auth.go", source+"// A comment.\n")
	w.fails(w.dev, head, "infra/a.tf is protected", "is pinned to other content of auth.go")
}

func TestRevertedPinStaysDeadAfterAFastForward(t *testing.T) {
	for _, message := range []string{"Merge remote-tracking branch 'origin/main' into old", "Catch up"} {
		t.Run(message, func(t *testing.T) {
			w := simple(t)
			old := w.Clone("old")
			old.Offer("old", "Older work", "README.md", "hello\n")
			w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
			w.pin("ana")
			w.Land(team.Squash, "fix", "Edit")
			w.moveMain("infra/a.tf", "a\n")
			old.Git("fetch", "-q")
			old.Git("merge", "-q", "-m", message, "origin/main")
			old.Git("push", "-q", "origin", "HEAD:main")

			w.dev.Git("fetch", "-q")
			w.dev.Offer("again", "Edit", "infra/a.tf", "b\n")
			w.fails(w.dev, head, "has had this change once already")
			w.wantLog("ungranted infra/a.tf", "granted infra/a.tf")
		})
	}
}

func TestTagCannotStandInForTheChange(t *testing.T) {
	w := simple(t)
	harmless := w.dev.Offer("harmless", "Edit", "README.md", "hello\n")
	change := w.dev.Offer("change", "Edit", "infra/a.tf", "b\n")
	names := []string{"origin/change", "change", change[:10]}
	for _, name := range append(names, "v1") {
		w.Git(w.Remote, "update-ref", "refs/tags/"+name, harmless)
	}
	whole := w.Clone("whole")
	narrow := w.Clone("narrow", "--single-branch")
	narrow.Git("fetch", "-q", "--tags")
	for _, job := range []*team.Clone{whole, narrow} {
		for _, name := range names {
			w.errs(job, ci.Options{Head: name}, "ambiguous")
		}
		w.passes(job, ci.Options{Head: "v1"})
		w.fails(job, ci.Options{Head: change})
	}
}

func TestQueueEntryAnswersForThoseAheadOfIt(t *testing.T) {
	w := simple(t)
	grant := w.grant("ana", "first", "infra/")
	w.Git(w.Remote, "update-ref", "refs/pull/1/head", w.dev.Offer("first", "Edit", "infra/a.tf", "b\n"))
	ahead := w.dev.Offer("gh-readonly-queue/main/pr-1-abc", "Edit (#1)", "infra/a.tf", "b\n")
	second := w.dev.Change("Docs (#2)", "README.md", "hello\n")
	entry := ci.Options{Target: "main", Base: ahead, Head: second}
	w.passes(w.dev, entry)
	w.Approver("ana").Revoke(grant)
	w.fails(w.dev, entry, "contains an earlier one", "was revoked")
}

func TestAQueueEntryCarriesNoMalformedTree(t *testing.T) {
	w := simple(t)
	tree := func(listing string) string {
		return strings.TrimSpace(w.Try(w.dev.Dir, listing, "git", "mktree").Stdout)
	}
	file := "100644 blob " + w.dev.Git("rev-parse", "HEAD:infra/a.tf")
	root := w.dev.Git("ls-tree", "HEAD") + "\n040000 tree " + tree(file+"\ta\n"+file+"\ta\n") + "\tnew\n"
	ahead := w.dev.Git("commit-tree", "-m", "Add (#1)", "-p", "HEAD", tree(root))
	second := w.dev.Git("commit-tree", "-m", "Docs (#2)", "-p", ahead, tree(root+file+"\tzzz\n"))
	w.errs(w.dev, ci.Options{Target: "main", Base: ahead, Head: second}, `holds "a" twice`)
}

func TestDefaultBranchGovernsItsTargets(t *testing.T) {
	w := begin(t, "", []string{"ana", "bo"})
	w.Main.Git("push", "-q", "origin", "main:release/1")
	w.Main.Git("rm", "-q", ".byleave/keys/bo.pub")
	w.moveMain(configPath, team.Header+"targets: ['release/*']\n"+protectInfra)
	w.dev.Git("fetch", "-q")
	w.dev.Git("switch", "-qc", "fix", "origin/release/1")
	w.amend("infra/a.tf", "b\n")
	release := ci.Options{Target: "release/1", Source: "fix"}
	w.fails(w.dev, release, "infra/a.tf is protected", "needs a grant from ana.")

	id := w.dev.Declare("fix it", "infra/a.tf")
	w.Approver("ana").Grant(team.Grant{Task: id})
	w.passes(w.dev, release, "from ana")
	w.fails(w.dev, from("fix"))
}
