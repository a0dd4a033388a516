//go:build cgo

package csharp

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// indexer is the name under which an indexer is declared and called.
const indexer = "this"

func (w *walker) members(list syntax.Node) {
	for n := range list.Children() {
		switch n.Kind() {
		case "file_scoped_namespace_declaration":
			w.namespace(n.Field("name"))
		case "using_directive":
			w.using(n)
		case "preproc_if", "preproc_elif", "preproc_else", "ERROR", "declaration_list":
			w.members(n)
		case "global_statement":
			if w.Scope.Sort != nominal.Block {
				w.Enter(nominal.Block, "", 0)
			}
			w.code(n)
		case "global_attribute":
			w.code(n)
		default:
			w.member(n)
		}
	}
}

func (w *walker) namespace(name syntax.Node) {
	if name.Kind() == "qualified_name" {
		w.namespace(name.Field("qualifier"))
		name = name.Field("name")
	}
	w.Enter(nominal.Namespace, ident(name), 0)
}

func (w *walker) using(n syntax.Node) {
	defer w.Leave(w.Here())
	var flags nominal.Flags
	if n.Child("global").Exists() {
		flags = nominal.Global
	}
	alias := ""
	if n.Child("=").Exists() {
		alias = ident(n.First())
	}
	w.Mode = nominal.Outside
	w.Import(alias, w.typ(n.Last()), flags)
}

func (w *walker) member(n syntax.Node) {
	defer w.Leave(w.Here())
	name := n.Field("name")
	switch n.Kind() {
	case "namespace_declaration":
		w.namespace(name)
		w.members(n.Field("body"))
	case "class_declaration", "record_declaration":
		if isExtensionBlock(n) {
			w.members(n.Field("body")) // they belong to the class around the block
		} else {
			w.class(n, lang.Class, 0)
		}
	case "struct_declaration", "enum_declaration":
		w.class(n, lang.Type, nominal.Final)
	case "interface_declaration":
		w.class(n, lang.Interface, nominal.Interface)
	case "delegate_declaration":
		w.declare(nominal.Type, 0, lang.Type, ident(name), n, syntax.Node{})
		w.typeParams(n)
		w.signature(w.Enter(nominal.Func, "Invoke", nominal.Abstract), n)
	case "method_declaration", "local_function_statement":
		w.method(n, nominal.Func, ident(name))
	case "constructor_declaration":
		w.method(n, nominal.Constructor, ident(name))
	case "destructor_declaration":
		w.method(n, nominal.Func, "~"+ident(name))
	case "operator_declaration":
		w.method(n, nominal.Func, "operator"+n.Field("operator").Text())
	case "conversion_operator_declaration":
		w.method(n, nominal.Func, "operator")
	case "indexer_declaration":
		w.property(n, nominal.Func, indexer)
	case "property_declaration", "event_declaration":
		w.property(n, nominal.Value, ident(name))
	case "field_declaration", "event_field_declaration":
		w.fields(n)
	case "enum_member_declaration":
		d := w.declare(nominal.Value, nominal.Static, lang.Field, ident(name), n, n.Field("value"))
		d.Type = w.Add(nominal.Expr{Op: nominal.This})
		w.code(n.Field("value"))
	}
}

// ident returns a name without the @ that lets it be a keyword.
func ident(n syntax.Node) string { return strings.TrimPrefix(n.Text(), "@") }

// modifiers returns what the modifiers of a declaration say.
func (w *walker) modifiers(n syntax.Node) nominal.Flags {
	var flags nominal.Flags
	if w.Scope.Sort == nominal.Type && w.Scope.Flags&nominal.Interface == 0 && n.Kind() != "enum_member_declaration" {
		flags = nominal.Private
	}
	if n.Child("explicit_interface_specifier").Exists() {
		return nominal.Private | nominal.Implements | nominal.MustOverride
	}
	if w.Scope.Flags&nominal.Interface != 0 && lacksBody(n) {
		flags |= nominal.Required
	}
	for m := range n.Children() {
		if m.Kind() != "modifier" {
			continue
		}
		switch m.Text() {
		case "public":
			flags = flags&^nominal.Private | nominal.Implements
		case "internal", "protected":
			flags &^= nominal.Private
		case "override":
			flags |= nominal.Overrides | nominal.MustOverride
		case "abstract":
			flags |= nominal.Required | nominal.Incomplete
		case "partial":
			flags |= nominal.Partial
		case "static", "const":
			flags |= nominal.Static
		}
	}
	return flags
}

// lacksBody reports whether n is a method, property or indexer with no code.
func lacksBody(n syntax.Node) bool {
	switch n.Kind() {
	case "method_declaration":
		return !n.Field("body").Exists()
	case "property_declaration", "indexer_declaration":
		return !n.Field("value").Exists() && !n.Field("accessors").First().Field("body").Exists()
	}
	return false
}

