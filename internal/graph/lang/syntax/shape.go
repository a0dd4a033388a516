//go:build cgo

package syntax

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A Style tells how each node of a language counts towards a [lang.Shape].
type Style func(Node) Treatment

// A Treatment is what a [Style] does with a node.
type Treatment uint8

// The treatments.
const (
	// Plain drops a comment, and takes the tokens of anything else.
	Plain Treatment = iota
	// Verbatim takes the node's text as one token. It is for literals, in which
	// spaces count, and for comments that are directives.
	Verbatim
	// Grouped also marks where the node starts and ends. It is for nodes that
	// layout delimits, such as an indented block.
	Grouped
	// Dropped leaves the node out, as for an optional semicolon.
	Dropped
	// Reflowed takes prose, in which a line break and the indentation around
	// it are one space.
	Reflowed
)

// Shapes returns the declarations with their tokens.
func (s Style) Shapes(list []Declaration) []lang.Shape {
	// nested[i] maps the first node of each child of list[i] to the index past its last.
	nested := make([]map[uint32]uint32, len(list))
	for i := range list {
		if d := &list[i]; d.Parent >= 0 {
			if nested[d.Parent] == nil {
				nested[d.Parent] = map[uint32]uint32{}
			}
			nested[d.Parent][withComments(d.first()).index] = d.Node.data().after
		}
	}
	shapes := make([]lang.Shape, len(list))
	w := shaper{style: s}
	for i, decl := range Decls(list) {
		d := &list[i]
		w.start(d, nested[i])
		for _, n := range d.Shared {
			w.write(n, &w.signature)
		}
		for n := withComments(d.first()); n.index < d.first().index; {
			if n.IsExtra() {
				w.write(n, &w.body)
				n.index = n.data().after
			} else {
				n.index++
			}
		}
		for n := d.first(); n.index <= d.Node.index; n.index = n.data().after {
			w.write(n, &w.signature)
		}
		shapes[i] = lang.Shape{Decl: decl, Signature: string(w.signature), Body: string(w.body)}
	}
	return shapes
}

// A shaper collects the tokens of one declaration at a time.
type shaper struct {
	style           Style
	signature, body tokens

	bodyNode Node
	nested   map[uint32]uint32
	skipTo   uint32 // nodes before this index belong to a nested declaration
}

func (w *shaper) start(d *Declaration, nested map[uint32]uint32) {
	w.signature = w.signature[:0]
	w.body = w.body[:0]
	w.bodyNode = d.Body
	w.nested = nested
	w.skipTo = 0
}

func (w *shaper) write(n Node, out *tokens) {
	if after, ok := w.nested[n.index]; ok {
		w.skipTo = after
	}
	if !n.Exists() || n.data().after <= w.skipTo && n != w.bodyNode {
		return
	}
	if n == w.bodyNode || n.IsExtra() {
		out = &w.body
	}
	switch w.style(n) {
	case Verbatim:
		if !n.IsExtra() {
			out.add(n.Text())
		} else {
			out.add(strings.TrimSpace(n.Text()))
		}
	case Grouped:
		out.add("⟦")
		w.writeChildren(n, out)
		out.add("⟧")
	case Plain:
		if !n.IsExtra() {
			w.writeChildren(n, out)
		}
	case Reflowed:
		lines := strings.Split(n.Text(), "\n")
		for i, line := range lines {
			if i > 0 {
				line = strings.TrimLeft(line, " \t")
			}
			if i < len(lines)-1 {
				line = strings.TrimRight(line, " \t\r")
			}
			out.add(line)
		}
	case Dropped:
	}
}

// writeChildren also takes the text between the children, where a grammar has
// hidden a token or [Grammar.ParseAs] has overwritten one.
func (w *shaper) writeChildren(n Node, out *tokens) {
	if n.data().after == n.index+1 {
		out.add(n.Text())
		return
	}
	at := n.Start()
	for c := range n.All() {
		out.add(strings.TrimSpace(n.tree.src[at:max(at, c.Start())]))
		w.write(c, out)
		at = max(at, c.End())
	}
	out.add(strings.TrimSpace(n.tree.src[at:max(at, n.End())]))
}

// tokens is a list of tokens, each followed by a space.
type tokens []byte

func (t *tokens) add(token string) {
	if token != "" {
		*t = append(append(*t, strings.ReplaceAll(token, "\r\n", "\n")...), ' ')
	}
}
