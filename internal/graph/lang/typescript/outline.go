//go:build cgo

package typescript

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// Outline implements [lang.Language].
func (Language) Outline(path string, src []byte) lang.Outline {
	f, err := parse(path, src)
	switch {
	case err != nil:
		return lang.Outline{Broken: true}
	case f.component != nil:
		return f.component.outline(f)
	}
	return rules.Outline(f.tree, f.found.List)
}

var rules = syntax.Rules{
	Style: treatment,
	List: func(n syntax.Node) bool {
		return holdsStatements(n) || n.Kind() == "object" || n.Kind() == "switch_body"
	},
	Function: runsWhenCalled,
	Rank:     rank,
	Survey:   survey,
	LineEnds: true,
	Targets: syntax.Targets{
		Names:   []string{"identifier", "shorthand_property_identifier_pattern"},
		Members: []string{"member_expression"},
		Indexes: []string{"subscript_expression"},
		Groups: []string{
			"object_pattern", "array_pattern", "pair_pattern", "rest_pattern", "assignment_pattern", "object_assignment_pattern",
			"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression", "type_assertion",
		},
		Self:     []string{"this"},
		Module:   []string{"exports", "module.exports", "globalThis", "global", "window"},
		Inner:    []string{"prototype", "__proto__"},
		Mutators: mutators,
	},
}

var mutators = []string{
	"add", "clear", "copyWithin", "delete", "fill", "pop", "push", "reverse", "set", "shift", "sort", "splice", "unshift",
}

// holdsStatements reports whether a line break may be all that parts n's children.
func holdsStatements(n syntax.Node) bool {
	switch n.Kind() {
	case "program", "statement_block", "class_body", "interface_body", "object_type", "enum_body":
		return true
	}
	return false
}

func runsWhenCalled(n syntax.Node) bool {
	switch n.Kind() {
	case "function_declaration", "generator_function_declaration", "method_definition":
		return true
	}
	return isFunction(n)
}

func rank(n syntax.Node) syntax.Rank {
	switch {
	case n.Kind() == "enum_assignment":
		return syntax.Anchor
	case n.Parent().Kind() == "enum_body":
		return syntax.Counted
	}
	return syntax.Unranked
}

// treatment is the [syntax.Style] of the language. Semicolons and trailing
// commas are a formatter's choice, so statements are marked in their place.
func treatment(n syntax.Node) syntax.Treatment {
	switch n.Kind() {
	case "string":
		return syntax.Quoted
	case "regex", "string_fragment", "html_comment":
		return syntax.Verbatim
	case "jsx_element":
		return syntax.Reflowed
	case "jsx_text", "html_character_reference":
		if n.Parent().Kind() == "jsx_element" {
			return syntax.Dropped
		}
	case "comment":
		if isDirective(n.Text()) {
			return syntax.Verbatim
		}
	case ";", ",", "(", ")", "|":
		if isOptional(n) {
			return syntax.Dropped
		}
	case "empty_statement":
		if holdsStatements(n.Parent()) {
			return syntax.Dropped
		}
	}
	switch in := n.Parent(); {
	case n.IsExtra():
	case isSevered(n):
		return syntax.Severed
	case n.Named() && (holdsStatements(in) || strings.HasSuffix(n.Kind(), "_statement") || strings.HasSuffix(n.Kind(), "_declaration") && n.Role() == "body"):
		return syntax.Grouped
	}
	return syntax.Plain
}

// isSevered reports whether a line break stands where the language allows none,
// and so ends the statement. A comment that spans lines is one too.
func isSevered(n syntax.Node) bool {
	switch in := n.Parent().Kind(); n.Kind() {
	case "return", "throw", "break", "continue", "yield", "async", "using", "type", "declare", "abstract", "namespace", "module", "interface",
		"accessor", "readonly", "accessibility_modifier", "override_modifier", "asserts":
		next := n.NextToken()
		return next.Exists() && next.Kind() != ";" && hasBreak(next.GapBefore())
	case "++", "--", "!", "as", "satisfies", "is", "=>":
		return n.Start() > n.Parent().Start() && hasBreak(n.GapBefore())
	case "[", "extends", "type_arguments":
		return (in == "array_type" || in == "lookup_type" || in == "conditional_type" || in == "generic_type") && hasBreak(n.GapBefore())
	}
	return false
}

func hasBreak(text string) bool { return strings.ContainsAny(text, "\n\r\u2028\u2029") }

// isOptional reports whether some punctuation is a matter of taste.
func isOptional(n syntax.Node) bool {
	switch in := n.Parent(); n.Kind() {
	case ";":
		return in.Kind() != "for_statement" && in.Kind() != "empty_statement"
	case ",":
		return isOptionalComma(n)
	case "|":
		return in.Kind() == "union_type" && n.Start() == in.Start()
	}
	return hasOptionalBrackets(n.Parent())
}

func isOptionalComma(n syntax.Node) bool {
	switch list := n.Parent(); list.Kind() {
	case "interface_body", "object_type", "enum_body":
		return true
	case "array", "array_pattern":
		if n.NextToken().Kind() != "]" {
			return false
		}
		last := n.Prev()
		return last.NextToken() == n // else a hole
	}
	return n.NextToken().Exists() && !n.NextToken().Named() && n.NextToken().Kind() != ","
}

func hasOptionalBrackets(n syntax.Node) bool {
	inner := n.First()
	if n.Kind() == "formal_parameters" {
		return n.Parent().Kind() == "arrow_function" && !inner.Next().Exists() && inner.First().Kind() == "identifier" && inner.Text() == inner.First().Text()
	}
	if n.Kind() != "parenthesized_expression" || inner.Kind() == "sequence_expression" || inner.Next().Exists() {
		return false
	}
	switch n.Parent().Kind() {
	case "return_statement", "throw_statement", "variable_declarator", "pair", "jsx_expression":
		return true
	case "assignment_expression":
		return n.Role() == "right"
	case "arrow_function":
		return !strings.HasPrefix(inner.Text(), "{")
	case "ternary_expression", "binary_expression":
		return inner.Kind() == "jsx_element" || inner.Kind() == "jsx_self_closing_element"
	}
	return false
}

// isDirective reports whether a comment speaks to the compiler or a bundler.
func isDirective(comment string) bool {
	text := strings.TrimLeft(comment, "/* \t")
	for _, prefix := range [...]string{"@ts-", "@jsx", "@__", "#__", "@vite-ignore", "webpackChunkName", "webpackIgnore", "webpackMode"} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