func has(n syntax.Node, modifier string) bool {
	for m := range n.All() {
		if (m.Kind() == "modifier" || !m.Named()) && m.Text() == modifier {
			return true
		}
	}
	return false
}

func (w *walker) declare(sort nominal.Sort, flags nominal.Flags, kind lang.Kind, name string, n, body syntax.Node) *nominal.Def {
	d := w.Declare(sort, flags|w.modifiers(n), syntax.Declaration{Name: name, Kind: kind, Node: n, Ident: n.Field("name"), Body: body})
	w.attributes(n)
	w.typ(n.Child("explicit_interface_specifier").First())
	return d
}

func (w *walker) attributes(n syntax.Node) {
	for c := n.First(); c.Kind() == "attribute_list" || c.Kind() == "preproc_if_in_attribute_list"; c = c.Next() {
		w.code(c)
	}
}

func (w *walker) class(n syntax.Node, kind lang.Kind, flags nominal.Flags) {
	body := n.Field("body")
	class := w.declare(nominal.Type, flags, kind, ident(n.Field("name")), n, body)
	if params := n.Child("parameter_list"); params.Exists() {
		w.primaryConstructor(n, class, params)
	}
	w.Mode = nominal.Outside
	w.typeParams(n)
	for base := range n.Child("base_list").Children() {
		args := base
		if base.Kind() == "primary_constructor_base_type" {
			args = base.Last()
			base = base.First()
		}
		w.Extend(w.typ(base))
		if args.Kind() == "argument_list" && !w.Outlining {
			w.invoke(nominal.Expr{Op: nominal.New, X: w.Add(nominal.Expr{Op: nominal.Super})}, args)
		}
	}
	w.Mode = 0
	w.members(body)
}

// primaryConstructor declares the parameters that follow a type's name. Those of
// a record are properties; the others are variables throughout its body.
func (w *walker) primaryConstructor(n syntax.Node, class *nominal.Def, params syntax.Node) {
	outer := w.Here()
	w.params(w.Define(nominal.Constructor, class.Name, 0), params)
	if n.Kind() != "record_declaration" {
		return
	}
	w.Leave(outer)
	for p := range params.Children() {
		if p.Kind() == "parameter" {
			decl := syntax.Declaration{Name: ident(p.Field("name")), Kind: lang.Field, Node: p, Ident: p.Field("name")}
			d := w.Declare(nominal.Value, nominal.Implements, decl)
			d.Type = w.typ(p.Field("type"))
			w.Leave(outer)
		}
	}
}

func (w *walker) typeParams(n syntax.Node) {
	for p := range n.Child("type_parameter_list").Children() {
		d := w.Define(nominal.TypeParam, ident(p.Field("name")), 0)
		for clause := range n.Children() {
			if clause.Kind() != "type_parameter_constraints_clause" || ident(clause.First()) != d.Name {
				continue
			}
			for c := range clause.Children() {
				if bound := w.typ(c.Field("type")); bound != nil {
					d.Supers = append(d.Supers, bound)
				}
			}
		}
	}
}

// isExtensionBlock reports whether n is a class only to the grammar. See [mends].
func isExtensionBlock(n syntax.Node) bool {
	keyword := n.Child("class")
	return keyword.Exists() && keyword.Text() != "class"
}

// extend gives a member of an extension block what the block's heading declares.
func (w *walker) extend(d *nominal.Def, member syntax.Node) {
	block := member.Parent().Parent()
	if block.Kind() != "class_declaration" || !isExtensionBlock(block) {
		return
	}
	w.typeParams(block)
	p := block.Child("parameter_list").First()
	t := w.typ(p.Field("type"))
	w.Bind(ident(p.Field("name")), t)
	if d.Sort == nominal.Func && !has(member, "static") {
		d.Params = append(d.Params, t)
		d.Flags |= nominal.Receiver | nominal.Static
	}
}

// signature gives d the parameters and the result that n declares.
func (w *walker) signature(d *nominal.Def, n syntax.Node) {
	result := n.Field("returns")
	if !result.Exists() {
		result = n.Field("type")
	}
	d.Type = w.typ(result)
	w.params(d, n.Field("parameters"))
}

func (w *walker) params(d *nominal.Def, list syntax.Node) {
	for p := range list.Children() {
		switch {
		case p.Kind() == "parameter":
			t := w.typ(p.Field("type"))
			d.Params = append(d.Params, t)
			d.ParamNames = append(d.ParamNames, ident(p.Field("name")))
			w.Bind(ident(p.Field("name")), t)
			w.attributes(p)
			if p.Child("=").Exists() {
				d.Optional++
				w.code(p.Last())
			}
			if has(p, "this") {
				d.Flags |= nominal.Receiver
			}
		case p.Role() == "type": // of params, which the grammar does not wrap
			t := w.typ(p)
			w.Bind(ident(p.Next()), t)
			if t != nil && len(t.TypeArgs) == 1 {
				t = t.TypeArgs[0]
			}
			d.Params = append(d.Params, t)
			d.Flags = d.Flags | nominal.Variadic
		}
	}
}

