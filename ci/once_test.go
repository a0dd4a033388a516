package ci_test

import (
	"testing"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/sandbox/team"
)

const once = protectInfra + "grants: {once: true}\n"

func trailer(task string) string { return "Edit\n\nByleave-Task: " + task }

// granted returns a task with a grant for infra/, whose work is pushed as "fix".
func (w world) granted() (task string) {
	w.t.Helper()
	w.dev.Git("switch", "-qc", "fix")
	task, _ = w.dev.Obtain([]string{"infra/"}, "ana")
	w.dev.Change(trailer(task), "infra/a.tf", "b\n")
	w.dev.Git("push", "-q", "origin", "fix")
	return task
}

func TestFirstLandingSpendsAGrant(t *testing.T) {
	for _, style := range []team.Style{team.Merge, team.Squash, team.Rebase, team.FastForward} {
		t.Run(string(style), func(t *testing.T) {
			w := begin(t, once, []string{"ana"})
			task := w.granted()
			stacked := w.Clone("stacked")
			stacked.Git("switch", "-qc", "stacked", "origin/fix")
			stacked.Change(trailer(task), "infra/stacked.tf", "b\n")
			stacked.Git("push", "-q", "origin", "stacked")
			sibling := w.Clone("sibling")
			sibling.Offer("sibling", trailer(task), "infra/sibling.tf", "b\n")
			w.passes(sibling, head)

			w.afterPush(w.Land(style, "fix", "Edit"))
			w.fails(sibling, head, "was spent")
			w.passes(stacked, head, "from ana")
			w.Advance(time.Minute)
			w.amend("infra/more.tf", "b\n")
			w.fails(w.dev, head, "was spent")
			w.dev.Git("fetch", "-q")
			w.dev.Offer("next", trailer(task), "infra/next.tf", "b\n")
			w.fails(w.dev, head, "was spent")

			w.Approver("ana").Grant(team.Grant{Task: task})
			w.passes(w.dev, head)
		})
	}
}

func TestHistorySpendsAGrantWithoutAReceipt(t *testing.T) {
	w := begin(t, once, []string{"ana"})
	task := w.granted()
	w.dev.Git("switch", "-qc", "stacked")
	w.amend("infra/stacked.tf", "b\n")
	w.Land(team.Squash, "fix", "Squashed: "+trailer(task)) // with the same message, it could be the branch's own commit
	w.passes(w.dev, head)
	w.dev.Git("fetch", "-q")
	w.dev.Offer("next", trailer(task), "infra/next.tf", "b\n")
	w.fails(w.dev, head, "was spent")
}

func TestLandingThatNeededNoGrantSpendsNone(t *testing.T) {
	w := begin(t, once, []string{"ana"})
	task := w.granted()
	docs := w.Clone("docs")
	docs.Offer("docs", trailer(task), "infra/README.md", "hello\n")
	w.Land(team.Merge, "docs", "Docs")
	w.passes(w.dev, head, "from ana")
}

func TestGrantOutlivesItsLandingUnlessThePolicySaysOnce(t *testing.T) {
	w := simple(t)
	task := w.granted()
	w.afterPush(w.Land(team.Merge, "fix", "Edit"))
	w.dev.Git("fetch", "-q")
	w.dev.Offer("next", trailer(task), "infra/next.tf", "b\n")
	w.passes(w.dev, head)
}

func TestKeptGrantOutlivesItsLanding(t *testing.T) {
	w := begin(t, once, []string{"ana"})
	w.force("ana", grants.Statement{Branch: "fix", Scope: []string{"infra/"}, Keep: true})
	w.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
	w.afterPush(w.Land(team.Merge, "fix", "Merge branch 'fix'"))
	w.amend("infra/a.tf", "c\n")
	w.passes(w.dev, head)
}
