//go:build cgo

package typescript

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// declarations are those of one file. One that has no name in the text has
// the node of its statement or its target for an Ident.
type declarations struct{ syntax.Declarations }

func findDeclarations(root syntax.Node) *declarations {
	d := &declarations{}
	d.statements(root, syntax.Place{})
	return d
}

func (d *declarations) add(in syntax.Place, decl syntax.Declaration) syntax.Place {
	if decl.Name == "" {
		decl.Name = keyName(decl.Ident)
	}
	return d.Add(in, decl)
}

func (d *declarations) statements(block syntax.Node, in syntax.Place) {
	for n := range block.Children() {
		d.statement(n, n, in)
	}
}

// statement finds what n declares. whole is n with "export" and the like.
func (d *declarations) statement(whole, n syntax.Node, in syntax.Place) {
	decl := syntax.Declaration{Node: whole, Ident: n.Field("name"), Body: n.Field("body")}
	switch n.Kind() {
	case "export_statement":
		if inner := n.Field("declaration"); inner.Exists() {
			d.statement(whole, inner, in)
		} else if value := exportedValue(n); value.Exists() && !isName(value) {
			d.value(in, syntax.Declaration{Name: "default", Kind: lang.Constant, Node: whole, Ident: n}, value)
		}
	case "ambient_declaration", "expression_statement":
		d.statement(whole, n.First(), in)
	case "statement_block", "ERROR":
		if whole.Kind() != "statement_block" { // declare global
			d.statements(n, in)
		}
	case "function_declaration", "generator_function_declaration", "function_signature":
		decl.Kind = lang.Function
		d.add(in, decl)
	case "class_declaration", "abstract_class_declaration":
		decl.Kind = lang.Class
		d.members(decl.Body, d.add(in, decl))
	case "interface_declaration":
		body := decl.Body
		decl.Kind = lang.Interface
		decl.Body = syntax.Node{}
		d.members(body, d.add(in, decl))
	case "type_alias_declaration":
		decl.Kind = lang.Type
		d.typeMembers(n.Field("value"), d.add(in, decl))
	case "enum_declaration":
		decl.Kind = lang.Type
		inside := d.add(in, decl)
		for m := range decl.Body.Children() {
			d.add(inside, syntax.Declaration{Kind: lang.Field, Node: m, Ident: enumMemberName(m), Body: m.Field("value")})
		}
	case "internal_module", "module":
		decl.Kind = lang.Module
		if decl.Ident.Kind() != "string" {
			in = d.add(in, decl)
		}
		d.statements(decl.Body, in)
	case "lexical_declaration", "variable_declaration":
		d.variables(whole, n, in)
	case "assignment_expression":
		d.assignment(whole, n, in)
	}
}

func (d *declarations) variables(whole, n syntax.Node, in syntax.Place) {
	decl := syntax.Declaration{Kind: lang.Variable, Node: whole}
	if n.Child("const").Exists() {
		decl.Kind = lang.Constant
	}
	several := n.First().Next().Exists()
	if several {
		decl.Shared = []syntax.Node{whole.Child("export"), n.Child("const"), n.Child("let"), n.Child("var")}
	}
	for v := range n.Children() {
		name := v.Field("name")
		value := v.Field("value")
		if isRequire(value) {
			continue
		}
		if several {
			decl.Node = v
		}
		if name.Kind() == "identifier" {
			decl.Ident = name
			d.value(in, decl, value)
			continue
		}
		eachBound(name, func(ident syntax.Node) {
			part := decl
			part.Ident = ident
			part.Body = value
			d.add(in, part)
		})
	}
}

// value lists a declaration that has an expression for its value, which may
// make it a function or a class.
func (d *declarations) value(in syntax.Place, decl syntax.Declaration, value syntax.Node) {
	decl.Body = value
	switch value = bare(value); {
	case isFunction(value):
		decl.Body = value.Field("body")
		if decl.Kind == lang.Field {
			decl.Kind = lang.Method
		} else {
			decl.Kind = lang.Function
		}
		d.add(in, decl)
	case value.Kind() == "class":
		decl.Kind = lang.Class
		decl.Body = value.Field("body")
		d.members(decl.Body, d.add(in, decl))
	case value.Kind() == "object" && decl.Kind != lang.Field:
		d.methods(value, d.add(in, decl), lang.Method)
	default:
		d.add(in, decl)
	}
}

// methods lists the functions that an object literal defines.
func (d *declarations) methods(object syntax.Node, in syntax.Place, kind lang.Kind) {
	for m := range object.Children() {
		name := m.Field("name")
		function := m
		if m.Kind() == "pair" {
			name = m.Field("key")
			function = bare(m.Field("value"))
		}
		if isFunction(function) || m.Kind() == "method_definition" {
			d.add(in, syntax.Declaration{Kind: kind, Node: m, Ident: name, Body: function.Field("body")})
		}
	}
}

