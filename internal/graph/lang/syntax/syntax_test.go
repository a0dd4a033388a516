//go:build cgo

package syntax

import (
	"strings"
	"sync"
	"testing"

	python "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang"
)

var grammar = Grammar{Language: python.Language}

func parse(t *testing.T, src string) *Tree {
	t.Helper()
	tree, err := grammar.Parse([]byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestNode(t *testing.T) {
	call := parse(t, "\n\nf(a, # why\n  b)\n").Root().First().First()
	args := call.Field("arguments")
	if call.Kind() != "call" || call.Line() != 3 || call.EndLine() != 4 || args.Role() != "arguments" || args.Parent() != call {
		t.Errorf("call = %v on lines %d to %d", call, call.Line(), call.EndLine())
	}
	a := args.First()
	b := args.Last()
	if a.Text() != "a" || a.Next() != b || b.Prev() != a || a.Prev().Exists() || b.Next().Exists() || !args.Child("comment").IsExtra() {
		t.Errorf("arguments = %v", args)
	}
	if n := call.Field("none").First().Next().Prev().Parent().Child("x"); n.Exists() || n.Kind()+n.Text()+n.Role() != "" {
		t.Errorf("absent node = %v", n)
	}
	if got, want := args.String(), `(argument_list "(" (identifier "a") "," (comment "# why") (identifier "b") ")")`; got != want {
		t.Errorf("String = %s, want %s", got, want)
	}
}

func TestGap(t *testing.T) {
	for src, want := range map[string]string{"": "", "x = 1\n": "", "x = 1\ndef f(:\n  pass\n": "syntax error at line 2"} {
		if got := parse(t, src).Gap(func(Node) bool { return false }); got != want {
			t.Errorf("Gap of %q = %q, want %q", src, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for name, src := range map[string]string{
		"large": strings.Repeat("\n", maxSize+1),
		"deep":  strings.Repeat("[", 50_000) + strings.Repeat("]", 50_000),
	} {
		if _, err := grammar.Parse([]byte(src)); err == nil {
			t.Errorf("%s input was parsed", name)
		}
	}
}

func TestConcurrentParses(t *testing.T) {
	src := strings.Repeat("def f(x):\n    return [x, 'y']\n", 2000)
	want := parse(t, src).Root().String()
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if tree, err := grammar.Parse([]byte(src)); err != nil || tree.Root().String() != want {
				t.Errorf("a concurrent parse differs (error: %v)", err)
			}
		})
	}
	wg.Wait()
}

func shapes(t *testing.T, src string) []lang.Shape {
	var list []Declaration
	var find func(n Node, parent int)
	find = func(n Node, parent int) {
		for c := range n.Children() {
			if name := c.Field("name"); name.Exists() {
				list = append(list, Declaration{Name: name.Text(), Parent: parent, Node: c, Ident: name, Body: c.Field("body")})
				find(c.Field("body"), len(list)-1)
			}
		}
	}
	find(parse(t, src).Root(), -1)
	return Style(func(n Node) Treatment {
		switch {
		case n.Kind() == "string", strings.HasPrefix(n.Text(), "# keep"):
			return Verbatim
		case n.Kind() == "block":
			return Grouped
		}
		return Plain
	}).Shapes(list)
}

func TestShapes(t *testing.T) {
	const src = "x = 1 # trails\n# leads\nclass A:\n  # keep 1\n  def f(a):\n    '''x\n y'''\n\n  # apart\n\n  # leads g\n  def g(): pass\n"
	want := []struct{ text, signature, body string }{
		{src[len("x = 1 # trails\n") : len(src)-1], "class A : ", "⟦ ⟧ "},
		{"# keep 1\n  def f(a):\n    '''x\n y'''", "def f ( a ) : ", "# keep 1 ⟦ '''x\n y''' ⟧ "},
		{"# leads g\n  def g(): pass", "def g ( ) : ", "⟦ pass ⟧ "},
	}
	for _, saved := range []string{src, "\ufeff" + strings.ReplaceAll(src, "\n", "\r\n")} {
		got := shapes(t, saved)
		if len(got) != len(want) {
			t.Fatalf("shapes = %+v", got)
		}
		for i, s := range got {
			text := strings.ReplaceAll(saved[s.Start:s.End], "\r", "")
			if text != want[i].text || s.Signature != want[i].signature || s.Body != want[i].body {
				t.Errorf("%s = %q, %q, %q; want %q", s.Name, text, s.Signature, s.Body, want[i])
			}
		}
	}
}
