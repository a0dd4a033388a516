package ci_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/byleave/byleave/ci"
)

// These tests are about what the target's past does to a grant.

func withGrantsKey(t *testing.T, key string) world {
	t.Helper()
	return begin(t, protectInfra+"grants: {"+key+": true}\n", []string{"ana"})
}

// pullMain merges main into the developer's branch, and pushes that.
func (w world) pullMain(flags ...string) {
	w.t.Helper()
	w.dev.Git(append(append([]string{"pull", "-q", "--no-rebase", "--no-edit"}, flags...), "origin", "main")...)
	w.dev.Git("push", "-q", "origin", "HEAD")
}

// landBranch moves main by a git command, and has the check on the push write its receipts.
func (w world) landBranch(branch, message string, flags ...string) {
	w.t.Helper()
	base := w.Main.Git("rev-parse", "HEAD")
	w.Main.Git("fetch", "-q")
	w.Main.Git(append([]string{"merge", "-q", "--no-edit", "origin/" + branch}, flags...)...)
	if message != "" {
		w.Main.Commit(message)
	}
	w.Main.Git("push", "-q", "origin", "main")
	w.passes(w.Main, ci.Options{Base: base, Receipt: true})
}

// passTime moves the clock, and both dates of new commits with it.
func (w world) passTime() {
	w.Advance(time.Minute)
	w.Env = append(w.Env, fmt.Sprintf("GIT_AUTHOR_DATE=%d +0000", w.Now.Unix()))
}

func TestWhatABranchMergesFromBeforeAPinLeavesItGood(t *testing.T) {
	for _, style := range []string{"--ff-only", "--no-ff"} {
		t.Run(style, func(t *testing.T) {
			w := simple(t)
			w.dev.Offer("other", "Edit", "README", "a\n")
			w.moveMain("infra/a.tf", "b\n")
			w.pullMain()
			w.moveMain("infra/a.tf", "c\n")
			w.pullMain()
			w.dev.Offer("back", "Go back", "infra/a.tf", "b\n")
			w.pin("ana")
			w.landBranch("other", "", style)
			w.passes(w.dev, head, "pinned grant")
		})
	}
}

func TestAPinThatLandsByAMergeAloneLandsOnce(t *testing.T) {
	w := withGrantsKey(t, "follow")
	w.dev.Offer("back", "Edit", "README", "a\n")
	w.moveMain("infra/a.tf", "b\n")
	w.pullMain("--strategy=ours")
	w.pin("ana")
	w.landBranch("back", "", "--ff-only")
	w.moveMain("infra/a.tf", "b\n")
	w.dev.Git("fetch", "-q")
	w.dev.Offer("again", "Go back", "infra/a.tf", "a\n")
	w.fails(w.dev, head, "once already")
}

func TestAFollowedChangeOfModeLandsOnce(t *testing.T) {
	w := withGrantsKey(t, "follow")
	offerMode := func(branch string) {
		w.dev.Git("fetch", "-q")
		w.dev.Git("checkout", "-qfb", branch, "origin/main")
		w.dev.Git("update-index", "--chmod=+x", "infra/a.tf")
		w.dev.Git("commit", "-qm", "Make it run")
		w.dev.Git("push", "-q", "origin", branch)
	}
	offerMode("run")
	w.pin("ana")
	w.moveMain("infra/a.tf", "b\n")
	w.landBranch("run", "Squashed", "--squash")
	w.Main.Git("revert", "--no-edit", "HEAD")
	w.moveMain()
	offerMode("again")
	w.fails(w.dev, head, "once already")
}

func TestMergingTheTargetInSpendsNoGrant(t *testing.T) {
	w := withGrantsKey(t, "once")
	w.passTime()
	w.grant("ana", "fix", "infra/")
	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
	w.moveMain("infra/other.tf", "somebody else's\n")
	w.pullMain()
	w.passes(w.dev, from("fix"))
}

func TestTheLandingOfTheBranchBelowSpendsNoGrantOfOnesOwn(t *testing.T) {
	w := withGrantsKey(t, "once")
	w.passTime()
	w.grant("ana", "lower", "infra/")
	w.grant("ana", "upper", "infra/")
	w.dev.Offer("lower", "Edit", "infra/a.tf", "b\n")
	w.dev.Git("checkout", "-qb", "upper")
	w.amend("infra/upper.tf", "a\n")
	w.passTime()
	w.landBranch("lower", "Squashed", "--squash")
	w.passes(w.dev, from("upper"))
}

func TestABranchsOwnSquashSpendsItsGrantWithoutATrace(t *testing.T) {
	w := withGrantsKey(t, "once")
	w.passTime()
	w.grant("ana", "fix", "infra/")
	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
	w.amend("README", "a\n")
	w.passTime()
	w.moveMain("infra/a.tf", "b\n", "README", "a\n")
	w.passTime()
	w.amend("infra/more.tf", "a\n")
	w.fails(w.dev, from("fix"), "was spent")
}

// grantTask returns the trailer of a task that may change infra/.
func (w world) grantTask() string {
	w.t.Helper()
	w.passTime()
	w.dev.Git("checkout", "-qb", "fix")
	task, _ := w.dev.Obtain([]string{"infra/"}, "ana")
	return "\n\nByleave-Task: " + task
}

func TestABranchCutFromALandedOneIsNotStacked(t *testing.T) {
	w := withGrantsKey(t, "once")
	w.dev.Change("Edit"+w.grantTask(), "infra/a.tf", "b\n")
	w.amend("README", "a\n")
	w.passTime()
	w.landBranch("fix", "Squashed", "--squash")
	w.passTime()
	w.dev.Git("checkout", "-qb", "next")
	w.amend("infra/new.tf", "a\n")
	w.fails(w.dev, from("next"), "was spent")
}

func TestCatchingUpDoesNotStackABranch(t *testing.T) {
	w := withGrantsKey(t, "once")
	trailer := w.grantTask()
	w.dev.Offer("fix", "Edit"+trailer, "infra/a.tf", "b\n")
	w.dev.Offer("beside", "Add"+trailer, "infra/new.tf", "a\n")
	w.passTime()
	w.landBranch("fix", "Squashed", "--squash")
	w.pullMain()
	w.fails(w.dev, from("beside"), "was spent")
}

func TestAStackedBranchLandsOnce(t *testing.T) {
	w := withGrantsKey(t, "once")
	trailer := w.grantTask()
	w.dev.Change("Edit"+trailer, "infra/a.tf", "b\n")
	w.dev.Git("push", "-q", "origin", "fix")
	for _, branch := range []string{"sibling", "next"} {
		w.dev.Git("checkout", "-qb", branch, "fix")
		w.amend("infra/"+branch+".tf", "a\n")
	}
	w.passTime()
	w.landBranch("fix", "Squashed", "--squash")

	// The forge deletes the branch before the check on the push can look for it.
	w.passTime()
	w.passes(w.dev, from("next"))
	w.dev.Git("push", "-q", "origin", "next:refs/pull/2/head", ":next")
	base := w.Main.Git("rev-parse", "HEAD")
	w.Main.Change("Next (#2)"+trailer, "infra/next.tf", "a\n")
	w.Main.Git("push", "-q", "origin", "main")
	w.passes(w.Main, ci.Options{Base: base, Receipt: true})

	w.passTime()
	w.amend("infra/more.tf", "a\n")
	w.fails(w.dev, from("next"), "was spent")
	w.dev.Git("checkout", "-q", "sibling")
	w.passes(w.dev, from("sibling"))
}
