//go:build cgo

package csharp

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

const (
	// operand is what a name in an expression may mean.
	operand = nominal.Value | nominal.Func | nominal.Types
	// The library's names for what foreach and await take from a value.
	element = "__element"
	awaited = "__awaited"
)

// code walks a node that declares no symbol.
func (w *walker) code(n syntax.Node) {
	if !w.Outlining {
		w.expr(n)
	}
}

func (w *walker) children(n syntax.Node) {
	for c := range n.Children() {
		w.expr(c)
	}
}

// expr walks an expression or a statement, and returns its type.
func (w *walker) expr(n syntax.Node) *nominal.Expr {
	defer w.At(w.At(n.Line()))
	switch n.Kind() {
	case "identifier":
		if v := w.Variable(ident(n)); v != nil || n.Text() == "_" {
			return v
		}
		return w.name(nil, n, operand)
	case "generic_name":
		return w.name(nil, n, operand)
	case "member_access_expression", "conditional_access_expression":
		x, name := w.access(n)
		if name.Kind() == "element_binding_expression" {
			return w.invoke(nominal.Expr{Op: nominal.Call, X: x, Name: indexer, Sorts: nominal.Func}, name)
		}
		return w.name(x, name, operand)
	case "invocation_expression":
		return w.call(n)
	case "element_access_expression":
		return w.invoke(nominal.Expr{Op: nominal.Call, X: w.receiver(n.Field("expression")), Name: indexer, Sorts: nominal.Func}, n.Field("subscript"))
	case "this":
		return w.Add(nominal.Expr{Op: nominal.This})
	case "base":
		return w.Add(nominal.Expr{Op: nominal.Super})
	case "object_creation_expression":
		return w.create(w.Known(w.typ(n.Field("type"))), n)
	case "implicit_object_creation_expression":
		return w.create(nil, n)
	case "constructor_initializer":
		which := n.Child("base")
		if !which.Exists() {
			which = n.Child("this")
		}
		w.invoke(nominal.Expr{Op: nominal.New, X: w.receiver(which)}, n.Child("argument_list"))
	case "array_creation_expression":
		t := w.typ(n.Field("type"))
		w.initialize(t, n.Child("initializer_expression"))
		return t
	case "implicit_array_creation_expression":
		return w.Builtin("Array", w.either(n.First()))
	case "with_expression":
		x := w.receiver(n.First())
		for c := n.First().Next(); c.Exists(); c = c.Next() {
			w.Expect(w.name(x, c.First(), nominal.Value), w.expr(c.Last()))
		}
		return x
	case "anonymous_object_creation_expression":
		for c := range n.Children() {
			if !assigned(c) {
				w.expr(c)
			}
		}
	case "lambda_expression", "anonymous_method_expression":
		return w.lambda(n)
	case "assignment_expression":
		if left := n.Field("left"); left.Kind() == "tuple_expression" || left.Kind() == "declaration_expression" {
			w.destructure(left, w.expr(n.Field("right")))
			return nil
		}
		return w.Expect(w.expr(n.Field("left")), w.expr(n.Field("right")))
	case "cast_expression":
		return w.Expect(w.typ(n.Field("type")), w.expr(n.Field("value")))
	case "as_expression":
		w.expr(n.Field("left"))
		return w.typ(n.Field("right"))
	case "default_expression", "type_pattern":
		return w.typ(n.Field("type"))
	case "typeof_expression":
		w.typ(n.Field("type"))
		return w.Builtin("Type")
	case "await_expression":
		return w.Implied(w.expr(n.First()), awaited)
	case "parenthesized_expression", "postfix_unary_expression", "prefix_unary_expression", "arrow_expression_clause", "checked_expression", "ref_expression":
		return w.expr(n.First())
	case "argument":
		return w.expr(n.Last())
	case "conditional_expression":
		w.expr(n.Field("condition"))
		return w.Add(nominal.Expr{Op: nominal.Either, Args: []*nominal.Expr{w.expr(n.Field("consequence")), w.expr(n.Field("alternative"))}})
	case "switch_expression":
		return w.switchArms(n)
	case "binary_expression":
		return w.binary(n)
	case "tuple_expression":
		return w.Builtin("ValueTuple", w.list(n)...)
	case "qualified_name", "alias_qualified_name", "predefined_type", "nullable_type", "array_type", "tuple_type":
		return w.typ(n)
	case "attribute":
		w.attribute(n)
	case "interpolated_string_expression":
		w.children(n)
		return w.Builtin("String")
	case "string_literal", "verbatim_string_literal", "raw_string_literal":
		return w.Builtin("String")
	case "boolean_literal":
		return w.Builtin("Boolean")
	case "integer_literal":
		return w.Builtin("Int32")
	case "character_literal":
		return w.Builtin("Char")
	default:
		w.statement(n)
	}
	return nil
}

// assigned reports whether n is the name in "name = value".
func assigned(n syntax.Node) bool {
	after := false
	for c := range n.Parent().All() {
		if after && !c.IsExtra() {
			return c.Kind() == "="
		}
		after = after || c == n
	}
	return false
}

func (w *walker) receiver(n syntax.Node) *nominal.Expr { return w.Known(w.expr(n)) }

// access walks what stands before the dot in a.b or a?.b, and returns it with the rest.
func (w *walker) access(n syntax.Node) (x *nominal.Expr, name syntax.Node) {
	if n.Kind() == "member_access_expression" {
		return w.receiver(n.Field("expression")), n.Field("name")
	}
	name = n.Last()
	if name.Kind() == "member_binding_expression" {
		name = name.Field("name")
	}
	return w.receiver(n.Field("condition")), name
}

