//go:build cgo

package python

import (
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// walk records the uses in a statement or expression, and returns its value.
func (t *translator) walk(n syntax.Node) *expr {
	switch n.Kind() {
	case "", "none", "string_start", "string_content", "string_end", "future_import_statement":
	case "integer", "float", "true", "false":
		return t.Foreign
	case "string", "concatenated_string", "comparison_operator", "not_operator":
		t.walkChildren(n)
		return t.Foreign
	case "binary_operator":
		left := t.walk(n.First())
		t.walk(n.Last())
		return t.Value(left) // as for joined lists and paths
	case "identifier", "attribute":
		return t.reference(n, lang.Uses)
	case "call":
		return t.call(n)
	case "subscript":
		return t.subscript(n)
	case "parenthesized_expression", "await":
		return t.walk(n.First())
	case "keyword_argument":
		return t.walk(n.Field("value"))
	case "conditional_expression":
		t.walk(n.First().Next())
		return t.Either(t.walk(n.First()), t.walk(n.Last()))
	case "boolean_operator":
		left := t.walk(n.First())
		right := t.walk(n.Last())
		if n.Field("operator").Kind() == "and" {
			return right
		}
		return t.Either(left, right)
	case "assignment":
		return t.assignment(n)
	case "named_expression":
		value := t.walk(n.Field("value"))
		t.bind(n.Field("name"), value)
		return value
	case "list", "set", "tuple", "expression_list", "dictionary":
		return t.collection(n)
	case "list_comprehension", "set_comprehension", "generator_expression", "dictionary_comprehension":
		return t.comprehension(n)
	case "lambda":
		return t.lambda(n)
	case "yield":
		t.yield(n)
	default:
		t.statement(n)
	}
	return nil
}

func (t *translator) statement(n syntax.Node) {
	switch n.Kind() {
	case "import_statement":
		t.importStatement(n)
	case "import_from_statement":
		t.importFrom(n)
	case "function_definition":
		t.function(n)
	case "class_definition":
		t.classDefinition(n)
	case "decorator":
		t.demandDecoration(n.First(), t.reference(n.First(), lang.Calls))
	case "type_alias_statement":
		t.alias(n)
	case "return_statement":
		value := t.walk(n.First())
		if value != nil && t.result != nil {
			t.result.Add(value)
		}
		t.demandValue(n.First(), value, t.declared)
	case "global_statement", "nonlocal_statement":
		t.shareNames(n)
	case "augmented_assignment":
		t.walkChildren(n)
		if n.First().Text() == "__all__" {
			t.listExports(n.Last())
		}
	case "for_statement", "for_in_clause":
		t.bind(n.Field("left"), t.Member(t.walk(n.Field("right")), script.Item))
		t.walk(n.Field("body"))
		t.walk(n.Field("alternative"))
	case "as_pattern":
		t.bind(n.Last(), t.aliased(n))
	case "case_pattern":
		t.pattern(n)
	default:
		t.walkChildren(n)
	}
}

func (t *translator) walkChildren(n syntax.Node) {
	for c := range n.Children() {
		t.walk(c)
	}
}

// reference is walk for an expression that stands in a particular relation.
func (t *translator) reference(n syntax.Node, relation lang.Relation) *expr {
	var e *expr
	switch n.Kind() {
	case "identifier":
		e = t.named(n.Text())
	case "attribute", "member_type":
		object := t.reference(n.First(), lang.Uses)
		name := lastName(n)
		if name == "__class__" {
			return t.Apply(script.ClassOf, object)
		}
		e = t.Member(object, name)
	case "type":
		return t.reference(n.First(), relation)
	default:
		return t.walk(n)
	}
	t.Use(e, relation, t.place(n))
	return e
}

func (t *translator) call(n syntax.Node) *expr {
	function := n.Field("function")
	arguments := n.Field("arguments")
	callee := t.reference(function, lang.Calls)
	if arguments.Kind() != "argument_list" {
		return t.Apply(script.Call, callee, t.walk(arguments))
	}
	first := arguments.First()
	switch name := lastName(function); {
	case function.Text() == "super" && t.class != nil:
		t.walkChildren(arguments)
		return t.class.super
	case function.Text() == "type" && !first.Next().Exists():
		return t.Apply(script.ClassOf, t.walk(first))
	case function.Text() == "isinstance":
		t.Narrow(t.walk(first), t.classes(first.Next()))
		return t.Foreign
	case name == "cast" && (function.Kind() == "identifier" || isTypingModule(function.First())):
		t.walk(first.Next())
		return t.Value(t.typ(first))
	case name == "TypeVar":
		return t.typeVar(arguments)
	}
	values := make([]*expr, 0, 8)
	positional := 0
	for arg := range arguments.Children() {
		values = append(values, t.walk(arg))
		if arg.Kind() != "keyword_argument" && positional == len(values)-1 {
			positional++
		}
	}
	t.demandCall(function, arguments, callee, values)
	return t.Apply(script.Call, callee, values[:positional]...)
}

// classes walks a class, or a tuple of them.
func (t *translator) classes(n syntax.Node) (union *expr) {
	if n.Kind() != "tuple" && n.Kind() != "binary_operator" {
		return t.walk(n)
	}
	for c := range n.Children() {
		union = t.Either(union, t.classes(c))
	}
	return union
}

func (t *translator) subscript(n syntax.Node) *expr {
	object := t.walk(n.First())
	index := n.First().Next()
	for c := index; c.Exists(); c = c.Next() {
		t.walk(c)
	}
	t.demandSubscript(n, object)
	switch {
	case index.Kind() == "slice", isTypeName(lastName(n.First())):
		return t.Value(object)
	case index.Kind() == "integer":
		return t.Member(object, index.Text())
	}
	return t.Member(object, script.Index)
}

func (t *translator) collection(n syntax.Node) *expr {
	const sampled = 6 // elements past the first few seldom add a type
	var items []*expr
	for c := range n.Children() {
		item := t.item(c)
		if len(items) < sampled {
			items = append(items, item)
		}
	}
	switch n.Kind() {
	case "tuple", "expression_list":
		return t.Tuple(t.Global("list", nil), items)
	case "dictionary":
		return t.builtin("dict", t.Foreign, t.New(script.Union, items...))
	}
	return t.builtin("list", t.New(script.Union, items...))
}

// item walks an element of a list, or an entry of a dictionary for its value.
func (t *translator) item(n syntax.Node) *expr {
	switch n.Kind() {
	case "pair":
		t.walk(n.First())
		return t.walk(n.Last())
	case "list_splat":
		return t.Member(t.walk(n.First()), script.Item)
	}
	return t.walk(n)
}

func (t *translator) comprehension(n syntax.Node) *expr {
	defer t.restore(t.context)
	t.scope = &script.Scope{Parent: t.scope}
	t.holder = nil
	body := n.Field("body")
	for clause := body.Next(); clause.Exists(); clause = clause.Next() {
		t.walk(clause)
	}
	if body.Kind() == "pair" {
		return t.builtin("dict", nil, t.item(body))
	}
	return t.builtin("list", t.item(body))
}

func (t *translator) yield(n syntax.Node) {
	value := t.walk(n.First())
	if n.Child("from").Exists() {
		value = t.Member(value, script.Item)
	}
	if t.yields != nil {
		t.yields.Add(value)
	}
}

// aliased returns what "x as name" binds, after "with" or "except".
func (t *translator) aliased(n syntax.Node) *expr {
	if n.Parent().Kind() == "except_clause" {
		return t.Apply(script.Instance, t.classes(n.First()))
	}
	statement := n.Parent()
	for statement.Exists() && statement.Kind() != "with_statement" {
		statement = statement.Parent()
	}
	prefix := "__"
	if statement.Child("async").Exists() {
		prefix = "__a"
	}
	manager := t.walk(n.First())
	t.demandSpecial(n, manager, prefix+"enter__", 0)
	t.demandSpecial(n, manager, prefix+"exit__", 3)
	return t.Apply(script.Call, t.Member(manager, prefix+"enter__"))
}

// pattern walks a pattern of a match statement, and returns what it matches.
func (t *translator) pattern(n syntax.Node) (matched *expr) {
	rest := n.First()
	switch n.Kind() {
	case "identifier":
		t.bind(n, nil)
	case "dotted_name":
		if rest.Next().Exists() {
			return t.dotted(n)
		}
	case "class_pattern":
		matched = t.Apply(script.Instance, t.dotted(rest))
		rest = rest.Next()
	case "keyword_pattern":
		rest = rest.Next()
	case "as_pattern":
		matched = t.pattern(rest)
		t.bind(n.Last(), matched)
		return matched
	}
	for ; rest.Exists(); rest = rest.Next() {
		inner := t.pattern(rest)
		if n.Kind() == "case_pattern" || n.Kind() == "union_pattern" {
			matched = t.Either(matched, inner)
		}
	}
	return matched
}

func (t *translator) dotted(n syntax.Node) *expr {
	e := t.reference(n.First(), lang.Uses)
	for c := n.First().Next(); c.Exists(); c = c.Next() {
		e = t.Member(e, c.Text())
		t.Use(e, lang.Uses, t.place(c))
	}
	return e
}
