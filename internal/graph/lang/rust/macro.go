//go:build cgo

package rust

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// tokens is the inside of a token tree.
type tokens []syntax.Node

func tokensOf(tree syntax.Node) (t tokens) {
	for n := range tree.All() {
		if !n.IsExtra() {
			t = append(t, n)
		}
	}
	if len(t) < 2 {
		return nil
	}
	return t[1 : len(t)-1]
}

func (t tokens) node(i int) syntax.Node {
	if i < 0 || i >= len(t) {
		return syntax.Node{}
	}
	return t[i]
}

func (t tokens) at(i int) string   { return t.node(i).Text() }
func (t tokens) kind(i int) string { return t.node(i).Kind() }

// parenthesized reports whether token i is a list of arguments.
func (t tokens) parenthesized(i int) bool {
	return t.kind(i) == "token_tree" && strings.HasPrefix(t.at(i), "(")
}

// declares reports whether the name at i, which has a value or a type after it,
// is a new variable.
func (t tokens) declares(i int) bool {
	before := t.at(i - 1)
	return before == "let" || before == "mut" || t.at(i+1) == ":" && (before == "|" || t.at(i+3) == "|")
}

// pastTurbofish returns the index after the ::<…> at i, if there is one.
func (t tokens) pastTurbofish(i int) int {
	if t.at(i) != "::" || t.at(i+1) != "<" {
		return i
	}
	depth := 0
	for j := i + 1; j < min(len(t), i+64); j++ {
		if !t[j].Named() && t.at(j) != "->" {
			depth += strings.Count(t.at(j), "<") - strings.Count(t.at(j), ">")
			if depth <= 0 {
				return j + 1
			}
		}
	}
	return i
}

func (w *walker) macroDefinition(n syntax.Node) {
	w.declare(nominal.Macro, w.globalIf("macro_export"), lang.Function, n, syntax.Node{})
	for rule := range n.Children() {
		if !w.Outlining {
			w.cratePaths(rule.Field("right"))
		}
	}
}

// cratePaths finds the paths from $crate in a macro's definition. Any other name
// there gets its meaning where the macro is used.
func (w *walker) cratePaths(tree syntax.Node) {
	t := tokensOf(tree)
	for i, n := range t {
		if n.Kind() == "token_tree" || n.Kind() == "token_repetition" {
			w.cratePaths(n)
		} else if (n.Text() == "$crate" || n.Text() == "crate") && t.at(i+1) == "::" {
			x, name, end := w.tokenPath(t, i)
			if t.at(end) == "!" {
				w.Name(x, name, nominal.Macro)
			} else {
				w.Name(x, name, operand)
			}
		}
	}
}

// macroValue walks a macro's arguments, and returns the type of its result if
// it is one of the well-known.
func (w *walker) macroValue(name string, args syntax.Node) *nominal.Expr {
	switch x := w.scan(args); name {
	case "ready", "assert_ready":
		return w.Implied(x, "Ready")
	case "try", "assert_ok":
		return w.Implied(x, "Continue")
	case "pin", "dbg":
		return x
	case "vec":
		return w.Builtin("Vec", x)
	case "format":
		return w.Builtin("String")
	}
	return nil
}

// scan picks the paths and calls out of a token tree, and returns the first.
func (w *walker) scan(tree syntax.Node) (first *nominal.Expr) {
	defer w.Leave(w.Here())
	t := tokensOf(tree)
	variable := ""
	for i := 0; i < len(t); {
		if t.kind(i) == "identifier" && (t.at(i+1) == "=" || t.at(i+1) == ":") {
			if t.declares(i) {
				variable = t.at(i)
			}
			i += 2
			continue
		}
		x, end := w.operand(t, i)
		x, end = w.suffixes(t, end, x)
		if x != nil && variable != "" {
			w.Bind(variable, x)
			variable = ""
		}
		if first == nil {
			first = x
		}
		i = end
	}
	return first
}

