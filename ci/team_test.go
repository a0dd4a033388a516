package ci_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/ci"
)

func TestASubmoduleThatHoldsAProtectedPathIsProtected(t *testing.T) {
	w := begin(t, "protect: [{paths: [lib/auth/]}]\n", []string{"ana"})
	bump := func(path string) {
		w.dev.Git("checkout", "-qB", "bump", "origin/main")
		w.dev.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+","+path)
		w.dev.Git("commit", "-qm", "Bump "+path)
	}
	bump("other")
	w.passes(w.dev, from("bump"))
	bump("lib")
	w.fails(w.dev, from("bump"), "lib is protected")
}

func TestKindsOfChangeInEveryFormOfTheCheck(t *testing.T) {
	const test = "package p\n\nfunc TestA() {}\n"
	w := begin(t, "protect: [{paths: [db/], symbols: ['**/*_test.go::Test*'], changes: [modify, delete]}]\n", []string{"ana"},
		"a_test.go", test+"\nfunc TestB() {}\n", "db/1.sql", "a\n")
	w.dev.Offer("work", "Add and move", "db/2.sql", "b\n", "b_test.go", test)
	w.dev.Write("db/2.sql", "c\n")
	w.dev.Write("a_test.go", "package p\n\nfunc TestB() {}\n")
	w.dev.Git("add", "-A")
	w.passes(w.dev, ci.Options{Subject: ci.Staged})
	w.dev.Commit("Go on")
	w.passes(w.dev, from("work"))

	w.dev.Change("Shadow and delete", "db/1.SQL", "d\n", "a_test.go", "package p\n")
	w.fails(w.dev, from("work"), "db/1.SQL is protected", "deletion of a_test.go::TestB", "!TestA")
	w.grant("ana", "work", "db/1.sql", "*_test.go::Test*")
	w.fails(w.dev, from("work"), "db/1.SQL is protected", "!TestB")
}

func TestTheWholeTreeIsSummedUpByRule(t *testing.T) {
	wide := "\xff\xfe" + strings.Join(strings.Split(cast, ""), "\x00") + "\x00"
	w := simple(t, "src/b.ts", cast+cast, "src/c.ts", wide, "src/d.png", "\x00\x01"+cast)
	r := w.fails(w.dev, ci.Options{Subject: ci.All}, "total    no-cast (block): 3 findings in 2 files")
	if want := []ci.RuleTotal{{Rule: "no-cast", Level: "block", Findings: 3, Files: 2}}; !slices.Equal(r.Rules, want) {
		t.Errorf("got %+v", r.Rules)
	}
}
