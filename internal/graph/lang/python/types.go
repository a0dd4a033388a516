//go:build cgo

package python

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// typ records the uses in an annotation, and returns a value of that type.
func (t *translator) typ(n syntax.Node) *expr { return t.typeAs(n, lang.Uses) }

// typeAs is typ for a type that stands in a particular relation.
func (t *translator) typeAs(n syntax.Node, relation lang.Relation) *expr {
	switch n.Kind() {
	case "", "none", "ellipsis":
		return nil
	case "type", "parenthesized_expression":
		return t.typeAs(n.First(), relation)
	case "binary_operator", "union_type":
		return t.Either(t.typ(n.First()), t.typ(n.Last()))
	case "string":
		return t.quoted(n)
	case "list":
		t.typeList(n.First())
		return nil
	case "subscript":
		return t.generic(n.First(), n.First().Next(), relation)
	case "generic_type":
		return t.generic(n.First(), n.Last().First(), relation)
	}
	named := t.typeName(n, relation)
	switch name := lastName(n); {
	case name == "Any", name == "object":
		return nil
	case name == "Self" && t.class != nil:
		return t.class.self
	case named != nil && named.Op == script.TypeVar:
		return named
	case t.typeVars[named] != nil:
		return t.typeVars[named]
	}
	return t.Apply(script.Instance, named)
}

// typeName returns the class or alias that n names. An annotation is read after
// its class's body, so in "date: date" it must not find the field.
func (t *translator) typeName(n syntax.Node, relation lang.Relation) *expr {
	first, _, _ := strings.Cut(n.Text(), ".")
	if t.outer != nil && !isTypeName(first) {
		defer t.restore(t.context)
		t.scope = t.outer
	}
	return t.reference(n, relation)
}

// typeList returns the types from first to the end of its list.
func (t *translator) typeList(first syntax.Node) (types []*expr) {
	for n := first; n.Exists(); n = n.Next() {
		types = append(types, t.typ(n))
	}
	return types
}

// generic returns a value of the type head[first, ...].
func (t *translator) generic(head, first syntax.Node, relation lang.Relation) *expr {
	named := t.typeName(head, relation)
	switch lastName(head) {
	case "Literal":
		return t.literal(first)
	case "Annotated":
		for note := first.Next(); note.Exists(); note = note.Next() {
			t.walk(note)
		}
		return t.typ(first)
	case "Optional", "ClassVar", "Final", "Required", "NotRequired", "Awaitable":
		return t.typ(first)
	case "Union":
		return t.New(script.Union, t.typeList(first)...)
	case "type", "Type":
		return t.Apply(script.ClassOf, t.typ(first))
	case "tuple", "Tuple":
		types := t.typeList(first)
		if len(types) == 2 && first.Next().Text() == "..." {
			return t.builtin("list", types[0])
		}
		return t.Tuple(t.Global("list", nil), types)
	case "Callable":
		return t.callable(first, t.typ(first.Next()))
	case "Coroutine":
		types := t.typeList(first)
		if len(types) == 0 {
			return nil
		}
		return types[len(types)-1]
	}
	return t.Apply(script.Instance, named, t.typeList(first)...)
}

// callable returns the type Callable[parameters, result].
func (t *translator) callable(parameters syntax.Node, result *expr) *expr {
	f := t.New(script.Func, t.New(script.Result, result))
	if parameters.Kind() == "type" {
		parameters = parameters.First()
	}
	if parameters.Kind() != "list" || strings.Contains(parameters.Text(), "*") || strings.Contains(parameters.Text(), "Unpack[") {
		t.typ(parameters)
		return f
	}
	var s script.Signature
	for p := range parameters.Children() {
		f.Add(t.New(script.Param, t.typ(p)))
		s.Params = append(s.Params, script.Formal{Name: "its " + p.Text(), Type: typeText(p), ByPosition: true})
	}
	t.Sign(f, s)
	return f
}

// quoted returns the type that a string spells out.
func (t *translator) quoted(n syntax.Node) *expr {
	text := strings.TrimSpace(n.Child("string_content").Text())
	if t.quote.Exists() || text == "" {
		return nil
	}
	tree, err := grammar.Parse([]byte("(" + text + ")"))
	if err != nil || tree.Root().HasError() {
		return nil
	}
	defer t.restore(t.context)
	t.quote = n
	return t.typ(tree.Root().First().First())
}

// typeVar walks the arguments of TypeVar("T", bound=B) or TypeVar("T", A, B).
func (t *translator) typeVar(arguments syntax.Node) *expr {
	bounds := t.New(script.Union)
	t.later(func() {
		for arg := arguments.First().Next(); arg.Exists(); arg = arg.Next() {
			if arg.Kind() != "keyword_argument" {
				bounds.Add(t.typ(arg))
			} else if name := arg.First().Text(); name == "bound" || name == "default" {
				bounds.Add(t.typ(arg.Last()))
			}
		}
	})
	return t.New(script.TypeVar, bounds)
}

// addTypeVars makes the type variables in a base class parameters of the class.
func (t *translator) addTypeVars(n syntax.Node, class *expr) {
	if v := t.typeVars[t.scope.Lookup(n.Text())]; v != nil {
		if !slices.ContainsFunc(class.Args, func(p *expr) bool { return p.Op == script.Generic && p.Args[0] == v }) {
			class.Add(t.New(script.Generic, v))
		}
	}
	for c := range n.Children() {
		t.addTypeVars(c, class)
	}
}

// generics declares the parameters of "class C[T: Bound]" in the current scope.
func (t *translator) generics(list syntax.Node, owner *expr) {
	for p := range list.Children() {
		var bound *expr
		p = p.First()
		if p.Kind() == "constrained_type" {
			bound = t.typ(p.Last())
			p = p.First()
		}
		v := t.New(script.TypeVar, bound)
		t.scope.Set(p.Text(), v)
		owner.Add(t.New(script.Generic, v))
	}
}

// alias walks "type X[T] = ...".
func (t *translator) alias(n syntax.Node) {
	alias := t.New(script.Alias)
	t.define(aliasName(n), alias)
	t.later(func() {
		t.scope = &script.Scope{Parent: t.scope}
		t.generics(aliasName(n).Next(), alias)
		alias.Add(t.New(script.Result, t.typ(n.Last())))
	})
}

// isTypeExpression reports whether assigning n makes an alias, as Optional[A]
// and A | B do.
func isTypeExpression(n syntax.Node) bool {
	switch n.Kind() {
	case "subscript":
		name := lastName(n.First())
		return isTypeName(name) || name == "list" || name == "dict" || name == "set" || name == "tuple" || name == "type"
	case "binary_operator":
		return n.Field("operator").Kind() == "|" && (isTypeName(lastName(n.First())) || isTypeExpression(n.First()))
	}
	return false
}

// isTypeName reports whether a name is written as a class's is: "Task", "_T".
func isTypeName(name string) bool {
	name = strings.TrimLeft(name, "_")
	return name != "" && 'A' <= name[0] && name[0] <= 'Z' && (len(name) <= 2 || name != strings.ToUpper(name))
}

func isTypingModule(n syntax.Node) bool { return n.Text() == "typing" || n.Text() == "t" }
