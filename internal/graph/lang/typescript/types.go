//go:build cgo

package typescript

import (
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// typ records the uses in a type, and returns a value of that type.
func (t *translator) typ(n syntax.Node) *expr {
	switch n.Kind() {
	case "":
		return nil
	case "type_identifier", "nested_type_identifier", "generic_type", "member_expression":
		return t.typeAs(n, lang.Uses)
	case "predefined_type", "literal_type":
		switch n.Text() {
		case "any", "unknown", "object", "void", "never", "null", "undefined":
			return nil
		}
		return t.Foreign
	case "this_type":
		return t.this
	case "type_annotation", "opting_type_annotation", "omitting_type_annotation", "adding_type_annotation",
		"parenthesized_type", "readonly_type", "optional_type", "constraint", "default_type":
		return t.typ(n.First())
	case "required_parameter", "optional_parameter":
		return t.typ(n.Field("type"))
	case "union_type":
		return t.Either(t.alternative(n.First()), t.alternative(n.First().Next()))
	case "intersection_type":
		return t.Both(t.typ(n.First()), t.typ(n.First().Next()))
	case "array_type":
		return t.builtin("Array", t.typ(n.First()))
	case "tuple_type":
		return t.Tuple(t.Global(script.TypeName("Array"), nil), t.typeArguments(nil, n))
	case "rest_type":
		return t.Member(t.typ(n.First()), script.Item)
	case "function_type", "constructor_type":
		return t.function(n, nil)
	case "object_type":
		object := t.Numbered(script.Object, script.Written)
		t.members(n, object, nil)
		return object
	case "type_query":
		return t.Value(t.walk(n.First(), nil))
	case "lookup_type":
		return t.lookupType(n)
	case "conditional_type":
		return t.conditional(n)
	case "infer_type":
		return t.declareTypeVar(n.First(), t.typ(n.First().Next()))
	}
	for c := range n.Children() {
		t.typ(c)
	}
	return t.Foreign
}

// alternative is typ for one side of a union.
func (t *translator) alternative(n syntax.Node) *expr {
	typ := t.typ(n)
	if typ == t.Foreign && (n.Kind() == "predefined_type" || n.Kind() == "literal_type") {
		return t.Numbered(script.Foreign, script.Primitive)
	}
	return typ
}

// typeAs is typ for a named type that stands in a particular relation.
func (t *translator) typeAs(n syntax.Node, relation lang.Relation) *expr {
	var args []*expr
	written := n.Field("type_arguments")
	if n.Kind() == "generic_type" {
		args = t.typeArguments(nil, written)
		n = n.Field("name")
	}
	if len(args) > 0 && t.types.Lookup(n.Text()) == nil {
		switch n.Text() {
		case "Partial":
			return t.Map(script.NoKeys, args[0], nil)
		case "Required":
			return t.Map(script.AllKeys, args[0], nil)
		case "Pick":
			return t.Map(script.OnlyKeys, args[0], t.tag(written.Last(), nil))
		case "Omit":
			return t.Map(script.OtherKeys, args[0], t.tag(written.Last(), nil))
		case "Readonly", "NonNullable", "NoInfer", "Exclude", "Extract":
			return args[0]
		case "ReturnType", "InstanceType":
			return t.Apply(script.Call, args[0])
		case "Awaited":
			return t.Apply(script.Await, args[0])
		}
	}
	named := t.qualified(n, typeSpace)
	if named != nil && named.Op == script.TypeVar {
		return named
	}
	t.Use(named, relation, t.place(n))
	t.Instantiates(named, len(args), t.place(n))
	return t.Apply(script.Instance, named, args...)
}

// qualified returns what a dotted name stands for, and records the uses of the
// namespaces on the way.
func (t *translator) qualified(n syntax.Node, in space) *expr {
	switch n.Kind() {
	case "identifier", "type_identifier":
		if in == valueSpace {
			return t.valueNamed(n.Text())
		}
		return t.typeNamed(n.Text())
	case "nested_type_identifier", "nested_identifier", "member_expression":
		namespace := t.qualified(n.First(), in)
		name := n.Last().Text()
		t.Use(namespace, lang.Uses, t.place(n.First()))
		if in == typeSpace {
			name = script.TypeName(name)
		}
		return t.Member(namespace, name)
	case "call_expression":
		return t.module(n.Field("arguments").First())
	}
	return t.typ(n)
}

func (t *translator) typeArguments(args []*expr, list syntax.Node) []*expr {
	for c := range list.Children() {
		args = append(args, t.typ(c))
	}
	return args
}

func (t *translator) declareTypeVar(ident syntax.Node, bound *expr) *expr {
	v := t.New(script.TypeVar, bound)
	t.types.Set(ident.Text(), v)
	return v
}

// generics declares type parameters in the current scope and adds them to owner.
func (t *translator) generics(list syntax.Node, owner *expr) {
	for p := range list.Children() {
		generic := t.New(script.Generic, t.declareTypeVar(p.Field("name"), nil))
		if !p.Field("value").Exists() {
			generic.N = script.Required
		}
		owner.Add(generic)
	}
	for p := range list.Children() {
		bound := t.typ(p.Field("constraint"))
		fallback := t.typ(p.Field("value"))
		if bound == nil {
			bound = fallback
		}
		t.types.Own(p.Field("name").Text()).Args[0] = bound
	}
}

func (t *translator) alias(n syntax.Node) *expr {
	defer t.restore(t.context)
	t.pushScope()
	alias := t.New(script.Alias)
	t.generics(n.Field("type_parameters"), alias)
	alias.Add(t.New(script.Result, t.typ(n.Field("value"))))
	return alias
}

func (t *translator) lookupType(n syntax.Node) *expr {
	object := t.typ(n.First())
	key := n.Last()
	if key.Kind() == "literal_type" {
		return t.Value(t.Match(object, keyName(key.First()), lang.Uses, t.place(key)))
	}
	t.typ(key)
	return t.Member(object, script.Index)
}

// conditional returns both branches, as the test is not evaluated.
func (t *translator) conditional(n syntax.Node) *expr {
	defer t.restore(t.context)
	t.pushScope()
	t.typ(n.Field("left"))
	t.typ(n.Field("right"))
	either := t.Either(t.typ(n.Field("consequence")), t.typ(n.Field("alternative")))
	if n.Field("consequence").Text() == "any" || n.Field("alternative").Text() == "any" {
		return t.Numbered(script.Union, script.Unbounded, either)
	}
	return either
}

// indexSignature walks "[key: string]: T", or the mapped type "[K in Keys]: T".
func (t *translator) indexSignature(n syntax.Node, holder *expr) {
	defer t.restore(t.context)
	t.typ(n.Field("index_type"))
	if mapped := n.Child("mapped_type_clause"); mapped.Exists() {
		t.pushScope()
		keys := mapped.Field("type")
		if keys.Kind() == "index_type_query" { // it has the members of the type that it maps
			holder.Add(t.New(script.Base, t.Map(script.NoKeys, t.typ(keys.First()), nil)))
		} else {
			t.typ(keys)
		}
		t.declareTypeVar(mapped.Field("name"), t.Foreign)
		t.typ(mapped.Field("alias"))
	}
	value := t.Value(t.typ(n.Field("type")))
	holder.Add(t.Entry(script.Field, script.Index, value))
	holder.Add(t.Entry(script.Field, script.AnyName, value))
}
