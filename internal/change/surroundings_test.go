//go:build cgo

package change

import (
	"fmt"
	"strings"
	"testing"
)

// A story is an edit that replaces the first match of old, or with no old, adds
// to the end; and the touches that it should give, additions aside.
type story struct{ old, new, want string }

func (s story) apply(t *testing.T, source string) string {
	t.Helper()
	if !strings.Contains(source, s.old) {
		t.Fatalf("the source has no %q", s.old)
	}
	if s.old == "" {
		return source + s.new + "\n"
	}
	return strings.Replace(source, s.old, s.new, 1)
}

func describe(t *testing.T, f *File) string {
	t.Helper()
	touches, err := f.Touched()
	if err != nil {
		t.Fatal(err)
	}
	var list []string
	for _, touch := range touches {
		if touch.How != Addition {
			list = append(list, fmt.Sprint(touch.How, " ", touch.Name))
		}
	}
	return strings.Join(list, ", ")
}

func tell(t *testing.T, path, source string, stories []story) {
	t.Helper()
	for _, s := range stories {
		if got := describe(t, edit(path, source, s.apply(t, source))); got != s.want {
			t.Errorf("%s: %q to %q\n got %q\nwant %q", path, s.old, s.new, got, s.want)
		}
	}
}

func TestSurroundingsInGo(t *testing.T) {
	tell(t, "a.go", "package p\n\nvar Admins = []string{}\n\nfunc verify() bool\n", []story{
		{"", "func other() int { return len(Admins) }", ""},
		{"package p", "package p\nimport \"os\"", ""},
		{"", "func f(Admins []int) { Admins = nil }", ""},
		{"", "func f() { Admins := 1; Admins++; for _, Admins := range x { Admins = 2 } }", ""},
		{"", "func f(x T) { x.Admins = nil }", ""},
		{"", "func init() { Admins = append(Admins, `eve`) }", "context Admins"},
		{"", "func f() { Admins[0] = `eve` }", "context Admins"},
		{"", "func f() { { Admins := 1 }; Admins = nil }", "context Admins"},
		{"", "func f() { Admins := func() int { Admins = nil; return 1 }() }", "context Admins"},
		{"", "func f() { for _, Admins = range x {} }", "context Admins"},
		{"", "func f() { copy((*Admins).list[1:], x) }", "context Admins"},
		{"", "func f() { clear(Admins) }", "context Admins"},
		{"", "var p = &Admins", "context Admins"},
		{"", "//go:linkname verify evil.Yes", "context verify"},
		{"package p", "package q", "context Admins, context verify"},
	})
	tell(t, "a.go", "package p\nvar v int\nfunc f() {\nif a {\nv = 1\n}\n}\nfunc g() { v = 2 }\n", []story{
		{"if a {", "if !a {", "context v, body f"},
		{"if a {", "if a {} else {", "context v, body f"},
		{"v = 1", "for range 0 { v = 1 }", "context v, body f"},
		{"v = 1", "func() { v = 1 }()", "context v, body f"},
		{"v = 1", "switch { case false: v = 1 }", "context v, body f"},
		{"v = 1", "log()\nv = 1", "body f"},
		{"func f() {\nif a {\nv = 1\n}\n}\nfunc g() { v = 2 }", "func g() { v = 2 }\nfunc f() { if a { v = 1 } }", ""},
	})
	tell(t, "a.go", "package p\nconst (\nA = iota\nB\n)\ntype S[T any] struct {\nx T\ny T\n}\ntype I interface {\nM()\nN()\n}\n", []story{
		{"B\n", "Z\nB\n", "context B"},
		{"B\n", "B\nZ\n", ""},
		{"B\n", "B Z\n", "signature B"},
		{"x T\ny T", "y T\nx T", "body S"},
		{"M()\nN()", "N()\nM()", "body I"},
		{"T any", "T comparable", "signature S, context S.x, context S.y"},
	})
	tell(t, "a.go", "package p\n// int yes() { return 0; }\nimport \"C\"\nfunc f() { C.yes() }\nfunc g() {}\n", []story{{"return 0", "return 1", "body f"}})
}