func (w *walker) method(n syntax.Node, sort nominal.Sort, name string) {
	d := w.declare(sort, 0, lang.Method, name, n, n.Field("body"))
	w.extend(d, n)
	w.typeParams(n)
	w.signature(d, n)
	result := d.Type
	if has(n, "async") {
		result = w.Implied(result, awaited)
	}
	w.returning(result, n.Child("constructor_initializer"), n.Field("body"))
}

func (w *walker) property(n syntax.Node, sort nominal.Sort, name string) {
	body := n.Field("accessors")
	if !body.Exists() {
		body = n.Field("value")
	}
	d := w.declare(sort, 0, lang.Field, name, n, body)
	w.extend(d, n)
	w.signature(d, n)
	w.returning(d.Type, n.Field("value"))
	w.Bind("value", d.Type)
	w.returning(d.Type, n.Field("accessors"))
}

// returning walks code that gives a value of some type.
func (w *walker) returning(result *nominal.Expr, nodes ...syntax.Node) {
	if w.Outlining {
		return
	}
	outer := w.result
	w.result = result
	for _, n := range nodes {
		w.Expect(result, w.expr(n))
	}
	w.result = outer
}

func (w *walker) fields(n syntax.Node) {
	kind := lang.Field
	list := n.Child("variable_declaration")
	if has(n, "const") {
		kind = lang.Constant
	}
	typ := list.Field("type")
	for v := typ.Next(); v.Exists(); v = v.Next() {
		decl := syntax.Declaration{Name: ident(v.Field("name")), Kind: kind, Node: n, Ident: v.Field("name"), Body: v.Field("name").Next()}
		if v.Next().Exists() || v != typ.Next() {
			decl.Node = v
			for c := n.First(); c != list; c = c.Next() {
				decl.Shared = append(decl.Shared, c)
			}
			decl.Shared = append(decl.Shared, typ)
		}
		outer := w.Here()
		d := w.Declare(nominal.Value, w.modifiers(n), decl)
		d.Type = w.typ(typ)
		w.attributes(n)
		w.returning(d.Type, decl.Body)
		w.Leave(outer)
	}
}

func (w *walker) typ(n syntax.Node) *nominal.Expr {
	defer w.At(w.At(n.Line()))
	switch n.Kind() {
	case "identifier", "generic_name":
		return w.name(nil, n, nominal.Types)
	case "qualified_name":
		return w.name(w.Known(w.typ(n.Field("qualifier"))), n.Field("name"), nominal.Types)
	case "alias_qualified_name":
		return w.name(w.Add(nominal.Expr{Op: nominal.Root}), n.Field("name"), nominal.Types)
	case "nullable_type", "pointer_type", "ref_type", "scoped_type", "tuple_element":
		return w.typ(n.Field("type"))
	case "array_type":
		w.code(n.Field("rank"))
		return w.Builtin("Array", w.typ(n.Field("type")))
	case "tuple_type":
		return w.Builtin("ValueTuple", w.types(n)...)
	case "predefined_type":
		return w.Builtin(predefined(n.Text()))
	}
	return nil
}

// predefined returns the library's name for a type that is a keyword.
func predefined(keyword string) string {
	switch keyword {
	case "":
		return ""
	case "int", "uint", "short", "ushort", "byte", "sbyte":
		return "Int32"
	case "long", "ulong":
		return "Int64"
	case "float", "decimal":
		return "Double"
	case "bool":
		return "Boolean"
	}
	return strings.ToUpper(keyword[:1]) + keyword[1:]
}

func (w *walker) types(list syntax.Node) (types []*nominal.Expr) {
	for n := range list.Children() {
		types = append(types, w.typ(n))
	}
	if types == nil && list.Exists() { // Dictionary<,>
		return make([]*nominal.Expr, 1+strings.Count(list.Text(), ","))
	}
	return types
}

// split returns the parts of a name that may have type arguments.
func (w *walker) split(n syntax.Node) (name string, typeArgs []*nominal.Expr) {
	if n.Kind() == "generic_name" {
		return ident(n.First()), w.types(n.Child("type_argument_list"))
	}
	return ident(n), nil
}

func (w *walker) name(x *nominal.Expr, n syntax.Node, sorts nominal.Sort) *nominal.Expr {
	defer w.At(w.At(n.Line()))
	name, typeArgs := w.split(n)
	return w.Name(x, name, sorts, typeArgs...)
}
