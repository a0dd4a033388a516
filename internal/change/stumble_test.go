//go:build cgo

package change

import (
	"strings"
	"testing"
)

func TestAStumbleNeitherHidesNorBlocks(t *testing.T) {
	tell(t, "A.java", "class A {\n  int limit = 1;\n  /**/\n  int f() { return 1; }\n}\n", []story{
		{"/**/", "void g(int ?? a) { go(); }", ""},
		{"/**/", "void g() { a ?? b; }", ""},
		{"/**/", "void g() { limit ??= 2; }", "context A.limit"},
		{"/**/", "void g() { if (a) { }", "unparsed A, unparsed A.limit, unparsed A.f"},
	})
	tell(t, "a.ts", "const ok = check\nfunction f() { return a # /* b */ c }\nfunction g() {}\n", []story{
		{"", "function h() { x # y }", ""},
		{"", "function h(a # b) {}", ""},
		{"g() {}", "g() { go() }", "body g"},
		{"/* b */", "/* d */", "context f"},
		{"", "function h() { ok #= 1 }", "context ok"},
	})
	tell(t, "a.py", "def f():\n    return 1\n", []story{
		{"", "def g():\n    return a ? b", ""},
		{"", "def g():\n    return a ? f", "context f"},
		{"", "def g():\n    return (a", "unparsed f"},
	})
	tell(t, "a.rs", "fn f() {}\n", []story{
		{"", "fn g(a: ?? u8) {}", ""},
		{"fn f", "quirky fn f", "context f"},
	})
}

// The compiler reads a branch that was blanked out for the grammar's sake.
func TestOverwrittenTextCounts(t *testing.T) {
	const source = "class A {\n#if P\n  void G(int a\n#else\n  void G(long a\n#endif\n  ) {}\n  void F() {}\n}\n"
	tell(t, "A.cs", source, []story{
		{"long", "byte", "context A, signature A.G, context A.F"},
		{"  void F", "#if P\n#else\n  static\n#endif\n  void F", "body A, context A.G, context A.F"},
	})
}

func TestAFunctionThatTheGrammarEndsEarly(t *testing.T) {
	const source = `def f(app: Flask) -> Celery:
    class A(Task):
        def m(self, *args: object, **kwargs:
object) -> object:
            with app.context():
                global f; f = x
                return self.run(*args, **kwargs)

    check()
    go()
`
	tell(t, "a.py", source, []story{{"    check()\n", "", "context f, context f"}}) // it takes the assignment for a second f
}

func TestAFileThatWasUnparsedAlready(t *testing.T) {
	tell(t, "a.ts", "function f() {}\nfunction g() { if (a) {\n// why\n", []story{
		{"f() {}", "f() { /* so */ }", ""},
		{"// why", "f = 1", "context f"},
	})
}

func TestHidden(t *testing.T) {
	const plain, stumbling = "class A {\n}\n", "class A {\n  ?? verify ??;\n}\n"
	for _, test := range []struct {
		before, after string
		want          How
	}{
		{plain, "class A {\n  ?? other ??;\n}\n", ""},
		{plain, stumbling, Unparsed},
		{plain, "class A {\n", Unparsed},
		{stumbling, plain, Deletion},
		{stumbling, stumbling, ""},
		{stumbling, "class A {\n  void verify() {}\n}\n", ""},
	} {
		if got := edit("A.java", test.before, test.after).Hidden("A.verify"); got != test.want {
			t.Errorf("%q to %q: %q, want %q", test.before, test.after, got, test.want)
		}
	}
}

func TestDeepNestingIsGivenUpOn(t *testing.T) {
	const depth = 300
	nested := strings.Repeat("v = [0, 0, 0, 0, 0, 0, 0, 0, ", depth) + "1" + strings.Repeat("]", depth)
	tell(t, "a.ts", "let v\nlet w\n"+nested+"\n", []story{{"", "// why", "context v, context w"}})
}

func TestNewerSyntaxBesideASymbolIsNoChange(t *testing.T) {
	for _, test := range []struct{ path, symbol, beside string }{
		{"a.tsx", "function f() {}", "const p = <p>Terms & conditions apply to each and every one of the offers here</p>"},
		{"a.ts", "const f = 1", "interface I {\n  name: string\n  in_stock: boolean\n}"},
		{"a.ts", "const f = 1", "export { default as data } from './a.json' with { type: 'json' }"},
		{"A.cs", "class F {}", "class B { void G() { c?.D = 1; } }"},
		{"A.java", "class F {}", "class B { void g(String @Nullable ... a) {} }"},
		{"a.rs", "fn f() {}", `unsafe extern "C" { safe fn g(); }`},
	} {
		tell(t, test.path, test.symbol+"\n", []story{{"", test.beside, ""}, {test.symbol, test.beside + "\n" + test.symbol, ""}})
	}
}
