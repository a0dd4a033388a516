package ci_test

import (
	"fmt"
	"testing"

	"github.com/byleave/byleave/ci"
)

func TestATracedGrantServesOnlyWhatItsBranchWouldLand(t *testing.T) {
	w := simple(t)
	w.grant("ana", "fix", "infra/")
	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
	base := w.Main.Git("rev-parse", "HEAD")
	w.moveMain("infra/a.tf", "b\n")
	w.passes(w.Main, ci.Options{Base: base}, "from ana")
	w.moveMain("infra/other.tf", "stowaway\n")
	w.fails(w.Main, ci.Options{Base: base}, "infra/other.tf is protected")
}

func TestEntriesOfAQueueDoNotShareTheirGrants(t *testing.T) {
	w := simple(t)
	tip := w.Main.Git("rev-parse", "HEAD")
	var third ci.Options
	for i, path := range []string{"infra/first.tf", "infra/second.tf", "src/third.ts"} {
		request := w.dev.Offer(fmt.Sprint("fix-", i+1), "Add", path, "a\n")
		w.dev.Git("checkout", "-q", "--detach", tip)
		w.dev.Git("merge", "-q", "--no-ff", "--no-edit", request)
		third = ci.Options{Target: "main", Base: tip, Head: w.dev.Git("rev-parse", "HEAD")}
		tip = third.Head
		w.dev.Git("push", "-q", "origin", fmt.Sprintf("%s:refs/pull/%d/head", request, i+1), fmt.Sprintf("HEAD:refs/heads/gh-readonly-queue/main/pr-%d-abc", i+1))
	}
	w.grant("ana", "fix-2", "infra/")
	w.fails(w.dev, third, "infra/first.tf", "!infra/second.tf")
	w.grant("ana", "fix-1", "infra/")
	w.passes(w.dev, third)
}
