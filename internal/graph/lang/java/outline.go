//go:build cgo

package java

import (
	"strings"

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
		Names:   []string{"identifier"},
		Members: []string{"field_access"},
		Indexes: []string{"array_access"},
		Groups:  []string{"parenthesized_expression", "inferred_parameters"},
		Self:    []string{"this", "super"},
		Mutators: []string{
			"add", "addAll", "addFirst", "addLast", "clear", "compute", "computeIfAbsent", "merge", "offer", "push", "put", "putAll", "putIfAbsent",
			"remove", "removeAll", "removeIf", "replace", "replaceAll", "retainAll", "set", "sort",
		},
	},
}

func style(n syntax.Node) syntax.Treatment {
	switch n.Kind() {
	case "string_literal":
		return syntax.Verbatim
	case ",":
		if next := n.NextToken().Kind(); next == "}" || next == "enum_body_declarations" {
			return syntax.Dropped
		}
	}
	return syntax.Plain
}

func isList(n syntax.Node) bool {
	switch n.Kind() {
	case "program", "class_body", "interface_body", "annotation_type_body", "enum_body", "enum_body_declarations", "block", "constructor_body", "switch_block":
		return true
	case "formal_parameters":
		return n.Parent().Kind() == "record_declaration"
	}
	return false
}

func runsWhenCalled(n syntax.Node) bool {
	switch n.Kind() {
	case "method_declaration", "constructor_declaration", "compact_constructor_declaration", "lambda_expression":
		return true
	}
	return false
}

func rank(n syntax.Node) syntax.Rank {
	if n.Kind() == "enum_constant" || n.Parent().Kind() == "formal_parameters" {
		return syntax.Counted
	}
	return syntax.Unranked
}

func survey(s *syntax.Survey, root syntax.Node) {
	for n := range root.Descendants() {
		switch n.Kind() {
		case "package_declaration":
			s.Govern(n)
		case "assignment_expression", "update_expression":
			s.Assign(n.First(), n)
		case "method_invocation":
			call(s, n)
		case "string_literal", "character_literal":
			if hasEscapedDelimiter(n.Text()) {
				s.Doubt()
			}
		case "line_comment", "block_comment":
			if strings.Contains(strings.ToLower(n.Text()), "u005c") { // which decides whether the next backslash starts an escape
				s.Doubt()
			}
		default:
			declare(s, n)
		}
	}
}

func call(s *syntax.Survey, n syntax.Node) {
	object := n.Field("object")
	if object.Text() == "Collections" || object.Text() == "Arrays" {
		object = n.Field("arguments").First()
	}
	s.Call(object, n.Field("name"), n)
}

// declare finds local variables. That of a pattern is left out, since where it
// reaches depends on the flow of control.
func declare(s *syntax.Survey, n syntax.Node) {
	in := n.Parent()
	switch n.Kind() {
	case "variable_declarator":
		if in.Kind() == "local_variable_declaration" {
			s.Local(n.Field("name"), n.Start(), in.Parent())
		}
	case "formal_parameter", "spread_parameter":
		if !isList(in) {
			name, _ := paramParts(n)
			s.Local(name, n.Start(), in.Parent())
		}
	case "catch_formal_parameter":
		s.Local(n.Field("name"), n.Start(), in)
	case "enhanced_for_statement":
		s.Local(n.Field("name"), n.Field("body").Start(), n)
	case "lambda_expression":
		s.Local(n.Field("parameters"), n.Start(), n)
	}
}

// hasEscapedDelimiter reports whether a literal holds a Unicode escape that ends
// it or escapes its end, as the compiler reads those first.
func hasEscapedDelimiter(literal string) bool {
	for {
		_, rest, found := strings.Cut(literal, `\`)
		if !found || rest == "" {
			return false
		}
		digits := strings.TrimLeft(rest, "u")
		if len(digits) < len(rest) && len(digits) >= 4 {
			if code := strings.ToLower(digits[:4]); code == "005c" || code == "0022" || code == "0027" {
				return true
			}
		}
		literal = rest[1:]
	}
}
