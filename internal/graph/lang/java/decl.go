//go:build cgo

package java

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

func (w *walker) file(root syntax.Node) {
	for n := range root.Children() {
		switch n.Kind() {
		case "package_declaration":
			w.Enter(nominal.Namespace, dotted(n.Last()), 0)
			for a := range n.Children() {
				if a != n.Last() {
					w.expr(a)
				}
			}
		case "import_declaration":
			w.importDecl(n)
		default:
			w.member(n)
		}
	}
}

func dotted(n syntax.Node) string {
	if n.Kind() == "scoped_identifier" {
		return dotted(n.Field("scope")) + "." + n.Field("name").Text()
	}
	return n.Text()
}

func (w *walker) importDecl(n syntax.Node) {
	defer w.At(w.At(n.Line()))
	path := w.Add(nominal.Expr{Op: nominal.Root})
	name := ""
	for name = range strings.SplitSeq(dotted(n.First()), ".") {
		path = w.Name(path, name, nominal.Types)
	}
	if n.Child("asterisk").Exists() {
		name = ""
	}
	w.Import(name, path, 0)
}

func (w *walker) member(n syntax.Node) {
	defer w.Leave(w.Here())
	switch n.Kind() {
	case "class_declaration", "record_declaration":
		w.class(n, lang.Class, 0)
	case "enum_declaration":
		w.class(n, lang.Type, 0)
	case "interface_declaration", "annotation_type_declaration":
		w.class(n, lang.Interface, nominal.Interface)
	case "method_declaration", "annotation_type_element_declaration":
		w.method(n, nominal.Func)
	case "constructor_declaration", "compact_constructor_declaration":
		w.method(n, nominal.Constructor)
	case "field_declaration", "constant_declaration":
		w.fields(n)
	case "enum_constant":
		w.enumConstant(n)
	case "enum_body_declarations", "ERROR":
		w.members(n)
	case "block", "static_initializer":
		w.code(n)
	}
}

func (w *walker) members(body syntax.Node) {
	for n := range body.Children() {
		w.member(n)
	}
}

func has(n syntax.Node, modifier string) bool { return n.Child("modifiers").Child(modifier).Exists() }

func (w *walker) visibility(n syntax.Node) nominal.Flags {
	if has(n, "private") {
		return nominal.Private
	}
	if has(n, "public") || has(n, "protected") || w.Scope.Flags&nominal.Interface != 0 {
		return 0
	}
	return nominal.Internal
}

// duties returns what a method asks of its type's heirs, or says of its supertypes.
func duties(n syntax.Node) (flags nominal.Flags) {
	if n.Kind() == "method_declaration" && !n.Field("body").Exists() && !has(n, "native") {
		flags |= nominal.Required
	}
	for m := range n.Child("modifiers").Children() {
		if m.Field("name").Text() == "Override" {
			flags |= nominal.MustOverride
		}
	}
	return flags
}

func (w *walker) class(n syntax.Node, kind lang.Kind, flags nominal.Flags) {
	if has(n, "final") && n.Parent().Kind() == "program" {
		flags |= nominal.Final
	}
	body := n.Field("body")
	// The constants of an enum may each supply what it lacks.
	if has(n, "abstract") || body.Child("enum_constant").Field("body").Exists() {
		flags |= nominal.Incomplete
	}
	w.Declare(nominal.Type, flags|w.visibility(n), syntax.Declaration{Kind: kind, Node: n, Ident: n.Field("name"), Body: body})
	w.Mode = nominal.Outside
	w.typeParams(n)
	w.Extend(w.typ(n.Field("superclass").Last()))
	if n.Kind() == "enum_declaration" {
		w.Extend(w.Builtin("Enum", w.this()))
		w.Define(nominal.Func, "values", 0).Type = w.Builtin("Array", w.this())
		valueOf := w.Define(nominal.Func, "valueOf", 0)
		valueOf.Type = w.this()
		valueOf.Params = []*nominal.Expr{w.Builtin("String")}
	}
	for _, list := range []syntax.Node{n.Field("interfaces"), n.Child("extends_interfaces")} {
		for t := range list.First().Children() {
			w.Extend(w.typ(t))
		}
	}
	w.code(n.Child("modifiers"))
	w.Mode = 0
	w.code(n.Field("permits"))
	for component := range n.Field("parameters").Children() {
		w.component(component)
	}
	w.members(body)
}

// component declares a part of a record, which is a field and its accessor in one.
func (w *walker) component(n syntax.Node) {
	defer w.Leave(w.Here())
	name, typ := paramParts(n)
	d := w.Declare(nominal.Value|nominal.Func, 0, syntax.Declaration{Kind: lang.Field, Node: n, Ident: name})
	d.Type = w.typ(typ)
	w.code(n.Child("modifiers"))
}

func (w *walker) typeParams(n syntax.Node) {
	for p := range n.Field("type_parameters").Children() {
		d := w.Define(nominal.TypeParam, p.Child("type_identifier").Text(), 0)
		for bound := range p.Child("type_bound").Children() {
			d.Supers = append(d.Supers, w.typ(bound))
		}
	}
}

