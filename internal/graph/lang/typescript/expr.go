//go:build cgo

package typescript

import (
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// walk records the uses in a statement or expression, and returns its value.
// want is the type that the context expects, which types a callback.
func (t *translator) walk(n syntax.Node, want *expr) *expr {
	switch n.Kind() {
	case "", "null", "undefined", "import_statement", "property_identifier", "jsx_closing_element", "jsx_text":
	case "string", "number", "true", "false", "regex":
		return t.Foreign
	case "identifier", "shorthand_property_identifier", "member_expression":
		return t.reference(n, lang.Uses)
	case "this":
		return t.this
	case "super":
		return t.super
	case "call_expression":
		return t.call(n, n.Field("function"))
	case "new_expression":
		return t.call(n, n.Field("constructor"))
	case "await_expression":
		return t.Apply(script.Await, t.walk(n.First(), want))
	case "subscript_expression":
		return t.subscript(n)
	case "parenthesized_expression", "non_null_expression", "jsx_expression", "sequence_expression":
		return t.walkChildren(n, want)
	case "as_expression", "satisfies_expression", "type_assertion":
		return t.assertion(n, want)
	case "ternary_expression":
		t.walk(n.Field("condition"), nil)
		return t.Either(t.walk(n.Field("consequence"), want), t.walk(n.Field("alternative"), want))
	case "binary_expression", "augmented_assignment_expression":
		return t.binary(n, want)
	case "assignment_expression":
		return t.assignment(n)
	case "template_string", "unary_expression", "update_expression":
		t.walkChildren(n, nil)
		return t.Foreign
	case "array":
		return t.array(n, want)
	case "object":
		return t.object(n, want, t.Value)
	case "arrow_function":
		return t.function(n, want)
	case "function_expression", "generator_function":
		return t.plainFunction(n, want)
	case "class":
		return t.classDeclaration(n)
	case "jsx_opening_element", "jsx_self_closing_element":
		t.element(n)
	case "decorator":
		t.reference(n.First(), lang.Calls)
	default:
		t.statement(n)
	}
	return nil
}

func (t *translator) statement(n syntax.Node) {
	switch n.Kind() {
	case "statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_case", "switch_default":
		t.scoped(n)
	case "lexical_declaration", "variable_declaration":
		t.variables(n)
	case "return_statement":
		t.result(n.First())
	case "export_statement":
		t.exportStatement(n)
	case "import_alias":
		t.bindImport(n.First(), t.qualified(n.Last(), valueSpace), t.qualified(n.Last(), typeSpace))
	case "function_declaration", "generator_function_declaration", "function_signature":
		t.define(n.Field("name"), valueSpace, t.plainFunction(n, nil))
	case "class_declaration", "abstract_class_declaration":
		t.define(n.Field("name"), bothSpaces, t.classDeclaration(n))
	case "interface_declaration":
		t.define(n.Field("name"), typeSpace, t.classDeclaration(n))
	case "type_alias_declaration":
		t.define(n.Field("name"), typeSpace, t.alias(n))
	case "enum_declaration":
		t.define(n.Field("name"), bothSpaces, t.enum(n))
	case "internal_module", "module":
		t.namespace(n)
	case "ambient_declaration":
		defer t.restore(t.context)
		t.ambient = true
		if n.Child("global").Exists() {
			t.ambientBlock(n.First(), t.Globals)
		} else {
			t.walkChildren(n, nil)
		}
	case "type_annotation", "type_arguments", "type_identifier":
		t.typ(n)
	default:
		t.walkChildren(n, nil)
	}
}

// walkChildren returns the value of the last child.
func (t *translator) walkChildren(n syntax.Node, want *expr) (last *expr) {
	for c := range n.Children() {
		last = t.walk(c, want)
	}
	return last
}

// reference is walk for an expression that stands in a particular relation.
func (t *translator) reference(n syntax.Node, relation lang.Relation) *expr {
	var e *expr
	switch n.Kind() {
	case "identifier", "shorthand_property_identifier":
		if store := t.store(n); store != nil {
			t.Use(store, lang.Uses, t.place(n))
			return t.Parameter(t.Parameter(t.Member(store, "subscribe"), 0), 0)
		}
		e = t.valueNamed(n.Text())
		noteTest(n, e)
	case "member_expression":
		object := t.receiver(n.First())
		n = n.Field("property")
		if n.Text() == "prototype" {
			return t.Apply(script.Instance, object)
		}
		e = t.Member(object, n.Text())
	case "await_expression": // the grammar binds "await f<T>()" the wrong way round
		return t.reference(n.First(), relation)
	default:
		return t.walk(n, nil)
	}
	t.Use(e, relation, t.place(n))
	return e
}

func (t *translator) call(n, function syntax.Node) *expr {
	arguments := n.Field("arguments")
	var callee *expr
	switch {
	case t.template != nil && t.templateCall(n, function):
		return nil
	case function.Kind() == "import" && isQueried(n):
		return t.module(arguments.First())
	case function.Kind() == "import":
		return t.builtin("Promise", t.module(arguments.First()))
	case function.Text() == "require" && arguments.First().Kind() == "string":
		return t.required(arguments.First())
	case function.Kind() == "super":
		callee = t.Match(t.super, script.Init, lang.Calls, t.place(n))
	default:
		callee = t.reference(function, lang.Calls)
	}
	args := t.typeArguments(make([]*expr, 0, 8), n.Field("type_arguments"))
	typeArgs := len(args)
	for arg := range arguments.Children() {
		var want *expr
		if takesContext(arg) {
			want = t.Parameter(callee, len(args)-typeArgs, args[:typeArgs]...)
		}
		args = append(args, t.walk(arg, want))
	}
	t.noteProps(n, function, args)
	t.noteRegistration(function, arguments, args)
	t.demandCall(function, arguments, callee, args[:typeArgs], args[typeArgs:])
	if callee != nil && callee.Op == script.Member && callee.Name == "bind" && function.First().Kind() == "member_expression" {
		return t.Value(callee.Args[0]) // a.method.bind(a)
	}
	result := t.Apply(script.Call, callee, args...)
	if result != callee {
		result.N = int32(typeArgs)
	}
	if function.Kind() == "await_expression" {
		return t.Apply(script.Await, result)
	}
	return result
}

// isQueried reports whether n starts the type in typeof n.a["b"].
func isQueried(n syntax.Node) bool {
	for n.Role() == "object" {
		n = n.Parent()
	}
	return n.Parent().Kind() == "type_query"
}

// takesContext reports whether the type that is expected of n can matter.
func takesContext(n syntax.Node) bool {
	switch n = bare(n); n.Kind() {
	case "object", "array", "ternary_expression":
		return true
	}
	return isFunction(n)
}

func (t *translator) subscript(n syntax.Node) *expr {
	object := t.receiver(n.Field("object"))
	index := n.Field("index")
	switch index.Kind() {
	case "string":
		return t.Match(object, keyName(index), lang.Uses, t.place(index))
	case "number":
		return t.Value(t.Member(object, index.Text()))
	}
	t.walk(index, nil)
	return t.Member(object, script.Index)
}

func (t *translator) assertion(n syntax.Node, want *expr) *expr {
	operand := n.First()
	annotation := n.First().Next()
	if n.Kind() == "type_assertion" {
		operand, annotation = annotation, operand
		annotation = annotation.First()
	}
	if !annotation.Exists() { // as const
		return t.walk(operand, want)
	}
	typ := t.typ(annotation)
	value := t.walk(operand, typ)
	if n.Kind() == "satisfies_expression" {
		return value
	}
	return t.Value(typ)
}

func (t *translator) binary(n syntax.Node, want *expr) *expr {
	left := t.walk(n.Field("left"), want)
	switch n.Field("operator").Kind() {
	case "&&":
		return t.walk(n.Field("right"), want)
	case "||", "??":
		return t.Either(left, t.walk(n.Field("right"), want))
	case "||=", "??=":
		right := t.walk(n.Field("right"), left)
		if isName(n.Field("left")) {
			t.bind(n.Field("left"), right, inferred)
		}
		return t.Either(left, right)
	case "instanceof":
		t.Narrow(left, t.walk(n.Field("right"), nil))
	case "in":
		t.allowMember(n.Field("left"), t.walk(n.Field("right"), nil))
	default:
		t.walk(n.Field("right"), nil)
	}
	return t.Foreign
}

func (t *translator) array(n syntax.Node, want *expr) *expr {
	const sampled = 4 // elements past the first few seldom add a type
	var items *expr
	count := 0
	spread := false
	for c := range n.Children() {
		var item *expr
		switch {
		case c.Kind() == "spread_element":
			item = t.Member(t.walk(c.First(), nil), script.Item)
			spread = true
		case want == nil:
			item = t.walk(c, nil)
		case t.Checking && !spread: // it may be a tuple
			item = t.walk(c, t.Element(want, count))
		default:
			item = t.walk(c, t.Member(want, script.Item))
		}
		count++
		if count <= sampled {
			items = t.Either(items, item)
		}
	}
	return t.builtin("Array", items)
}

// object walks a literal. hold says how it holds a value that has a name.
func (t *translator) object(n syntax.Node, want *expr, hold func(*expr) *expr) *expr {
	object := t.New(script.Object)
	match := t.Match
	if want != nil && n.Parent().Kind() == "variable_declarator" {
		match = t.Key
	}
	for c := range n.Children() {
		key := c
		init := c
		switch c.Kind() {
		case "spread_element":
			object.Add(t.New(script.Base, t.walk(c.First(), want)))
			continue
		case "pair":
			key = c.Field("key")
			init = c.Field("value")
			t.walk(key, nil)
		case "method_definition":
			key = c.Field("name")
		}
		name := keyName(key)
		relation := lang.Uses
		if t.declared[key] != nil {
			relation = lang.Implements
		}
		wanted := match(want, name, relation, t.place(key))
		var value *expr
		if init.Kind() == "method_definition" || init.Kind() == "function_expression" {
			value = t.method(init, wanted, t.Either(want, object))
		} else {
			value = t.walk(init, wanted)
		}
		if !t.javaScript {
			t.Overrides(value, wanted, t.place(key))
		}
		if t.Checking {
			value = t.tag(bare(init), value)
		}
		if t.declared[key] != nil {
			value = t.named(key, value)
		} else {
			value = hold(value)
		}
		object.Add(t.Entry(script.Field, name, value))
	}
	t.demandLiteral(n, object, want)
	return object
}

// element walks a JSX tag, which calls its component with the attributes.
func (t *translator) element(n syntax.Node) {
	var props *expr
	if name := n.Field("name"); name.Exists() && (!isName(name) || !isIntrinsic(name.Text())) {
		props = t.Parameter(t.reference(name, lang.Calls), 0)
		t.demandProps(n, props)
	}
	for c := range n.Children() {
		switch {
		case c.Kind() == "jsx_attribute":
			t.walk(c.First().Next(), t.Match(props, c.First().Text(), lang.Uses, t.place(c)))
		case c.Role() != "name":
			t.walk(c, nil)
		}
	}
}

func isIntrinsic(tag string) bool { return tag == "" || 'a' <= tag[0] && tag[0] <= 'z' }
