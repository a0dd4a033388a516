//go:build cgo

package graph

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// stumbles is valid source that the grammars cannot read unaided. «a¦b» marks what
// is overwritten for them: the source has a, and with b it is another program.
var stumbles = map[string][]string{
	"a.tsx": {
		"const a = <p>Tom «&¦|» Jerry went to the market and bought a great many things there, R&D</p>",
		`const a = <a href="/x?a=1«&¦|»b=2&c">x &nbsp; y</a>`,
		"interface A {\n  a(): void\n  <«T¦U»>(a: T): b\n}",
	},
	"a.ts": {
		"interface A {\n  a: string\n  «i¦x»n_stock: boolean\n  in: 2\n}",
		"interface A { «abstract¦xxxxxxxx»?: boolean }",
		"interface A<\n  «in out¦out» T,\n  out U> {}",
		"type A = [«symbol¦xxxxxx»: 1, new: 2]",
		"type A = import(«'a'¦'b'»).b.C[]",
		"type A = F<keyof «readonly¦» string[]>; f<keyof readonly [1]>(1)",
		"class A { static «accessor¦declare» a = 1 }",
		"function f() { for («using¦const» a of b) {} }",
		"function f(object: any): asserts «object¦xxxxxx» {}",
		"const a = String.raw`C:\\«u¦n»sers`",
		"export * from './a.json' with { type: 'json' }\nexport { a } from './b.json' with { type: 'json' };\nconst b = «1¦2»",
		"export type * from 'a'\nimport defer * as c from 'c'\nexport import d = require('d')\nexport { type }\nconst b = «1¦2»",
	},
	"a.py": {
		"class A[T «=¦:» int, *Ts = *tuple[int]]: pass",
		"def f(): return *a, «*¦-»[b]",
		"def f():\n    x = (a «+¦-»\n  b)\n    return x",
		"x = b'\\«N¦n»'",
		"lazy import a\nlazy from b import c\nx = «1¦2»",
	},
	"A.java": {
		"class A { void f(String «@Nullable¦@NonNull» ... a) {} }",
		"class A { void f(Object o) { switch (o) { case «B¦D».C(var x) -> {} } } }",
		"class A { void f(Object o) { switch (o) { case B _, «C¦D» _ -> {} case final E e -> {} } } }",
		"class A { A() { check(); «super¦this»(1); } }",
		"import module java.base;\nclass A { int a = «1¦2»; }",
	},
	"A.cs": {
		"class A { void F() { c«?¦».D = 1; c?[0] += 2; a?.b?.C ??= d; } }",
		"class A { int F(bool async) => G(«async¦xxxxx», 1); }",
		"class A { void F() { G«(0)¦[0]» = a; } }",
		"class A { void extension(«int¦long» a) { } }",
		"class A { D d = (ref a, «ref¦out» b) => 1; }",
		"class A { object a = [«type¦xxxx»]; }",
		"unsafe class A { int F() => «*¦»(int*)p; void G() { *(int*)p = 1; *p++ = 2; } }",
		"class A { D d = (a, «out¦ref» b) => 1; }",
		"class A { public void operator +«=¦»(int a) {} }",
		"class A<T> where T : «allows ref struct¦class» {}",
		"«ref¦» partial struct A {};",
		"class A { bool F() => a is [1, «..¦» var b]; }",
		`class A { string s = @$"a ""{b}«""¦xx»"; int c; }`,
		"#:package B@1\nclass A { int a = «1¦2»; }\n#pragma warning restore 618",
		"enum A {\n  B,\n#if C\n  D,\n#else\n  «E¦F»,\n#endif\n}",
		"class A {\n#if B\n  void F(int a) {\n#else\n  void F(«long¦byte» a) {\n#endif\n  }\n}",
	},
	"a.rs": {
		`unsafe extern "C" { pub «safe¦unsafe» fn a(); safe static B: u8; }`,
		`fn f() { let A { #[cfg(feature = "«a¦b»")] b, .. } = (c, #[cfg(d)] e); }`,
		"fn f() { g(«async¦» move |a| 1); }",
		"fn f() { g(&«raw¦xxx»); try!(a); str![b]; }",
		"fn f() { m!(«~¦+»); }",
		"type A = Box<dyn «'a¦'b» + Send>;",
		"type A = B<«-¦»1>;",
		"«auto¦const» trait A {}",
	},
}

var alternatives = regexp.MustCompile(`«(.*?)¦(.*?)»`)

// programOf returns what tells the declarations of a file from those of another.
func programOf(t *testing.T, path, src string) []lang.Shape {
	t.Helper()
	outline, err := Outline(path, []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range outline.Shapes {
		outline.Shapes[i].Decl = lang.Decl{Name: s.Name, Kind: s.Kind}
	}
	return outline.Shapes
}

func TestStumblesAreRead(t *testing.T) {
	for path, samples := range stumbles {
		for _, sample := range samples {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				src := strings.ReplaceAll(alternatives.ReplaceAllString(sample, "$1"), "\n", lineEnd)
				if gap := parser(lang.Of(path)).Parse(path, []byte(src)).Gap; gap != "" {
					t.Errorf("%s in:\n%s", gap, src)
				}
			}
		}
	}
}

func TestMendsHideNothing(t *testing.T) {
	for path, samples := range stumbles {
		for _, sample := range samples {
			before := programOf(t, path, alternatives.ReplaceAllString(sample, "$1"))
			after := programOf(t, path, alternatives.ReplaceAllString(sample, "$2"))
			if reflect.DeepEqual(before, after) {
				t.Errorf("no symbol shows the edit in:\n%s", sample)
			}
		}
	}
}

func TestFalseMatchesAreTakenBack(t *testing.T) {
	for _, c := range []struct{ path, before, after string }{
		// The second line looks like a call signature, and is a call of f.
		{"a.ts", "const a = f\n", "const a = f\n  <any>(evil)\n"},
		// An intersection near an ampersand in prose keeps its members.
		{"a.tsx", "type A = { b: 1 } & C\nconst d = <p>e & f</p>\n", "type A = { b: 2 } & C\nconst d = <p>e & f</p>\n"},
	} {
		before := programOf(t, c.path, c.before)
		after := programOf(t, c.path, c.after)
		last := max(len(before)-2, 0) // a, or A.b
		if before[last].Name == "A" || reflect.DeepEqual(before[last], after[last]) {
			t.Errorf("%s is the same in:\n%s", before[last].Name, c.after)
		}
	}
}

func FuzzMends(f *testing.F) {
	for path, samples := range stumbles {
		for _, sample := range samples {
			f.Add(path, alternatives.ReplaceAllString(sample, "$1"))
		}
	}
	f.Fuzz(func(t *testing.T, path, src string) {
		outline, _ := Outline(path, []byte(src)) // most paths are in no language
		for _, s := range outline.Shapes {
			if s.End > len(src) {
				t.Errorf("%s ends at %d, past the text", s.Name, s.End)
			}
		}
	})
}

func TestPatternKeepsLengthAndLines(t *testing.T) {
	got := syntax.Pattern(`(a\s+b)-(c)`, "x ", "yz")([]byte("_a \nb-c_"))
	if want := []syntax.Edit{{At: 1, Text: "x \n -y"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("edits = %+v, want %+v", got, want)
	}
}
