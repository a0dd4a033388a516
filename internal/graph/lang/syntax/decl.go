//go:build cgo

package syntax

import (
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A Declaration is a [lang.Decl] as a language finds it in a tree.
type Declaration struct {
	Name   string
	Kind   lang.Kind
	Parent int // index of the enclosing Declaration, or -1
	Test   bool

	// Node is the whole declaration with its modifiers. Several declarations
	// may share one, as the names in a destructuring do.
	Node Node
	// Lead is the first of the siblings before Node that belong to it, where a
	// grammar puts decorators or attributes there. It is optional.
	Lead Node
	// Ident is the name, which gives the declaration its line.
	Ident Node
	// Body is the part of Node that is not signature. It is optional.
	Body Node
	// Shared are nodes outside Node that also count as signature, such as the
	// modifiers and type in "static int a, b".
	Shared []Node
}

func (d *Declaration) first() Node {
	if d.Lead.Exists() {
		return d.Lead
	}
	return d.Node
}

// Decls returns the declarations with their places in the text.
func Decls(list []Declaration) []lang.Decl {
	decls := make([]lang.Decl, len(list))
	var decl lang.Decl
	for i := range list {
		d := &list[i]
		if i == 0 || d.Node != list[i-1].Node {
			last := lastToken(d.Node)
			decl.Start = withComments(d.first()).Start()
			decl.End = last.End()
			decl.EndLine = last.EndLine()
		}
		decl.Name = strings.Clone(d.Name)
		decl.Kind = d.Kind
		decl.Parent = d.Parent
		decl.Test = d.Test
		decl.Line = max(d.Ident.Line(), d.first().Line())
		decls[i] = decl
	}
	return decls
}

// lastToken returns the end of n without the comments that trail it, which an
// indented block takes in even when they lead the next declaration.
func lastToken(n Node) Node {
	for {
		var last Node
		for c := range n.All() {
			if !c.IsExtra() {
				last = c
			}
		}
		if !last.Exists() || last.End() < n.End() && !n.at(n.data().after-1).comment().Exists() {
			return n
		}
		n = last
	}
}

// comment returns the comment that the token n is or ends.
func (n Node) comment() Node {
	for after := n.data().after; n.Exists() && n.data().after == after; n = n.Parent() {
		if n.IsExtra() {
			return n
		}
	}
	return Node{}
}

// tokenBefore returns the last leaf of the tree that precedes n.
func (n Node) tokenBefore() Node {
	i := n.index - 1
	for i > 0 && n.tree.nodes[i].after != i+1 {
		i--
	}
	return n.at(i)
}

// withComments returns the first of the comments that lead n, or else n. They
// reach up to a blank line, and leave out one that trails other code.
func withComments(n Node) Node {
	for {
		c := n.tokenBefore().comment()
		if !c.Exists() || n.Line() > c.EndLine()+1 {
			return n
		}
		if before := c.tokenBefore(); before.EndLine() == c.Line() && !before.comment().Exists() {
			return n
		}
		n = c
	}
}

// Gap describes the first syntax error that may hide a declaration, for a
// [lang.Unit], or returns "". The language says which errors are harmless.
func (t *Tree) Gap(harmless func(err Node) bool) string {
	for err := range t.Root().Errors() {
		if !harmless(err) {
			return fmt.Sprintf("syntax error at line %d", err.Line())
		}
	}
	return ""
}

// IsSlip reports whether the error n is a few bytes within a line, which open
// and close nothing and do not end the file.
func (n Node) IsSlip() bool {
	const longest, delimiters = 40, "{}`\n"
	if !n.IsError() {
		return true // a hidden token, such as the end of a statement, is missing
	}
	text := n.Text()
	return len(text) <= longest && n.Kind() != "}" && n.End() < n.tree.Root().Last().End() &&
		!strings.ContainsAny(text, delimiters) && !strings.Contains(text, "/*") && !strings.Contains(text, `"""`) && !strings.Contains(text, "'''")
}

// Declarations are those of one file, in source order, for a language that
// names each after the one around it. The zero value is empty.
type Declarations struct {
	List []Declaration
	// Index finds a declaration in List by its Ident.
	Index map[Node]int
}

// A Place is where a declaration is made. The zero Place is the top of the file.
type Place struct {
	depth, parent int
}

// Add lists d, whose Name is a plain one, and returns the place inside it.
func (ds *Declarations) Add(in Place, d Declaration) Place {
	d.Parent = -1
	if in.depth > 0 {
		d.Name = ds.List[in.parent].Name + "." + d.Name
		d.Parent = in.parent
	}
	if ds.Index == nil {
		ds.Index = map[Node]int{}
	}
	ds.Index[d.Ident] = len(ds.List)
	ds.List = append(ds.List, d)
	return Place{in.depth + 1, len(ds.List) - 1}
}
