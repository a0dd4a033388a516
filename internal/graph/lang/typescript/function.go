//go:build cgo

package typescript

import (
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// function walks anything with parameters: a function, a signature or a function
// type. The receiver is that of the context.
func (t *translator) function(n syntax.Node, want *expr) *expr {
	defer t.restore(t.context)
	t.pushScope()
	t.vars = t.values
	f := t.New(script.Func)
	if name := n.Field("name"); name.Exists() && isFunction(n) {
		t.Assign(t.Declare(t.values, name.Text()), f)
	}
	t.generics(n.Field("type_parameters"), f)
	t.parameters(n, f, want)
	t.sign(n, f)

	annotation := n.Field("return_type")
	if !annotation.Exists() {
		annotation = n.Field("type")
	}
	result := t.typ(annotation)
	if tested := testedType(n); tested.Exists() {
		f.Add(t.New(script.Guard, t.typ(tested)))
	}
	t.returns = nil
	t.wantReturn = t.Apply(script.Await, result)
	if !annotation.Exists() {
		t.returns = t.New(script.Union)
		t.wantReturn = t.Apply(script.Await, t.Apply(script.Call, want))
		result = t.returns
		if n.Child("async").Exists() {
			result = t.builtin("Promise", t.Apply(script.Await, result))
		}
	}
	f.Add(t.New(script.Result, result))
	if body := n.Field("body"); body.Kind() == "statement_block" {
		t.statements(body)
	} else {
		t.result(body)
	}
	if isFunction(n) {
		t.demandLiteral(n, f, want)
	}
	return f
}

// plainFunction walks a function that has a receiver of its own, of which
// nothing is known.
func (t *translator) plainFunction(n syntax.Node, want *expr) *expr { return t.method(n, want, nil) }

// method walks a function with the given receiver, outside any class.
func (t *translator) method(n syntax.Node, want, this *expr) *expr {
	defer t.restore(t.context)
	t.this = this
	t.super = nil
	t.class = nil
	return t.accessed(n, t.function(n, want))
}

// accessed returns what reading a method gives, which differs for an accessor.
func (t *translator) accessed(n syntax.Node, f *expr) *expr {
	switch {
	case n.Child("get").Exists():
		return t.Apply(script.Call, f)
	case n.Child("set").Exists():
		return t.Parameter(f, 0)
	}
	return f
}

func (t *translator) result(n syntax.Node) {
	value := t.walk(n, t.wantReturn)
	switch {
	case t.returns == nil:
		t.demandValue(n, value, t.wantReturn)
	case value != nil:
		t.returns.Add(value)
	}
}

func (t *translator) parameters(function syntax.Node, f, want *expr) {
	if only := function.Field("parameter"); only.Exists() {
		f.Add(t.New(script.Param, nil))
		t.declareAndBind(only, t.Parameter(want, 0), inferred)
		return
	}
	i := 0
	for p := range function.Field("parameters").Children() {
		pattern := p.Field("pattern")
		annotation := p.Field("type")
		init := p.Field("value")
		t.decorators(p)
		typ := t.typ(annotation)
		if pattern.Kind() == "this" {
			t.this = typ
			continue
		}
		initial := t.walk(init, typ)
		if pattern.Kind() == "rest_pattern" {
			f.Add(t.New(script.Rest, typ))
		} else {
			f.Add(t.New(script.Param, typ))
			if p.Kind() == "required_parameter" && !init.Exists() {
				f.N = int32(i + 1)
			}
		}
		switch {
		case annotation.Exists():
			t.declareAndBind(pattern, typ, typed)
			t.markUntested(pattern, annotation)
		case pattern.Kind() == "rest_pattern":
			t.declareAndBind(pattern, t.builtin("Array", nil), inferred)
		default:
			t.declareAndBind(pattern, t.Either(t.Parameter(want, i), initial), inferred)
		}
		if t.class != nil && (p.Child("accessibility_modifier").Exists() || p.Child("readonly").Exists()) {
			t.class.Add(t.Entry(script.Field, pattern.Text(), t.Value(t.values.Own(pattern.Text()))))
		}
		i++
	}
}

func (t *translator) decorators(n syntax.Node) {
	for c := range n.Children() {
		if c.Kind() == "decorator" {
			t.walk(c, nil)
		}
	}
}

// classDeclaration walks a class or an interface.
func (t *translator) classDeclaration(n syntax.Node) *expr {
	defer t.restore(t.context)
	t.decorators(n)
	t.pushScope()
	class, self := t.NewClass()
	if !t.javaScript {
		class.N = script.Plain
	}
	if name := n.Field("name"); name.Exists() && n.Kind() == "class" {
		t.Assign(t.Declare(t.values, name.Text()), class)
		t.Assign(t.Declare(t.types, name.Text()), class)
	}
	t.generics(n.Field("type_parameters"), class)

	var base, supertypes *expr
	for c := range n.Child("extends_type_clause").Children() {
		base = t.typeAs(c, lang.Extends)
		class.Add(t.New(script.Base, base))
		supertypes = t.Either(supertypes, base)
	}
	t.class = class
	heritage := n.Child("class_heritage")
	if extends := heritage.Child("extends_clause"); extends.Exists() {
		parent := t.reference(extends.Field("value"), lang.Extends)
		base = t.Apply(script.Instance, parent, t.typeArguments(nil, extends.Field("type_arguments"))...)
		class.Add(t.New(script.Base, base))
		supertypes = base
		t.demandImplementation(n, base, extends.Field("value"))
	}
	for c := range heritage.Child("implements_clause").Children() {
		implemented := t.typeAs(c, lang.Implements)
		supertypes = t.Either(supertypes, implemented)
		t.demandImplementation(n, implemented, c)
	}
	t.this = self
	t.super = base
	t.members(n.Field("body"), class, supertypes)
	return class
}

// members adds the members of a class, an interface or an object type to holder.
func (t *translator) members(body syntax.Node, holder, supertypes *expr) {
	for m := range body.Children() {
		switch m.Kind() {
		case "call_signature", "construct_signature":
			holder.Add(t.Entry(script.Field, script.Invoke, t.function(m, nil)))
		case "index_signature":
			t.indexSignature(m, holder)
		case "method_definition", "method_signature", "abstract_method_signature", "public_field_definition", "property_signature":
			t.member(m, holder, supertypes)
		default:
			t.walk(m, nil)
		}
	}
}

func (t *translator) member(n syntax.Node, holder, supertypes *expr) {
	defer t.restore(t.context)
	ident := n.Field("name")
	t.walk(ident, nil)
	name := keyName(ident)
	op := script.Field
	var inherited *expr
	switch {
	case name == "constructor":
		name = script.Init
		op = script.Static
	case n.Child("static").Exists():
		op = script.Static
		t.this = t.Apply(script.ClassOf, t.this)
		t.super = t.Apply(script.ClassOf, t.super)
	case ident.Kind() != "private_property_identifier":
		inherited = t.Match(supertypes, name, lang.Implements, t.place(ident))
	}
	var value *expr
	if n.Field("parameters").Exists() {
		value = t.accessed(n, t.function(n, nil))
	} else {
		t.decorators(n)
		typ := t.typ(n.Field("type"))
		value = t.walk(n.Field("value"), typ)
		if n.Field("type").Exists() {
			value = t.tag(n.Field("type").First(), typ)
		}
		if t.javaScript && op == script.Field {
			op = script.Assigned // what methods assign counts too
		}
	}
	t.Overrides(value, inherited, t.place(ident))
	entry := t.Entry(op, name, t.named(ident, value))
	if isRequired(n) {
		entry.N = script.Required
	}
	holder.Add(entry)
}

func (t *translator) enum(n syntax.Node) *expr {
	object := t.New(script.Object)
	for m := range n.Field("body").Children() {
		t.walk(m.Field("value"), nil)
		ident := enumMemberName(m)
		member := t.named(ident, t.enumValue(m))
		t.export(object, keyName(ident), member, member)
	}
	return object
}