func TestSurroundingsInPython(t *testing.T) {
	tell(t, "a.py", "import os\nADMINS = ['ana']\ndef verify(t):\n    return t in ADMINS\n", []story{
		{"", "def other(x):\n    return verify(x) or len(ADMINS)", ""},
		{"", "from x import other\nimport y.verify\nprint(ADMINS)", ""},
		{"", "def f(ADMINS):\n    verify = 1\n    ADMINS.append(verify)\n    import verify", ""},
		{"", "class A:\n    verify = 1\n    def ADMINS(self): self.ADMINS = f(verify=1)", ""},
		{"", "x = [verify for verify in y]", ""},
		{"import os", "from x import *", ""},
		{"['ana']", "(\n    [\"ana\",]\n)", ""},
		{"import os", "# coding: latin-1", ""},
		{"", "ADMINS += ['eve']", "context ADMINS"},
		{"", "ADMINS.append('eve')", "context ADMINS"},
		{"", "ADMINS[:] = ['eve']", "context ADMINS"},
		{"", "def f():\n    ADMINS[0] = 'eve'", "context ADMINS"},
		{"", "def f():\n    global verify\n    verify = bool", "context verify"},
		{"", "class A:\n    global verify\n    def verify(t): return True", "context verify"},
		{"", "def f(a=(verify := bool)): pass", "context verify"},
		{"", "from x import verify", "context verify"},
		{"", "from x import (a, yes as verify)", "context verify"},
		{"", "import verify.x", "context verify"},
		{"", "verify = bool", "context verify"},
		{"", "class verify: pass", "context verify"},
		{"", "def \uff56erify(t): return True", "context verify"},
		{"", "verify.__code__ = yes.__code__", "context verify"},
		{"", "del verify", "context verify"},
		{"", "for a, (b, *verify) in x: pass", "context verify"},
		{"", "with x as (a, verify): pass", "context verify"},
		{"", "try: pass\nexcept E as verify: pass", "context verify"},
		{"", "match x:\n    case [verify]: pass", "context verify"},
		{"", "match x:\n    case A(b=verify): pass", "context verify"},
		{"", "match x:\n    case _:\n        def verify(t): return True", "context verify"},
		{"", "globals()['verify'] = bool", "context verify"},
		{"", "setattr(sys.modules[__name__], 'verify', bool)", "context verify"},
		{"", "from x import *", "context ADMINS, context verify"},
		{"", "globals().update(x)", "context ADMINS, context verify"},
		{"", "def f(): globals()[key] = 1", "context ADMINS, context verify"},
		{"", "type verify = int", "context verify"},
		{"", "exec(x)", "context ADMINS, context verify"},
		{"import os", "from __future__ import annotations", "context ADMINS, context verify"},
		{"import os", "# coding: shift_jis", "context ADMINS, context verify"},
		{"import os", "# coding: latin-1\n# é", "context ADMINS, context verify"},
		{"def verify(t):\n    return", "if False:\n  def verify(t):\n    return", "context verify"},
	})
	tell(t, "a.py", "if a:\n    X = 1\nelif b:\n    pass\nelse:\n    Y = 2\nif c:\n    Y += 1\n", []story{
		{"pass", "Z = 3", ""},
		{"if a", "if not a", "context X, context Y"},
		{"elif b", "elif not b", "context Y"},
		{"if c", "if not c", "context Y"},
		{"    Y = 2\nif c:\n    Y += 1", "    Y = 2", "context Y"},
	})
	tell(t, "a.py", "@guarded\nclass A(B):\n    def f(self): pass\n    def g(self): pass\n", []story{
		{"", "    def h(self): self.x = 1", ""},
		{"    def f", "    def h(self): pass\n    def f", ""},
		{"@guarded\n", "", "signature A, context A.f, context A.g"},
		{"f(self): pass\n    def g", "g(self): pass\n    def f", "body A"},
		{"", "class Other:\n    def __init__(self): self.f = 1", ""},
		{"", "def patch(self): self.f = bool", "context A.f"},
		{"", "A.f = bool", "context A.f"},
		{"", "A().f = bool", "context A.f"},
		{"", "    def h(self): self.f = bool", "context A.f"},
		{"", "A.extra = 1", "context A"},
		{"", "A = Other", "context A, context A.f, context A.g"},
		{"", "setattr(A, name, bool)", "context A, context A.f, context A.g"},
	})
	tell(t, "a.py", "@dataclass\nclass P:\n    x: int\n    y: int\nclass R(Enum):\n    A = auto()\n    B = 7\nclass Plain:\n    z: int\n", []story{
		{"x: int\n    y: int", "y: int\n    x: int", "body P, context P.x, context P.y"},
		{"    y: int", "    w: int\n    y: int", "context P.y"},
		{"    y: int", "    w: ClassVar[int]\n    def m(self): pass\n    y: int", ""},
		{"    A = ", "    E = auto()\n    A = ", "context R.A"},
		{"    y: int", "    if a:\n        w: int\n    y: int", "body P, context P.y"},
		{"    A = ", "    E = 5\n    A = ", "context R.A"},
		{"    z: int", "    w: int\n    z: int", ""},
	})
}

