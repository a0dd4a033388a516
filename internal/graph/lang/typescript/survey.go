//go:build cgo

package typescript

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/markup"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// A surveyor finds the statements of a file that bind names.
type surveyor struct {
	*syntax.Survey
	exported bool // something has been assigned to module.exports
	stores   bool // $name is the value of the store called name
}

func survey(s *syntax.Survey, root syntax.Node) {
	v := surveyor{Survey: s}
	v.file(root)
}

func (v *surveyor) file(root syntax.Node) {
	v.prologue(root)
	for n := range root.Descendants() {
		v.visit(n)
		v.declare(n)
	}
}

// prologue finds what governs the file: "use strict", "use server" and the
// like, and the comments that say what its tags compile to.
func (v *surveyor) prologue(root syntax.Node) {
	for n := root.First(); n.Kind() == "hash_bang_line" || n.Kind() == "expression_statement" && n.First().Kind() == "string"; n = n.Next() {
		if n.Kind() != "hash_bang_line" {
			v.Govern(n)
		}
	}
	for n := range root.All() {
		if _, pragma, ok := strings.Cut(n.Text(), "@jsx"); ok && n.IsExtra() {
			v.GovernBy(root, strings.Join(strings.Fields(pragma), " "))
		}
	}
}

func (v *surveyor) visit(n syntax.Node) {
	switch n.Kind() {
	case "html_comment": // a comment in a script, and code in TypeScript
		v.Doubt()
	case "expression_statement", "public_field_definition", "property_signature":
		if n.Text() == "static" || n.Text() == "export" || isCutOff(n) { // the keywords modify what is on the next line
			v.Doubt()
		}
	case "assignment_expression", "augmented_assignment_expression":
		v.assignment(n)
	case "update_expression":
		v.assign(n.Field("argument"), n)
	case "unary_expression":
		if n.Field("operator").Kind() == "delete" {
			v.assign(n.Field("argument"), n)
		}
	case "call_expression":
		v.call(n)
	case "object":
		v.object(n)
	case "computed_property_name":
		if name := syntax.StringValue(n.First()); name != "" && n.Role() == "name" {
			v.Bind(syntax.Sibling, name, n.Parent())
		}
	case "import_specifier", "export_specifier":
		statement := n.Parent().Parent()
		if statement.Kind() == "import_clause" {
			statement = statement.Parent()
		}
		v.Bind(syntax.Global, keyName(n.Last()), statement, statement.Field("source"), n)
	case "import_clause", "namespace_import", "namespace_export", "import_require_clause", "import_alias":
		if name := n.Child("identifier"); name.Exists() {
			v.Bind(syntax.Global, name.Text(), n, name, n.Parent().Field("source"), n.Parent().Parent().Field("source"))
		}
	}
}

// isCutOff reports whether n may continue the statement before it. The grammar
// ends one ahead of an operator or a bracket, behind a space that it does not know.
func isCutOff(n syntax.Node) bool {
	text := n.Text()
	if text == "" || !strings.ContainsRune("([`+-/<", rune(text[0])) || !strings.ContainsFunc(n.GapBefore(), func(r rune) bool { return r >= utf8.RuneSelf }) {
		return false
	}
	before := n.Prev()
	return before.Exists() && !strings.HasSuffix(before.Text(), ";") && before.NextToken() == n
}

func (v *surveyor) assignment(n syntax.Node) {
	left := n.Field("left")
	if isExports(left) {
		if v.exported && n.Parent().Kind() == "expression_statement" {
			v.Bind(syntax.Global, "", n, left)
		}
	} else {
		v.assign(left, n)
	}
	v.exported = v.exported || isExports(left) || isExports(left.Field("object"))
}

// assign reports that site assigns to targets, and so to the stores that they read.
func (v *surveyor) assign(targets, site syntax.Node, text ...syntax.Node) {
	v.Assign(targets, site, text...)
	v.EachTarget(targets, func(target syntax.Node) { v.alterStore(target, site, text...) })
}

