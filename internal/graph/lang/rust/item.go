//go:build cgo

package rust

import (
	"slices"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// items walks a list of items, fields or variants, each with its attributes.
func (w *walker) items(list syntax.Node) {
	var lead syntax.Node
	for n := range list.Children() {
		switch n.Kind() {
		case "inner_attribute_item":
			w.attribute(n)
		case "attribute_item":
			if !lead.Exists() {
				lead = n
			}
		default:
			w.item(n, lead)
			lead = syntax.Node{}
		}
	}
}

// item walks an item whose attributes start at lead.
func (w *walker) item(n, lead syntax.Node) {
	defer w.Leave(w.Here())
	w.lead = lead
	w.At(n.Line())
	for a := lead; a.Kind() == "attribute_item"; a = a.Next() {
		w.attribute(a)
	}
	switch n.Kind() {
	case "function_item", "function_signature_item":
		w.function(n)
	case "struct_item", "union_item", "enum_item":
		w.fields(w.declare(nominal.Type, nominal.Final, lang.Type, n, n.Field("body")), n.Field("body"))
	case "enum_variant":
		w.fields(w.declare(nominal.Variant, 0, lang.Field, n, syntax.Node{}), n.Field("body"))
		w.code(n.Field("value"))
	case "field_declaration":
		w.declare(nominal.Value, 0, lang.Field, n, syntax.Node{}).Type = w.typ(n.Field("type"))
	case "const_item", "static_item":
		w.constant(n)
	case "type_item":
		w.declare(nominal.Alias, 0, lang.Type, n, syntax.Node{}).Type = w.typ(n.Field("type"))
	case "associated_type":
		d := w.declare(nominal.Alias, 0, lang.Type, n, syntax.Node{})
		d.Type = first(w.bounds(n.Field("bounds")))
	case "trait_item":
		w.declare(nominal.Type, nominal.Interface, lang.Interface, n, n.Field("body"))
		for _, super := range w.bounds(n.Field("bounds")) {
			w.Extend(super)
		}
		w.items(n.Field("body"))
	case "impl_item":
		w.impl(n)
	case "mod_item":
		w.module(n)
	case "foreign_mod_item":
		w.within(n)
	case "use_declaration":
		w.use(nil, n.Field("argument"), w.visibility(n))
	case "extern_crate_declaration":
		if alias := n.Field("alias"); alias.Exists() {
			w.Import(ident(alias), w.path(n.Field("name"), nominal.Types), w.visibility(n)|nominal.Global)
		}
	case "macro_definition":
		w.macroDefinition(n)
	case "ERROR":
		w.items(n)
	case "macro_invocation", "expression_statement":
		w.code(n)
	}
}

// ident returns a name without the r# that lets it be a keyword.
func ident(n syntax.Node) string { return strings.TrimPrefix(n.Text(), "r#") }

func (w *walker) visibility(n syntax.Node) nominal.Flags {
	switch s := w.Scope; {
	case s.Sort == nominal.Impl && len(s.Supers) > 0:
		return nominal.Implements
	case s.Flags&nominal.Interface != 0 && !n.Field("body").Exists() && !n.Field("value").Exists():
		return nominal.Required
	case n.Child("visibility_modifier").Child("(").Exists():
		return nominal.Internal
	case n.Child("visibility_modifier").Exists(), s.Flags&nominal.Interface != 0, s.Sort == nominal.Variant,
		n.Kind() == "enum_variant", n.Kind() == "macro_definition":
		return 0
	}
	return nominal.Private
}

func (w *walker) declare(sort nominal.Sort, flags nominal.Flags, kind lang.Kind, n, body syntax.Node) *nominal.Def {
	name := n.Field("name")
	d := w.Declare(sort, flags|w.visibility(n), syntax.Declaration{
		Name: ident(name), Kind: kind, Node: n, Lead: w.lead, Ident: name, Body: body, Shared: w.heading,
	})
	w.generics(n)
	for a := w.lead; a.Kind() == "attribute_item" && !w.Outlining; a = a.Next() {
		if macro := a.First().First(); macro.Kind() == "scoped_identifier" {
			w.path(macro, nominal.Func)
		}
	}
	return d
}

// within walks the body of something that is no symbol itself.
func (w *walker) within(n syntax.Node) {
	outer := w.heading
	body := n.Field("body")
	w.heading = slices.Clone(outer)
	for a := w.lead; a.Kind() == "attribute_item"; a = a.Next() {
		w.heading = append(w.heading, a)
	}
	for c := range n.All() {
		if c != body {
			w.heading = append(w.heading, c)
		}
	}
	w.items(body)
	w.heading = outer
}

func (w *walker) module(n syntax.Node) {
	if name, ok := disguisedMacro(n); ok {
		w.itemMacro(n, name)
		return
	}
	var m *nominal.Def
	body := n.Field("body")
	file := w.findAttribute("path").Field("value")
	flags := w.globalIf("macro_use")
	if body.Exists() {
		m = w.declare(nominal.Module, flags, lang.Module, n, body)
	} else {
		m = w.Define(nominal.Module, ident(n.Field("name")), flags|nominal.Elsewhere|w.visibility(n))
	}
	if file.Exists() {
		m.Type = w.Add(nominal.Expr{Op: nominal.Unknown, Name: quoted(file.Text())})
	}
	w.items(body)
}

func (w *walker) impl(n syntax.Node) {
	d := w.Enter(nominal.Impl, typeName(n.Field("type")), 0)
	w.generics(n)
	d.Type = w.typ(n.Field("type"))
	trait := w.typ(n.Field("trait"))
	if !n.Child("!").Exists() {
		w.Extend(trait)
	}
	w.within(n)
}

// typeName returns the name under which the methods of an impl for n are listed.
func typeName(n syntax.Node) string {
	switch n.Kind() {
	case "generic_type", "reference_type", "pointer_type":
		return typeName(n.Field("type"))
	case "scoped_type_identifier", "scoped_identifier":
		return typeName(n.Field("name"))
	case "dynamic_type", "bounded_type":
		return typeName(n.First())
	case "type_identifier", "identifier", "primitive_type":
		return ident(n)
	}
	return strings.TrimSuffix(n.Kind(), "_type")
}

func (w *walker) fields(d *nominal.Def, body syntax.Node) {
	if body.Kind() != "ordered_field_declaration_list" {
		w.items(body)
		return
	}
	for n := range body.Children() {
		if n.Role() == "type" {
			field := w.Define(nominal.Value, strconv.Itoa(len(d.Params)), 0)
			field.Type = w.typ(n)
			d.Params = append(d.Params, field.Type)
		}
	}
}

func (w *walker) constant(n syntax.Node) {
	kind := lang.Constant
	if n.Kind() == "static_item" {
		kind = lang.Variable
	}
	w.declare(nominal.Value, 0, kind, n, n.Field("value")).Type = w.typ(n.Field("type"))
	w.code(n.Field("value"))
}

func (w *walker) function(n syntax.Node) {
	kind := lang.Function
	flags := nominal.Flags(0)
	body := n.Field("body")
	if w.Scope.Sort&(nominal.Impl|nominal.Type) != 0 {
		kind = lang.Method
	}
	if !body.Exists() {
		flags = nominal.Abstract
	}
	d := w.declare(nominal.Func, flags, kind, n, body)
	for p := range n.Field("parameters").Children() {
		switch pattern := p.Field("pattern"); p.Kind() {
		case "self_parameter":
			d.Flags = d.Flags | nominal.Receiver
			d.Params = append(d.Params, w.this())
			w.Bind("self", d.Params[0])
		case "parameter":
			if pattern.Kind() == "self" {
				d.Flags |= nominal.Receiver
			}
			t := w.typ(p.Field("type"))
			d.Params = append(d.Params, t)
			if !w.Outlining {
				w.pattern(pattern, t)
			}
		case "variadic_parameter":
			d.Flags = d.Flags | nominal.Variadic
			d.Params = append(d.Params, nil)
		}
	}
	d.Type = w.typ(n.Field("return_type"))
	if n.Child("function_modifiers").Child("async").Exists() {
		d.Type = w.Builtin("Future", d.Type)
	}
	w.code(body)
}

// use walks one branch of a use declaration, below a prefix that may be nil.
func (w *walker) use(prefix *nominal.Expr, n syntax.Node, flags nominal.Flags) {
	defer w.At(w.At(n.Line()))
	switch n.Kind() {
	case "use_list":
		for c := range n.Children() {
			w.use(prefix, c, flags)
		}
	case "scoped_use_list":
		w.use(w.usePath(prefix, n.Field("path")), n.Field("list"), flags)
	case "use_wildcard":
		w.Import("", w.usePath(prefix, n.First()), flags)
	default:
		alias := n.Field("alias")
		if n.Kind() == "use_as_clause" {
			n = n.Field("path")
		}
		path := w.usePath(prefix, n)
		if path == nil {
			return
		}
		name := path.Name
		if alias.Exists() {
			name = ident(alias)
		}
		w.Import(name, path, flags)
		if n.Kind() == "self" {
			path.Sorts = nominal.Types
		}
	}
}

func (w *walker) usePath(prefix *nominal.Expr, n syntax.Node) *nominal.Expr {
	switch {
	case !n.Exists():
		return prefix
	case n.Kind() == "scoped_identifier":
		prefix = w.usePath(prefix, n.Field("path"))
		n = n.Field("name")
	case n.Kind() == "self" && prefix != nil:
		return w.Name(prefix.X, prefix.Name, nominal.Types)
	}
	name := w.Name(prefix, ident(n), nominal.Types)
	if prefix == nil && name != nil {
		name.Mode |= nominal.Outside
	}
	return name
}
