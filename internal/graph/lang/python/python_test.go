//go:build cgo

package python

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph/lang/script/scripttest"
)

func TestResolution(t *testing.T) { scripttest.Resolution(t, Language{}) }

func TestSurface(t *testing.T) { scripttest.Surface(t, Language{}) }

func FuzzLanguage(f *testing.F) { scripttest.Fuzz(f, Language{}, "a.py", "shop/__init__.py") }

func TestBodyEditKeepsSurface(t *testing.T) {
	surface := func(body string) string {
		return Language{}.Parse("a.py", []byte("def f() -> A:\n  "+body)).Surface
	}
	if surface("return a") != surface("# why\n  x = g(h.i)\n  return x") {
		t.Error("the body of a function with a declared result changed the Surface")
	}
}

func TestDeclarations(t *testing.T) {
	for src, want := range map[string]string{
		"MAX = a, (b, *c) = x\ny: int\nz.w = 1\ntype T[U] = U":             "constant MAX, variable a, variable b, variable c, variable y, type T",
		"if a:\n  def f():\n    def local(): ...\nelse:\n  f = None\n":     "function f, variable f",
		"class A:\n  x = 1\n  class B:\n    async def m(s): s.y = 1\n":     "class A, field A.x, class A.B, method A.B.m",
		"class A:\n @property\n def p(s): ...\n @p.setter\n def p(s): ...": "class A, field A.p, field A.p",
	} {
		if got := scripttest.Declarations(Language{}, "a.py", src); got != want {
			t.Errorf("%s\n got %s\nwant %s", src, got, want)
		}
	}
}

func TestOutline(t *testing.T) {
	const src = `import x

# Adds.
@cached
def add(a, b):
    """Sum."""
    if a:
        log("a  b")
        log(b)
    return a + b

class Box:
    size = 1
    # Opens.
    def open(self): pass

    def close(self):
        return (1,)
`
	for _, c := range []struct{ name, old, new, want string }{
		{"comment", "Adds.", "Sums.", ""},
		{"comment on a field", "    size", "    # In cm.\n    size", ""},
		{"comment after a method", "(1,)\n", "(1,)\n        # done\n", ""},
		{"lines above", "import", "\n\n# note\nimport", ""},
		{"layout", "(a, b)", "(\n    a,\n    b,\n)", ""},
		{"continued line", "a + b", "a + \\\n  b", ""},
		{"width of indentation", "    ", "\t", ""},
		{"line endings", "\n", "\r\n", ""},
		{"indentation", "        log(b)", "    log(b)", "body add"},
		{"line break", "log(b)", "log\n        (b)", "body add"},
		{"space in a string", "a  b", "a b", "body add"},
		{"docstring", "Sum.", "Total.", "body add"},
		{"comma of a tuple", "(1,)", "(1)", "body Box.close"},
		{"directive", "a + b", "a + b  # type: ignore", "body add"},
		{"signature", "(a, b)", "(a, b=0)", "signature add"},
		{"decorator", "@cached", "@traced", "signature add"},
		{"every match", "self", "this", "signature Box.close, signature Box.open"},
		{"deleted with its comment", "    # Opens.\n    def open(self): pass\n", "", "deleted Box.open"},
		{"within an error", "log(b)", "log(b ? b)", "body add"},
	} {
		if got := scripttest.Touched(Language{}, "a.py", src, strings.ReplaceAll(src, c.old, c.new)); got != c.want {
			t.Errorf("%s: touched %q, want %q", c.name, got, c.want)
		}
	}
	if s := (Language{}).Outline("a.py", []byte(src)).Shapes[0]; !strings.HasPrefix(src[s.Start:s.End], "# Adds.") || s.Line != 5 || s.EndLine != 10 {
		t.Errorf("add = %+v", s.Decl)
	}
}

func TestBroken(t *testing.T) {
	for src, want := range map[string]bool{
		"def f():\n  g(a ? b)\ndef h(): pass\n":  false,
		"def f():\n  g(a\ndef h(): pass\n":       true,
		"def f():\n  '''a\ndef h(): pass\n":      true,
		"def f(): pass\ndef g(a,":                true,
		"def f(): pass\ndef g():\n":              true,
		"<<<<<<< HEAD\ndef f(): pass\n=======\n": true,
		"a = " + strings.Repeat("(", 100_000):    true,
		"a = 1" + strings.Repeat(" + 1", 3_000):  false,
	} {
		broken := Language{}.Outline("a.py", []byte(src)).Broken
		gap := Language{}.Parse("a.py", []byte(src)).Gap
		if broken != want || (gap != "") != want {
			t.Errorf("%.60q: Broken = %v, Gap = %q", src, broken, gap)
		}
	}
}

func BenchmarkOutline(b *testing.B) {
	src := []byte(strings.Repeat("# Adds.\ndef add(a: int, b: int) -> int:\n    return total([a, b]).value\n\n\n", 100))
	for b.Loop() {
		Language{}.Outline("a.py", src)
	}
}
