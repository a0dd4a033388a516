package judge_test

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
)

// goFile returns a file with a function for each word. A word's ending after a
// colon is what the function returns.
func goFile(words string) string {
	source := "package p\n"
	for word := range strings.FieldsSeq(words) {
		name, result, _ := strings.Cut(word, ":")
		source += "\nfunc " + name + "() int { return 0" + result + " }\n"
	}
	return source
}

func goChange(path, before, after string) *change.File {
	return changed(path, goFile(before), goFile(after))
}

func TestKindsOfChange(t *testing.T) {
	with := policies(t)
	const class = "class Test { void a() {} void a(int n) {} void b() {} }"
	java := func(old, current string) *change.File {
		return changed("T.java", class, strings.Replace(class, old, current, 1))
	}
	type files = []*change.File
	for name, test := range map[string]struct {
		files               files
		add, modify, delete string // what is needed under each
	}{
		"a new file":     {files: files{changed("db/a", "", "a")}, add: "db/a"},
		"an edited file": {files: files{changed("db/a", "a", "b")}, modify: "db/a"},
		"a renamed file": {files: files{changed("db/a", "a", ""), changed("db/b", "", "a")}, add: "db/b", delete: "db/a"},

		"another symbol":   {files: files{goChange("a_test.go", "TestA helper", "TestA other")}},
		"an edited symbol": {files: files{goChange("a_test.go", "TestA", "TestA:1")}, modify: "a_test.go::TestA"},
		"a renamed symbol": {files: files{goChange("a_test.go", "TestA", "TestB")}, add: "a_test.go::TestB", delete: "a_test.go::TestA"},
		"a deleted file":   {files: files{changed("x/a_test.go", goFile("TestA"), "")}, delete: "x/a_test.go::TestA"},

		"a move": {files: files{goChange("a_test.go", "TestA TestB", "TestB"), changed("b_test.go", "", goFile("TestC TestA"))}, add: "b_test.go::TestC"},
		"a move with an edit": {
			files: files{goChange("a_test.go", "TestA", ""), goChange("b_test.go", "", "TestA:1")},
			add:   "b_test.go::TestA", modify: "b_test.go::TestA", delete: "a_test.go::TestA",
		},
		"a move to another spelling": {
			files: files{changed("a_test.go", goFile("TestA"), ""), changed("a_Test.go", "", goFile("TestA"))},
			add:   "a_Test.go::TestA", modify: "a_Test.go::TestA", delete: "a_test.go::TestA",
		},
		"a symbol of another kind": {
			files: files{changed("one.go", "package p\n\nconst One = 1\n", "package p\n\nvar One = 2\n")},
			add:   "one.go::One", modify: "one.go::One", delete: "one.go::One",
		},
		"a move to another folder": {
			files: files{goChange("a_test.go", "TestA", ""), goChange("x/a_test.go", "", "TestA")},
			add:   "x/a_test.go::TestA", delete: "a_test.go::TestA",
		},
		"a move out of the entry": {files: files{goChange("a_test.go", "TestA", ""), goChange("a.go", "", "TestA")}, delete: "a_test.go::TestA"},
		"a move and a copy": {
			files: files{goChange("a_test.go", "TestA", ""), goChange("b_test.go", "", "TestA"), goChange("c_test.go", "", "TestA")},
			add:   "c_test.go::TestA",
		},
		"two that become one": {
			files:  files{goChange("a_test.go", "TestA", ""), goChange("b_test.go", "TestA", ""), goChange("c_test.go", "", "TestA")},
			delete: "b_test.go::TestA",
		},

		"a member goes":    {files: files{java("void b() {}", "")}, modify: "T.java::Test.b", delete: "T.java::Test.b"},
		"an overload goes": {files: files{java("void a() {}", "")}, modify: "T.java::Test.a", delete: "T.java::Test.a"},
		"a class comes":    {files: files{changed("T.java", "", class)}, add: "T.java::Test"},

		"a file stops parsing":  {files: files{changed("a_test.go", goFile("a"), goFile("a")+"func")}, add: "a_test.go", modify: "a_test.go", delete: "a_test.go"},
		"a file starts parsing": {files: files{changed("a_test.go", "package", goFile("a"))}, add: "a_test.go", modify: "a_test.go", delete: "a_test.go"},
		"a named symbol's file starts parsing": {
			files: files{changed("one.go", "package", goFile("One"))},
			add:   "one.go::One", modify: "one.go::One", delete: "one.go::One",
		},
	} {
		for kind, want := range map[string]string{"add": test.add, "modify": test.modify, "delete": test.delete} {
			p := with(`protect: [{paths: [db/], symbols: ["**/*_test.go::Test*", "T.java::Test", "one.go::One"], changes: [` + kind + `]}]`)
			if got := needs(t, judge.Case{Policy: p}, test.files...); got != want {
				t.Errorf("%s, under %s: needs %q, want %q", name, kind, got, want)
			}
		}
	}
}

func TestAMoveIsFreeOnlyUnderChanges(t *testing.T) {
	c := judge.Case{Policy: policies(t)(`protect: [{symbols: ["*.go::A"]}]`)}
	if got := needs(t, c, goChange("a.go", "A", ""), goChange("b.go", "", "A")); got != "a.go::A b.go::A" {
		t.Errorf("needs %q", got)
	}
}

func TestAnEditIsOfTheKindThatTheWholeChangeIs(t *testing.T) {
	p := policies(t)(`protect: [{paths: [db/], symbols: ["*_test.go::Test*"], changes: [modify, delete]}]`)
	soFar := []*change.File{changed("db/new", "", "a"), changed("db/old", "a", "b"), goChange("a_test.go", "TestOld", "TestOld TestNew TestMoved")}
	c := judge.Case{Policy: p, SoFar: func() ([]*change.File, error) { return soFar, nil }}
	for want, edits := range map[string][]*change.File{
		"": {
			changed("db/new", "a", "b"),
			changed("db/new", "a", ""),
			goChange("a_test.go", "TestOld TestNew TestMoved", "TestOld TestNew:1"),
			goChange("b_test.go", "TestMoved", ""),
		},
		"db/old":             {changed("db/old", "b", "c")},
		"a_test.go::TestOld": {goChange("a_test.go", "TestOld TestNew TestMoved", "TestMoved")},
	} {
		for _, edit := range edits {
			if got := needs(t, c, edit); got != want {
				t.Errorf("%s: needs %q, want %q", edit.Path, got, want)
			}
		}
	}

	c.SoFar = func() ([]*change.File, error) { panic("the whole change was read") }
	c.Paths = func() ([]string, error) { panic("the base was listed") }
	unread := change.Lazy(change.Of(nil).Mode, func() ([]byte, error) { panic("content was read") })
	if got := needs(t, c, goChange("a_test.go", "TestOld", "TestOld TestNew"), &change.File{Path: "a.go", After: unread}); got != "" {
		t.Errorf("needs %q", got)
	}
}