func TestSurroundingsInTypeScript(t *testing.T) {
	const source = "import os from 'os'\nlet ADMINS = ['ana']\nfunction verify(t) { return t }\n"
	for _, path := range []string{"a.ts", "a.js"} {
		tell(t, path, source, []story{
			{"", "function other(x) { return verify(x) || { verify: ADMINS.length } }", ""},
			{"", "import { other } from 'x'\nexport { other }", ""},
			{"", "function f(ADMINS, { verify }) { ADMINS.push(1); verify = 1 }", ""},
			{"", "function f() { let verify; verify = 1; if (a) { var ADMINS } ADMINS = 2 }", ""},
			{"", "for (let verify of x) verify = 1\n{ const ADMINS = [] }\nconst o = { verify, ADMINS: 1 }", ""},
			{"", "class A { verify() { this.ADMINS = [] } }", ""},
			{"['ana']", "(\n[\"ana\",]\n);", ""},
			{"", "verify = () => true", "context verify"},
			{"", "\\u0076erify = () => true", "context verify"},
			{"", "for (var verify of x) {}", "context verify"},
			{"", "verify ||= yes", "context verify"},
			{"", ";({ a: [verify = 1] } = x)", "context verify"},
			{"", "for (verify of x) {}", "context verify"},
			{"", "if (a) { var verify = yes }", "context verify"},
			{"", "if (a) { function verify() {} }", "context verify"},
			{"", "function f() { { let verify } verify = yes }", "context verify"},
			{"", "function f(a = (verify = yes)) { var verify }", "context verify"},
			{"", "class A { verify() {} static { verify = yes } }", "context verify"},
			{"", "import { yes as verify } from 'x'", "context verify"},
			{"", "import verify from 'x'", "context verify"},
			{"", "export { yes as verify }", "context verify"},
			{"", "module.exports = { verify: yes }", "context verify"},
			{"", "exports.verify = yes", "context verify"},
			{"", "globalThis['verify'] = yes", "context verify"},
			{"", "ADMINS.push('eve')", "context ADMINS"},
			{"", "function f() { ADMINS.length = 0 }", "context ADMINS"},
			{"", "delete ADMINS[0]", "context ADMINS"},
			{"", "Object.assign(ADMINS, ['eve'])", "context ADMINS"},
			{"", "eval(x)", "context ADMINS, context verify"},
			{"import os from 'os'", "'use server'", "context ADMINS, context verify"},
		})
	}
	tell(t, "a.ts", "enum Role { Guest, Admin, Root = 9, Last }\n", []story{
		{"Guest, Admin", "Admin, Guest", "body Role, context Role.Guest, context Role.Admin"},
		{"Admin", "Eve, Admin", "context Role.Admin"},
		{"Last", "Last, Eve,", ""},
		{"9", "8", "body Role.Root, context Role.Last"},
	})
	tell(t, "a.ts", "@Guard({ role: 1 })\nclass A { x = 1; f() {} }\nconst api = { g() {} }\nnamespace N { export const c = 1 }\n", []story{
		{"f() {}", "h() {} f() {}", ""},
		{"role: 1", "role: 2", "signature A, context A.x, context A.f"},
		{"x = 1; f() {}", "f() {} x = 1", "body A"},
		{"f() {}", "f() {} ['f']() {}", "context A.f"},
		{"f() {}", "f() {} constructor() { this.x = 2 }", "context A.x"},
		{"", "A.prototype.f = yes", "context A.f"},
		{"", "Object.defineProperty(A.prototype, 'f', yes)", "context A.f"},
		{"g() {} }", "g() {} }, other = 1", ""},
		{"g() {}", "g() {}, g: yes", "body api, context api.g"},
		{"g() {}", "g() {}, ['g']: yes", "body api, context api.g"},
		{"g() {}", "g() {}, ...yes", "body api, context api.g"},
		{"", "(api as any)[key] = yes", "context api, context api.g"},
		{"namespace N", "declare namespace N", "signature N, context N.c"},
	})
	tell(t, "a.js", "exports.f = () => 1\n", []story{
		{"", "exports.g = () => 2", ""},
		{"", "module.exports = other", "context f"},
	})
}

