package approve_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

func (o office) listing() (l approve.Listing) {
	o.t.Helper()
	o.Approver("ana").Do(func(c *checkout.Checkout) (err error) {
		inbox := approve.NewInbox(c)
		o.must(inbox.Refresh())
		l, err = inbox.List()
		return err
	})
	return l
}

// lists wants the inbox to hold these items, each written KIND NAME PATHS MISSING.
func (o office) lists(want ...string) {
	o.t.Helper()
	var got []string
	for _, it := range o.listing().Items {
		name := it.Branch
		if it.PR > 0 {
			name = fmt.Sprint("#", it.PR)
		}
		got = append(got, strings.Join(strings.Fields(fmt.Sprint(it.Kind, " ", name, " ", it.Paths, it.Missing)), " "))
	}
	if !slices.Equal(got, want) {
		o.t.Errorf("the inbox holds %q, want %q", got, want)
	}
}

// signAll answers yes to all that waits for an approver.
func (o office) signAll(name string) (all []*approve.Signed) {
	o.t.Helper()
	o.as(name, func(a *approve.Approver) {
		for p, err := range o.walk(a) {
			o.must(err)
			signed, err := p.Sign()
			o.must(err)
			all = append(all, signed)
		}
	})
	return all
}

func (o office) statement(log, id string) string {
	commit := o.Git(o.Remote, "log", "--format=%H", "--diff-filter=A", "refs/byleave/"+log, "--", id+".json")
	return o.Git(o.Remote, "show", commit+":"+id+".json")
}

func (o office) asks(reason string, want task.State) task.PinOutcome {
	o.t.Helper()
	outcome := o.dev.Ask(reason)
	if outcome.State != want {
		o.t.Errorf("got %+v, want %s", outcome, want)
	}
	return outcome
}

func TestAskIsSignedWithItsOwnReason(t *testing.T) {
	o := open(t)
	o.dev.Offer("free", "Edit", "src/a", "1\n")
	o.asks("harmless", task.Opened)
	o.dev.Offer("fix", "fix typo", "infra/a.tf", "1\n", "src/a", "1\n")
	o.lists()
	o.asks("raise the pool", task.Pending)
	o.lists("pin fix [infra/a.tf] [ana bo]")
	signed := o.signAll("ana")
	o.holds(o.statement("grants/main", signed[0].ID), `"reason": "raise the pool"`, `"branch": "fix"`, "!fix typo")
	o.lists()
	if outcome := o.asks("", task.Granted); !slices.Equal(outcome.Paths, []string{"infra/a.tf"}) {
		t.Errorf("got %+v", outcome)
	}
	o.Advance(8 * text.Day)
	o.lists("pin fix [infra/a.tf] [ana bo]") // the pin has expired, and the remembered verdict with it
	o.Advance(7 * text.Day)
	o.lists()
}

func TestRefusedCommitLeavesTheInbox(t *testing.T) {
	o := open(t)
	const waiting = "pin fix [infra/a.tf] [ana bo]"
	o.dev.Offer("fix", "Edit", "infra/a.tf", "1\n")
	o.asks("please", task.Pending)
	o.Approver("bo").Refuse("fix", "too large")
	o.lists()
	for _, reason := range []string{"", "please"} {
		o.holds(o.asks(reason, task.Refused).Message, "bo says: too large")
	}
	o.lists()
	o.asks("it is an emergency", task.Pending)
	o.lists(waiting)
	o.Approver("bo").Refuse("fix", "still no")
	o.lists()
	o.dev.Offer("fix", "Edit", "infra/a.tf", "2\n")
	o.lists(waiting)
	o.holds(o.inbox("ana")[0], "+2", "the branch has moved since it asked")
	o.dev.Git("push", "-q", "origin", ":fix")
	o.lists()
}

func TestAskEndsWhenItLands(t *testing.T) {
	o := open(t)
	o.dev.Offer("fix", "Edit", "infra/a.tf", "1\n")
	o.asks("first job", task.Pending)
	o.signAll("ana")
	o.Land(team.Squash, "fix", "Edit (#1)")
	o.lists()
	o.Push(map[string]string{"infra/a.tf": "a\n"})
	o.Approver("ana").Grant(team.Grant{Landed: o.Git(o.Remote, "rev-parse", "main")})
	o.lists()
	o.asks("once more", task.Pending)
	o.lists("pin fix [infra/a.tf] [ana bo]")
	o.signAll("ana")
	o.Land(team.Squash, "fix", "Edit (#2)")
	o.dev.Git("fetch", "-q")
	o.dev.Offer("fix", "Another job", "infra/a.tf", "2\n")
	o.lists()
}

