package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const sample = `package sample

import "strings"

// Role is what someone may do.
type Role int

const (
	Guest Role = iota
	Admin
)

var admins = []string{"ana", "bo"}

type user struct {
	name string
	role Role
}

func (u *user) promote() {
	if strings.HasPrefix(u.name, "a") {
		admins = append(admins, u.name)
		u.role = Admin
	}
}

func verify(u user) bool { return u.role == Admin }
`

func repository(t *testing.T, source string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestASeedGivesTheSameRun(t *testing.T) {
	o := options{repo: repository(t, sample), edits: 200, seed: 1}
	var first, second strings.Builder
	for _, out := range []*strings.Builder{&first, &second} {
		if err := run(out, o); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	if first.String() != second.String() || !strings.Contains(strings.Join(strings.Fields(first.String()), " "), " all 200 ") {
		t.Errorf("one run gave\n%s\nand another\n%s", &first, &second)
	}
}

func TestTheOracleSeesEachKindOfChange(t *testing.T) {
	trial := trial{oracle: goOracle{}}
	parse := func(source string) *program {
		p, err := trial.parse(file{path: "a.go", text: source})
		if p == nil {
			t.Fatalf("%v in\n%s", err, source)
		}
		return p
	}
	before := parse(sample)
	for _, test := range []struct{ old, new, want string }{
		{"{ return u.role == Admin }", "{\n// why\nreturn u.role == Admin\n}", ""},
		{"==", "!=", "verify"},
		{"\tAdmin\n", "\tEve\n\tAdmin\n", "Admin"},
		{"name string\n\trole Role", "role Role\n\tname string", "user"},
		{`"a")`, `"b")`, "admins user.promote"},
		{"func verify", "func init() { admins = nil }\nfunc verify", "admins"},
		{"func verify", "func other(admins int) { admins = 0 }\nfunc verify", ""},
	} {
		after := parse(strings.Replace(sample, test.old, test.new, 1))
		var changed []string
		for _, name := range before.symbols() {
			if before.differs(after, name) {
				changed = append(changed, name)
			}
		}
		if got := strings.Join(changed, " "); got != test.want {
			t.Errorf("%q to %q changed %q, want %q", test.old, test.new, got, test.want)
		}
	}
}

func TestAMissIsShown(t *testing.T) {
	var out strings.Builder
	trial := trial{out: &out, tallies: map[string]*tally{}}
	version := func(value string) *program {
		return newProgram(file{path: "a.go", text: sample}, &node{Name: "verify", Value: value}, false)
	}
	if err := trial.compare("made up", version("one"), version("another")); err != nil {
		t.Fatal(err)
	}
	if total := trial.report("go"); total.missed != 1 || !strings.Contains(out.String(), "MISSED in a.go: verify") {
		t.Errorf("%+v\n%s", total, &out)
	}
}
