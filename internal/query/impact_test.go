package query

import (
	"fmt"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph"
)

func TestImpactIsSinceTheMergeBase(t *testing.T) {
	p := newProject(t)
	p.git("branch", "work")
	p.editToken(`s != ""`, "true")
	p.commit("Somebody else's")
	p.git("switch", "-q", "work")
	contains(t, shown(must(Impact(p.open(), ""))), "Nothing has changed")

	p.editToken("checks", "tests", "\n", "\r\n")
	p.commit("Reword")
	if e := must(Impact(p.open(), "")); len(e.Changed) != 0 || e.Risk != graph.Low {
		t.Errorf("a comment gave:\n%s", shown(e))
	}
	p.write("auth/login.go", strings.Replace(login, `"a"`, `"z"`, 1))
	p.write("web/new.go", "package web\n\nfunc Fresh() {}\n")
	p.write("db.sql", "x")
	contains(t, shown(must(Impact(p.open("web"), "main"))), "2 symbols changed in 4 files", "body       auth/login.go::Login",
		"addition   web/new.go::Fresh", "└─ web/web.go::Serve", "db.sql: not in the graph", "auth/login_test.go")
}

func TestImpactFindsCallersLeftBehind(t *testing.T) {
	for how, edit := range map[string]string{"signature": "Verify(s string, n int)", "deletion": "Check(s string)"} {
		t.Run(how, func(t *testing.T) {
			p := newProject(t)
			p.editToken("Verify(s string)", edit)
			p.write("auth/login.go", strings.Replace(login, `Verify("a")`, "true", 1))
			e := must(Impact(p.open(), ""))
			contains(t, shown(e), "high risk", "Broken references", "auth/token.go::Verify\n    auth/login.go:")
			want := "[{auth/token.go::Verify " + how + " [auth/login.go::Refresh auth/login.go::Logout]}]"
			if got := fmt.Sprint(e.UntouchedCallers); got != want || len(e.Breaks) != 2 {
				t.Errorf("untouched callers are %s, and the breaks %+v", got, e.Breaks)
			}
		})
	}
}

func TestAMovedFileStrandsNobody(t *testing.T) {
	p := newProject(t)
	p.git("mv", "auth/token.go", "auth/verify.go")
	if e := must(Impact(p.open(), "")); len(e.UntouchedCallers) != 0 {
		t.Errorf("stranded: %+v", e.UntouchedCallers)
	}
	p.write("auth/verify.go", strings.Replace(token, "Verify(s string)", "Verify(s string, n int)", 1))
	contains(t, shown(must(Impact(p.open(), ""))), "Broken references")
}

func TestWhatImpactCannotKnowIsNeverLowRisk(t *testing.T) {
	p := newProject(t)
	p.write("web/new.go", "package web\n\nfunc (\n")
	e := must(Impact(p.open(), ""))
	contains(t, shown(e), "lower bound", "web/new.go: ")
	if e.Risk == graph.Low {
		t.Error("a file that does not parse is low risk")
	}
	_, err := Impact(p.open(), "nowhere")
	fails(t, err, `no branch "nowhere"`)
	p.git("checkout", "-q", "--orphan", "apart")
	p.commit("Apart")
	_, err = Impact(p.open(), "main")
	fails(t, err, "share no commit")
}
