//go:build cgo

package csharp

import (
	"strconv"

	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// statement walks whatever has no type, binding the variables that it declares.
func (w *walker) statement(n syntax.Node) {
	switch n.Kind() {
	case "block", "for_statement", "using_statement", "catch_clause", "query_expression":
		defer w.Leave(w.Here())
		if n.Child("local_function_statement").Exists() {
			w.Enter(nominal.Block, "", 0)
		}
		w.children(n)
	case "local_function_statement":
		if w.Scope.Sort != nominal.Block {
			w.Enter(nominal.Block, "", 0)
		}
		w.member(n)
	case "variable_declaration":
		w.variables(n)
	case "foreach_statement":
		defer w.Leave(w.Here())
		item := w.Implied(w.expr(n.Field("right")), element)
		if t := w.typ(n.Field("type")); t != nil {
			item = t
		}
		w.destructure(n.Field("left"), item)
		w.expr(n.Field("body"))
	case "catch_declaration", "declaration_expression":
		w.destructure(n, nil)
	case "is_pattern_expression":
		w.pattern(n.Field("pattern"), w.expr(n.Field("expression")))
	case "is_expression":
		w.expr(n.Field("left"))
		w.expr(n.Field("right"))
	case "switch_statement":
		defer w.Leave(w.Here())
		subject := w.expr(n.Field("value"))
		for section := range n.Field("body").Children() {
			for c := range section.Children() {
				w.pattern(c, subject)
			}
		}
	case "return_statement":
		e := w.expr(n.First())
		w.Expect(w.result, e)
		if w.returned == nil {
			w.returned = e
		}
	case "yield_statement":
		w.Expect(w.Implied(w.result, element), w.expr(n.First()))
	case "from_clause", "join_clause":
		name := n.Child("identifier")
		if n.Field("type").Exists() {
			name = n.Field("type").Next()
		}
		w.Bind(ident(name), w.Implied(w.expr(name.Next()), element))
		for c := name.Next().Next(); c.Exists(); c = c.Next() {
			w.expr(c)
		}
	case "let_clause":
		w.Bind(ident(n.First()), w.expr(n.Last()))
	case "join_into_clause":
		w.Bind(ident(n.First()), nil)
	case "labeled_statement":
		w.expr(n.Last())
	case "preproc_if", "preproc_elif", "preproc_if_in_attribute_list":
		for c := n.Field("condition").Next(); c.Exists(); c = c.Next() {
			w.expr(c)
		}
	default:
		w.children(n)
	}
}

func (w *walker) variables(n syntax.Node) {
	t := w.typ(n.Field("type"))
	for v := n.Field("type").Next(); v.Exists(); v = v.Next() {
		value := w.expr(v.First().Next())
		if t != nil {
			value = w.Expect(t, value)
		}
		w.destructure(v.First(), value)
	}
}

// destructure binds a name, or a tuple of them, to a value.
func (w *walker) destructure(n syntax.Node, value *nominal.Expr) {
	switch n.Kind() {
	case "identifier":
		if n.Parent().Kind() == "argument" {
			w.expr(n)
		} else {
			w.Bind(ident(n), value)
		}
	case "argument":
		w.destructure(n.Last(), value)
	case "declaration_expression", "catch_declaration", "declaration_pattern", "var_pattern":
		if t := w.typ(n.Field("type")); t != nil {
			value = t
		}
		if last := n.Last(); last != n.Field("type") {
			w.destructure(last, value)
		}
	case "tuple_pattern", "tuple_expression", "parenthesized_variable_designation":
		i := 0
		for c := range n.Children() {
			i++
			w.destructure(c, w.Implied(value, "Item"+strconv.Itoa(i)))
		}
	default:
		w.expr(n)
	}
}

// pattern walks a pattern that a value is matched against.
func (w *walker) pattern(n syntax.Node, subject *nominal.Expr) {
	switch n.Kind() {
	case "declaration_pattern", "var_pattern":
		w.destructure(n, subject)
	case "recursive_pattern":
		if t := w.typ(n.Field("type")); t != nil {
			subject = t
		}
		for sub := range n.Child("property_pattern_clause").Children() {
			w.pattern(sub.Last(), w.propertyPath(subject, sub.First()))
		}
		for sub := range n.Child("positional_pattern_clause").Children() {
			w.pattern(sub.Last(), nil)
		}
		w.destructure(n.Field("name"), subject)
	case "and_pattern", "or_pattern", "negated_pattern", "parenthesized_pattern":
		for c := range n.Children() {
			w.pattern(c, subject)
		}
	case "list_pattern":
		for c := range n.Children() {
			w.pattern(c, w.Implied(subject, element))
		}
	default:
		w.expr(n)
	}
}

func (w *walker) propertyPath(subject *nominal.Expr, n syntax.Node) *nominal.Expr {
	if n.Kind() == "member_access_expression" {
		subject = w.propertyPath(subject, n.Field("expression"))
		n = n.Field("name")
	}
	return w.name(w.Known(subject), n, nominal.Value)
}

func (w *walker) switchArms(n syntax.Node) *nominal.Expr {
	subject := w.expr(n.First())
	arms := nominal.Expr{Op: nominal.Either}
	for arm := n.First().Next(); arm.Exists(); arm = arm.Next() {
		outer := w.Here()
		w.pattern(arm.First(), subject)
		w.expr(arm.Child("when_clause"))
		arms.Args = append(arms.Args, w.expr(arm.Last()))
		w.Leave(outer)
	}
	return w.Add(arms)
}
