//go:build cgo

package rust

import (
	"bytes"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// A disguise makes the grammar read a macro's body as items, by overwriting
// "cfg_rt! {" with "mod aaa {".
type disguise struct {
	start, end int         // of the text before the body
	body       syntax.Node // a token tree
}

// parse returns a tree in which macros that wrap items are modules.
func parse(src []byte) (*syntax.Tree, error) {
	tree, err := parser.Parse(src)
	if err != nil {
		return nil, err
	}
	list := findDisguises(tree.Root(), nil)
	// A body that only starts like an item shows as an error, and is given up.
	// An error within one of its functions is no reason for that.
	for tries := 0; len(list) > 0 && tries < 3; tries++ {
		standIn := bytes.Clone(src)
		for _, d := range list {
			d.apply(standIn)
		}
		second, err := parser.ParseAs(src, standIn)
		if err != nil {
			return nil, err
		}
		before := len(list)
		stray := false
		for bad := range second.Root().Errors() {
			body := outermostBody(bad)
			stray = stray || !body.Exists()
			list = slices.DeleteFunc(list, func(d disguise) bool {
				return d.start <= bad.End() && bad.Start() <= d.body.End() && body.Start() <= d.start
			})
		}
		if len(list) == before {
			if stray && !tree.Root().HasError() {
				break
			}
			return second, nil
		}
	}
	return tree, nil
}

// outermostBody returns the body of the outermost function around n, if any.
func outermostBody(n syntax.Node) (body syntax.Node) {
	for ; n.Exists(); n = n.Parent() {
		if n.Role() == "body" && n.Parent().Kind() == "function_item" {
			body = n
		}
	}
	return body
}

// findDisguises appends those for the macros that stand among the items in n.
func findDisguises(n syntax.Node, list []disguise) []disguise {
	for c := range n.Children() {
		switch c.Kind() {
		case "macro_invocation":
			list = addDisguise(list, c.Start(), c.Child("!").End(), c.Child("token_tree"))
		case "expression_statement", "mod_item", "impl_item", "trait_item", "declaration_list", "function_item", "block":
			list = findDisguises(c, list)
		}
	}
	return list
}

func addDisguise(list []disguise, start, end int, body syntax.Node) []disguise {
	inner := tokensOf(body)
	branches := inner.at(0) == "if" && inner.at(1) == "#" // as in cfg_if!
	if end-start < len("mod a") {
		end = body.Start()
	}
	if end-start < len("mod a") || !branches && !inner.startItem() {
		return list
	}
	list = append(list, disguise{start: start, end: end, body: body})
	if !branches {
		return nestedDisguises(list, inner)
	}
	from := 0
	for i, t := range inner {
		if strings.HasPrefix(t.Text(), "{") && i > from {
			list = append(list, disguise{start: inner[from].Start(), end: t.Start(), body: t})
			from = i + 1
			list = nestedDisguises(list, tokensOf(t))
		}
	}
	return list
}

// nestedDisguises is findDisguises for items that are still tokens.
func nestedDisguises(list []disguise, t tokens) []disguise {
	for i, n := range t {
		if n.Kind() != "token_tree" {
			continue
		}
		if t.at(i-1) != "!" || t.kind(i-2) != "identifier" {
			if t.at(i-2) != "!" { // not the body of a macro_rules
				list = nestedDisguises(list, tokensOf(n))
			}
			continue
		}
		first := i - 2
		for t.at(first-1) == "::" && first >= 2 {
			first -= 2
		}
		list = addDisguise(list, t[first].Start(), t[i-1].End(), n)
	}
	return list
}

func (t tokens) startItem() bool {
	switch t.at(0) {
	case "#", "pub", "fn", "use", "mod", "impl", "struct", "enum", "trait", "type", "static", "const", "extern", "macro_rules":
		return true
	case "async", "unsafe":
		return t[1:].startItem()
	}
	i := 1
	for t.at(i) == "::" {
		i += 2
	}
	return t.at(i) == "!" && t.kind(i+1) == "token_tree" && tokensOf(t[i+1]).startItem()
}

func (d disguise) apply(src []byte) {
	if d.end-d.start < len("mod a") {
		return
	}
	// Line breaks stay, since nodes take their lines from the stand-in.
	filler := byte('a')
	for i := d.start + copy(src[d.start:], "mod "); i < d.end; i++ {
		if src[i] == '\n' {
			filler = ' '
		} else {
			src[i] = filler
		}
	}
	t := tokensOf(d.body)
	end := d.body.End()
	if end-d.body.Start() < 2 {
		return
	}
	src[d.body.Start()] = '{'
	src[end-1] = '}'
	// In thread_local!(static A: T = x); the last item lacks its semicolon.
	if last := t.node(len(t) - 1); last.Exists() && last.Text() != ";" {
		if end < len(src) && src[end] == ';' {
			copy(src[end-1:], ";}")
		} else if src[end-2] == ' ' {
			src[end-2] = ';'
		}
	}
	for i, n := range t {
		if n.Text() == "ref" && t.at(i-1) == "static" { // as in lazy_static!
			copy(src[n.Start():], "mut")
		}
	}
}

// disguisedMacro returns the text before the body, if n is not really a module.
func disguisedMacro(n syntax.Node) (heading string, ok bool) {
	body := n.Field("body")
	if !body.Exists() {
		return "", false
	}
	heading, ok = strings.CutSuffix(strings.TrimSpace(n.Text()[:body.Start()-n.Start()]), "!")
	return strings.TrimSpace(heading), ok || n.Child("mod").Text() != "mod"
}

// itemMacro walks a disguised macro, or one branch of a cfg_if!.
func (w *walker) itemMacro(n syntax.Node, heading string) {
	// The macro is not expanded, so only its name says whether it is the fallback.
	if strings.Contains(heading, "not_") || strings.Contains(heading, "windows") {
		w.Flags |= nominal.Unusual
	}
	if !strings.HasPrefix(heading, "if ") && !strings.HasPrefix(heading, "else") {
		var x *nominal.Expr
		names := strings.Split(heading, "::")
		for _, name := range names[:len(names)-1] {
			x = w.Name(x, name, nominal.Types)
		}
		w.Name(x, names[len(names)-1], nominal.Macro)
	}
	w.within(n)
}
