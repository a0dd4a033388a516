//go:build cgo

package rust

import (
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

const (
	// constructor is what the path in a pattern or a struct literal may mean.
	constructor = nominal.Type | nominal.Variant | nominal.Alias
	// operand is what a path in an expression may mean.
	operand = constructor | nominal.Func | nominal.Value
)

// code walks a node that declares no symbol.
func (w *walker) code(n syntax.Node) {
	if !w.Outlining {
		w.expr(n)
	}
}

// expr walks an expression or a statement, and returns its type.
func (w *walker) expr(n syntax.Node) *nominal.Expr {
	defer w.At(w.At(n.Line()))
	switch n.Kind() {
	case "identifier", "self":
		if v := w.Variable(ident(n)); v != nil {
			return v
		}
		return w.path(n, operand)
	case "scoped_identifier", "generic_function":
		return w.path(n, operand)
	case "field_expression":
		x := w.Known(w.expr(n.Field("value")))
		w.At(n.Field("field").Line())
		return w.Name(x, ident(n.Field("field")), nominal.Value)
	case "call_expression":
		return w.call(n)
	case "macro_invocation":
		w.path(n.Field("macro"), nominal.Macro)
		return w.macroValue(typeName(n.Field("macro")), n.Child("token_tree"))
	case "struct_expression":
		return w.structLiteral(n)
	case "closure_expression":
		return w.closure(n)
	case "block":
		return w.block(n)
	case "async_block":
		return w.Builtin("Future", w.expr(n.Last()))
	case "await_expression":
		return w.await(w.expr(n.First()))
	case "try_expression":
		return w.Implied(w.expr(n.First()), "Continue")
	case "index_expression":
		x := w.expr(n.First())
		index := n.Last()
		w.expr(index)
		if index.Kind() == "range_expression" {
			return x
		}
		return w.Implied(x, "Element")
	case "unary_expression":
		x := w.expr(n.Last())
		if n.Child("*").Exists() {
			w.operator(x, "deref")
		}
		return x
	case "reference_expression", "parenthesized_expression", "unsafe_block", "const_block", "else_clause":
		return w.expr(n.Last())
	case "type_cast_expression":
		w.expr(n.Field("value"))
		return w.typ(n.Field("type"))
	case "tuple_expression":
		return w.Builtin("Tuple", w.list(n)...)
	case "array_expression":
		return w.Builtin("Slice", first(w.list(n)))
	case "binary_expression", "compound_assignment_expr":
		return w.binary(n)
	case "string_literal", "raw_string_literal":
		return w.Builtin("str")
	case "if_expression":
		outer := w.Here()
		w.expr(n.Field("condition"))
		then := w.expr(n.Field("consequence"))
		w.Leave(outer)
		return w.either(then, w.expr(n.Field("alternative")))
	case "match_expression":
		return w.match(n)
	case "let_declaration", "let_condition":
		value := w.expr(n.Field("value"))
		w.expr(n.Field("alternative"))
		if t := w.typ(n.Field("type")); t != nil {
			value = w.Expect(t, value)
		}
		w.pattern(n.Field("pattern"), value)
	case "for_expression":
		defer w.Leave(w.Here())
		iterator := w.expr(n.Field("value"))
		w.operator(iterator, "next")
		w.pattern(n.Field("pattern"), w.Implied(iterator, "Item"))
		w.expr(n.Field("body"))
	case "while_expression":
		defer w.Leave(w.Here())
		w.list(n)
	case "expression_statement":
		value := w.expr(n.First())
		if !n.Child(";").Exists() {
			return value
		}
	case "label", "attribute_item", "inner_attribute_item":
	default:
		w.list(n)
	}
	return nil
}

// operator adds the call of a trait's method that some syntax stands for.
func (w *walker) operator(x *nominal.Expr, method string, args ...*nominal.Expr) *nominal.Expr {
	if x == nil {
		return nil
	}
	return w.Add(nominal.Expr{Op: nominal.Method, Mode: nominal.Certain, X: x, Name: method, Sorts: nominal.Func, Args: args})
}

func (w *walker) await(future *nominal.Expr) *nominal.Expr {
	w.operator(future, "poll", nil)
	return w.Implied(future, "Output")
}

func (w *walker) binary(n syntax.Node) *nominal.Expr {
	left := w.expr(n.Field("left"))
	right := w.expr(n.Field("right"))
	symbol, assigns := strings.CutSuffix(n.Field("operator").Kind(), "=")
	i := strings.Index("+-*/%&|^", symbol)
	if len(symbol) != 1 || i < 0 {
		return w.Builtin("bool")
	}
	method := [...]string{"add", "sub", "mul", "div", "rem", "bitand", "bitor", "bitxor"}[i]
	if assigns {
		method += "_assign"
	}
	return w.operator(left, method, right)
}

func (w *walker) list(n syntax.Node) (items []*nominal.Expr) {
	for c := range n.Children() {
		if c.Kind() != "attribute_item" {
			items = append(items, w.expr(c))
		}
	}
	return items
}

func (w *walker) either(options ...*nominal.Expr) *nominal.Expr {
	var known []*nominal.Expr
	for _, e := range options {
		if e != nil {
			known = append(known, e)
		}
	}
	if len(known) < 2 {
		return first(known)
	}
	return w.Add(nominal.Expr{Op: nominal.Either, Args: known})
}

func (w *walker) block(n syntax.Node) (last *nominal.Expr) {
	defer w.Leave(w.Here())
	for c := range n.Children() {
		if isItem(c) {
			w.Enter(nominal.Block, "", 0)
			break
		}
	}
	for c := range n.Children() {
		if isItem(c) {
			w.item(c, syntax.Node{})
		} else {
			last = w.expr(c)
		}
	}
	return last
}

func isItem(n syntax.Node) bool {
	kind := n.Kind()
	return kind == "use_declaration" || kind == "macro_definition" || strings.HasSuffix(kind, "_item") && !strings.HasSuffix(kind, "attribute_item")
}

func (w *walker) call(n syntax.Node) *nominal.Expr {
	callee := n.Field("function")
	method := callee
	generics := callee.Field("type_arguments")
	if callee.Kind() == "generic_function" {
		method = callee.First()
	}
	switch kind := method.Kind(); {
	case kind == "field_expression":
		x := w.expr(method.Field("value"))
		w.At(method.Field("field").Line())
		return w.method(x, ident(method.Field("field")), nominal.Expr{TypeArgs: w.types(generics), Args: w.list(n.Field("arguments"))})
	case kind == "scoped_identifier" || kind == "identifier" && w.Variable(ident(method)) == nil:
		x, name, typeArgs := w.split(callee)
		return w.pathCall(x, name, nominal.Expr{TypeArgs: typeArgs, Args: w.list(n.Field("arguments"))})
	}
	return w.Add(nominal.Expr{Op: nominal.Apply, X: w.expr(callee), Args: w.list(n.Field("arguments"))})
}

// method adds the call x.name(…), given its arguments.
func (w *walker) method(x *nominal.Expr, name string, call nominal.Expr) *nominal.Expr {
	// What pin-project generates has the same fields as the struct.
	if name == "project" && len(call.Args) == 0 {
		w.Add(nominal.Expr{Op: nominal.Method, X: w.Known(x), Name: name, Sorts: nominal.Func})
		return x
	}
	call.Op = nominal.Method
	call.X = w.Known(x)
	call.Name = name
	call.Sorts = nominal.Func
	return w.Add(call)
}

// pathCall adds the call x::name(…), given its arguments.
func (w *walker) pathCall(x *nominal.Expr, name string, call nominal.Expr) *nominal.Expr {
	if x == nil && name == "Self" {
		return w.this()
	}
	call.Op = nominal.Call
	call.X = x
	call.Name = name
	call.Sorts = operand
	return w.Add(call)
}

func (w *walker) structLiteral(n syntax.Node) *nominal.Expr {
	t := w.Known(w.path(n.Field("name"), constructor))
	literal := nominal.Expr{Op: nominal.Literal, X: t}
	for field := range n.Field("body").Children() {
		name := field.Field("field")
		value := field.Last()
		if field.Kind() == "shorthand_field_initializer" {
			name = value
		}
		w.expr(value)
		if name.Exists() {
			literal.Args = append(literal.Args, w.part(nil, t, ident(name)))
			literal.Args[len(literal.Args)-1].Line = field.Line()
		}
	}
	if !n.Field("body").Child("base_field_initializer").Exists() {
		w.Add(literal)
	}
	return t
}

func (w *walker) part(whole, constructor *nominal.Expr, field string) *nominal.Expr {
	return w.Add(nominal.Expr{Op: nominal.Part, X: whole, Args: []*nominal.Expr{constructor}, Name: field, Sorts: nominal.Value, Relation: lang.Uses})
}

func (w *walker) closure(n syntax.Node) *nominal.Expr {
	defer w.Leave(w.Here())
	lambda := nominal.Expr{Op: nominal.Lambda}
	for p := range n.Field("parameters").All() {
		if !p.Named() && p.Kind() != "_" || p.IsExtra() {
			continue
		}
		var t *nominal.Expr
		if p.Kind() == "parameter" {
			t = w.typ(p.Field("type"))
			p = p.Field("pattern")
		}
		if t == nil {
			t = w.Add(nominal.Expr{Op: nominal.Param})
		}
		w.pattern(p, t)
		lambda.Args = append(lambda.Args, t)
	}
	lambda.X = w.either(w.typ(n.Field("return_type")), w.expr(n.Field("body")))
	return w.Add(lambda)
}

func (w *walker) match(n syntax.Node) *nominal.Expr {
	subject := w.expr(n.Field("value"))
	var arms []*nominal.Expr
	for arm := range n.Field("body").Children() {
		outer := w.Here()
		pattern := arm.Field("pattern")
		if guard := pattern.Field("condition"); guard != pattern.First() {
			w.pattern(pattern.First(), subject)
		}
		w.expr(pattern.Field("condition"))
		arms = append(arms, w.expr(arm.Field("value")))
		w.Leave(outer)
	}
	return w.either(arms...)
}

// isBinding tells a new variable from a constant or a variant, by convention.
func isBinding(name string) bool { return name != "" && (name[0] < 'A' || name[0] > 'Z') }

// pattern binds the variables in a pattern that a value is matched against.
func (w *walker) pattern(n syntax.Node, value *nominal.Expr) {
	switch n.Kind() {
	case "identifier", "self":
		if isBinding(ident(n)) {
			w.Bind(ident(n), value)
		} else {
			w.path(n, operand)
		}
	case "scoped_identifier", "generic_pattern", "macro_invocation":
		w.expr(n)
	case "tuple_pattern":
		w.positions(n, func(i string) *nominal.Expr { return w.Implied(value, i) })
	case "tuple_struct_pattern":
		w.tupleStructPattern(n, value)
	case "struct_pattern":
		w.structPattern(n, value)
	case "slice_pattern":
		value = w.Implied(value, "Element")
		fallthrough
	default:
		for c := range n.Children() {
			w.pattern(c, value)
		}
	}
}

func (w *walker) tupleStructPattern(n syntax.Node, value *nominal.Expr) {
	defer w.At(w.At(n.Line()))
	literal := nominal.Expr{Op: nominal.Literal, X: w.Known(w.path(n.Field("type"), constructor))}
	w.positions(n, func(i string) *nominal.Expr {
		part := w.part(value, literal.X, i)
		literal.Args = append(literal.Args, part)
		return part
	})
	if !n.Child("remaining_field_pattern").Exists() {
		w.Add(literal)
	}
}

func (w *walker) structPattern(n syntax.Node, value *nominal.Expr) {
	defer w.At(w.At(n.Line()))
	literal := nominal.Expr{Op: nominal.Literal, X: w.Known(w.path(n.Field("type"), constructor))}
	for field := n.Field("type").Next(); field.Exists(); field = field.Next() {
		name := field.Field("name")
		if !name.Exists() {
			continue
		}
		part := w.part(value, literal.X, ident(name))
		part.Line = name.Line()
		literal.Args = append(literal.Args, part)
		if name.Kind() == "shorthand_field_identifier" {
			w.Bind(ident(name), part)
		} else {
			w.pattern(field.Field("pattern"), part)
		}
	}
	if !n.Child("remaining_field_pattern").Exists() {
		w.Add(literal)
	}
}

// positions matches the patterns of a tuple. After a .. their places are not known.
func (w *walker) positions(n syntax.Node, field func(string) *nominal.Expr) {
	i := 0
	known := true
	for c := range n.All() {
		switch {
		case c.Kind() == ",":
			i++
		case c.Kind() == "remaining_field_pattern":
			known = false
		case !c.Named() && c.Kind() != "_" || c.IsExtra() || c.Role() == "type":
		case known:
			w.pattern(c, field(strconv.Itoa(i)))
		default:
			w.pattern(c, nil)
		}
	}
}