func (w *walker) method(n syntax.Node, sort nominal.Sort) {
	flags := w.visibility(n)
	body := n.Field("body")
	if sort == nominal.Func && flags != nominal.Private && !has(n, "static") {
		flags |= nominal.Overrides | nominal.Implements
	}
	if !body.Exists() {
		flags |= nominal.Abstract
	}
	d := w.Declare(sort, flags|duties(n), syntax.Declaration{Kind: lang.Method, Node: n, Ident: n.Field("name"), Body: body})
	w.typeParams(n)
	d.Type = w.dimensions(w.typ(n.Field("type")), n.Field("dimensions"))
	params := n.Field("parameters")
	if n.Kind() == "compact_constructor_declaration" {
		params = n.Parent().Parent().Field("parameters")
	}
	d.Params = w.params(params)
	if params.Last().Kind() == "spread_parameter" {
		d.Flags |= nominal.Variadic
	}
	outer := w.result
	w.result = d.Type
	w.code(n.Child("modifiers"), n.Child("throws"), n.Field("value"), body)
	w.result = outer
}

func paramParts(n syntax.Node) (name, typ syntax.Node) {
	if n.Kind() != "spread_parameter" {
		return n.Field("name"), n.Field("type")
	}
	typ = n.First()
	if typ.Kind() == "modifiers" {
		typ = typ.Next()
	}
	return n.Last().Field("name"), typ
}

// params binds a list of parameters and returns their types.
func (w *walker) params(list syntax.Node) (types []*nominal.Expr) {
	for n := range list.Children() {
		if n.Kind() == "receiver_parameter" {
			continue
		}
		name, typ := paramParts(n)
		t := w.dimensions(w.typ(typ), n.Field("dimensions"))
		types = append(types, t)
		if n.Kind() == "spread_parameter" {
			t = w.Builtin("Array", t)
		}
		w.code(n.Child("modifiers"))
		w.Bind(name.Text(), t)
	}
	return types
}

func (w *walker) fields(n syntax.Node) {
	kind := lang.Field
	if n.Kind() == "constant_declaration" || has(n, "static") && has(n, "final") {
		kind = lang.Constant
	}
	for v := range n.Children() {
		if v.Kind() != "variable_declarator" {
			continue
		}
		decl := syntax.Declaration{Kind: kind, Node: n, Ident: v.Field("name"), Body: v.Field("value")}
		if v.Next().Exists() || v != n.Field("declarator") {
			decl.Node = v
			for c := n.First(); c != n.Field("declarator"); c = c.Next() {
				decl.Shared = append(decl.Shared, c)
			}
		}
		outer := w.Here()
		d := w.Declare(nominal.Value, w.visibility(n), decl)
		d.Type = w.dimensions(w.typ(n.Field("type")), v.Field("dimensions"))
		w.code(n.Child("modifiers"))
		if !w.Outlining {
			w.Expect(d.Type, w.expr(v.Field("value")))
		}
		w.Leave(outer)
	}
}

func (w *walker) enumConstant(n syntax.Node) {
	d := w.Declare(nominal.Value, 0, syntax.Declaration{Kind: lang.Field, Node: n, Ident: n.Field("name"), Body: n.Field("body")})
	d.Type = w.this()
	if !w.Outlining {
		w.code(n.Child("modifiers"))
		w.create(d.Type, n.Field("arguments"), n.Field("body"))
	}
}

func (w *walker) this() *nominal.Expr { return w.Add(nominal.Expr{Op: nominal.This}) }

func (w *walker) typ(n syntax.Node) *nominal.Expr {
	defer w.At(w.At(n.Line()))
	switch n.Kind() {
	case "type_identifier", "identifier":
		if n.Text() == "var" {
			return nil
		}
		return w.Name(nil, n.Text(), nominal.Types)
	case "scoped_type_identifier", "scoped_identifier":
		return w.Name(w.Known(w.typ(n.First())), n.Last().Text(), nominal.Types)
	case "generic_type":
		args := w.typeArgs(n.Child("type_arguments"))
		t := w.typ(n.First())
		if t != nil {
			t.TypeArgs = args
		}
		return t
	case "array_type":
		return w.dimensions(w.typ(n.Field("element")), n.Field("dimensions"))
	case "annotated_type", "wildcard":
		for c := n.First(); c != n.Last(); c = c.Next() {
			w.code(c)
		}
		return w.typ(n.Last())
	case "integral_type", "floating_point_type", "boolean_type", "void_type":
		return w.primitive(n.Text())
	}
	return nil
}

// primitive returns the class that boxes a primitive type, which stands for it.
func (w *walker) primitive(name string) *nominal.Expr {
	switch name {
	case "":
		return nil
	case "int":
		name = "integer"
	case "char":
		name = "character"
	}
	return w.Builtin(strings.ToUpper(name[:1]) + name[1:])
}

func (w *walker) typeArgs(list syntax.Node) (types []*nominal.Expr) {
	for n := range list.Children() {
		types = append(types, w.typ(n))
	}
	return types
}

func (w *walker) dimensions(t *nominal.Expr, brackets syntax.Node) *nominal.Expr {
	for c := range brackets.All() {
		if c.Kind() == "[" {
			t = w.Builtin("Array", t)
		}
	}
	return t
}