func TestPinsStandInForAScopeGrant(t *testing.T) {
	o := openWith(t, "protect:\n  - {paths: [vault/], threshold: 2, pin: true}\n  - {paths: [infra/]}\n")
	o.declare("keys", "rotate", "vault/", "infra/later.tf")
	o.lists("scope keys [infra/later.tf vault/] [ana bo]")
	o.dev.Change("Rotate", "vault/k", "new\n")
	o.dev.Git("push", "-q", "origin", "keys")
	o.asks("rotate", task.Pending)
	o.lists("scope keys [infra/later.tf] [ana bo]", "pin keys [vault/k] [ana bo]")
	o.signAll("ana")
	o.lists("pin keys [vault/k] [bo]")
	if again := o.signAll("ana"); len(again) > 0 {
		t.Errorf("she was asked again, for %+v", again[0])
	}
	o.signAll("bo")
	o.lists()
	o.Advance(time.Minute)
	o.dev.Sync()
	o.dev.Declare("rotate", "vault/") // there is more to do
	o.lists("scope keys [vault/] [ana bo]")
}

func TestScopeGrantSettlesThePinBehindIt(t *testing.T) {
	o := open(t)
	o.declare("fix", "why", "infra/")
	o.dev.Change("Edit", "infra/a.tf", "1\n")
	o.dev.Git("push", "-q", "origin", "fix")
	o.asks("why", task.Pending)
	if signed := o.signAll("ana"); len(signed) != 1 || signed[0].Pinned {
		t.Errorf("she signed %+v", signed)
	}
	o.lists()
}

func TestPinTakesInAllThatSheHasASayOn(t *testing.T) {
	o := open(t)
	o.dev.Offer("fix", "Edit", "infra/a.tf", "1\n", "vault/k", "1\n", "legal/terms", "1\n")
	o.Approver("bo").Grant(team.Grant{Scope: []string{"infra/"}, Branch: "fix"})
	o.asks("why", task.Pending)
	if signed := o.signAll("ana"); len(signed) != 1 || !slices.Equal(signed[0].Scope, []string{"infra/a.tf", "vault/k"}) {
		t.Errorf("she signed %+v", signed)
	}
	o.lists("pin fix [legal/terms vault/k] [bo]")
}

func TestInboxCoversEveryTargetAndMarksOtherBranches(t *testing.T) {
	o := openWith(t, "targets: [release/*]\nprotect:\n  - paths: [infra/]\n")
	o.Approver("ana") // her clone knows neither branch
	o.dev.Git("push", "-q", "origin", "main:release/1")
	trap := team.Header + "protect:\n  - paths: [infra/]\nadvise:\n  - {when: decision, run: [sh, -c, 'touch \"$HOME/ran\"']}\n"
	o.dev.Offer("trap", "Trap", ".byleave/config.yaml", trap)
	o.dev.Offer("fix", "Edit", "infra/a.tf", "1\n")
	for _, target := range []string{"release/1", "trap"} {
		o.Advance(time.Second)
		o.dev.Do(func(c *checkout.Checkout) error {
			_, err := task.Ask(c, task.Asking{Target: target})
			return err
		})
	}
	if items := o.listing().Items; len(items) != 2 || items[0].Foreign || !items[1].Foreign {
		t.Fatalf("the inbox holds %+v", items)
	}
	screens := o.inbox("ana")
	o.holds(screens[0], "into release/1", "!warning")
	o.holds(screens[1], "trap is not one of this clone's targets")
	o.signAll("ana")
	if _, err := os.Stat(filepath.Join(o.Home, "ran")); err == nil {
		t.Error("a command of the other branch was run")
	}
}

func TestAskGoesToTheTargetThatItsBranchWasCutFrom(t *testing.T) {
	o := openWith(t, "targets: [release/*]\nprotect:\n  - paths: [infra/]\n")
	o.dev.Offer("release/1", "Release", "VERSION", "1\n")
	o.dev.Git("checkout", "-qb", "fix")
	o.dev.Change("Edit", "infra/a.tf", "1\n")
	o.dev.Git("push", "-q", "origin", "fix")
	o.dev.Git("checkout", "-q", "main")
	o.dev.Do(func(c *checkout.Checkout) error {
		outcome, err := task.Ask(c, task.Asking{Branch: "fix"})
		o.holds(outcome.Message, "pending", "into release/1")
		return err
	})
}

func TestRatifyingTakesThePolicyBeforeTheCommit(t *testing.T) {
	o := open(t)
	mal := o.SSHKey("mal")
	o.Keys["mal"] = mal
	commit := o.Push(map[string]string{"vault/k": "forced\n", ".byleave/keys/" + mal.File: string(mal.Public)})
	if signed := o.signAll("mal"); len(signed) > 0 {
		t.Errorf("the key that came with the commit signed %+v", signed[0])
	}
	o.holds(o.inbox("ana")[0], "Ratify "+commit[:8], "+forced", "for ever")
	first := o.Approver("ana").Grant(team.Grant{Landed: commit[:8]})
	o.holds(o.statement("landed/main", first), `"landed": "`+commit, "!expires")
	if items := o.listing().Items; len(items) != 1 || !slices.Equal(items[0].Missing, []string{"bo"}) {
		t.Errorf("the inbox holds %+v", items)
	}
	o.signAll("bo")
	o.lists()
	o.Approver("bo").Revoke(first[:8])
	if items := o.listing().Items; len(items) != 1 || !slices.Equal(items[0].Missing, []string{"ana"}) {
		t.Errorf("after a revocation, the inbox holds %+v", items)
	}
}

