//go:build cgo

package rust

import (
	"strconv"

	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

func (w *walker) this() *nominal.Expr { return w.Add(nominal.Expr{Op: nominal.This}) }

func first(list []*nominal.Expr) *nominal.Expr {
	if len(list) == 0 {
		return nil
	}
	return list[0]
}

// generics declares the type parameters of an item, with their bounds.
func (w *walker) generics(n syntax.Node) {
	params := map[string]*nominal.Def{}
	for p := range n.Field("type_parameters").Children() {
		if p.Kind() == "type_parameter" || p.Kind() == "const_parameter" {
			d := w.Define(nominal.TypeParam, ident(p.Field("name")), 0)
			d.Supers = w.bounds(p.Field("bounds"))
			params[d.Name] = d
			w.typ(p.Field("default_type"))
		}
	}
	for p := range n.Child("where_clause").Children() {
		bounds := w.bounds(p.Field("bounds"))
		if d := params[p.Field("left").Text()]; d != nil {
			d.Supers = append(d.Supers, bounds...)
		} else {
			w.typ(p.Field("left"))
		}
	}
}

// bounds returns the traits in a list, without those that bring no methods.
func (w *walker) bounds(list syntax.Node) (traits []*nominal.Expr) {
	for n := range list.Children() {
		switch n.Text() {
		case "Send", "Sync", "Unpin", "Sized", "Copy":
			continue
		}
		if t := w.typ(n); t != nil {
			traits = append(traits, t)
		}
	}
	return traits
}

// typ walks a type. References and pointers are the type that they point to.
func (w *walker) typ(n syntax.Node) *nominal.Expr {
	defer w.At(w.At(n.Line()))
	switch n.Kind() {
	case "type_identifier", "scoped_type_identifier", "generic_type", "identifier", "scoped_identifier":
		return w.path(n, nominal.Types&^nominal.Module)
	case "reference_type", "pointer_type", "type_binding", "higher_ranked_trait_bound":
		return w.typ(n.Field("type"))
	case "abstract_type", "dynamic_type":
		return w.typ(n.Field("trait"))
	case "bounded_type":
		return first(w.bounds(n))
	case "bracketed_type":
		return w.typ(n.First())
	case "qualified_type":
		w.typ(n.Field("alias"))
		return w.typ(n.Field("type"))
	case "array_type":
		w.code(n.Field("length"))
		return w.Builtin("Slice", w.typ(n.Field("element")))
	case "tuple_type":
		if n.First() == n.Last() && !n.Child(",").Exists() {
			return w.typ(n.First())
		}
		return w.Builtin("Tuple", w.types(n)...)
	case "function_type":
		params := w.types(n.Field("parameters"))
		return w.Builtin("Fn"+strconv.Itoa(len(params)), append(params, w.typ(n.Field("return_type")))...)
	case "parameter":
		return w.typ(n.Field("type"))
	case "primitive_type", "unit_type":
		return w.Builtin(typeName(n))
	case "macro_invocation", "block":
		w.code(n)
	}
	return nil
}

// types walks type arguments. A binding such as Item = T counts as one more, for
// which the library's traits have a parameter.
func (w *walker) types(list syntax.Node) (types []*nominal.Expr) {
	for n := range list.Children() {
		if n.Kind() != "lifetime" {
			types = append(types, w.typ(n))
		}
	}
	return types
}

// path walks a path whose last name is of the given sorts.
func (w *walker) path(n syntax.Node, sorts nominal.Sort) *nominal.Expr {
	defer w.At(w.At(n.Line()))
	x, name, typeArgs := w.split(n)
	if x == nil && name == "Self" {
		return w.this()
	}
	if name == "" || name == "_" {
		return x
	}
	return w.Name(x, name, sorts, typeArgs...)
}

// split walks the qualifier of a path, and returns it with the rest.
func (w *walker) split(n syntax.Node) (x *nominal.Expr, name string, typeArgs []*nominal.Expr) {
	switch n.Kind() {
	case "generic_type", "generic_type_with_turbofish", "generic_function", "generic_pattern":
		x, name, _ = w.split(n.First())
		return x, name, w.types(n.Field("type_arguments"))
	case "scoped_identifier", "scoped_type_identifier":
		if qualifier := n.Field("path"); qualifier.Exists() {
			x = w.Known(w.path(qualifier, nominal.Types))
		}
		return x, ident(n.Field("name")), nil
	case "bracketed_type":
		return w.typ(n), "", nil
	}
	return nil, ident(n), nil
}
