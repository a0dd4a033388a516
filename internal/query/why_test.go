package query

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/signing"
)

func TestWhyHasOnlyTheSymbolsOwnCommits(t *testing.T) {
	p := newProject(t)
	p.editToken("return s }", "return s + s }", "checks", "tests", "bool { return", "bool {\n\treturn")
	p.commit("Change a neighbour, a comment and the layout")
	p.editToken(`s != ""`, "true")
	loosened := p.commit("Loosen")
	p.editToken()
	p.commit("Tighten again")
	p.editToken("Verify(s string)", "Verify(s string, _ ...int)")
	widened := p.commit("Widen")
	p.git("revert", "--no-edit", "HEAD")
	p.git("mv", "auth/token.go", "auth/verify.go")
	p.commit("Rename \x1b[2J")

	story := must(Why(p.open(), "Verify"))
	var got []string
	for _, r := range story.Commits {
		got = append(got, fmt.Sprintf("%s %s", r.Change, r.Reverts))
	}
	want := []string{"move ", "signature " + widened, "signature ", "body " + loosened, "body ", "addition "}
	if !slices.Equal(got, want) {
		t.Errorf("commits = %q\nwant %q", got, want)
	}
	contains(t, shown(story), "6 commits changed it, with 2 reverts", "from auth/token.go", `Rename \x1b[2J`)
	contains(t, shown(must(Why(p.open(), "auth/verify.go"))), "Change a neighbour", "Start")

	p.root = p.Clone("file://"+p.root, "shallow", "--depth=2")
	cut := must(Why(p.open(), "Verify"))
	contains(t, shown(cut), "this clone is shallow")
	if len(cut.Commits) != 1 {
		t.Errorf("a shallow clone has %+v", cut.Commits)
	}
}

func TestWhyPassesOverMerges(t *testing.T) {
	p := newProject(t)
	p.git("switch", "-qc", "side")
	p.editToken(`s != ""`, "true")
	p.commit("Loosen")
	p.git("switch", "-q", "main")
	p.write("auth/token.go", token+"\nfunc Other() {}\n")
	p.commit("Add another")
	p.git("merge", "-q", "--no-edit", "side")
	contains(t, shown(must(Why(p.open(), "Verify"))), "2 commits changed it", "Loosen")
	p.write("auth/new.go", "package auth\n\nfunc Fresh() {}\n")
	contains(t, shown(must(Why(p.open(), "Fresh"))), "not committed yet")
}

func TestWhyNamesTasksAndGrantsDespiteADeadRemote(t *testing.T) {
	p := newProject(t)
	ana := p.SSHKey("ana")
	p.write(".byleave/config.yaml", protectVerify)
	p.write(".byleave/keys/"+ana.File, string(ana.Public))
	p.commit("Protect")
	c := p.open()
	id := must(task.Declare(c, task.Declaration{Items: must(c.Scope([]string{"auth/token.go::Verify"})), Reason: "accept empty tokens"})).Task
	other := must(task.New(p.open(), "Tidy up", "")).ID
	p.editToken(`s != ""`, "true")
	p.commit("Loosen\n\nByleave-Task: " + other)
	for _, g := range []struct {
		scope string
		age   time.Duration
	}{{"auth/", time.Minute}, {"auth/token.go::Verify", 3 * time.Hour}, {"auth/token.go::Parse", time.Minute}} {
		issued := time.Now().Add(-g.age).Truncate(time.Second)
		e := must(grants.Sign(t.Context(), signing.Settings{Format: ana.Format, Key: ana.SigningKey, Env: p.Env}, grants.Statement{
			Policy: "9f2c41d7a0b35e68", Target: "main", Task: id, Scope: []string{g.scope}, Issued: issued, Expires: issued.Add(time.Hour)}))
		if err := grants.Store(c.Repo.Repo, "main", issued, e); err != nil {
			t.Fatal(err)
		}
	}
	p.git("remote", "add", "origin", p.Dir+"/gone")

	story := must(Why(p.open(), "Verify"))
	if len(story.Grants) != 2 || !story.Grants[0].Valid || story.Grants[1].Valid {
		t.Errorf("grants = %+v", story.Grants)
	}
	contains(t, shown(story), "declared auth/token.go::Verify", "Tidy up", "task "+other[:8], "signed by ana, verifies now", "expired")
	contains(t, strings.Join(p.remarks, "\n"), "as this clone last saw them")
}

func TestWhyGoesOnPastARename(t *testing.T) {
	p := newProject(t)
	const body = "(s string) bool { return len(s) > limit && strings.HasPrefix(s, prefix) && !revoked[s] }\n"
	write := func(file, declarations string) { p.write(file, "package auth\n\n"+declarations) }
	write("auth/a.go", "func Check"+body+"func Old(s string) bool { return cache.Has(s) }\n")
	p.commit("Add the check")
	write("auth/a.go", "func Valid"+strings.Replace(body, "[s]", "[s] && on", 1)+"func Unrelated(s string) bool { return s == root }\n")
	p.commit("Rename and extend")
	write("auth/a.go", "func Unrelated(s string) bool { return s == root }\n")
	write("auth/b.go", "func Accepts"+body+"func Half(s string) bool { return len(s) > limit && strings.HasPrefix(s, prefix) }\n")
	p.commit("Move, rename and split")

	story := must(Why(p.open(), "Accepts"))
	contains(t, shown(story), "3 commits changed it", "was Valid\n            from auth/a.go",
		"rename     Rename and extend", "was Check", "Add the check")
	for _, fresh := range []string{"Unrelated", "Half"} {
		contains(t, shown(must(Why(p.open(), fresh))), "1 commit changed it", "addition")
	}
}
