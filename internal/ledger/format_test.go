package ledger_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/refs"
)

// TestFormat1 is the compatibility promise. Never change its files or what it
// expects of them: a later format gets a folder and a test of its own.
func TestFormat1(t *testing.T) {
	t.Parallel()
	b := sandbox.New(t)
	dir := b.Init("r")
	fixtures, err := filepath.Abs("testdata/format1")
	check(t, err)
	for folder, log := range map[string]string{"board": "board", "grants": "grants/main"} { // as another tool would write them
		b.Git(dir, "--work-tree="+filepath.Join(fixtures, folder), "add", "--all")
		b.Git(dir, "update-ref", "refs/byleave/"+log, b.Git(dir, "commit-tree", "-m", "records", b.Git(dir, "write-tree")))
	}
	check(t, os.CopyFS(filepath.Join(dir, ".byleave"), os.DirFS(filepath.Join(fixtures, "policy"))))
	b.Commit(dir, "policy")

	now := time.Date(2026, time.December, 26, 0, 0, 0, 0, time.UTC)
	c, err := checkout.Open(t.Context(), checkout.Env{Dir: dir, Environ: b.Env, Now: func() time.Time { return now },
		Notify: func(remark string) { t.Error(remark) }})
	check(t, err)
	defer c.Close()
	p, err := c.Policy()
	check(t, err)
	check(t, p.Err())
	found, err := task.Find(c, "4be1")
	check(t, err)
	got := []string{
		fmt.Sprintf("policy %s: %v, rule %s", p.ID, p.Names(), p.Rule("no-casts").Level),
		fmt.Sprintf("task %s: %q by %s, %s into %s, open %v", found.ID, found.Title, found.Owner, found.Branch, found.Target, found.Open(now)),
		fmt.Sprintf("declared %v, refused by %s: %s", scope.Strings(found.Scope()), found.Refusal.By, found.Refusal.Reason),
	}

	log, err := c.Grants("main")
	check(t, err)
	ids, err := log.IDs()
	check(t, err)
	slices.Sort(ids)
	change := grants.PinnedFile{Path: "infra/new.sh", After: grants.Content{Mode: refs.Executable, ID: refs.BlobID(nil)}}
	for _, id := range ids {
		e, err := log.Entry(id)
		check(t, err)
		if g, err := permit.Trust(p, "main", now).Verify(e); err != nil {
			got = append(got, err.Error())
		} else {
			got = append(got, fmt.Sprintf("grant %.8s by %s for %q on %q: path %v, symbol %v, waiver %v, pin %v", id, g.Approver(), e.Statement.Task, e.Statement.Branch,
				g.CoversPath("db/x/a.sql"), g.CoversSymbol("auth/token.go", "Verify", "function"), g.Waives("no-casts", "src/a.ts"), g.Pins(change)))
		}
		if _, err := permit.Trust(p, "main", now.AddDate(0, 0, 7)).Verify(e); err == nil {
			t.Errorf("grant %s outlived its week", id)
		}
	}
	want, err := os.ReadFile(filepath.Join(fixtures, "meaning.txt"))
	if got := strings.Join(got, "\n") + "\n"; got != string(want) {
		t.Errorf("got\n%swant\n%s%v", got, want, err)
	}
}
