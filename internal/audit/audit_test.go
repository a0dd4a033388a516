package audit_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/receipt"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

const config = `protect:
  - paths: [infra/]
  - symbols: ["auth.go::Verify"]
  - {paths: [vault/], threshold: 2}
`

// A story is a team whose changes all go through one clone.
type story struct {
	*team.Team
	t        *testing.T
	dev, ana *team.Clone
}

func begin(t *testing.T, extra string) story {
	t.Parallel()
	tm := team.New(t, team.Spec{Config: config + extra, Approvers: []string{"ana", "bo"}, Files: map[string]string{
		"infra/a.tf": "a\n", "auth.go": "package auth\n\nfunc Verify() int { return 1 }\n\nfunc Other() int { return 1 }\n"}})
	return story{tm, t, tm.Main, tm.Approver("ana")}
}

// land pushes what commit leaves on main, and returns the tips before and after.
func (s story) land(commit func()) (base, tip string) {
	s.dev.Git("checkout", "-q", "main")
	base = s.dev.Git("rev-parse", "HEAD")
	commit()
	s.dev.Git("push", "-q", "origin", "main")
	return base, s.dev.Git("rev-parse", "HEAD")
}

func (s story) push(message string, files ...string) (base, tip string) {
	return s.land(func() { s.dev.Change(message, files...) })
}

func (s story) grant(branch string, scope ...string) string {
	return s.ana.Grant(team.Grant{Scope: scope, Branch: branch})
}

func (s story) receipt(c *team.Clone, o ci.Options) (*ci.Report, error) {
	env := c.Env()
	o.Dir = env.Dir
	o.Environ = env.Environ
	o.Now = env.Now
	o.Receipt = true
	return ci.Check(s.t.Context(), o)
}

func (s story) mustReceipt(o ci.Options) *ci.Report {
	s.t.Helper()
	r, err := s.receipt(s.dev, o)
	if err != nil || !r.OK {
		s.t.Fatalf("check: %v, %+v", err, r)
	}
	return r
}

func (s story) forge(commit, base, grant string) {
	s.dev.Git("notes", "--ref=byleave", "append", "-m",
		fmt.Sprintf(`{"version":1,"grant":%q,"approver":"bo","reason":"trust me","paths":["infra/a.tf"],"target":"main","base":%q,"time":%q}`,
			grant, base, s.Now.Add(-365*text.Day).Format(time.RFC3339)), commit)
}

// want compares the log, newest first, as "subject: status approver link paths".
func (s story) want(c *team.Clone, q audit.Query, want ...string) (r *audit.Report) {
	s.t.Helper()
	c.Do(func(co *checkout.Checkout) (err error) {
		r, err = audit.Log(co, q)
		return err
	})
	var got []string
	for _, e := range r.Entries {
		got = append(got, strings.Join(strings.Fields(fmt.Sprintf("%s: %s %s %s %s", e.Subject, e.Status, e.Approver, e.Link, strings.Join(append(e.Paths, e.Symbols...), ","))), " "))
	}
	if !slices.Equal(got, want) {
		s.t.Fatalf("the log is\n%s\nwant\n%s\n%+v", strings.Join(got, "\n"), strings.Join(want, "\n"), r.Entries)
	}
	return r
}

