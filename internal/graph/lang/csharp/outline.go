//go:build cgo

package csharp

import (
	"strings"
	"unicode/utf8"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

var rules = syntax.Rules{
	Style:      style,
	List:       isList,
	Function:   runsWhenCalled,
	Rank:       rank,
	Survey:     survey,
	Assignable: []lang.Kind{lang.Field, lang.Constant},
	Targets: syntax.Targets{
		Names:   []string{"identifier", "implicit_parameter"},
		Members: []string{"member_access_expression"},
		Indexes: []string{"element_access_expression"},
		Groups:  []string{"parenthesized_expression", "tuple_expression", "tuple_pattern", "argument", "postfix_unary_expression"},
		Self:    []string{"this", "base"},
		Mutators: []string{
			"Add", "AddOrUpdate", "AddRange", "Clear", "Enqueue", "ExceptWith", "Insert", "InsertRange", "IntersectWith", "Push",
			"Remove", "RemoveAll", "RemoveAt", "RemoveRange", "Reverse", "Sort", "TryAdd", "TryRemove", "UnionWith",
		},
	},
}

func style(n syntax.Node) syntax.Treatment {
	switch n.Kind() {
	case "string_literal", "raw_string_literal", "interpolated_string_expression", "character_literal":
		return syntax.Verbatim
	case "comment", "preproc_region", "preproc_endregion":
		return syntax.Plain
	case ",":
		if n.NextToken().Kind() == "}" || n.NextToken().Kind() == "]" && n.Parent().Kind() == "collection_expression" {
			return syntax.Dropped
		}
	}
	if n.IsExtra() { // a directive
		return syntax.Verbatim
	}
	return syntax.Plain
}

// isList takes in the branches of an #if, whose conditions are read apart.
func isList(n syntax.Node) bool {
	switch n.Kind() {
	case "compilation_unit", "declaration_list", "enum_member_declaration_list", "block", "switch_body", "preproc_if", "preproc_elif", "preproc_else":
		return true
	case "parameter_list":
		return n.Parent().Kind() == "record_declaration"
	}
	return false
}

func runsWhenCalled(n syntax.Node) bool {
	switch n.Kind() {
	case "method_declaration", "constructor_declaration", "destructor_declaration", "operator_declaration", "conversion_operator_declaration",
		"accessor_declaration", "local_function_statement", "lambda_expression", "anonymous_method_expression":
		return true
	}
	return false
}

func rank(n syntax.Node) syntax.Rank {
	switch {
	case n.Kind() == "enum_member_declaration" && n.Field("value").Exists():
		return syntax.Anchor
	case n.Kind() == "enum_member_declaration", n.Parent().Kind() == "parameter_list":
		return syntax.Counted
	case n.Kind() == "preproc_if":
		return syntax.Shifting
	}
	return syntax.Unranked
}

func survey(s *syntax.Survey, root syntax.Node) {
	readConditions(s, root)
	if hasMarkInName(root.Source()) {
		s.Doubt()
	}
	for n := range root.Descendants() {
		switch in := n.Parent().Kind(); n.Kind() {
		case "file_scoped_namespace_declaration":
			s.Govern(n)
		case "assignment_expression":
			if in != "attribute_argument" && (in != "initializer_expression" || listsValues(n.Parent())) {
				s.Assign(n.Field("left"), n)
			}
		case "prefix_unary_expression", "postfix_unary_expression":
			if n.Child("++").Exists() || n.Child("--").Exists() {
				s.Assign(n.First(), n)
			}
		case "argument", "ref_expression":
			if n.Child("ref").Exists() || n.Child("out").Exists() {
				s.Assign(n.Last(), n, n.Parent().Parent())
			}
		case "member_access_expression":
			if in == "invocation_expression" {
				s.Call(n.Field("expression"), n.Field("name"), n.Parent())
			}
		default:
			declare(s, n)
		}
	}
}

// hasMarkInName reports whether a byte order mark follows a letter. It is a space
// to the grammar, but the compiler goes on with the name.
func hasMarkInName(src string) bool {
	for {
		before, rest, found := strings.Cut(src, "\ufeff")
		last, _ := utf8.DecodeLastRuneInString(before)
		if !found || lang.IsWordRune(last) {
			return found
		}
		src = rest
	}
}

// listsValues reports whether an initializer lists values, and not the members of a new object.
func listsValues(initializer syntax.Node) bool {
	in := initializer.Parent().Kind()
	return in == "variable_declarator" || in == "initializer_expression" || strings.Contains(in, "array")
}

// declare finds local variables.
func declare(s *syntax.Survey, n syntax.Node) {
	switch in := n.Parent(); n.Kind() {
	case "variable_declarator":
		scope := in.Parent()
		if strings.HasSuffix(scope.Kind(), "field_declaration") {
			return
		}
		if scope.Kind() == "local_declaration_statement" {
			scope = scope.Parent()
		}
		s.Local(n.First(), n.Start(), scope)
	case "parameter":
		if runsWhenCalled(in.Parent()) {
			s.Local(n.Field("name"), n.Start(), in.Parent())
		}
	case "implicit_parameter":
		s.Local(n, n.Start(), in)
	case "foreach_statement":
		s.Local(n.Field("left"), n.Field("body").Start(), n)
	case "declaration_expression", "declaration_pattern":
		s.Local(n.Field("name"), n.Start(), scopeOfExpression(n))
	}
}

// scopeOfExpression returns how far a variable that an expression declares is sure to reach.
func scopeOfExpression(n syntax.Node) syntax.Node {
	for ; n.Parent().Exists(); n = n.Parent() {
		switch kind := n.Kind(); {
		case kind == "if_statement", kind == "expression_statement", kind == "local_declaration_statement":
			if n.Parent().Kind() == "block" {
				return n.Parent()
			}
			return n
		case strings.HasSuffix(kind, "_statement"), strings.HasPrefix(kind, "switch_"), strings.HasSuffix(kind, "_clause"),
			strings.HasSuffix(kind, "field_declaration"), kind == "property_declaration", runsWhenCalled(n):
			return n
		}
	}
	return syntax.Node{}
}
