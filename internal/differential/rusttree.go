package main

import (
	"slices"
	"strconv"
	"strings"
)

// A rustNode is a node or token of rust-analyzer's tree.
type rustNode struct {
	Type, Kind string
	Start, End [3]int // an offset, a line and a column
	Children   []*rustNode
}

func (n *rustNode) child(kinds ...string) *rustNode {
	if i := slices.IndexFunc(n.Children, func(c *rustNode) bool { return slices.Contains(kinds, c.Kind) }); i >= 0 {
		return n.Children[i]
	}
	return nil
}

type rustTree struct {
	source  string
	statics map[string]bool // those at the top of the file, which no local variable can hide
}

// A rustPlace is where in a file a node is.
type rustPlace struct {
	scope string
	named bool // items here are symbols
}

func newRustTree(source string, root *rustNode) rustTree {
	t := rustTree{source: strings.ReplaceAll(source, "\r\n", "\n"), statics: map[string]bool{}}
	for _, item := range root.Children {
		if item.Kind == "STATIC" {
			t.statics[t.text(item.child("NAME"))] = true
		}
	}
	return t
}

func (t rustTree) text(n *rustNode) string {
	if n == nil {
		return ""
	}
	return t.source[n.Start[0]:n.End[0]]
}

func (t rustTree) convert(n *rustNode, at rustPlace) *node {
	out := &node{Kind: n.Kind, Start: n.Start[0], End: n.End[0], Function: n.Kind == "FN"}
	if n.Type == "Token" {
		out.Kind = t.text(n)
		return out
	}
	switch n.Kind {
	case "FN", "STRUCT", "ENUM", "UNION", "TRAIT", "MODULE", "CONST", "STATIC", "TYPE_ALIAS", "VARIANT", "RECORD_FIELD", "MACRO_RULES":
		if at.named && (n.Kind != "MODULE" || n.child("ITEM_LIST") != nil) {
			at.scope = qualified(at.scope, strings.TrimPrefix(t.text(n.child("NAME")), "r#"))
			out.Name = at.scope
		}
	case "IMPL":
		at.scope = qualified(at.scope, t.implemented(n))
	case "BLOCK_EXPR":
		at.named = false
	case "BIN_EXPR":
		out.Writes = t.written(n)
	case "TOKEN_TREE":
		return t.tokenTree(n, out)
	}
	for _, c := range n.Children {
		if c.Kind != "WHITESPACE" && c.Kind != "COMMENT" && c.Kind != "COMMA" {
			out.Children = append(out.Children, t.convert(c, at))
		}
	}
	switch n.Kind {
	case "SOURCE_FILE", "ITEM_LIST", "ASSOC_ITEM_LIST", "EXTERN_ITEM_LIST", "RECORD_FIELD_LIST", "STMT_LIST", "MATCH_ARM_LIST":
		makeList(out)
	case "VARIANT_LIST":
		numberVariants(out.Children)
		makeList(out)
	case "MACRO_CALL":
		dropLastComma(out, t.text(n.child("PATH")) == "vec")
	case "META", "TOKEN_TREE_META":
		dropLastComma(out, t.text(n.child("PATH")) == "derive")
	}
	return out
}

// makeList moves a node's items into a list, behind the inner attributes that
// govern them.
func makeList(out *node) {
	list := &node{Kind: "items", List: true}
	var governing []*node
	for _, c := range out.Children {
		leads := !slices.ContainsFunc(list.Children, func(item *node) bool { return item.Kind != "ATTR" })
		if leads && governs(c) {
			governing = append(governing, c)
		} else if c.Kind != "{" && c.Kind != "}" {
			list.Children = append(list.Children, c)
		}
	}
	out.Kind = ""
	out.Children = append(governing, list)
}

// governs reports whether n is an inner attribute, and not one about lints or documentation.
func governs(n *node) bool {
	const bang, meta = 1, 3 // among # ! [ meta ]
	if n.Kind != "ATTR" || len(n.Children) <= meta || n.Children[bang].Kind != "!" {
		return false
	}
	name := n.Children[meta]
	for len(name.Children) > 0 {
		name = name.Children[0]
	}
	return !slices.Contains([]string{"allow", "deny", "doc", "expect", "forbid", "warn"}, name.Kind)
}

func numberVariants(list []*node) {
	base := ""
	offset := 0
	for _, variant := range list {
		if slices.ContainsFunc(variant.Children, func(c *node) bool { return c.Kind == "=" }) {
			base = variant.Children[len(variant.Children)-1].sum()
			offset = 0
		}
		variant.Value = base + strconv.Itoa(offset)
		offset++
	}
}

// tokenTree joins the characters of an operator, which the tree lists one by one.
func (t rustTree) tokenTree(n *rustNode, out *node) *node {
	const operators = " :: -> => == != <= >= && || += -= *= /= %= ^= &= |= << >> .. ..= ... <<= >>= "
	var last *node
	for _, c := range n.Children {
		switch {
		case c.Kind == "WHITESPACE", c.Kind == "COMMENT":
		case last != nil && last.End == c.Start[0] && c.Type == "Token" && strings.Contains(operators, " "+last.Kind+t.text(c)+" "):
			last.Kind += t.text(c)
			last.End = c.End[0]
		default:
			last = t.convert(c, rustPlace{})
			out.Children = append(out.Children, last)
		}
	}
	return out
}

// dropLastComma does so for the two macros that rustfmt knows to ignore one.
func dropLastComma(call *node, ignored bool) {
	for _, tree := range call.Children {
		if last := len(tree.Children) - 2; ignored && tree.Kind == "TOKEN_TREE" && last >= 0 && tree.Children[last].Kind == "," {
			tree.Children = slices.Delete(tree.Children, last, last+1)
		}
	}
}

// implemented returns the last name of the type that an impl is for.
func (t rustTree) implemented(impl *rustNode) string {
	var typ *rustNode
	for _, c := range impl.Children {
		if strings.HasSuffix(c.Kind, "_TYPE") {
			typ = c
		}
	}
	for _, kinds := range [][]string{{"PATH_TYPE"}, {"PATH"}, {"PATH_SEGMENT"}, {"NAME_REF"}} {
		if typ != nil && typ.child(kinds...) != nil {
			typ = typ.child(kinds...)
		}
	}
	return t.text(typ)
}

func (t rustTree) written(binary *rustNode) []string {
	if binary.child("EQ", "PLUSEQ", "MINUSEQ", "STAREQ", "SLASHEQ", "PIPEEQ", "AMPEQ") == nil {
		return nil
	}
	return t.targets(binary.Children[0])
}

func (t rustTree) targets(n *rustNode) (names []string) {
	switch n.Kind {
	case "PATH_EXPR":
		if name := strings.TrimPrefix(t.text(n), "self::"); t.statics[name] {
			return []string{name}
		}
	case "INDEX_EXPR", "FIELD_EXPR":
		return t.targets(n.Children[0])
	case "TUPLE_EXPR", "PAREN_EXPR":
		for _, c := range n.Children {
			names = append(names, t.targets(c)...)
		}
	}
	return names
}
