//go:build cgo

package java

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

const (
	// qualifier is what a name before a dot may mean.
	qualifier = nominal.Value | nominal.Types
	// element is the library's name for what a loop or an index takes from a collection.
	element = "$element"
)

// code walks nodes that declare no symbol.
func (w *walker) code(nodes ...syntax.Node) {
	for _, n := range nodes {
		if !w.Outlining {
			w.expr(n)
		}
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
		if v := w.Variable(n.Text()); v != nil {
			return v
		}
		return w.Name(nil, n.Text(), qualifier)
	case "this":
		return w.this()
	case "super":
		return w.Add(nominal.Expr{Op: nominal.Super})
	case "field_access":
		x := w.Known(w.expr(n.Field("object")))
		field := n.Field("field")
		if field.Kind() == "this" {
			return x
		}
		w.At(field.Line())
		return w.Name(x, field.Text(), qualifier)
	case "method_invocation":
		return w.call(n)
	case "method_reference":
		w.methodReference(n)
	case "object_creation_expression":
		if outer := n.First(); outer.Start() == n.Start() { // outer.new Inner()
			return w.create(w.Name(w.Known(w.expr(outer)), n.Field("type").Text(), nominal.Type), n.Field("arguments"), n.Child("class_body"))
		}
		return w.create(w.typ(n.Field("type")), n.Field("arguments"), n.Child("class_body"))
	case "explicit_constructor_invocation":
		w.expr(n.Field("object"))
		w.create(w.expr(n.Field("constructor")), n.Field("arguments"), syntax.Node{})
	case "lambda_expression":
		return w.lambda(n)
	case "cast_expression":
		return w.Expect(w.typ(n.Field("type")), w.expr(n.Field("value")))
	case "assignment_expression":
		return w.Expect(w.expr(n.Field("left")), w.expr(n.Field("right")))
	case "parenthesized_expression", "unary_expression", "update_expression":
		return w.expr(n.First())
	case "ternary_expression":
		w.expr(n.Field("condition"))
		return w.Add(nominal.Expr{Op: nominal.Either, Args: []*nominal.Expr{w.expr(n.Field("consequence")), w.expr(n.Field("alternative"))}})
	case "binary_expression":
		return w.binary(n)
	case "array_access":
		w.expr(n.Field("index"))
		return w.Implied(w.expr(n.Field("array")), element)
	case "array_creation_expression":
		t := w.typ(n.Field("type"))
		for c := n.Field("type").Next(); c.Exists(); c = c.Next() {
			w.expr(c)
			t = w.dimensions(t, c)
		}
		return t
	case "class_literal":
		return w.Builtin("Class", w.typ(n.First()))
	case "annotation", "marker_annotation":
		w.annotation(n)
	case "type_identifier", "scoped_type_identifier", "generic_type", "array_type", "annotated_type":
		return w.typ(n)
	case "string_literal":
		return w.Builtin("String")
	case "character_literal":
		return w.Builtin("Character")
	case "true", "false":
		return w.Builtin("Boolean")
	case "decimal_integer_literal", "hex_integer_literal":
		return w.number(n, "lL", "Long", "Integer")
	case "decimal_floating_point_literal":
		return w.number(n, "fF", "Float", "Double")
	default:
		w.statement(n)
	}
	return nil
}

func (w *walker) number(n syntax.Node, suffixes, with, without string) *nominal.Expr {
	if strings.TrimRight(n.Text(), suffixes) != n.Text() {
		return w.Builtin(with)
	}
	return w.Builtin(without)
}

func (w *walker) binary(n syntax.Node) *nominal.Expr {
	left := w.expr(n.Field("left"))
	right := w.expr(n.Field("right"))
	switch n.Field("operator").Kind() {
	case "==", "!=", "<", ">", "<=", ">=", "&&", "||":
		return w.Builtin("Boolean")
	}
	if right == w.Builtin("String") {
		return right
	}
	return left
}

func (w *walker) args(list syntax.Node) (args []*nominal.Expr) {
	for n := range list.Children() {
		args = append(args, w.expr(n))
	}
	return args
}

func (w *walker) call(n syntax.Node) *nominal.Expr {
	call := nominal.Expr{Op: nominal.Call, Sorts: nominal.Func, Name: n.Field("name").Text(), Line: n.Field("name").Line()}
	if object := n.Field("object"); object.Exists() {
		call.X = w.Known(w.expr(object))
	}
	call.TypeArgs = w.typeArgs(n.Field("type_arguments"))
	call.Args = w.args(n.Field("arguments"))
	return w.Add(call)
}

