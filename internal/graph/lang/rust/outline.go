//go:build cgo

package rust

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

var rules = syntax.Rules{
	Style:      style,
	List:       isList,
	Function:   func(n syntax.Node) bool { return n.Kind() == "function_item" || n.Kind() == "closure_expression" },
	Rank:       rank,
	Survey:     survey,
	Assignable: []lang.Kind{lang.Variable},
	Targets: syntax.Targets{
		Names:    []string{"identifier"},
		Members:  []string{"field_expression", "scoped_identifier"},
		Indexes:  []string{"index_expression"},
		Groups:   []string{"parenthesized_expression", "tuple_expression", "array_expression", "unary_expression"},
		Self:     []string{"crate", "self", "super"},
		Mutators: []string{"clear", "extend", "insert", "push", "remove", "set", "store", "swap"},
	},
}

func style(n syntax.Node) syntax.Treatment {
	switch n.Kind() {
	case "string_literal", "raw_string_literal":
		return syntax.Verbatim
	case "match_arm":
		return syntax.Grouped
	case ",":
		if isOptionalComma(n) {
			return syntax.Dropped
		}
	}
	return syntax.Plain
}

func isOptionalComma(n syntax.Node) bool {
	if n.Next().Exists() {
		return false
	}
	switch list := n.Parent(); list.Kind() {
	case "tuple_expression", "tuple_type", "tuple_pattern": // where a single item needs its comma
		return list.Child(",") != n
	case "token_tree": // a macro may make anything of it
		owner := list.Parent().First().Text()
		return (owner == "vec" || owner == "derive") && !n.NextToken().NextToken().Exists() && list.Parent().Kind() != "token_tree"
	case "token_tree_pattern", "token_repetition", "token_repetition_pattern", "ERROR":
		return false
	}
	return true
}

func isList(n syntax.Node) bool {
	switch n.Kind() {
	case "source_file", "declaration_list", "field_declaration_list", "enum_variant_list", "block", "match_block":
		return true
	}
	return false
}

// rank counts variants, whose order gives them their discriminants.
func rank(n syntax.Node) syntax.Rank {
	switch {
	case n.Kind() == "attribute_item" && n.Parent().Kind() == "enum_variant_list" && strings.HasPrefix(n.First().First().Text(), "cfg"):
		return syntax.Shifting
	case n.Kind() != "enum_variant":
		return syntax.Unranked
	case !n.Field("value").Exists():
		return syntax.Counted
	case n.Prev().Kind() == "attribute_item":
		return syntax.Shifting
	}
	return syntax.Anchor
}

func survey(s *syntax.Survey, root syntax.Node) {
	for n := range root.Descendants() {
		switch n.Kind() {
		case "inner_attribute_item":
			if !isAdvice(n.First().First().Text()) {
				s.Govern(n)
			}
		case "shebang": // unless a bracket comes next, which makes it an attribute
			if rest := strings.TrimSpace(strings.TrimPrefix(n.Text(), "#!")); !strings.HasPrefix(rest, "/") || strings.Contains(rest, "/*") {
				s.Doubt()
			}
		case "assignment_expression", "compound_assignment_expr":
			s.Assign(n.Field("left"), n)
		case "reference_expression":
			if n.Child("mutable_specifier").Exists() {
				s.Assign(n.Field("value"), n)
			}
		case "call_expression":
			s.Call(n.Field("function").Field("value"), n.Field("function").Field("field"), n)
		case "let_declaration":
			s.Local(n.Field("pattern"), n.End(), n.Parent())
		case "parameter":
			s.Local(n.Field("pattern"), n.End(), n.Parent().Parent())
		}
	}
}

// isAdvice reports whether an attribute only steers lints or documentation.
func isAdvice(name string) bool {
	switch name {
	case "allow", "deny", "doc", "expect", "forbid", "warn":
		return true
	}
	return false
}