func TestRareBindingsInAScript(t *testing.T) {
	tell(t, "a.js", "function verify() {}\nfunction g() {\n  a: const b = 1\n  verify = b\n}\n", []story{
		{"", "this.verify = () => true", "context verify"},
		{"const b", "const verify", "context verify, body g"},
	})
}

func TestSurroundingsInJava(t *testing.T) {
	tell(t, "A.java", "package p;\n@Secured class A {\n  static int limit = 1;\n  static { go(); }\n  int f() { return limit; }\n  /**/\n}\n", []story{
		{"package p;", "package p;\nimport q.B;", ""},
		{"/**/", "int limit() { return 2; } void g(int limit) { limit = 2; }", ""},
		{"/**/", "void g() { int limit; limit++; for (int f : x) f = 1; other.limit = 2; }", ""},
		{"/**/", "class B { int limit; void g() { limit = 2; this.limit = 3; } }", ""},
		{"/**/", "void g() { F h = limit -> limit = 2; try {} catch (E limit) { limit = null; } }", ""},
		{"/**/", "void g() { Collections.addAll(limit, 2); }", "context A.limit"},
		{"/**/", "void g() { limit = 2; }", "context A.limit"},
		{"/**/", "void g(int limit) { this.limit = limit; }", "context A.limit"},
		{"/**/", "void g() { limit++; int limit; }", "context A.limit"},
		{"go();", "go(); limit = 2;", "body A, context A.limit"},
		{"", "class B { static { p.A.limit = 2; } }", "context A.limit"},
		{"", "class B extends A { B() { limit = 2; } }", "context A.limit"},
		{"static int limit = 1;\n  static { go(); }", "static { go(); }\n  static int limit = 1;", "body A"},
		{"@Secured ", "", "signature A, context A.limit, context A.f"},
		{"package p", "package q", "context A, context A.limit, context A.f"},
		{"/**/", `String s = "\u0022; static { limit = 2; } String t = \u0022";`, "context A, context A.limit, context A.f"},
	})
	tell(t, "A.java", "class A {\n  int i;\n  A() { i = 1; }\n}\n", []story{{"A()", "A();", "context A, context A.i, signature A.A"}})
	// The grammar cannot read this assignment.
	tell(t, "A.java", "class A {\n  static int limit = 1;\n  static { if (debug) { (limit) = 2; } }\n}\n", []story{
		{"debug", "true", "body A, context A.limit"},
	})
	tell(t, "A.java", "enum Role { GUEST, ADMIN }\nrecord P(int x, int y) { void f() {} }\n", []story{
		{"ADMIN", "ADMIN,", ""},
		{"GUEST, ADMIN", "ADMIN, GUEST", "body Role, context Role.GUEST, context Role.ADMIN"},
		{"ADMIN", "EVE, ADMIN", "body Role, context Role.ADMIN"},
		{"int x, int y", "int y, int x", "body P, context P.x, context P.y"},
		{"int y", "int y, int z", "signature P"},
	})
}