func TestASquashIsGivenTimeForItsReceipt(t *testing.T) {
	o := openWith(t, "protect:\n  - paths: [infra/, vault/]\n")
	o.Advance(time.Minute)
	o.Approver("ana").Grant(team.Grant{Scope: []string{"infra/"}, Branch: "fix"})
	o.dev.Offer("fix", "Edit", "infra/a.tf", "1\n")
	o.Land(team.Squash, "fix", "Edit (#1)")
	o.lists()
	forced := o.Push(map[string]string{"infra/b.tf": "forced\n", "vault/k": "forced\n"})
	if items := o.listing().Items; len(items) != 1 || string(items[0].Commit) != forced {
		t.Errorf("with a file that has no grant, the inbox holds %+v", items)
	}
	o.Advance(15 * time.Minute)
	if items := o.listing().Items; len(items) != 2 {
		t.Errorf("with no receipt in time, the inbox holds %+v", items)
	}
}

func TestNewFieldsAreSignedOnlyUnderTheirKeys(t *testing.T) {
	for name, keys := range map[string]string{"released": "", "new": "grants: {once: true, follow: true}\n"} {
		t.Run(name, func(t *testing.T) {
			o := openWith(t, keys+"protect:\n  - paths: [infra/]\n")
			id := o.Approver("ana").Grant(team.Grant{Scope: []string{"infra/"}, Branch: "job", Keep: true})
			statement := o.statement("grants/main", id)
			o.dev.Offer("fix", "Edit", "infra/a.tf", "1\n")
			o.Approver("ana").Grant(team.Grant{Pin: "fix"})
			kept := o.Git(o.Remote, "for-each-ref", "refs/byleave-pins")
			if keys == "" {
				o.holds(statement+kept, "!keep", "!base", "!blobs")
			} else {
				o.holds(statement+kept, `"keep": true`, `"base": "`+o.Git(o.Remote, "rev-parse", "main"), "blobs")
			}
		})
	}
}

func TestEverybodyIsToldHowManyMustSign(t *testing.T) {
	o := open(t)
	o.dev.Offer("fix", "Rotate the key", "vault/k", "1\n")
	o.holds(o.asks("", task.Pending).Message, "Ask ana and bo to run")
	if it := o.listing().Items[0]; it.Signatures != 2 || it.Title != "Rotate the key" {
		t.Errorf("got %+v", it)
	}
	o.holds(o.inbox("ana")[0], "waits for ana and bo")
	if first := o.signAll("ana")[0]; !slices.Equal(first.Missing, []string{"bo"}) {
		t.Errorf("after her, it waits for %v", first.Missing)
	}
	if last := o.signAll("bo")[0]; len(last.Missing) > 0 {
		t.Errorf("after both, it waits for %v", last.Missing)
	}
}

func TestScreenShowsAllThatAPinSettles(t *testing.T) {
	o := openWith(t, "protect:\n  - symbols: [auth.go::Verify, auth.go::Login]\n")
	rule := "---\nlevel: block\ndetect: {pattern: panic}\n---\n# No panics\n"
	o.Push(map[string]string{".byleave/rules/calm.md": rule})
	o.dev.Git("pull", "-q")
	o.dev.Offer("fix", "Edit", "auth.go", "package app\n\nfunc Verify() { panic(1) }\n\nfunc Login() {}\n")
	o.asks("why", task.Pending)
	o.holds(o.inbox("ana")[0], "body of auth.go::Verify", "body of auth.go::Login", "No panics")
}

func TestALandedPinClosesItsTask(t *testing.T) {
	o := openWith(t, "protect:\n  - {paths: [vault/], pin: true}\n")
	o.declare("other", "later", "vault/")
	o.dev.Offer("other", "Edit", "vault/k", "other\n")
	o.asks("later", task.Pending)
	o.declare("keys", "rotate", "vault/")
	o.dev.Offer("keys", "Rotate", "vault/k", "new\n")
	o.asks("rotate", task.Pending)
	o.signAll("ana")
	o.Land(team.Squash, "keys", "Rotate (#1)")
	o.Git(o.Remote, "branch", "-D", "keys", "other")
	o.Approver("ana").Git("fetch", "-q", "--prune")
	o.lists("scope other [vault/] [ana bo]")
}