func (v *surveyor) alterStore(target, site syntax.Node, text ...syntax.Node) {
	if !v.stores {
		return
	}
	for target.First().Exists() {
		target = target.First()
	}
	if name, ok := strings.CutPrefix(lang.Spelling(target.Text()), "$"); ok && name != "" {
		v.Bind(syntax.Global, name, site, text...)
	}
}

// object finds the properties that take the place of a literal's own methods, or
// that export something under the name of a declaration.
func (v *surveyor) object(n syntax.Node) {
	holder := n.Parent()
	for holder.Exists() && holder.Kind() != "assignment_expression" && bare(holder) == n {
		holder = holder.Parent()
	}
	reach := syntax.Member
	switch holder.Kind() {
	case "assignment_expression":
		if isExports(holder.Field("left")) {
			reach = syntax.Global
		}
	case "variable_declarator", "export_statement":
	default:
		return
	}
	for m := range n.Children() {
		key := m.Field("key")
		switch {
		case m.Kind() == "spread_element":
			v.Bind(reach, "", m)
		case m.Kind() == "shorthand_property_identifier":
			v.Bind(reach, m.Text(), m)
		case key.Kind() == "computed_property_name":
			v.Bind(reach, syntax.StringValue(key.First()), m)
		case key.Exists() && !isFunction(bare(m.Field("value"))):
			v.Bind(reach, keyName(key), m)
		}
	}
}

func (v *surveyor) call(n syntax.Node) {
	function := n.Field("function")
	first := n.Field("arguments").First()
	switch function.Text() {
	case "Object.assign", "Object.defineProperties", "Object.setPrototypeOf":
		v.Patch(first, syntax.Node{}, n)
		v.alterStore(first, n)
	case "Object.defineProperty", "Reflect.defineProperty", "Reflect.deleteProperty", "Reflect.set":
		v.Patch(first, first.Next(), n)
		v.alterStore(first, n)
	case "eval":
		v.Bind(syntax.Global, "", n)
	default:
		v.Call(function.Field("object"), function.Field("property"), n)
		if slices.Contains(mutators, function.Field("property").Text()) {
			v.alterStore(function, n)
		}
	}
}

// declare finds local variables, and the declarations in a block that reach out of it.
func (v *surveyor) declare(n syntax.Node) {
	switch n.Kind() {
	case "variable_declarator":
		v.variable(n.Field("name"), n.Parent(), n.Parent().Kind() == "variable_declaration", n)
	case "for_in_statement":
		left := n.Field("left")
		switch n.Field("kind").Kind() {
		case "":
			v.assign(left, n, left, n.Field("right"))
		case "var":
			v.variable(left, n, true, left, n.Field("right"))
		default:
			v.Local(left, n.Start(), n)
		}
	case "function_declaration", "generator_function_declaration":
		v.variable(n.Field("name"), n, !functionAround(n).Exists(), n)
	case "class_declaration":
		v.variable(n.Field("name"), n, false, n)
	case "required_parameter", "optional_parameter":
		function := n.Parent().Parent()
		if list := function.Parent(); list.Kind() != "arguments" || list.Parent().First().Text() != markup.Maybe {
			v.Local(n.Field("pattern"), n.Parent().Start(), function)
		}
	case "arrow_function", "catch_clause":
		v.Local(n.Field("parameter"), n.Start(), n)
	}
}

// variable reports the names that a statement declares. A hoisted one belongs to
// its function, and any other to its block.
func (v *surveyor) variable(names, statement syntax.Node, hoisted bool, text ...syntax.Node) {
	scope := statement.Parent()
	for scope.Kind() == "labeled_statement" {
		scope = scope.Parent()
	}
	if hoisted {
		scope = functionAround(statement).Field("body")
	}
	switch holder := scope.Parent().Kind(); {
	case !scope.Exists(), holder == "", holder == "internal_module", holder == "module", holder == "ambient_declaration",
		scope.Kind() == "export_statement", scope.Kind() == "ambient_declaration":
		v.Assign(names, statement, text...)
	default:
		v.Local(names, scope.Start(), scope)
	}
}

func functionAround(n syntax.Node) syntax.Node {
	for n = n.Parent(); n.Exists() && !runsWhenCalled(n) && n.Kind() != "class_static_block"; {
		n = n.Parent()
	}
	return n
}