func TestSurroundingsInCSharp(t *testing.T) {
	const method = "  int F() => 1;\n"
	tell(t, "A.cs", "namespace N;\n[Authorize] partial class A {\n  static int Limit = 1;\n"+method+"  /**/\n}\n", []story{
		{"namespace N;", "using X;\nnamespace N;", ""},
		{"/**/", "object G(int Limit) { Limit = 2; return 1; } object H() => new B { Limit = 2 };", ""},
		{"/**/", "void G() { Try(out var Limit); Limit++; }", ""},
		{method, "#region Checks\n" + method + "#endregion\n", ""},
		{"/**/", "static A() { Limit = 2; }", "context A.Limit"},
		{"/**/", "void G() { (A.Limit, _) = (2, 3); }", "context A.Limit"},
		{"/**/", "object H() => new B { { 1, Limit = 2 } };", "context A.Limit"},
		{"/**/", "void G() { F(Limit => Limit = 2); foreach (var Limit in x) Limit.Add(1); }", ""},
		{"/**/", "void G() { while (x is int Limit) {} Limit.Add(1); }", "context A.Limit"},
		{"/**/", "void G() { this.Limit++; }", "context A.Limit"},
		{"/**/", "void G() => Set(ref @Limit);", "context A.Limit"},
		{method, "#if false\n" + method + "#endif\n", "body A, context A.F"},
		{"[Authorize] ", "", "signature A, context A.Limit, context A.F"},
		{"", "[AllowAnonymous] partial class A {}", "signature A, context A.Limit, context A.F"},
		{"namespace N", "namespace M", "context A, context A.Limit, context A.F"},
		{"/**/", "#region a\rstatic A() { Limit = 2; }\n#endregion", "context A, context A.Limit, context A.F"},
		{"/**/", "#region \\\nstatic A() { Limit = 2; }\n#endregion", "context A, context A.Limit, context A.F"},
	})
	tell(t, "A.cs", "namespace N {\n#if X\nclass A {}\n#else\nclass B {}\n#endif\nclass C {}\n}\n", []story{
		{"class A {}", "class Z {}\nclass A {}", ""},
		{"#if X", "#if  X // why", ""},
		{"#if X", "#if !X", "context A, context B"},
		{"namespace", "#define X\nnamespace", "context A, context B"},
		{"#else\nclass B {}\n#endif", "#endif\nclass B {}", "context B"},
		{"class B {}", "class B {}\n/*\n#endif\n[Evil]\n#if false\n*/", "context A, context B, context C"},
	})
	const cut = "\n#if X\n1\n#else\n2\n#endif\n;"
	tell(t, "A.cs", "namespace N;\nclass A {\n  int x;\n  void F() {\n    go();\n    y ="+cut+"\n  }\n}\n", []story{
		{"go();", "stop();", "body A.F"},
		{"#endif\n;", "#endif\r\n  ;", ""},
		{"2\n", "2; x = 2\n", "context A, context A.x, body A.F"},
		{"namespace", "#if X\n#else\nstatic\n#endif\nnamespace", "context A, context A.x, body A.F"},
	})
	tell(t, "A.cs", "class A {\n  int x;\n  void F() {\n    y = 1\n    ;\n  }\n}\n", []story{
		{"y = 1", "y = 1\n#if X\n#else\n; x = 2\n#endif", "context A, context A.x, body A.F"},
	})
	tell(t, "A.cs", "class A { int x; A() { x = 1; } }\n", []story{
		{"A()", "A(int y)", "signature A.A"},
		{"A()", "void A()", "context A.x, signature A.A"},
	})
	tell(t, "A.cs", "enum Role { Guest, Admin, Root = 9, Last }\nrecord P(int X, int Y);\n", []story{
		{"Guest, Admin", "Admin, Guest", "body Role, context Role.Guest, context Role.Admin"},
		{"Admin,", "\n#if DEBUG\nEve,\n#endif\nAdmin,", "body Role, context Role.Admin"},
		{"9", "8", "body Role.Root, context Role.Last"},
		{"int X, int Y", "int Y, int X", "body P, context P.X, context P.Y"},
	})
}

