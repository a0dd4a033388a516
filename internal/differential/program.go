package main

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A node is a part of a syntax tree, as a language's own parser sees it. It has
// no comments or layout, nor what that parser takes for a matter of taste.
type node struct {
	Kind       string // with the node's own name, operator or value
	Start, End int    // offsets, which need only be right in an ASCII file
	Children   []*node

	List     bool // its children are statements or members, none of which governs the next
	Function bool // its signature does not govern the assignments in it
	Again    bool // it stands for the node before it, once more

	Name   string   // the symbol that it declares, qualified
	Value  string   // what its position gives it
	Writes []string // the symbols that it assigns to, as the compiler resolves them

	digest string
}

func (n *node) sum() string {
	if n.digest == "" {
		h := sha256.New()
		h.Write([]byte(strconv.Itoa(len(n.Kind)) + ":" + n.Kind))
		for _, c := range n.Children {
			h.Write([]byte(c.sum()))
		}
		n.digest = string(h.Sum(nil))
	}
	return n.digest
}

// A program is a file as its own parser sees it. It shares no code with byleave.
type program struct {
	file
	declarations map[string][]declaration
	writes       map[string][]string
	// What the editor chooses from.
	items, nodes, parents []*node
}

type declaration struct {
	kind    string
	meaning string // its tree, position and enclosure
}

// newProgram reads a tree. In a script the last declaration of a name wins.
// Elsewhere a field and a method of one name are strangers, in whatever order.
func newProgram(f file, root *node, isScript bool) *program {
	p := &program{file: f, declarations: map[string][]declaration{}, writes: map[string][]string{}}
	p.add(root, "")
	for _, list := range p.writes {
		slices.Sort(list)
	}
	for _, list := range p.declarations {
		if !isScript {
			slices.SortStableFunc(list, func(a, b declaration) int { return strings.Compare(a.kind, b.kind) })
		}
	}
	return p
}

func (p *program) add(n *node, enclosure string) {
	if n.Name != "" {
		p.declarations[n.Name] = append(p.declarations[n.Name], declaration{kind: n.Kind, meaning: n.sum() + enclosure + n.Value})
	}
	for _, name := range n.Writes {
		p.writes[name] = append(p.writes[name], n.sum()+enclosure)
	}
	if p.places(n) {
		p.nodes = append(p.nodes, n)
	}
	if len(n.Children) > 1 {
		p.parents = append(p.parents, n)
	}
	if !n.List {
		enclosure += n.Kind
	}
	for i, c := range n.Children {
		if c.Again {
			c = n.Children[i-1]
		}
		if n.List && p.places(c) {
			p.items = append(p.items, c)
		}
		p.add(c, enclosure)
		switch {
		case n.List, n.Function, c.Name != "":
		case c.List:
			enclosure += "{}"
		default:
			enclosure += c.sum()[:8]
		}
	}
}

// places reports whether n has some text in the file.
func (p *program) places(n *node) bool {
	return 0 <= n.Start && n.Start < n.End && n.End <= len(p.text)
}

func (p *program) symbols() []string { return slices.Sorted(maps.Keys(p.declarations)) }

// differs reports whether a symbol is another program in other.
func (p *program) differs(other *program, name string) bool {
	return !slices.Equal(p.declarations[name], other.declarations[name]) || !slices.Equal(p.writes[name], other.writes[name])
}

func qualified(scope, name string) string { return strings.TrimPrefix(scope+"."+name, ".") }