func (w *walker) methodReference(n syntax.Node) {
	call := nominal.Expr{Op: nominal.New, Mode: nominal.AnyArgs, X: w.Known(w.expr(n.First()))}
	if !n.Child("new").Exists() {
		call.Op = nominal.Call
		call.Sorts = nominal.Func
		call.Name = n.Last().Text()
	}
	w.Add(call)
}

// create walks the creation of an object, whose class is anonymous if it has a body.
func (w *walker) create(t *nominal.Expr, args, body syntax.Node) *nominal.Expr {
	created := w.Add(nominal.Expr{Op: nominal.New, X: w.Known(t), Args: w.args(args)})
	if body.Exists() {
		defer w.Leave(w.Here())
		w.Enter(nominal.Block, "", 0)
		w.Enter(nominal.Type, "", 0).Supers = []*nominal.Expr{t}
		w.members(body)
	}
	return created
}

func (w *walker) lambda(n syntax.Node) *nominal.Expr {
	defer w.Leave(w.Here())
	lambda := nominal.Expr{Op: nominal.Lambda}
	infer := func(name syntax.Node) {
		p := w.Add(nominal.Expr{Op: nominal.Param})
		w.Bind(name.Text(), p)
		lambda.Args = append(lambda.Args, p)
	}
	switch params := n.Field("parameters"); params.Kind() {
	case "formal_parameters":
		lambda.Args = w.params(params)
	case "inferred_parameters":
		for name := range params.Children() {
			infer(name)
		}
	default:
		infer(params)
	}
	outer := w.result
	w.result = nil
	lambda.X = w.expr(n.Field("body"))
	w.result = outer
	return w.Add(lambda)
}

func (w *walker) annotation(n syntax.Node) {
	t := w.Known(w.typ(n.Field("name")))
	for arg := range n.Field("arguments").Children() {
		name := "value"
		if arg.Kind() == "element_value_pair" {
			name = arg.Field("key").Text()
			arg = arg.Field("value")
		}
		w.expr(arg)
		w.Add(nominal.Expr{Op: nominal.Name, X: t, Name: name, Sorts: nominal.Func, Relation: lang.Uses})
	}
}

func (w *walker) statement(n syntax.Node) {
	switch n.Kind() {
	case "block", "constructor_body", "for_statement", "catch_clause", "try_with_resources_statement":
		defer w.Leave(w.Here())
		w.children(n)
	case "class_declaration", "record_declaration", "enum_declaration", "interface_declaration":
		if w.Scope.Sort != nominal.Block {
			w.Enter(nominal.Block, "", 0)
		}
		w.member(n)
	case "local_variable_declaration":
		w.expr(n.Child("modifiers"))
		t := w.typ(n.Field("type"))
		for v := n.Field("declarator"); v.Exists(); v = v.Next() {
			w.variable(v, t, w.expr(v.Field("value")))
		}
	case "resource":
		if n.Field("name").Exists() {
			w.variable(n, w.typ(n.Field("type")), w.expr(n.Field("value")))
		} else {
			w.children(n)
		}
	case "enhanced_for_statement":
		defer w.Leave(w.Here())
		w.variable(n, w.typ(n.Field("type")), w.Implied(w.expr(n.Field("value")), element))
		w.expr(n.Field("body"))
	case "catch_formal_parameter":
		w.variable(n, w.Add(nominal.Expr{Op: nominal.Either, Args: w.typeArgs(n.Child("catch_type"))}), nil)
	case "instanceof_expression":
		w.expr(n.Field("left"))
		w.expr(n.Field("pattern"))
		w.variable(n, w.typ(n.Field("right")), nil)
	case "type_pattern", "record_pattern_component":
		w.Bind(n.Last().Text(), w.typ(n.First()))
	case "return_statement":
		w.Expect(w.result, w.expr(n.First()))
	case "switch_expression":
		w.cases(n)
	case "labeled_statement":
		w.expr(n.Last())
	case "break_statement", "continue_statement":
	default:
		w.children(n)
	}
}

// variable binds the name in n to its declared type, or else to that of its value.
func (w *walker) variable(n syntax.Node, declared, value *nominal.Expr) {
	if declared != nil {
		value = w.Expect(w.dimensions(declared, n.Field("dimensions")), value)
	}
	w.Bind(n.Field("name").Text(), value)
}

// cases walks a switch, whose labels name the constants of an enum without the enum.
func (w *walker) cases(n syntax.Node) {
	defer w.Leave(w.Here())
	subject := w.expr(n.Field("condition"))
	for group := range n.Field("body").Children() {
		for c := range group.Children() {
			w.expr(c)
			for label := range c.Children() {
				if c.Kind() == "switch_label" && label.Kind() == "identifier" && subject != nil {
					w.Name(subject, label.Text(), nominal.Value)
				}
			}
		}
	}
}
