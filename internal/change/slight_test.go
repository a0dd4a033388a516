package change

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

func TestSlightChanges(t *testing.T) {
	long := strings.Repeat("usage: shop [flags]\n", 30)
	for _, test := range []struct {
		path, source, from, to string
		want                   Slight
	}{
		{"a.go", "type S struct {\n\ta int\n}", "int\n", "int\n\t// B is new.\n\tB string\n", NewMember},
		{"a.go", "type S struct{}", "{}", "{ a int }", NewMember},
		{"a.go", "type S struct{ a, b int }", "b int", "b, c int", NewMember},
		{"a.go", "type S interface{ A() }", "A()", "A(); B()", NewMember},
		{"a.go", "type S struct{ a int; b int }", "; b int", "", ""},
		{"a.go", "type S struct{ a int; b int }", "b int", "c int", ""},
		{"a.go", "type S struct{ a int; b int }", "a int; b int", "b int; a int; c int", ""},
		{"a.go", "type S struct{ a int }", "S struct{ a int", "S[T any] struct{ a int; b T", ""},
		{"a.go", "const S = `" + long + "`", "flags", "options", NewText},
		{"a.go", `func S() error { return fail("no such item") }`, "no such", "there is no such", NewText},
		{"a.go", `func S() error { return fail("no such item", 1) }`, `item", 1`, `thing", 2`, ""},
		{"a.go", `func S() string { /* it's "a" */ return "sha1" }`, "sha1", "sha256", ""},
		{"a.go", `func S() string { return "v1.2.3" }`, "2.3", "3.0-rc.1", NewVersion},
		{"a.go", `func S() string { return "10.0.0.1" }`, "0.1", "0.2", ""},
		{"a.go", `func S() string { return "商品がない" }`, "ない", "ありません", NewText},
		{"a.go", `func S() string { return "a b" }`, `func S() string { return "a b`, "//go:noinline\nfunc S() string { return \"a c", ""},
		{"a.go", "const SVersion = 4", "4", "5", NewVersion},
		{"a.go", "const S = 4", "4", "5", ""},
		{"a.ts", "export function S(n) { return `you have ${n} items` }", "you have", "there are", NewText},
		{"a.ts", "export function S(n) { return `you have ${n} items` }", "${n}", "${n + 1}", ""},
		{"a.py", "class S:\n    pass\n", "pass", "size = 1", NewMember},
		{"a.py", "def S(a: int):\n    return a  # it's a\n", ":\n", ":\n    \"\"\"Return it.\"\"\"\n", NewText},
		{"a.py", "def S():\n    '''Give one.'''\n    return 1\n", "Give", "Return", NewText},
		{"a.py", "S_VERSION = (1, 2)\n", "2", "3", NewVersion},
		{"a.rs", "pub struct S { a: u8 }", "u8", "u8, pub b: u8,", NewMember},
		{"a.rs", "fn S() { let a: &'a T = one(); let b: &'a T = a; }", "one", "two", ""},
		{"A.java", "enum S { A, B }", "B", "B, C", NewMember},
		{"A.cs", `class A { string S() { return "No such item."; } }`, "No such", "Unknown", NewText},
	} {
		if _, built := graph.LanguageOf(test.path); !built {
			continue
		}
		if test.path == "a.go" {
			test.source = "package p\n\n" + test.source
		}
		after := strings.Replace(test.source, test.from, test.to, 1)
		f := &File{Path: test.path, Before: Of([]byte(test.source)), After: Of([]byte(after))}
		touches, err := f.Touched()
		if err != nil || len(touches) == 0 || !strings.HasPrefix(lang.LastName(touches[0].Name), "S") {
			t.Errorf("%q touches %v, %v", after, touches, err)
		} else if got := f.Slight(touches[0]); got != test.want {
			t.Errorf("%q to %q: got %q, want %q", test.source, after, got, test.want)
		}
	}
}

func FuzzLex(f *testing.F) {
	f.Add("a := `b` + \"c\\\"\" // d\n/* e */ '''f''' 'g \xff é")
	f.Fuzz(func(t *testing.T, source string) {
		for _, language := range []string{"go", "python", "rust"} {
			rest := source
			for _, word := range lex(language, source) {
				_, after, found := strings.Cut(rest, word)
				if !found || word == "" {
					t.Fatalf("%q is not next in %q", word, rest)
				}
				rest = after
			}
		}
	})
}
