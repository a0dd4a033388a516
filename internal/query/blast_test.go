package query

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/session"
)

func TestBlastIsATreeAndCountsAsSeen(t *testing.T) {
	p := newProject(t)
	r := must(Blast(p.open(), "Verify"))
	contains(t, shown(r), "auth/token.go::Verify (function, line 4, high-impact)", "medium risk: 4 dependents (3 direct",
		"├─ auth/login.go::Login  (calls, line 3)\n│  └─ web/web.go::Serve", "first:\n  auth/login_test.go")
	if taken := session.TakeAsked(p.open(), time.Time{}, []string{r.Symbol}); len(taken) != 1 {
		t.Error("the hook was not told that the radius has been seen")
	}
}

func TestNamingASymbol(t *testing.T) {
	p := newProject(t)
	p.write("notes.txt", "x")
	for typed, want := range map[string]string{
		"../auth/token.go::Verify":        "auth/token.go::Verify",
		"auth/token.go::Verify":           "auth/token.go::Verify",
		"auth/token.go::Verify::function": "auth/token.go::Verify",
		"web.go::Parse":                   "web/web.go::Parse",
		"../auth/token.go":                "auth/token.go",
	} {
		if r, err := Blast(p.open("web"), typed); err != nil || r.Symbol != want {
			t.Errorf("%s = %s, %v; want %s", typed, r.Symbol, err, want)
		}
	}
	for typed, want := range map[string][]string{
		"Parse":          {"names 2 symbols", "auth/token.go::Parse", "web/web.go::Parse"},
		"Verfy":          {"nearest", "auth/token.go::Verify"},
		"web.go::Verify": {"nearest", "auth/token.go::Verify"},
		"web.go::Zz":     {"web/web.go::Serve"},
		"token.go":       {"auth/token.go"},
		"notes.txt":      {"not a source file"},
		"../auth":        {"is a directory"},
		" ":              {"name one symbol"},
	} {
		_, err := Blast(p.open("web"), typed)
		fails(t, err, want...)
	}
}

func TestBlastIsBounded(t *testing.T) {
	p := newProject(t)
	many := "package auth\n"
	for i := range 100 {
		many += fmt.Sprintf("func F%d() { Verify(\"\") }\n", i)
	}
	p.write("auth/many.go", many)
	r := must(Blast(p.open(), "Verify"))
	var all strings.Builder
	r.Show(&all, Style{All: true})
	if n := strings.Count(all.String(), "many.go::F"); n != 100 {
		t.Errorf("all of it has %d callers of 100", n)
	}
	contains(t, shown(r), "… and 83 more", "of 104 dependents")
	contains(t, r.Mermaid(), "and 75 more dependents")
}

func TestMermaidKeepsNamesAsText(t *testing.T) {
	p := newProject(t)
	p.write("auth/a`b;[c]#.go", "package auth\n\nfunc Odd_one() { Verify(\"\") }\n")
	contains(t, must(Blast(p.open(), "Verify")).Mermaid(),
		"flowchart RL\n  n0[\"Verify<br/>auth/token.go\"]:::root\n", `["Odd#95;one<br/>auth/a#96;b#59;#91;c#93;#35;.go"]`, "n1 -->|calls| n0")
}
