package query

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/task"
)

func TestWords(t *testing.T) {
	if got, want := words("parseHTTPHeaders retry_count"), words("parsing http header, retries counted"); !slices.Equal(got, want) {
		t.Errorf("%q differs from %q", got, want)
	}
}

func TestContextRanks(t *testing.T) {
	p := newProject(t)
	for task, want := range map[string]string{
		"fix the bearer credentials": "auth/token.go::Verify",
		"refreshing should be lazy":  "auth/login.go::Refresh",
		"web/web.go::Parse":          "web/web.go::Parse",
		"login fails in `Serve`":     "web/web.go::Serve",
	} {
		if r := must(Context(p.open(), task, DefaultBudget)); len(r.Excerpts) == 0 || r.Excerpts[0].Symbol != want {
			t.Errorf("%q should lead with %s:\n%s", task, want, shown(r))
		}
	}
	contains(t, shown(must(Context(p.open(), "Serve", DefaultBudget))), "auth/login.go::Login (function, lines 3-3, used by Serve)")
	contains(t, shown(must(Context(p.open(), "xylophone", DefaultBudget))), "No symbol matches")
	_, err := Context(p.open(), "Serve", 10)
	fails(t, err, "must be from 200")
}

func TestContextHonoursItsBudget(t *testing.T) {
	p := newProject(t)
	source := "package web\n"
	for i := range 40 {
		source += fmt.Sprintf("func RenderPage%d() {\n%s}\n", i, strings.Repeat("\tprintln(\"some text\")\n", 5*i))
	}
	p.write("web/pages.go", source)
	for _, budget := range []int{minBudget, 777, DefaultBudget} {
		r := must(Context(p.open(), "render a page", budget))
		size := max(len(shown(r)), len(must(json.Marshal(r))))
		if len(r.Excerpts) == 0 || r.Tokens > budget || size > r.Tokens*bytesPerToken {
			t.Errorf("budget %d: %d excerpts, %d tokens, %d bytes", budget, len(r.Excerpts), r.Tokens, size)
		}
	}
}

func TestContextSaysWhatProtectsAndWhoDeclared(t *testing.T) {
	p := newProject(t)
	p.write(".byleave/config.yaml", protectVerify)
	p.commit("Protect")
	p.git("switch", "-qc", "theirs")
	c := p.open()
	must(task.Declare(c, task.Declaration{Items: must(c.Scope([]string{"auth/token.go::Verify"})), Reason: "rotate keys"}))
	p.git("switch", "-qc", "mine", "main")
	contains(t, shown(must(Context(p.open(), "Verify", DefaultBudget))), "protected (Guards every request)", "declared by Test User", "rotate keys")
	if e := must(Context(p.open(), "auth/token.go::Parse", DefaultBudget)).Excerpts[0]; len(e.Protection)+len(e.Declared) > 0 {
		t.Errorf("a neighbour has %+v", e)
	}
}

func TestContextLearnsFromHistory(t *testing.T) {
	p := newProject(t)
	for _, edit := range []string{"1", "2", "3"} {
		p.write("web/a.go", "package web\n\nfunc A() int { return "+edit+" }\n")
		p.write("NEWS", edit)
		p.commit("Support the xylophone")
	}
	p.git("mv", "web/a.go", "web/b.go")
	p.commit("Tidy")
	for range 2 { // the second time from the cache
		r := must(Context(p.open(), "tune the xylophone", DefaultBudget))
		contains(t, shown(r), "change:\n  web/b.go  (changed by \"Support the xylophone\")", "NEWS  (changed with b.go in 3 commits)")
	}
	p.editToken("checks", "tests")
	p.commit("Support the marimba")
	contains(t, shown(must(Context(p.open(), "marimba", DefaultBudget))), "change:\n  auth/token.go")

	origin := "file://" + p.root
	p.git("config", "uploadpack.allowFilter", "true")
	p.root = p.Clone(origin, "shallow", "--depth=1")
	contains(t, shown(must(Context(p.open(), "xylophone", DefaultBudget))), "No symbol matches", "this clone is shallow")
	p.git("fetch", "-q", "--unshallow")
	if r := must(Context(p.open(), "xylophone", DefaultBudget)); r.HistoryGap != "" || len(r.Files) == 0 {
		t.Errorf("with the whole history:\n%s", shown(r))
	}
	p.root = p.Clone(origin, "treeless", "--filter=tree:0")
	contains(t, shown(must(Context(p.open(), "Verify", DefaultBudget))), "auth/token.go::Verify", "earlier commits could not be read")
}