func TestAnswerOutlivesGrantAndKey(t *testing.T) {
	s := begin(t, "")
	s.dev.Offer("fix", "Work", "infra/a.tf", "b\n")
	_, grant := s.dev.Obtain([]string{"infra/"}, "ana")
	base, tip := s.push("Squashed", "infra/a.tf", "b\n")
	if r := s.mustReceipt(ci.Options{Base: base, Source: "fix"}); r.Receipts != 1 {
		t.Fatalf("wrote %d receipts, want 1", r.Receipts)
	}
	var got receipt.Receipt
	if err := json.Unmarshal([]byte(s.Git(s.Remote, "notes", "--ref=byleave", "show", tip)), &got); err != nil {
		t.Fatal(err)
	}
	want := receipt.Receipt{Version: 1, Grant: grant, Approver: "ana", Reason: "change infra/", Paths: []string{"infra/a.tf"}, Target: "main", Base: refs.ID(base), Time: s.Now.UTC()}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the receipt is %+v, want %+v", got, want)
	}

	s.Advance(time.Hour)
	notes := s.Git(s.Remote, "rev-parse", "refs/notes/byleave")
	if r, err := s.receipt(s.Clone("rerun"), ci.Options{Base: base, Source: "fix"}); err != nil || r.Receipts != 0 || notes != s.Git(s.Remote, "rev-parse", "refs/notes/byleave") {
		t.Errorf("a second check changed the notes: %v, %+v", err, r)
	}

	s.Advance(90 * text.Day)
	s.dev.Offer("rotate", "Rotate", ".byleave/keys/ana.pub", string(s.SSHKey("ana2").Public))
	s.ana.Grant(team.Grant{Pin: "rotate"})
	s.Approver("bo").Grant(team.Grant{Pin: "rotate"})
	s.land(func() { s.dev.Git("merge", "-q", "rotate") })
	s.Advance(90 * text.Day)
	shallow := s.Clone("auditor", "--depth=1")
	r := s.want(shallow, audit.Query{Path: "infra"}, "Squashed: granted ana receipt infra/a.tf")
	if e := r.Entries[0]; e.Grant != grant || e.Reason != "change infra/" || string(e.Commit) != tip {
		t.Errorf("the entry is %+v", e)
	}
	shallow.Do(func(c *checkout.Checkout) (err error) {
		r, err = audit.Log(c, audit.Query{Limit: 1})
		return err
	})
	if len(r.Entries) != 2 || !r.More || r.Entries[0].Link != audit.ByPin || r.Entries[0].Approver == r.Entries[1].Approver {
		t.Errorf("the rotation shows as %+v, want a pin by each approver", r)
	}
}

func TestLogWithoutReceipts(t *testing.T) {
	s := begin(t, "")
	s.dev.Git("checkout", "-qb", "task")
	task, grant := s.dev.Obtain([]string{"infra/"}, "ana")
	s.dev.Change("Edit", "infra/a.tf", "b\n")
	s.dev.Change("Name it\n\nByleave-Task: "+task[:8], "free", "1")
	s.land(func() { s.dev.Git("merge", "-q", "--no-ff", "-m", "Trailer", "task") })

	s.grant("fix", "infra/")
	merge := func(branch, content, message string) {
		s.dev.Offer(branch, "Edit", "infra/a.tf", content)
		s.land(func() { s.dev.Git("merge", "-q", "--no-ff", "-m", message, branch) })
	}
	merge("fix", "c\n", "Merge branch 'fix'")
	merge("fix", "d\n", "Merge pull request #7 from stranger/fix")

	s.dev.Offer("pinned", "One", "infra/a.tf", "draft\n", "infra/b.tf", "b\n")
	s.dev.Change("Two", "infra/a.tf", "final\n")
	s.dev.Git("push", "-q", "origin", "pinned")
	s.Advance(time.Hour)
	s.ana.Grant(team.Grant{Pin: "pinned"})
	s.land(func() { s.dev.Git("merge", "-q", "pinned") })

	s.push("Free", "auth.go", "package auth\n\nfunc Verify() int { return 1 }\n\nfunc Other() int { return 2 }\n")
	s.push("Symbol", "auth.go", "package auth\n\nfunc Verify() int { return 2 }\n\nfunc Other() int { return 2 }\n")
	s.push("Break", ".byleave/config.yaml", "nonsense")
	s.push("Hide", "infra/a.tf", "e\n")
	s.Advance(time.Hour)
	s.ana.Revoke(grant)
	s.want(s.dev, audit.Query{},
		"Hide: ungranted infra/a.tf",
		"Break: ungranted .byleave/config.yaml",
		"Symbol: ungranted auth.go,auth.go::Verify",
		"Two: granted ana pin infra/a.tf",
		"One: interim ana pin infra/a.tf",
		"One: granted ana pin infra/b.tf",
		"Merge pull request #7 from stranger/fix: ungranted infra/a.tf",
		"Merge branch 'fix': granted ana merge infra/a.tf",
		"Trailer: revoked ana trailer infra/a.tf")
	s.want(s.dev, audit.Query{Path: "infra/b.tf"}, "One: granted ana pin infra/b.tf")
	s.want(s.dev, audit.Query{Path: "inf"})
}

