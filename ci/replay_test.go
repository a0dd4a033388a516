package ci_test

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox"
)

// The branch makes an edit, and takes it back with a patch that the target has
// too. A rebase drops that commit, although the branch has no merge.
func TestAttributesCannotHideThatARebaseDropsACommit(t *testing.T) {
	const rest = "1\n2\n3\n4\n5\n6\n7\n"
	w := simple(t, "infra/a.tf", "closed\n"+rest+"old\n")
	w.moveMain("infra/a.tf", "open\n"+rest+"new\n")
	w.moveMain("infra/a.tf", "closed\n"+rest+"new\n")
	w.dev.Offer("fix", "Open", "infra/a.tf", "open\n"+rest+"old\n")
	w.amend("infra/a.tf", "closed\n"+rest+"old\n")
	w.amend(".gitattributes", "* -diff\n")
	w.fails(w.dev, head, "infra/a.tf", "rebase")
}

func TestABranchMayBringAnotherHistory(t *testing.T) {
	w := simple(t, "README", "ours\n")
	w.dev.Git("checkout", "-q", "--orphan", "library")
	w.dev.Git("rm", "-rqf", ".")
	w.dev.Change("Start", "README", "ours\n", "lib/a", "a\n")
	w.dev.Git("checkout", "-qb", "fix", "main")
	w.dev.Git("merge", "-q", "--no-edit", "--allow-unrelated-histories", "library")
	w.passes(w.dev, head)

	// A root commit is replayed like any other.
	w.dev.Git("checkout", "-q", "library")
	w.dev.Change("Add", "infra/new.tf", "a\n")
	w.dev.Git("checkout", "-q", "fix")
	w.dev.Git("merge", "-q", "--no-edit", "--strategy=ours", "library")
	w.fails(w.dev, head, "infra/new.tf", "rebase")
}

// A rebase that conflicts lands nothing, but one that cannot be replayed may.
func TestAFailedReplayIsNoConflict(t *testing.T) {
	w := simple(t, "notes", "1\n2\n3\n4\n5\n")
	w.moveMain("notes", "one\n2\n3\n4\n5\n")
	w.dev.Git("checkout", "-qb", "fix")
	unwritable := "merge conflict/" + strings.Repeat("x", 300) + "/.gitattributes"
	w.dev.Change("Edit", "infra/a.tf", "b\n")
	w.dev.Git("update-index", "--add", "--cacheinfo", "100644,"+w.dev.Git("rev-parse", "HEAD:notes")+","+unwritable)
	w.dev.Git("commit", "-qm", "Add")
	w.dev.Git("update-index", "--force-remove", unwritable)
	w.dev.Change("Remove", "notes", "1\n2\n3\n4\nfive\n")
	w.dev.Git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
	w.dev.Write("infra/a.tf", "a\n")
	w.dev.Git("commit", "-qa", "--amend", "--no-edit")
	if r, err := w.check(w.dev, head); err == nil && r.OK {
		t.Error("it passes, and a rebase would land infra/a.tf")
	}
}

func TestTheLogKnowsABotsCommitsAfterARebase(t *testing.T) {
	w, bot := withBot(t, (*sandbox.Box).SSHKey)
	bot.Offer("bump", "Bump", lock, "2\n")
	bot.Change("Bump again", lock, "3\n")
	bot.Git("push", "-q", "origin", "HEAD:refs/pull/1/head", ":bump")
	w.moveMain(lock, "2\n")
	w.moveMain(lock, "3\n")
	w.Main.Do(func(c *checkout.Checkout) error {
		log, err := audit.Log(c, audit.Query{Path: lock})
		w.must(err)
		if len(log.Entries) != 2 || log.Entries[0].Status != audit.ByBot || log.Entries[1].Status != audit.ByBot {
			t.Errorf("want two commits by the bot, got %+v", log.Entries)
		}
		return nil
	})
}