func (w *walker) call(n syntax.Node) *nominal.Expr {
	call := nominal.Expr{Op: nominal.Call, Sorts: nominal.Func | nominal.Value}
	callee := n.Field("function")
	switch kind := callee.Kind(); {
	case kind == "member_access_expression" || kind == "conditional_access_expression":
		call.X, callee = w.access(callee)
	case callee.Text() == "nameof":
		w.expr(n.Field("arguments"))
		return w.Builtin("String")
	case kind == "generic_name" || kind == "identifier" && w.Variable(ident(callee)) == nil:
	default:
		return w.invoke(nominal.Expr{Op: nominal.Apply, X: w.expr(callee)}, n.Field("arguments"))
	}
	call.Name, call.TypeArgs = w.split(callee)
	call.Line = callee.Line()
	return w.invoke(call, n.Field("arguments"))
}

// invoke adds a call with its arguments.
func (w *walker) invoke(call nominal.Expr, args syntax.Node) *nominal.Expr {
	var declared []*nominal.Expr
	for n := range args.Children() {
		if n.Field("name").Exists() {
			call.Mode |= nominal.Unordered
			call.Labels = append(call.Labels, ident(n.Field("name")))
		}
		var arg *nominal.Expr
		if out := n.Last(); out.Kind() == "declaration_expression" {
			arg = w.typ(out.Field("type"))
			if arg == nil {
				arg = w.Add(nominal.Expr{Op: nominal.Param})
				declared = append(declared, arg)
			}
			w.Bind(ident(out.Field("name")), arg)
		} else {
			arg = w.expr(out)
		}
		call.Args = append(call.Args, arg)
	}
	added := w.Add(call)
	for _, out := range declared {
		out.X = added
	}
	return added
}

func (w *walker) create(t *nominal.Expr, n syntax.Node) *nominal.Expr {
	created := w.invoke(nominal.Expr{Op: nominal.New, X: t}, n.Child("argument_list"))
	w.initialize(created, n.Child("initializer_expression"))
	return created
}

// initialize walks the braces that fill in a new object or collection.
func (w *walker) initialize(x *nominal.Expr, list syntax.Node) {
	for n := range list.Children() {
		if n.Kind() != "assignment_expression" {
			if item := w.expr(n); item != nil && item.Op == nominal.New {
				w.Expect(w.Implied(x, element), item)
			}
			continue
		}
		var target *nominal.Expr
		if left := n.Field("left"); left.Kind() == "identifier" {
			target = w.name(w.Known(x), left, nominal.Value)
		} else {
			w.expr(left)
		}
		if right := n.Field("right"); right.Kind() == "initializer_expression" {
			w.initialize(target, right)
		} else {
			w.Expect(target, w.expr(right))
		}
	}
}

func (w *walker) attribute(n syntax.Node) {
	t := w.Known(w.typ(n.Field("name")))
	if !strings.HasSuffix(t.Name, "Attribute") {
		t.Name += "Attribute"
	}
	for arg := range n.Child("attribute_argument_list").Children() {
		switch value := arg.Last(); {
		case value.Kind() == "assignment_expression":
			w.initialize(t, arg)
		case arg.Child("=").Exists():
			w.name(t, arg.First(), nominal.Value)
			fallthrough
		default:
			w.expr(value)
		}
	}
	w.Add(nominal.Expr{Op: nominal.New, Mode: nominal.AnyArgs, X: t})
}

func (w *walker) lambda(n syntax.Node) *nominal.Expr {
	defer w.Leave(w.Here())
	lambda := nominal.Expr{Op: nominal.Lambda}
	add := func(name syntax.Node, t *nominal.Expr) {
		if t == nil {
			t = w.Add(nominal.Expr{Op: nominal.Param})
		}
		w.Bind(ident(name), t)
		lambda.Args = append(lambda.Args, t)
	}
	params := n.Field("parameters")
	if params.Kind() == "implicit_parameter" {
		add(params, nil)
	}
	for p := range params.Children() {
		add(p.Field("name"), w.typ(p.Field("type")))
	}
	outer := w.result
	outerReturned := w.returned
	w.result = nil
	w.returned = nil
	lambda.X = w.expr(n.Last())
	if lambda.X == nil {
		lambda.X = w.returned
	}
	if has(n, "async") {
		lambda.X = w.Builtin("Task", lambda.X)
	}
	w.result = outer
	w.returned = outerReturned
	return w.Add(lambda)
}

func (w *walker) binary(n syntax.Node) *nominal.Expr {
	left := w.expr(n.Field("left"))
	right := w.expr(n.Field("right"))
	switch n.Field("operator").Kind() {
	case "==", "!=", "<", ">", "<=", ">=", "&&", "||":
		return w.Builtin("Boolean")
	case "??":
		w.Expect(left, right)
		return w.Add(nominal.Expr{Op: nominal.Either, Args: []*nominal.Expr{left, right}})
	case "-": // of two dates, for one, is not a date
		return nil
	}
	if right == w.Builtin("String") {
		return right
	}
	return left
}

func (w *walker) list(n syntax.Node) (items []*nominal.Expr) {
	for c := range n.Children() {
		items = append(items, w.expr(c))
	}
	return items
}

func (w *walker) either(n syntax.Node) *nominal.Expr {
	return w.Add(nominal.Expr{Op: nominal.Either, Args: w.list(n)})
}