func TestReceiptCoversAPushOfSeveralCommits(t *testing.T) {
	s := begin(t, "")
	s.grant("fix", "infra/", "vault/")
	s.Approver("bo").Grant(team.Grant{Scope: []string{"vault/"}, Branch: "fix"})
	s.push("Before", "infra/a.tf", "0\n")
	base, _ := s.land(func() {
		s.dev.Change("One", "infra/a.tf", "1\n")
		s.dev.Change("Two", "vault/k", "2\n")
		s.dev.Change("Three", "free", "3\n")
	})
	s.mustReceipt(ci.Options{Base: base, Source: "fix"})
	s.want(s.dev, audit.Query{Path: "infra"}, "One: granted ana receipt infra/a.tf", "Before: ungranted infra/a.tf")
	s.dev.Do(func(c *checkout.Checkout) error {
		c.Offline = true
		r, err := audit.Log(c, audit.Query{Path: "vault"})
		if err == nil && (len(r.Entries) != 2 || r.Entries[0].Status != audit.Granted) {
			t.Errorf("offline, the vault's log is %+v, want both signers", r.Entries)
		}
		return err
	})
}

func TestForgedReceiptsProveNothing(t *testing.T) {
	s := begin(t, "")
	expired := s.ana.Grant(team.Grant{Scope: []string{"infra/"}, Branch: "old", TTL: time.Minute})
	elsewhere := s.grant("other", "auth.go")
	revoked := s.grant("gone", "infra/")
	half := s.grant("half", "vault/")
	s.ana.Revoke(revoked)
	s.Advance(time.Hour)
	base, tip := s.push("Sneak", "infra/a.tf", "b\n", "vault/k", "k\n")
	s.push("Undo", "infra/a.tf", "a\n")
	s.Advance(time.Hour)
	s.dev.Offer("again", "Again", "infra/a.tf", "b\n")
	pin := s.ana.Grant(team.Grant{Pin: "again"})
	for _, grant := range []string{expired, elsewhere, revoked, half, pin, strings.Repeat("0", 64), "junk"} {
		s.forge(tip, base, grant)
	}
	s.forge("main", base, elsewhere) // a range in which the change cancels out
	s.want(s.dev, audit.Query{}, "Undo: ungranted infra/a.tf", "Sneak: ungranted infra/a.tf,vault/k")

	s.forge(tip, base, s.grant("afterwards", "infra/"))
	s.want(s.dev, audit.Query{Path: "infra"}, "Undo: ungranted infra/a.tf", "Sneak: late ana receipt infra/a.tf")
}

func TestReceiptBeforeLandingAndAfterFailure(t *testing.T) {
	s := begin(t, "")
	s.grant("fix", "infra/")
	s.dev.Offer("fix", "Edit", "infra/a.tf", "b\n", "vault/k", "k\n")
	if r, err := s.receipt(s.dev, ci.Options{}); err != nil || r.OK || s.dev.Git("for-each-ref", "refs/notes") != "" {
		t.Fatalf("a failing check: %v, %+v", err, r)
	}
	head := s.dev.Offer("fix", "Edit", "infra/a.tf", "b\n")
	if r := s.mustReceipt(ci.Options{}); !strings.Contains(strings.Join(r.Remarks, "\n"), "has not landed") {
		t.Errorf("the remarks are %q", r.Remarks)
	}
	s.Git(s.Remote, "notes", "--ref=byleave", "show", head)
	s.land(func() { s.dev.Git("merge", "-q", "--no-ff", "-m", "Land", "fix") })
	s.want(s.ana, audit.Query{}, "Land: granted ana receipt infra/a.tf")
}