func (d *declarations) members(body syntax.Node, in syntax.Place) {
	var lead syntax.Node
	for m := range body.Children() {
		decl := syntax.Declaration{Kind: lang.Field, Node: m, Lead: lead, Ident: m.Field("name")}
		switch m.Kind() {
		case "decorator":
			if !lead.Exists() {
				lead = m
			}
			continue
		case "method_definition", "method_signature", "abstract_method_signature":
			decl.Body = m.Field("body")
			if !m.Child("get").Exists() && !m.Child("set").Exists() {
				decl.Kind = lang.Method
			}
			d.add(in, decl)
		case "public_field_definition", "property_signature":
			d.value(in, decl, m.Field("value"))
		}
		lead = syntax.Node{}
	}
}

// typeMembers lists the members of the object types that make up an alias.
func (d *declarations) typeMembers(n syntax.Node, in syntax.Place) {
	switch n.Kind() {
	case "object_type":
		d.members(n, in)
	case "intersection_type":
		for part := range n.Children() {
			d.typeMembers(part, in)
		}
	}
}

// assignment finds the declarations that JavaScript makes by assigning: to
// module.exports, to a prototype, or a function to a member of anything.
func (d *declarations) assignment(whole, n syntax.Node, in syntax.Place) {
	left := n.Field("left")
	value := bare(n.Field("right"))
	if isName(value) || isRequire(value) {
		return
	}
	decl := syntax.Declaration{Kind: lang.Variable, Node: whole, Ident: left}
	owner := left.Field("object")
	name := left.Field("property").Text()
	switch {
	case isExports(left) && value.Kind() == "object":
		d.methods(value, in, lang.Function)
		return
	case isExports(left):
		decl.Name = value.Field("name").Text()
		if decl.Name == "" {
			decl.Name = "default"
		}
	case name == "":
		return
	case isExports(owner):
		decl.Name = name
	case owner.Field("property").Text() == "prototype" && owner.Field("object").Kind() == "identifier":
		decl.Name = owner.Field("object").Text() + "." + name
		decl.Kind = lang.Field
	case owner.Kind() == "identifier" && isFunction(value):
		decl.Name = owner.Text() + "." + name
		decl.Kind = lang.Field
	default:
		return
	}
	d.value(in, decl, value)
}

// eachBound calls f with each name that a pattern binds.
func eachBound(pattern syntax.Node, f func(ident syntax.Node)) {
	switch pattern.Kind() {
	case "identifier", "shorthand_property_identifier_pattern":
		f(pattern)
	case "pair_pattern":
		eachBound(pattern.Field("value"), f)
	case "assignment_pattern", "object_assignment_pattern":
		eachBound(pattern.Field("left"), f)
	case "object_pattern", "array_pattern", "rest_pattern":
		for c := range pattern.Children() {
			eachBound(c, f)
		}
	}
}

// bare returns an expression without parentheses, assertions and the targets
// of a chained assignment.
func bare(n syntax.Node) syntax.Node {
	for {
		switch n.Kind() {
		case "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression":
			n = n.First()
		case "assignment_expression":
			n = n.Field("right")
		default:
			return n
		}
	}
}

// exportedValue returns x of "export default x" or "export = x".
func exportedValue(export syntax.Node) syntax.Node {
	if export.Child("=").Exists() {
		return export.First()
	}
	return export.Field("value")
}

func enumMemberName(n syntax.Node) syntax.Node {
	if n.Kind() == "enum_assignment" {
		return n.Field("name")
	}
	return n
}

// keyName returns the name that an identifier or a string gives.
func keyName(n syntax.Node) string {
	if n.Kind() == "string" {
		return strings.Trim(n.Text(), `"'`)
	}
	if n.First().Exists() { // computed or dotted, and perhaps laid out over lines
		return strings.Join(strings.Fields(n.Text()), "")
	}
	return n.Text()
}

func isName(n syntax.Node) bool { return n.Kind() == "identifier" }

func isFunction(n syntax.Node) bool {
	kind := n.Kind()
	return kind == "arrow_function" || kind == "function_expression" || kind == "generator_function"
}

func isExports(n syntax.Node) bool { return n.Text() == "module.exports" || n.Text() == "exports" }

// isRequire reports whether n is require("m") or a member of that.
func isRequire(n syntax.Node) bool {
	for n.Kind() == "member_expression" {
		n = n.Field("object")
	}
	return n.Kind() == "call_expression" && n.Field("function").Text() == "require" && n.Field("arguments").First().Kind() == "string"
}
