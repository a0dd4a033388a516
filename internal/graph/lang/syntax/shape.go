//go:build cgo

package syntax

import (
	"strconv"
	"strings"
	"unicode"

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
	// Quoted is like Verbatim, for a string that either kind of quote may enclose.
	Quoted
	// Grouped also marks where the node starts and ends. It is for nodes that
	// layout delimits, such as an indented block.
	Grouped
	// Dropped leaves out punctuation, such as an optional semicolon.
	Dropped
	// Severed also marks a line break beside the node, which the compiler heeds
	// and the grammar may not.
	Severed
	// Reflowed takes what lies between the node's children as prose, in which a
	// line break and the indentation around it are one space. Children that are
	// Dropped, or that look like comments, are part of the prose.
	Reflowed
)

// Shapes returns the declarations with their own tokens.
func (s Style) Shapes(list []Declaration) []lang.Shape {
	w := shaper{
		style:  s,
		nested: make(map[member]uint32, len(list)),
		slots:  make(map[member]int, len(list)),
		shared: map[Node]string{},
	}
	for i := range list {
		if d := &list[i]; d.Parent >= 0 && !sharesNode(list, i) {
			w.nested[member{d.Parent, withComments(d.first()).index}] = d.Node.data().after
			w.slots[member{d.Parent, d.first().index}] = 0
		}
	}
	shapes := make([]lang.Shape, len(list))
	for i, decl := range Decls(list) {
		d := &list[i]
		shape := &shapes[i]
		if sharesNode(list, i) {
			*shape = shapes[i-1]
		} else {
			w.hasMembers = i+1 < len(list) && list[i+1].Parent == i
			shape.Signature, shape.Body = w.shape(i, d)
			shape.Slot = w.slots[member{d.Parent, d.first().index}]
		}
		if sharesNode(list, i+1) {
			shape.Signature = lang.Abridge(shape.Signature)
			shape.Body = lang.Abridge(shape.Body)
		}
		shape.Decl = decl
	}
	return shapes
}

// sharesNode reports whether list[i] is a further name of the declaration before.
func sharesNode(list []Declaration, i int) bool {
	return i > 0 && i < len(list) && list[i].Node == list[i-1].Node
}

// tokens returns those of any node.
func (s Style) tokens(n Node) string {
	w := shaper{style: s}
	w.write(n, &w.body)
	return string(w.body)
}

// A member is a node within the declaration that has some index.
type member struct {
	parent int
	node   uint32
}

// A shaper collects the tokens of one declaration at a time.
type shaper struct {
	style  Style
	nested map[member]uint32 // from the first node of a nested declaration to the index past its last
	slots  map[member]int
	shared map[Node]string

	current         int
	hasMembers      bool
	signature, body tokens
	bodyNode        Node
	skipTo          uint32 // nodes before this index belong to a nested declaration
}

func (w *shaper) shape(i int, d *Declaration) (signature, body string) {
	w.current = i
	w.signature = w.signature[:0]
	w.body = w.body[:0]
	w.bodyNode = d.Body
	w.skipTo = 0
	for _, n := range d.Shared {
		if _, ok := w.shared[n]; !ok {
			w.shared[n] = lang.Abridge(w.style.tokens(n))
		}
		w.signature = append(w.signature, w.shared[n]...)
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
		if w.style(n) == Grouped { // the declaration is its own group
			w.writeChildren(n, &w.signature)
		} else {
			w.write(n, &w.signature)
		}
	}
	return string(w.signature), string(w.body)
}

// skips reports whether n belongs to a nested declaration, and notes its slot.
func (w *shaper) skips(n Node) bool {
	if w.hasMembers {
		key := member{w.current, n.index}
		if after, ok := w.nested[key]; ok {
			w.skipTo = after
		}
		if _, ok := w.slots[key]; ok {
			w.slots[key] = len(w.signature) + len(w.body)
		}
	}
	return n.data().after <= w.skipTo && n != w.bodyNode
}

func (w *shaper) write(n Node, out *tokens) {
	if !n.Exists() || w.skips(n) {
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
	case Quoted:
		out.add(doubleQuoted(n.Text()))
	case Grouped:
		out.add("⟦")
		w.writeChildren(n, out)
		out.add("⟧")
	case Severed:
		out.add("⏎")
		w.writeChildren(n, out)
	case Plain:
		if !n.IsExtra() {
			w.writeChildren(n, out)
		}
	case Reflowed:
		w.writeProse(n, out)
	case Dropped:
		out.add(strings.Trim(n.Text(), " \t\r\n;,()|")) // which leaves what the punctuation was written over
	}
}

// writeChildren also takes the text between the children, where a grammar has
// hidden a token or [Grammar.ParseAs] has overwritten one.
func (w *shaper) writeChildren(n Node, out *tokens) {
	if n.isLeaf() {
		out.add(n.Text())
		return
	}
	at := n.Start()
	for c := range n.All() {
		out.add(n.tree.between(at, c.Start()))
		w.write(c, out)
		at = max(at, c.End())
	}
	out.add(n.tree.between(at, n.End()))
}

func (w *shaper) writeProse(n Node, out *tokens) {
	at := n.Start()
	for c := range n.All() {
		if c.IsExtra() || w.style(c) == Dropped {
			continue
		}
		out.add(reflow(n.tree.src[at:max(at, c.Start())]))
		w.write(c, out)
		at = max(at, c.End())
	}
	out.add(reflow(n.tree.src[at:max(at, n.End())]))
}

// reflow returns prose as one token.
func reflow(prose string) string {
	prose = unix(prose)
	// Compilers differ on what to do with the rarer kinds of space.
	if strings.ContainsFunc(prose, isRareSpace) {
		return strconv.Quote(prose)
	}
	var kept []string
	lines := strings.Split(prose, "\n")
	for i, line := range lines {
		if i > 0 {
			line = strings.TrimLeft(line, " \t")
		}
		if i < len(lines)-1 {
			line = strings.TrimRight(line, " \t")
		}
		if line != "" {
			kept = append(kept, line)
		}
	}
	if kept == nil {
		return ""
	}
	return strconv.Quote(strings.Join(kept, " "))
}

func isRareSpace(r rune) bool {
	return r != ' ' && r != '\t' && r != '\n' && (unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff')
}

// doubleQuoted returns a string literal in double quotes, if it holds no quote.
func doubleQuoted(literal string) string {
	quotes := strings.Count(literal, "'")
	if strings.Contains(literal, `"`) || quotes != 2 && (quotes != 6 || !strings.HasSuffix(literal, "'''")) {
		return literal
	}
	return strings.ReplaceAll(literal, "'", `"`)
}

func unix(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// tokens is a list of tokens, each followed by a space.
type tokens []byte

func (t *tokens) add(token string) {
	if token != "" {
		*t = append(append(*t, unix(token)...), ' ')
	}
}