func TestReceiptsOnAHostThatTakesOnlyBranches(t *testing.T) {
	s := begin(t, "remote_refs: refs/heads/byleave\n")
	s.grant("fix", "infra/")
	base, _ := s.push("Edit", "infra/a.tf", "b\n")
	hook := func(script string) {
		s.Write(s.Remote, "hooks/update", "#!/bin/sh\n"+script)
		if err := os.Chmod(filepath.Join(s.Remote, "hooks/update"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	hook("exit 1")
	if r, err := s.receipt(s.dev, ci.Options{Base: base, Source: "fix"}); r == nil || !r.OK || err == nil || !strings.Contains(err.Error(), "kept in this clone") {
		t.Fatalf("with every push refused: %v, %+v", err, r)
	}
	hook(`case "$1" in refs/heads/*) ;; *) exit 1;; esac`)
	s.mustReceipt(ci.Options{Base: base, Source: "fix"})
	s.want(s.ana, audit.Query{}, "Edit: granted ana receipt infra/a.tf")
	s.ana.Git("notes", "--ref=byleave", "show", s.dev.Git("rev-parse", "HEAD"))
}

func TestConcurrentWritersLoseNoReceipt(t *testing.T) {
	s := begin(t, "")
	first, second := s.push("Second", "free", "1")
	s.dev.Git("notes", "--ref=byleave", "add", "-m", "by hand", first)
	s.dev.Git("push", "-q", "origin", "refs/notes/byleave")
	clones := []*team.Clone{s.dev, s.ana, s.Clone("third")}
	s.ana.Git("fetch", "-q")
	const writers = 6
	var wg sync.WaitGroup
	for i := range writers {
		wg.Go(func() {
			c, err := checkout.Open(t.Context(), clones[i%len(clones)].Env())
			if err != nil {
				t.Error(err)
				return
			}
			defer c.Close()
			receipts := []receipt.Receipt{{Grant: fmt.Sprintf("%064d", i), Target: "main"}}
			_, onFirst := receipt.Record(c, "origin", refs.LogPrefix, refs.ID(first), receipts)
			_, onSecond := receipt.Record(c, "origin", refs.LogPrefix, refs.ID(second), receipts)
			if err := cmp.Or(onFirst, onSecond); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	for commit, want := range map[string]int{first: writers + 1, second: writers} {
		if note := s.Git(s.Remote, "notes", "--ref=byleave", "show", commit); strings.Count(note, "\n")+1 != want {
			t.Errorf("want %d lines, got\n%s", want, note)
		}
	}
	s.Git(s.Remote, "fsck", "--strict")
}

func TestLongHistoryTakesNoProcessPerCommit(t *testing.T) {
	s := begin(t, "")
	var stream strings.Builder
	var want []string
	for i := range 1100 {
		path := "free"
		if i%200 == 0 || i == 75 || i == 76 { // the last two lie on either side of a page's edge
			path = "infra/a.tf"
			want = append(want, fmt.Sprintf("%d: ungranted infra/a.tf", i))
		}
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter T <t@example.com> %d +0000\ndata <<.\n%d\n.\n", s.Now.Unix(), i)
		if i == 0 {
			stream.WriteString("from refs/heads/main^0\n")
		}
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata <<.\n%d\n.\n", path, i)
	}
	if r := s.Try(s.Remote, stream.String(), "git", "fast-import", "--quiet"); r.Exit != 0 {
		t.Fatal(r.Stderr)
	}
	slices.Reverse(want)
	s.ana.Extra = []string{"GIT_TRACE=" + s.ana.Path("trace")}
	s.want(s.ana, audit.Query{}, want...)
	if n := strings.Count(s.ana.Read("trace"), "built-in: git"); n == 0 || n > 50 {
		t.Errorf("it ran git %d times", n)
	}
}

func TestPinsOfDifferentFilesMeetOneThreshold(t *testing.T) {
	s := begin(t, "  - {paths: [legal/], approvers: [bo]}\n")
	s.dev.Offer("fix", "One", "vault/k", "k\n")
	s.dev.Change("Two", "legal/terms", "t\n")
	s.dev.Git("push", "-q", "origin", "fix")
	s.ana.Grant(team.Grant{Pin: "fix"})
	s.Advance(time.Second)
	s.Approver("bo").Grant(team.Grant{Pin: "fix"})
	s.land(func() { s.dev.Git("merge", "-q", "fix") })
	s.want(s.dev, audit.Query{}, "Two: granted bo pin legal/terms", "One: granted ana pin vault/k", "One: granted bo pin vault/k")
}