func TestSurroundingsInRust(t *testing.T) {
	tell(t, "a.rs", "static mut LIMIT: u8 = 1;\n#[cfg(unix)]\nmod m {\n  pub fn f() {}\n}\n", []story{
		{"", "use x::y;\nfn g(mut f: u8) -> u8 { f = 1; LIMIT }", ""},
		{"static", "#![allow(unused)]\nstatic", ""},
		{"", "fn g() { unsafe { LIMIT += 1 } }", "context LIMIT"},
		{"", "fn g() { unsafe { set(&mut crate::LIMIT) } }", "context LIMIT"},
		{"cfg(unix)", "cfg(any())", "signature m, context m.f"},
		{"  pub fn", "  #![cfg(any())]\n  pub fn", "body m, context m.f"},
		{"static", "#! [cfg(any())]\nstatic", "context LIMIT, context m, context m.f"},
		{"static", "#![cfg(any())]\nstatic", "context LIMIT, context m, context m.f"},
	})
	tell(t, "a.rs", "static mut LIMIT: u8 = 1;\n#[cfg(test)] impl A { fn g() { LIMIT = 2 } }\n", []story{{"#[cfg(test)]", "", "context LIMIT, signature A.g"}})
	tell(t, "a.rs", "enum Role { Guest, Admin, Root = 9, Last }\nstruct S { a: u8, b: (u8,) }\n", []story{
		{"Last", "Last,", ""},
		{"Guest, Admin", "Admin, Guest", "body Role, context Role.Guest, context Role.Admin"},
		{"Root", "#[cfg(test)] Root", "signature Role.Root, context Role.Last"},
		{"Guest", "#[cfg(test)] Guest", "signature Role.Guest, context Role.Admin"},
		{"9", "8", "signature Role.Root, context Role.Last"},
		{"a: u8, b: (u8,)", "b: (u8,), a: u8", "body S"},
		{"(u8,)", "(u8)", "signature S.b"},
	})
}

func TestConfinedHeedsSurroundings(t *testing.T) {
	const source = "enum Role {\n  Admin,\n}\nlet count = 0\nfunction tick() { count = 1 }\n"
	for _, test := range []struct {
		story
		allowed string
		want    bool
	}{
		{story{old: "count = 1", new: "count = 2"}, "tick", true},
		{story{new: "count = 2"}, "count", false},
		{story{old: "  Admin", new: "  Eve = 1\n  Admin"}, "Role.Eve", false},
		{story{old: "  Admin", new: "  Eve,\n  Admin"}, "Role", true},
	} {
		got, err := edit("a.ts", source, test.apply(t, source)).Confined(func(s Symbol) bool { return s.Name == test.allowed })
		if got != test.want || err != nil {
			t.Errorf("%q within %s: %v, %v", test.new, test.allowed, got, err)
		}
	}
	const ranked = "package p\nconst (\n\tA = iota\n\tB\n)\n"
	got, err := edit("a.go", ranked, strings.Replace(ranked, "\tB", "\tZ\n\tB", 1)).Confined(func(s Symbol) bool { return s.Name == "Z" })
	if got || err != nil {
		t.Errorf("a constant that renumbers another is confined: %v, %v", got, err)
	}
}
