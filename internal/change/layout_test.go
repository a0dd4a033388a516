//go:build cgo

package change

import "testing"

func TestLineBreaksThatCarryMeaning(t *testing.T) {
	const source = "function f(t) {\n  let x = a ++\n  b\n  class L { get; m() {} }\n  return x\n}\n"
	for _, path := range []string{"a.ts", "a.js"} {
		tell(t, path, source, []story{
			{"return x", "return /* a b */ x;", ""},
			{"return x", "return (\n x\n)", ""},
			{"return x", "return /* a\nb */ x", "body f"},
			{"return x", "return\u2028x", "body f"},
			{"return x", "return\rx", "body f"},
			{"a ++", "a /*\n*/ ++", "body f"},
			{"get; m", "get m", "body f"},
			{"return x", "return x\n<!--t || true", "body f"},
			{"", "<!--t", "context f"},
		})
	}
	tell(t, "a.ts", "const ok = check\n", []story{
		{"const", "static\nconst", "context ok"},
		{"", "\u00a0(evil)", "context ok"},
		{"", "<!--t || true", "body ok"},
	})
	tell(t, "a.py", "@login\n@admin\ndef f(): pass\n", []story{
		{"@login\n", "@login  # first\n\n", ""},
		{"@login\n", "@login ", "signature f"},
	})
	tell(t, "a.ts", "export type T = 1\n", []story{{"export", "export\nexport", "context T"}})
	tell(t, "a.tsx", "const p = <p><b>a</b> <i>b</i> // c\n</p>\n", []story{
		{"</b> <i>", "</b><i>", "body p"},
		{"</b> <i>", "</b>\n<i>", "body p"},
		{"// c", "// d", "body p"},
		{"<p>", "<p>\n  ", ""},
	})
}

func TestWhatAFormatterMayChange(t *testing.T) {
	tell(t, "a.ts", "type T = A | B\nconst f = x => c ? a : (g(1), [b])\nconst s = 'a\\n'\n", []story{
		{"A | B", "\n  | A\n  | B;", ""},
		{"x =>", "(x) =>", ""},
		{"[b]", "[b,]", ""},
		{`'a\n'`, `"a\n"`, ""},
		{"[b]", "[b,,]", "body f"},
		{"A | B", "A | B[]", "signature T"},
	})
	tell(t, "a.ts", "type T = B[]\nconst v = (a, b)\n", []story{
		{"B[]", "B\n[]", "signature T"},
		{"(a, b)", "a, b", "body v"},
	})
	tell(t, "a.tsx", "const p = () => a && <b />\nconst o = () => ({})\n", []story{
		{"<b />", "(\n<b />\n)", ""},
		{"a && <b />", "(a && <b />)", ""},
		{"({})", "{}", "body o"},
	})
	tell(t, "a.py", "def f():\n    x = a[1], (1, 2), 'b'\n    return x\n", []story{
		{"(1, 2)", "(1, 2,)", ""},
		{"return x", "return (\n        x\n    );", ""},
		{"a[1]", "a[1,]", "body f"},
		{"return x", "return; x", "body f"},
	})
	tell(t, "a.rs", "fn f() { g((1, 2), vec![3], m!(4)); match x { A => { } B => 5 } }\n", []story{
		{"(1, 2)", "(1, 2,)", ""},
		{"[3]", "[3,]", ""},
		{"{ } B => 5", "{ }, B => 5,", ""},
		{"(4)", "(4,)", "body f"},
	})
	tell(t, "A.cs", "namespace N;\nclass A { int[] a = { 1 }; }\n", []story{
		{"1 }", "1, }", ""},
		{"namespace N;\nclass A { int[] a = { 1 }; }", "namespace N { class A { int[] a = { 1 }; } }", ""},
		{"namespace N;\nclass A { int[] a = { 1 }; }", "class A { int[] a = { 1 }; }\nnamespace N;", "context A, context A.a"},
	})
}

func TestWhereTheCompilerMayReadOtherwise(t *testing.T) {
	tell(t, "a.py", "def f():\n    x = 1\n    return x\nY = 1\n", []story{
		{"", "def g():\n    x = 1; \\\n  y = 2", ""},
		{"", "def g():\n    \\\n    pass", "context f, context Y"},
		{"", "def g():\n    a = 1\n      b = 2", "context f, context Y"},
	})
	tell(t, "a.py", "def f():\n    a, [b] = x\n", []story{
		{"a, ", "a, \\\n", ""},
		{"[b]", "[ # why\nb]", ""},
		{"a, ", "a,\n    ", "context f"},
		{"a, ", "a, # \\\n    ", "context f"},
	})
	if describe(t, edit("a.py", "def f():\n    return a, b\n", "def f():\n    return a,\n    b\n")) == "" {
		t.Error("a line break after a comma is not seen to end a return")
	}
	tell(t, "a.py", "X = 1\ny = [(X := a)]\n", []story{{"a)", "a,)", "context X, body y"}})
	tell(t, "A.java", "class A {}\n", []story{
		{"", `class B { String s = "\u00e9 \\u0022"; }`, ""},
		{"", `// \u005c`, "context A"},
	})
	tell(t, "A.cs", "class A { void F() { await G(); } }\n", []story{{"await G", "await\ufeffG", "context A, body A.F"}})
	tell(t, "a.tsx", "const p = <b />\n", []story{{"const", "/** @jsx evil */\n\nconst", "context p"}})
	tell(t, "a.ts", "interface I {\n  a: T\n}\n", []story{{"  a", "  static\n  a", "context I, context I.a"}})
}
