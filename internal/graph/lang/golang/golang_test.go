package golang

import (
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph/lang"
)

const sample = `package p

import (
	"fmt"
	"math/rand"
)

// F is documented.
func F(a, b int) (r struct{ x int }) {
	fmt.Println("}", '}', ` + "`{`" + `) // }
	/* { */
	return g(a, b)
}

//go:noinline

func G() int { return rand.Int() }

const (
	A Kind = iota
	B // the second
)

var table = [...]Row{{1}, {2}}

var (
	index = map[string]func(){
		"a": func() {},
	}
	x, y = 1, 2
)

type Row struct {
	Base
	N int ` + "`json:\"n\"`" + `
	S string
}

type I interface {
	M(int)
}

func (r *Row) M(int) { for ; ; {} }
`

// changes names the declarations whose tokens an edit of sample alters.
func changes(t *testing.T, old, replacement string) string {
	if !strings.Contains(sample, old) {
		t.Fatalf("the sample has no %q", old)
	}
	before := Language{}.Outline("a.go", []byte(sample))
	after := Language{}.Outline("a.go", []byte(strings.Replace(sample, old, replacement, 1)))
	if after.Broken {
		return "broken"
	}
	var changed []string
	for _, was := range before.Shapes {
		switch i := slices.IndexFunc(after.Shapes, func(s lang.Shape) bool { return s.Name == was.Name }); {
		case i < 0:
			changed = append(changed, was.Name+" gone")
		case after.Shapes[i].Signature != was.Signature:
			changed = append(changed, was.Name+" signature")
		case after.Shapes[i].Body != was.Body:
			changed = append(changed, was.Name+" body")
		case after.Shapes[i].Context != was.Context:
			changed = append(changed, was.Name+" context")
		}
	}
	return strings.Join(changed, ", ")
}

func TestOutline(t *testing.T) {
	for _, c := range [][3]string{
		{"is documented", "is well documented", ""},
		{"g(a, b)", "g(\n\ta, // first\n\tb,\n)", ""},
		{"{ return rand.Int() }", "{\n\treturn rand.Int()\n}", ""},
		{"g(a, b)", "g(b, a)", "F body"},
		{"return g", "return\ng", "F body"},
		{"a, b int", "a, b int64", "F signature"},
		{"//go:noinline", "//go:nosplit", "G body"},
		{"//go:noinline", "// go:noinline", "G body"},
		{"math/rand", "crypto/rand", "G body"},
		{"\tB //", "\t_\n\tB //", "B context"},
		{"= iota", "= iota + 1", "A body, B body"},
		{"A Kind", "A Other", "A signature, B signature"},
		{"1, 2\n", "1, 3\n", "x body, y body"},
		{"N int", "N uint", "Row.N signature"},
		{`json:"n"`, `json:"m"`, "Row.N body"},
		{"S string", "S string\nT bool", "Row body"},
		{"\tBase\n", "\t*Base\n", "Row signature"},
		{"M(int)\n", "M(int)\nN()\n", "I signature"},
		{"M(int)\n", "M(uint)\n", "I.M signature"},
		{"(r *Row)", "(r Row)", "Row.M signature"},
		{"g(a, b)", "g(a, b", "broken"},
	} {
		if got := changes(t, c[0], c[1]); got != c[2] {
			t.Errorf("%q to %q: changed %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestBuildLineTouchesEverything(t *testing.T) {
	got := changes(t, "package p", "//go:build ignore\n\npackage p")
	if strings.Count(got, " context") != len(Language{}.Outline("a.go", []byte(sample)).Shapes) {
		t.Errorf("changed only %s", got)
	}
}

func TestSurface(t *testing.T) {
	surface := func(src string) string { return Language{}.Parse("a.go", []byte(src)).Surface }
	for _, c := range []struct {
		old, replacement string
		changes          bool
	}{
		{"g(a, b)", "h()", false},
		{"// F is documented.", "// F\n// is.\n", false},
		{"\t\"fmt\"\n", "\t\"fmt\"\n\t\"os\"\n", false},
		{`"a": func() {},`, "", false},
		{"{{1}, {2}}", "{{1}, {3}}", false},
		{"{{1}, {2}}", "{{1}}", true},
		{"x int", "x bool", true},
		{"package p", "//go:build linux\n\npackage p", true},
	} {
		if got := surface(sample) != surface(strings.Replace(sample, c.old, c.replacement, 1)); got != c.changes {
			t.Errorf("%q to %q: the surface changed = %v", c.old, c.replacement, got)
		}
	}
}

// FuzzParse checks that skipping bodies gives what parsing them does.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("package p\nfunc f(\nconst (a;b\ntype T struct{a")
	f.Fuzz(func(t *testing.T, src string) {
		unit := Language{}.Parse("a.go", []byte(src))
		outline := Language{}.Outline("a.go", []byte(src))
		for _, s := range outline.Shapes {
			if s.Start > s.End || s.End > len(src) {
				t.Fatalf("%s spans %d to %d of %d", s.Name, s.Start, s.End, len(src))
			}
		}
		if outline.Broken {
			return
		}
		if unit.Gap != "" || !slices.EqualFunc(unit.Decls, outline.Shapes, func(d lang.Decl, s lang.Shape) bool { return d == s.Decl }) {
			t.Fatalf("Parse gave %+v, gap %q\nOutline gave %+v", unit.Decls, unit.Gap, outline.Shapes)
		}
	})
}
