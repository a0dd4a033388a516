//go:build cgo

package nominal_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph/lang"
)

var samples = map[string]string{
	".java": `package p;
/** Docs. */
@Deprecated class A<T> extends B {
  static final int X = 1, Y = 2;
  A() { }
  @Override public String name(int n) { return "a b" + n; }
  enum E { ONE { void f() { } } }
  record R(int x) { }
  int p, q;
}`,
	".cs": `namespace N;
/// Docs.
[Serializable] class A<T> : B {
  const int X = 1, Y = 2;
  A() { }
  [Pure] public string Name(int n) {
#if DEBUG
    Log(n);
#endif
#pragma warning disable CS1
    return $"a b{n}"; }
  int P { get; set; } = 3;
  int this[int i] => i;
  record R(int Z);
}`,
	".rs": `/// Docs.
#[derive(Debug)] pub struct A<T> { x: T }
impl<T: Clone> A<T> {
  #[inline] pub fn name(n: u8) -> String { format!("a b{}", n) }
}
cfg_rt! { pub fn spawn() { go(1); } }
trait Run { fn run(&self); }
#[cfg(all(test, unix))] mod tests { fn helper() { } }
#[cfg(not(test))] const C: u8 = 1;
#[tokio::test] async fn works() { }`,
}

func outline(ext, src string) lang.Outline { return languages[ext].Outline("a"+ext, []byte(src)) }

func TestDeclarations(t *testing.T) {
	for ext, want := range map[string]string{
		".java": "A class 3, A.X constant 4, A.Y constant 4, A.A method 5, A.name method 6, A.E type 7, A.E.ONE field 7, A.R class 8, A.R.x field 8, A.p field 9, A.q field 9",
		".cs":   "A class 3, A.X constant 4, A.Y constant 4, A.A method 5, A.Name method 6, A.P field 12, A.this field 13, A.R class 14, A.R.Z field 14",
		".rs": "A type 2, A.x field 2, A.name method 4, spawn function 6, Run interface 7, Run.run method 7, " +
			"tests module 8 test, tests.helper function 8 test, C constant 9, works function 10 test",
	} {
		var got []string
		for _, s := range outline(ext, samples[ext]).Shapes {
			got = append(got, fmt.Sprint(s.Name, " ", s.Kind, " ", s.Line, map[bool]string{true: " test"}[s.Test]))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s:\n got %s\nwant %s", ext, strings.Join(got, ", "), want)
		}
	}
}

// changes lists the parts of declarations in which two outlines differ.
func changes(t *testing.T, before, after lang.Outline) string {
	if before.Broken || after.Broken || len(before.Shapes) != len(after.Shapes) {
		t.Fatalf("the outlines do not match: %v\n%v", before, after)
	}
	var list []string
	for i, a := range before.Shapes {
		if b := after.Shapes[i]; a.Signature != b.Signature {
			list = append(list, a.Name+" signature")
		} else if a.Body != b.Body {
			list = append(list, a.Name+" body")
		}
	}
	return strings.Join(list, ", ")
}

func TestCommentsAndLayoutChangeNoShape(t *testing.T) {
	for ext, src := range samples {
		for _, edit := range [][]string{{"Docs", "Other words"}, {"\n", "\r\n"}, {"{ ", "{\n // why\n\t"}, {"; ", " /* so */ ;\n\n"}, {", ", ","}} {
			if got := changes(t, outline(ext, src), outline(ext, strings.NewReplacer(edit...).Replace(src))); got != "" {
				t.Errorf("%s: %q changed %s", ext, edit, got)
			}
		}
	}
}

func TestEditsChangeTheirOwnShape(t *testing.T) {
	for _, c := range []struct{ ext, old, new, want string }{
		{".java", "a b", "a  b", "A.name body"},
		{".java", "int n", "long n", "A.name signature"},
		{".java", "@Override ", "", "A.name signature"},
		{".java", "final int", "final long", "A body, A.X signature, A.Y signature"},
		{".java", "Y = 2", "Y = 3", "A.Y body"},
		{".java", "extends B", "extends C", "A signature"},
		{".cs", "a b", "a  b", "A.Name body"},
		{".cs", "#if DEBUG", "#if TRACE", "A.Name body"},
		{".cs", "CS1", "CS2", "A.Name body"},
		{".cs", "[Pure] ", "", "A.Name signature"},
		{".cs", "const int", "const long", "A body, A.X signature, A.Y signature"},
		{".cs", "get; set;", "get;", "A.P body"},
		{".rs", "a b", "a  b", "A.name body"},
		{".rs", "#[inline]", "#[cold]", "A.name signature"},
		{".rs", "T: Clone", "T: Copy", "A.name signature"},
		{".rs", "Debug", "Clone", "A signature"},
		{".rs", "go(1)", "go(2)", "spawn body"},
		{".rs", "cfg_rt", "cfg_io", "spawn signature"},
	} {
		src := samples[c.ext]
		if got := changes(t, outline(c.ext, src), outline(c.ext, strings.Replace(src, c.old, c.new, 1))); got != c.want {
			t.Errorf("%s: %q to %q changed %q, want %q", c.ext, c.old, c.new, got, c.want)
		}
	}
}

func TestAFileThatIsCutOffIsBroken(t *testing.T) {
	for ext, src := range samples {
		for end := range src {
			if cut := src[:end]; strings.Count(cut, "{") > strings.Count(cut, "}") && !outline(ext, cut).Broken {
				t.Errorf("%s: not Broken when it ends with %q", ext, cut[max(0, end-30):])
			}
		}
	}
}

func TestAnErrorInsideABodyHidesNothing(t *testing.T) {
	for ext, src := range map[string]string{
		".java": "class A { void f() { int x = = 1; } void g() {} }",
		".cs":   "class A { void f() { int x = = 1; } void g() {} }",
		".rs":   "cfg_rt! { impl A { fn f() { let x = = 1; } fn g() {} } }",
	} {
		if o := outline(ext, src); o.Broken || !slices.ContainsFunc(o.Shapes, func(s lang.Shape) bool { return s.Name == "A.g" }) {
			t.Errorf("%s: got %+v", ext, o)
		}
	}
}