// operand reads the start of an expression, and returns the index after it.
func (w *walker) operand(t tokens, i int) (x *nominal.Expr, end int) {
	switch t.kind(i) {
	case "token_tree":
		return w.scan(t[i]), i + 1
	case "string_literal":
		return w.Builtin("str"), i + 1
	case "identifier", "self", "crate", "super":
	default:
		return nil, i + 1
	}
	defer w.At(w.At(t[i].Line()))
	x, name, end := w.tokenPath(t, i)
	switch v := w.Variable(name); {
	case t.at(i-1) == "fn":
		return nil, end
	case t.at(end) == "!" && t.kind(end+1) == "token_tree":
		w.Name(x, name, nominal.Macro)
		return w.macroValue(name, t[end+1]), end + 2
	case x == nil && v != nil:
		return v, end
	case t.parenthesized(end):
		return w.pathCall(x, name, w.tokenArguments(t[end])), end + 1
	case !isBinding(name) && strings.HasPrefix(t.at(end), "{") && tokensOf(t[end]).startsWithField():
		return w.tokenLiteral(w.Name(x, name, constructor), t[end]), end + 1
	case x == nil && isBinding(name):
		return nil, end
	}
	return w.Name(x, name, operand), end
}

// startsWithField tells the inside of a struct literal from that of a block.
func (t tokens) startsWithField() bool { return t.at(1) == ":" || t.at(1) == "," }

// items splits a list at its commas. It reports false if a comma might be a
// closure's or a type's, or if an item may stand for several.
func (t tokens) items() (items []tokens, ok bool) {
	start := 0
	for i := range t {
		switch t.at(i) {
		case "|", "<", "$", "#", "..", "...", "=>", ";":
			return nil, false
		case ",":
			items = append(items, t[start:i])
			start = i + 1
		}
	}
	if start < len(t) {
		items = append(items, t[start:])
	}
	return items, !slices.ContainsFunc(items, func(item tokens) bool { return len(item) == 0 })
}

// tokenArguments walks the arguments of a call, of which only the number is known, if that.
func (w *walker) tokenArguments(tree syntax.Node) nominal.Expr {
	w.scan(tree)
	items, ok := tokensOf(tree).items()
	if !ok {
		return nominal.Expr{Mode: nominal.AnyArgs}
	}
	return nominal.Expr{Mode: nominal.Unordered, Args: make([]*nominal.Expr, len(items))}
}

// tokenLiteral walks the fields of a struct literal or pattern.
func (w *walker) tokenLiteral(typ *nominal.Expr, tree syntax.Node) *nominal.Expr {
	w.scan(tree)
	items, ok := tokensOf(tree).items()
	if !ok {
		return typ
	}
	literal := nominal.Expr{Op: nominal.Literal, X: typ}
	for _, item := range items {
		if len(item) > 1 && item.at(1) != ":" {
			return typ
		}
		part := w.part(nil, typ, ident(item[0]))
		part.Line = item[0].Line()
		literal.Args = append(literal.Args, part)
	}
	w.Add(literal)
	return typ
}

// tokenPath reads a path, and returns its qualifier and last name.
func (w *walker) tokenPath(t tokens, i int) (x *nominal.Expr, name string, end int) {
	for {
		name = strings.TrimPrefix(ident(t[i]), "$")
		end = t.pastTurbofish(i + 1)
		if t.at(end) != "::" || t.kind(end+1) != "identifier" && t.kind(end+1) != "super" && t.at(end+1) != "default" {
			return x, name, end
		}
		i = end + 1
		if name == "Self" {
			x = w.this()
		} else {
			x = w.Name(x, name, nominal.Types)
		}
	}
}

// suffixes reads the fields, method calls, awaits and question marks that follow x.
func (w *walker) suffixes(t tokens, i int, x *nominal.Expr) (*nominal.Expr, int) {
	for {
		name := ident(t.node(i + 1))
		args := t.pastTurbofish(i + 2)
		switch {
		case t.at(i) == "?":
			x = w.Implied(x, "Continue")
			i = i + 1
		case x != nil && t.kind(i) == "token_tree" && strings.HasPrefix(t.at(i), "["):
			w.scan(t[i])
			x = w.Implied(x, "Element")
			i = i + 1
		case t.at(i) != "." || name == "":
			return x, i
		case name == "await":
			x = w.await(x)
			i = i + 2
		case t.parenthesized(args):
			x = w.method(x, name, w.tokenArguments(t[args]))
			i = args + 1
		default:
			x = w.Name(w.Known(x), name, nominal.Value)
			i = i + 2
		}
	}
}
