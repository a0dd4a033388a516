package audit_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// ratify signs for what a commit lacks, as an approver.
func (s story) ratify(name, commit string) {
	s.t.Helper()
	approver := s.Approver(name)
	approver.Git("fetch", "-q")
	approver.Sync()
	approver.Do(func(c *checkout.Checkout) error {
		target, _ := c.Target()
		landed, err := audit.LandedAt(c, target, refs.ID(commit))
		if err != nil {
			return err
		}
		pin := &grants.Pin{Commit: landed.Parent}
		for _, f := range landed.Files {
			pin.Files = append(pin.Files, permit.Pinned(f))
		}
		signer, _ := c.Signer()
		statement := grants.Statement{Policy: landed.Policy.ID, Target: "main", Landed: landed.Commit, Pin: pin, Issued: c.Now()}
		e, err := grants.Sign(c.Context(), signer, statement)
		if err != nil {
			return err
		}
		return grants.Store(c.Repo.Repo, "main", c.Now(), e)
	})
	approver.Sync()
}

func (s story) wantUnsigned(want ...string) {
	s.t.Helper()
	s.dev.Sync()
	s.dev.Do(func(c *checkout.Checkout) error {
		target, _ := c.Target()
		all, err := audit.Unsigned(c, target, c.Now().Add(-audit.Window))
		var got []string
		for _, l := range all {
			got = append(got, l.Subject)
		}
		if !slices.Equal(got, want) {
			s.t.Errorf("these lack a signature: %q, want %q", got, want)
		}
		return err
	})
}

func TestEmergencyEndsWhenEnoughApproversRatifyIt(t *testing.T) {
	s := begin(t, "")
	s.wantUnsigned()
	_, urgent := s.push("Urgent", "vault/key", "new\n")
	s.push("Slip", "infra/a.tf", "oops\n")
	s.wantUnsigned("Urgent", "Slip")
	s.push("Take it back", "infra/a.tf", "a\n")
	s.wantUnsigned("Urgent")

	s.ratify("ana", urgent)
	s.ratify("mallory", urgent)
	s.wantUnsigned("Urgent")
	s.ratify("bo", urgent)
	s.wantUnsigned()

	// It never expires, and speaks for no other commit.
	s.Advance(400 * text.Day)
	s.push("Remove", "vault/key", "")
	s.push("Again", "vault/key", "new\n")
	s.want(s.dev, audit.Query{Path: "vault", Approver: "BO"}, "Urgent: ratified bo commit vault/key")
	s.want(s.dev, audit.Query{Since: s.Now.Add(-text.Day)}, "Again: ungranted vault/key", "Remove: ungranted vault/key")
}

func TestSelfApprovalShows(t *testing.T) {
	s := begin(t, "")
	for _, author := range []string{"Ana Lopez <ana@example.com>", "Kim <kim@example.com>"} {
		s.dev.Git("checkout", "-qB", "fix", "main")
		s.dev.Write("infra/a.tf", author)
		s.dev.Git("commit", "-qam", "Edit", "--author", author)
		s.dev.Git("push", "-qf", "origin", "fix")
		s.grant("fix", "infra/")
		s.land(func() { s.dev.Git("-c", "user.name=ana", "merge", "-q", "--no-ff", "-m", "Merge branch 'fix'", "fix") })
	}
	const line = "Merge branch 'fix': granted ana merge infra/a.tf"
	if r := s.want(s.dev, audit.Query{}, line, line); r.Entries[0].Self || !r.Entries[1].Self {
		t.Errorf("only the first is ana's own: %+v", r.Entries)
	}
	s.want(s.dev, audit.Query{Self: true}, line)
}

func TestEveryGrantHasAState(t *testing.T) {
	s := begin(t, "grants: {once: true}\n")
	want := map[string]audit.State{
		s.grant("later", "infra/"): audit.Live,
		s.grant("fix", "infra/"):   audit.Spent,
		s.ana.Grant(team.Grant{Scope: []string{"infra/"}, Branch: "brief", TTL: time.Minute}): audit.Expired,
	}
	revoked := s.grant("no", "infra/")
	s.ana.Revoke(revoked)
	want[revoked] = audit.Ended
	want[s.ana.Grant(team.Grant{Pin: s.dev.Offer("pinned", "Add", "infra/b.tf", "b\n")})] = audit.Spent
	bos := s.Approver("bo").Grant(team.Grant{Pin: s.dev.Offer("fix", "Edit", "infra/a.tf", "other\n")})
	want[bos] = audit.Expired
	s.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
	s.Land(team.Merge, "fix", "Merge branch 'fix'")
	s.Land(team.Squash, "pinned", "Add")
	s.Advance(time.Hour)

	s.dev.Do(func(c *checkout.Checkout) error {
		all, err := audit.Grants(c, audit.Query{})
		got := map[string]audit.State{}
		for _, g := range all {
			got[g.ID] = g.State
		}
		if !maps.Equal(got, want) {
			t.Errorf("the grants are %+v, want %v", all, want)
		}
		if own, err := audit.Grants(c, audit.Query{Approver: "bo"}); err != nil || len(own) != 1 || own[0].ID != bos {
			t.Errorf("bo signed %+v, %v", own, err)
		}
		if _, err := audit.Grants(c, audit.Query{Approver: "bob"}); err == nil {
			t.Error("a misspelt name has a clean record")
		}
		return err
	})
}

func TestWhatIfCountsForEachEntry(t *testing.T) {
	s := begin(t, "")
	s.push("Both", "infra/a.tf", "b\n", "docs/a.md", "a\n")
	s.push("Docs", "docs/a.md", "b\n")
	s.push("Neither", "README.md", "b\n")
	s.dev.Write(".byleave/config.yaml", team.Header+"protect:\n- {paths: [infra/], threshold: 2}\n- paths: [docs/]\n- {paths: [docs/], changes: [delete]}\n")
	s.dev.Do(func(c *checkout.Checkout) error {
		cost, err := audit.WhatIf(c, audit.Query{})
		if err != nil {
			return err
		}
		got := []int{cost.Commits, cost.Stopped, cost.Signatures, cost.Parts[0].Stopped, cost.Parts[1].Stopped, cost.Parts[2].Stopped}
		if want := []int{3, 2, 3, 1, 2, 0}; !slices.Equal(got, want) {
			t.Errorf("the counts are %v, want %v", got, want)
		}
		return nil
	})
}
