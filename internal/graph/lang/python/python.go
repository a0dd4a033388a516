//go:build cgo

package python

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	grammars "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// Language is the [lang.Language] of Python.
type Language struct{}

var grammar = syntax.Grammar{Language: grammars.Language, Breaks: []string{"\r"}, Mends: mends}

// Outline implements [lang.Language].
func (Language) Outline(_ string, src []byte) lang.Outline {
	tree, err := grammar.Parse(src)
	if err != nil {
		return lang.Outline{Broken: true}
	}
	found := findDeclarations(tree.Root())
	return lang.Outline{Shapes: syntax.Style(treatment).Shapes(found.List), Broken: gap(tree, found) != "" || escaped(src)}
}

// Parse implements [lang.Language].
func (Language) Parse(_ string, src []byte) lang.Unit {
	tree, err := grammar.Parse(src)
	if err != nil {
		return lang.Unit{Gap: err.Error()}
	}
	found := findDeclarations(tree.Root())
	return translate(tree.Root(), found).Unit(gap(tree, found))
}

// Link implements [lang.Language].
func (Language) Link(p lang.Project, dirty []int, emit func(int, []lang.Ref)) {
	l := newLayout(p)
	script.Link(p, script.Dialect{
		Resolve:   l.resolve,
		Submodule: l.submodule,
		Hidden:    func(name string) bool { return strings.HasPrefix(name, "_") },
		Prelude:   sync.OnceValue(func() lang.Unit { return Language{}.Parse("prelude.py", []byte(prelude)) }),
		Common:    commonMembers,
		Supplied:  fixturePrefix,
	}, dirty, emit)
}

// escaped reports whether a file declares an encoding in which plain characters
// can spell a line break, so that the interpreter finds code in its comments.
func escaped(src []byte) bool {
	lines := bytes.SplitN(src, []byte("\n"), 3)
	return slices.ContainsFunc(lines[:min(len(lines), 2)], func(line []byte) bool {
		return bytes.Contains(line, []byte("coding")) && escapingCodec().Match(line)
	})
}

var escapingCodec = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#.*coding[:=][ \t]*(?i:[-\w.]*(?:escape|utf[-_.]*7|u7))`)
})

// gap describes the first syntax error that is more than a slip in a statement.
func gap(tree *syntax.Tree, found *declarations) string {
	for _, d := range found.List {
		if d.Body.Kind() == "block" && !d.Body.First().Exists() { // the grammar allows it
			return fmt.Sprintf("%s at line %d has no body", d.Name, d.Ident.Line())
		}
	}
	return tree.Gap(func(err syntax.Node) bool {
		switch err.Parent().Kind() {
		case "", "module", "class_definition", "function_definition", "decorated_definition":
			return false
		}
		return err.IsSlip() && !inClassBody(err) && !strings.ContainsAny(err.Text()+err.Kind(), "()[]")
	})
}

func inClassBody(n syntax.Node) bool {
	return n.Parent().Kind() == "block" && n.Parent().Parent().Kind() == "class_definition"
}

// treatment is the [syntax.Style] of the language. A docstring is a value that
// the program can read, and so it counts.
func treatment(n syntax.Node) syntax.Treatment {
	switch n.Kind() {
	case "string":
		return syntax.Verbatim
	case "block":
		return syntax.Grouped
	case "expression_statement":
		if n.Parent().Kind() != "module" && !inClassBody(n) {
			return syntax.Grouped
		}
	case "comment":
		switch tool, _, _ := strings.Cut(strings.TrimLeft(n.Text(), "# "), ":"); tool {
		case "type", "mypy", "pyright", "cython":
			return syntax.Verbatim
		}
	case ";":
		return syntax.Dropped
	case ",":
		switch n.Parent().Kind() {
		case "argument_list", "parameters", "list", "set", "dictionary", "import_from_statement":
			if !n.Next().Exists() {
				return syntax.Dropped
			}
		}
	}
	return syntax.Plain
}
