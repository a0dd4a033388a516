//go:build cgo

package typescript

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph/lang/script/scripttest"
)

func TestResolution(t *testing.T) { scripttest.Resolution(t, Language{}) }

func TestSurface(t *testing.T) { scripttest.Surface(t, Language{}) }

func FuzzLanguage(f *testing.F) {
	scripttest.Fuzz(f, Language{}, "a.ts", "b.jsx", "c.vue", "d.svelte", "e.astro", "nuxt.config.ts", "package.json", "tsconfig.json")
}

func TestBodyEditKeepsSurface(t *testing.T) {
	surface := func(body string) string {
		return Language{}.Parse("a.ts", []byte("export function f(): A {"+body+"}")).Surface
	}
	if surface("return a") != surface("\n// why\nconst x = g(h.i); return x") {
		t.Error("the body of a function with a declared result changed the Surface")
	}
}

func TestLinkReadsOnlyWhatItNeeds(t *testing.T) {
	p := scripttest.NewProject(Language{}, map[string]string{
		"a.ts": "import { B } from './b'; console.log(new B().run(), JSON.stringify([]), (x) => x.map())",
		"b.ts": "export class B { run() {} }",
		"c.ts": "export class C {}",
	})
	if refs := p.Refs(func(name string) bool { return name == "a.ts" }); len(refs) != 4 || p.Asked("c.ts") {
		t.Errorf("references = %q; read c.ts = %v", refs, p.Asked("c.ts"))
	}
}

func TestDeclarations(t *testing.T) {
	for src, want := range map[string]string{
		"export const a = 1, f = () => { const local = 1 }; let { b, c: [d] } = x": "constant a, function f, variable b, variable d",
		"class A { x = 1; f = () => {}; get g() {} static m() {} 'q'() {} }":       "class A, field A.x, method A.f, field A.g, method A.m, method A.q",
		"interface I { p: T; m(): void }; type T = { a: 1 } & U; enum E { A }":     "interface I, field I.p, method I.m, type T, field T.a, type E, field E.A",
		"namespace N { export function f(): void; export function f() {} }":        "module N, function N.f, function N.f",
		"export default { fetch() {} }":                                            "constant default, method default.fetch",
		"const m = require('m'); exports.f = () => {}":                             "function f",
		"interface F {\n  <T>(a: T): T\n  <U>(b: U): U\n}\nconst after = 1":        "interface F, constant after",
	} {
		if got := scripttest.Declarations(Language{}, "a.ts", src); got != want {
			t.Errorf("%s\n got %s\nwant %s", src, got, want)
		}
	}
}

func TestOutline(t *testing.T) {
	const src = `import { x } from './x'

/** Adds. */
export function add(a: number, b: number): number {
  const text = ` + "`a \n ${a}`" + `
  return a + b
}

export const one = 1, two = [2]

class Box {
  // Opens.
  @traced
  open() { return <p>some text</p> }
  close() {}
}
`
	for _, c := range []struct{ name, old, new, want string }{
		{"comment", "Adds.", "Sums.", ""},
		{"comment on a method", "  close", "  /* Shuts. */ close", ""},
		{"lines above", "import", "\n\n// note\nimport", ""},
		{"layout", "(a: number, b: number)", "(\n  a: number,\n  b: number,\n)", ""},
		{"semicolon", "a + b", "a + b;", ""},
		{"line endings", "\n", "\r\n", ""},
		{"wrapped JSX", "some text", "\n   some\n   text\n", ""},
		{"JSX text", "some text", "sometext", "body Box.open"},
		{"signature", "b: number", "b: string", "signature add"},
		{"unexported", "export const", "const", "signature one, signature two"},
		{"body", "a + b", "a - b", "body add"},
		{"line break after return", "return a", "return\na", "body add"},
		{"space in a template", "`a ", "`a  ", "body add"},
		{"hole", "[2]", "[2,,]", "body two"},
		{"directive", "  return a", "  // @ts-ignore\n  return a", "body add"},
		{"decorator", "@traced", "@cached", "signature Box.open"},
		{"deleted with its comment", "  // Opens.\n  @traced\n  open() { return <p>some text</p> }\n", "", "deleted Box.open"},
		{"every match", "text", "word", "body Box.open, body add"},
		{"within an error", "a + b", "a # b", "body add"},
	} {
		after := strings.ReplaceAll(src, c.old, c.new)
		if got := scripttest.Touched(Language{}, "a.tsx", src, after); got != c.want {
			t.Errorf("%s: touched %q, want %q", c.name, got, c.want)
		}
	}
	if s := (Language{}).Outline("a.tsx", []byte(src)).Shapes[0]; !strings.HasPrefix(src[s.Start:s.End], "/** Adds. */") || s.Line != 4 || s.EndLine != 8 {
		t.Errorf("add = %+v", s.Decl)
	}
}

func TestBroken(t *testing.T) {
	for src, want := range map[string]bool{
		"function f() { a # b }\nfunction g() {}":     false,
		"export type * from './a'":                    false,
		"interface A<in T, out U> {}":                 false,
		"const a = f<import('m').T>()":                false,
		"function f() { if (a) {\nfunction g() {}":    true,
		"function f() { `\n}\nfunction g() {}":        true,
		"function f() { /* \n}\nfunction g() {}":      true,
		"function f() {}\nexport const g = (":         true,
		"<<<<<<< HEAD\nfunction f() {}\n=======\n":    true,
		"const a = " + strings.Repeat("(", 100_000):   true,
		"const a = 1" + strings.Repeat(" + 1", 3_000): false,
	} {
		broken := Language{}.Outline("a.ts", []byte(src)).Broken
		gap := Language{}.Parse("a.ts", []byte(src)).Gap
		if broken != want || (gap != "") != want {
			t.Errorf("%.60q: Broken = %v, Gap = %q", src, broken, gap)
		}
	}
}

func BenchmarkOutline(b *testing.B) {
	src := []byte(strings.Repeat("// Adds.\nexport function add(a: number, b: number): number {\n  return sum([a, b]).total\n}\n\n", 100))
	for b.Loop() {
		Language{}.Outline("a.ts", src)
	}
}
