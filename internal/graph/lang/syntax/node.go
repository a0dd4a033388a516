//go:build cgo

package syntax

import (
	"iter"
	"strconv"
	"strings"
)

// A Tree is a parsed file.
type Tree struct {
	grammar *Grammar
	src     string
	nodes   []node // in preorder, from index 1
}

// node has the layout of flat_node in parse.h.
type node struct {
	start, end, line uint32
	parent           uint32
	after            uint32 // the index that follows the last descendant
	kind             uint16
	field, flags     uint8
}

const (
	flagNamed = 1 << iota
	flagExtra
	flagError
	flagHasError
)

// Root returns the node for the whole file.
func (t *Tree) Root() Node { return Node{t, 1} }

// A Node is a place in a [Tree]. Nodes are comparable. The zero Node stands for
// one that is absent: it has no kind, text or relatives, so calls may be chained.
type Node struct {
	tree  *Tree
	index uint32
}

var absent node

func (n Node) data() *node {
	if n.tree == nil {
		return &absent
	}
	return &n.tree.nodes[n.index]
}

func (n Node) at(index uint32) Node {
	if index == 0 {
		return Node{}
	}
	return Node{n.tree, index}
}

// Exists reports whether n is a node at all.
func (n Node) Exists() bool { return n.tree != nil }

// Kind returns the grammar's name for the node, such as "call_expression". For a
// keyword or punctuation that is its text; for an error it is "ERROR".
func (n Node) Kind() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.grammar.kinds[n.data().kind]
}

// Role returns the name of the field that n fills in its parent, if any.
func (n Node) Role() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.grammar.fields[n.data().field]
}

// Named reports whether n is more than a keyword or punctuation.
func (n Node) Named() bool { return n.data().flags&flagNamed != 0 }

// IsExtra reports whether n may stand anywhere, as comments do.
func (n Node) IsExtra() bool { return n.data().flags&flagExtra != 0 }

// IsError reports whether n is text that the parser skipped, or a token that it
// had to make up.
func (n Node) IsError() bool { return n.data().flags&flagError != 0 }

// HasError reports whether there is a syntax error anywhere in n.
func (n Node) HasError() bool { return n.data().flags&flagHasError != 0 }

// Start returns the offset of n's first byte.
func (n Node) Start() int { return int(n.data().start) }

// End returns the offset that follows n's last byte.
func (n Node) End() int { return int(n.data().end) }

// Line returns the line on which n starts, counting from 1.
func (n Node) Line() int { return int(n.data().line) }

// EndLine returns the line of n's last byte.
func (n Node) EndLine() int {
	return n.Line() + strings.Count(strings.TrimSuffix(n.Text(), "\n"), "\n")
}

// Text returns n's source. It shares the file's memory, so clone what is kept.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	d := n.data()
	return n.tree.src[d.start:d.end]
}

// Parent returns the node that holds n.
func (n Node) Parent() Node { return n.at(n.data().parent) }

// All yields every child, with keywords, punctuation and comments.
func (n Node) All() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		end := n.data().after
		for i := n.index + 1; i < end; i = n.tree.nodes[i].after {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// Children yields the named children, without comments.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for c := n.First(); c.tree != nil; c = c.Next() {
			if !yield(c) {
				return
			}
		}
	}
}

// First returns the first of n's [Node.Children].
func (n Node) First() Node { return n.seek(n.index+1, n.data().after) }

// Next returns the one that follows n among its parent's [Node.Children].
func (n Node) Next() Node { return n.seek(n.data().after, n.Parent().data().after) }

func (n Node) seek(i, end uint32) Node {
	for ; i < end; i = n.tree.nodes[i].after {
		if n.tree.nodes[i].flags&(flagNamed|flagExtra) == flagNamed {
			return Node{n.tree, i}
		}
	}
	return Node{}
}

// Last returns the last of n's [Node.Children].
func (n Node) Last() (last Node) {
	for c := range n.Children() {
		last = c
	}
	return last
}

// Prev returns the one that precedes n among its parent's [Node.Children].
func (n Node) Prev() Node {
	parent := n.Parent()
	for parent.Exists() && n.index-1 > parent.index {
		for n = n.at(n.index - 1); n.Parent() != parent; {
			n = n.Parent()
		}
		if n.Named() && !n.IsExtra() {
			return n
		}
	}
	return Node{}
}

// Field returns the first child in the given [Node.Role].
func (n Node) Field(role string) Node {
	end := n.data().after
	for i := n.index + 1; i < end; i = n.tree.nodes[i].after {
		if f := n.tree.nodes[i].field; f != 0 && n.tree.grammar.fields[f] == role {
			return Node{n.tree, i}
		}
	}
	return Node{}
}

// Child returns the first child of the given kind, which may be a keyword.
func (n Node) Child(kind string) Node {
	for c := range n.All() {
		if c.Kind() == kind {
			return c
		}
	}
	return Node{}
}

// Errors yields the outermost errors in n. A made-up token that the grammar
// hides has no node, so the smallest node around it is yielded in its place.
func (n Node) Errors() iter.Seq[Node] {
	return func(yield func(Node) bool) { n.errors(yield) }
}

func (n Node) errors(yield func(Node) bool) bool {
	if !n.HasError() {
		return true
	}
	inner := false
	for c := range n.All() {
		if c.HasError() && !n.IsError() {
			inner = true
			if !c.errors(yield) {
				return false
			}
		}
	}
	return inner || yield(n)
}

// String returns n as an S-expression, to show how a grammar sees some source.
func (n Node) String() string {
	var parts []string
	for c := range n.All() {
		if role := c.Role(); role != "" {
			parts = append(parts, role+":"+c.String())
		} else {
			parts = append(parts, c.String())
		}
	}
	if parts == nil {
		parts = []string{strconv.Quote(n.Text())}
		if !n.Named() {
			return parts[0]
		}
	}
	return "(" + n.Kind() + " " + strings.Join(parts, " ") + ")"
}
