package query

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/graph"
)

func wantTests(t *testing.T, r Reach, want ...string) {
	t.Helper()
	if !slices.Equal(r.Tests, want) {
		t.Errorf("tests = %q, want %q", r.Tests, want)
	}
}

func TestTestsLeaveOutBinariesWithoutTheCode(t *testing.T) {
	p := newProject(t)
	p.write("store/store.go", "package store\n\ntype Store interface{ Put() }\n\nfunc Save(s Store) { s.Put() }\n")
	p.write("disk/disk.go", "package disk\n\ntype Disk struct{}\n\nfunc (Disk) Put() {}\n")
	p.write("disk/put_test.go", "package disk\n\nfunc TestPut() { Disk{}.Put() }\n")
	p.write("drivers/drivers.go", "package drivers\n\nimport _ \"example.com/app/disk\"\n")
	const saves = "import \"example.com/app/store\"\n\nfunc TestSave() { store.Save(nil) }\n"
	p.write("all/all_test.go", "package all\n\nimport _ \"example.com/app/drivers\"\n"+saves)
	p.write("apart/apart_test.go", "package apart\n\nimport _ \"example.com/app/helper\"\n"+saves)
	p.write("helper/helper.go", "package helper\n")
	p.write("helper/helper_test.go", "package helper\n\nimport _ \"example.com/app/disk\"\n")
	wantTests(t, must(Blast(p.open(), "Disk.Put")).Reach, "disk/put_test.go", "all/all_test.go")

	c := p.open()
	if err := os.Chtimes(c.IndexPath(), time.Time{}, time.Now().Add(-time.Hour)); err != nil { // old enough to stamp a cache
		t.Fatal(err)
	}
	for range 2 {
		wantTests(t, must(Blast(c, "Disk.Put")).Reach, "disk/put_test.go", "all/all_test.go")
	}
	p.write("drivers/drivers.go", "package drivers\n")
	wantTests(t, must(Blast(p.open(), "Disk.Put")).Reach, "disk/put_test.go")
}

func TestTestsLeaveOutCratesWithoutTheCode(t *testing.T) {
	if len(graph.Off()) > 0 {
		t.Skip("this build reads only Go")
	}
	p := newProject(t)
	p.write("Cargo.toml", "[workspace.dependencies]\nhdd = { package = \"disk\", path = \"disk\" }\n")
	p.write("store/Cargo.toml", "[package]\nname = \"store\"\n")
	p.write("store/src/lib.rs", "pub trait Store { fn put(&self); }\npub fn save(s: &dyn Store) { s.put() }\n")
	p.write("disk/Cargo.toml", "[package]\nname = \"disk\"\n[dependencies]\nstore = \"1\"\n")
	p.write("disk/src/lib.rs", "pub struct Disk;\nimpl store::Store for Disk { fn put(&self) {} }\n")
	p.write("all/Cargo.toml", "[package]\nname = \"all\"\n[dev-dependencies]\nstore = \"1\"\nhdd.workspace = true\n")
	for _, crate := range []string{"store", "all"} {
		p.write(crate+"/tests/save.rs", "#[test]\nfn saves() { store::save(make()) }\n")
	}
	wantTests(t, must(Blast(p.open(), "Disk.put")).Reach, "all/tests/save.rs")
}

func TestTestsThatTheGraphCannotSee(t *testing.T) {
	p := newProject(t)
	p.write("cmd/main.go", "package main\n\nimport \"example.com/app/auth\"\n\nfunc main() { auth.Verify(\"\") }\n")
	p.write("e2e/run_test.go", "package e2e\n\nfunc TestRun() { exec.Command(\"go\", \"run\", \"../cmd\") }\n")
	p.write("auth/token_test.go", "package auth\n")
	p.write("auth/idle_test.go", "package auth\n")
	p.write("web/token.go", "package web\n")
	p.write("web/token_test.go", "package web\n\nimport _ \"example.com/app/auth\"\n")
	p.commit("Add tests")
	for _, edit := range []string{"a", "b"} {
		p.editToken("checks", edit)
		p.write("auth/golden_test.go", "package auth // "+edit+"\n")
		p.commit("Change both")
	}
	r := must(Blast(p.open(), "Verify"))
	contains(t, shown(r), "auth/login_test.go\n", "auth/token_test.go  (possibly: it is named after auth/token.go)",
		"auth/golden_test.go  (possibly: it changed with the code in 2 commits)",
		"e2e/run_test.go  (possibly: it starts a program, and cmd/main.go")
	if len(r.Tests) != 4 || len(r.PossibleTests) != 3 {
		t.Errorf("tests = %q, of which possible: %v", r.Tests, r.PossibleTests)
	}

	p.write("auth/login.go", strings.Replace(login, "func Logout", "func Fresh() {}\n\nfunc Logout", 1))
	contains(t, shown(must(Impact(p.open(), "main"))), "auth/login_test.go  (possibly", "The graph shows no test",
		"auth/idle_test.go  (possibly: it tests the same package)")
}
