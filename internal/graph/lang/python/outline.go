//go:build cgo

package python

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// Outline implements [lang.Language].
func (Language) Outline(_ string, src []byte) lang.Outline {
	tree, err := grammar.Parse(src)
	if err != nil {
		return lang.Outline{Broken: true}
	}
	found := findDeclarations(tree.Root())
	outline := rules.Outline(tree, found.List)
	outline.Broken = outline.Broken || slices.ContainsFunc(found.List, lacksBody)
	return outline
}

// lacksBody reports an error that the grammar allows.
func lacksBody(d syntax.Declaration) bool {
	return d.Body.Kind() == "block" && !d.Body.First().Exists()
}

var rules = syntax.Rules{
	Style:    treatment,
	List:     isList,
	Function: func(n syntax.Node) bool { return n.Kind() == "function_definition" || n.Kind() == "lambda" },
	Rank:     rank,
	Survey:   survey,
	LineEnds: true,
	Targets: syntax.Targets{
		Names:   []string{"identifier"},
		Members: []string{"attribute"},
		Indexes: []string{"subscript"},
		Groups: []string{
			"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern", "as_pattern_target",
			"expression_list", "tuple", "list", "list_splat", "parenthesized_expression",
		},
		Self:   []string{"self", "cls", "type(self)"},
		Module: []string{"globals()", "locals()", "vars()", "sys.modules[__name__]"},
		Inner:  []string{"__dict__", "__class__"},
		Mutators: []string{
			"__delitem__", "__iadd__", "__ior__", "__setitem__", "add", "append", "appendleft", "clear", "difference_update", "discard", "extend", "extendleft",
			"insert", "intersection_update", "pop", "popitem", "popleft", "remove", "reverse", "setdefault", "sort", "symmetric_difference_update", "update",
		},
	},
}

func isList(n syntax.Node) bool { return n.Kind() == "module" || n.Kind() == "block" }

// treatment is the [syntax.Style] of the language. A docstring is a value that
// the program can read, and so it counts.
func treatment(n syntax.Node) syntax.Treatment {
	switch n.Kind() {
	case "string":
		return syntax.Quoted
	case "block", "decorator": // two decorators on one line are one, with the operator @
		return syntax.Grouped
	case "comment":
		switch tool, _, _ := strings.Cut(strings.TrimLeft(n.Text(), "# "), ":"); tool {
		case "type", "mypy", "pyright", "cython":
			return syntax.Verbatim
		}
	case ";":
		return syntax.Dropped
	case ",":
		if isOptionalComma(n) {
			return syntax.Dropped
		}
	case "(", ")":
		if isOptionalBracket(n.Parent()) {
			return syntax.Dropped
		}
	default:
		if !n.IsExtra() && isList(n.Parent()) {
			return syntax.Grouped
		}
	}
	return syntax.Plain
}

func isOptionalComma(n syntax.Node) bool {
	switch list := n.Parent(); list.Kind() {
	case "argument_list", "parameters", "list", "set", "dictionary", "import_from_statement":
		return !n.Next().Exists()
	case "tuple", "subscript", "type_parameter": // where a single item needs its comma
		return !n.Next().Exists() && list.Child(",") != n
	}
	return false
}

// isOptionalBracket reports whether the parentheses of n are only there to let
// it span lines.
func isOptionalBracket(n syntax.Node) bool {
	if n.Kind() != "parenthesized_expression" {
		return n.Kind() == "import_from_statement"
	}
	switch n.First().Kind() {
	case "yield", "named_expression", "list_splat":
		return false
	}
	switch n.Parent().Kind() {
	case "assignment", "augmented_assignment", "for_statement":
		return n.Role() == "right"
	case "return_statement", "assert_statement", "if_statement", "elif_clause", "while_statement", "keyword_argument", "pair":
		return true
	}
	return false
}

// rank finds the fields of a dataclass or named tuple, and the members of an
// enumeration that are numbered for it. What a base class or a decorator makes of
// a class cannot be seen, so any but the well-known ones may be such.
func rank(statement syntax.Node) syntax.Rank {
	class, _ := scopeOf(statement)
	if class.Kind() != "class_definition" {
		return syntax.Unranked
	}
	decorated := class.Parent().Kind() == "decorated_definition"
	derived, enumeration := bases(class)
	assignment := statement.First()
	value := assignment.Field("right")
	switch {
	case !decorated && !derived:
		return syntax.Unranked
	case assignment.Kind() != "assignment":
		if strings.HasSuffix(statement.Kind(), "_statement") && statement.Child(":").Exists() {
			return syntax.Shifting
		}
	case assignment.Field("type").Exists() && !enumeration:
		if annotation := assignment.Field("type").Text(); strings.HasSuffix(annotation, "KW_ONLY") {
			return syntax.Shifting
		} else if !strings.HasPrefix(strings.TrimPrefix(annotation, "typing."), "ClassVar") {
			return syntax.Counted
		}
	case lastName(value.Field("function")) == "auto",
		(decorated || enumeration) && value.Kind() == "call",
		enumeration && (strings.Contains(value.Text(), "auto") || value.Text() == "()"):
		return syntax.Counted
	case !decorated || enumeration:
		return syntax.Shifting
	}
	return syntax.Unranked
}

// bases reports whether a class has one that may give its fields an order, and
// whether it has one that is named like an enumeration.
func bases(class syntax.Node) (derived, enumeration bool) {
	for base := range class.Field("superclasses").Children() {
		if base.Kind() == "subscript" {
			base = base.First()
		}
		switch name := lastName(base); name {
		case "object", "ABC", "BaseModel", "BaseSettings", "Exception", "Generic", "Protocol", "TypedDict":
		default:
			derived = true
			enumeration = enumeration || strings.HasSuffix(name, "Enum") || strings.HasSuffix(name, "Flag") || strings.HasSuffix(name, "Choices")
		}
	}
	return derived, enumeration
}

// scopeOf returns the function, class or module in which n binds its names, and
// whether that is a function or lies in one.
func scopeOf(n syntax.Node) (scope syntax.Node, inFunction bool) {
	for ; n.Parent().Exists(); n = n.Parent() {
		kind := n.Parent().Kind()
		isFunction := kind == "function_definition" || kind == "lambda"
		if n.Role() != "body" || !isFunction && kind != "class_definition" {
			continue
		}
		if !scope.Exists() {
			scope = n.Parent()
		}
		if isFunction {
			return scope, true
		}
	}
	if !scope.Exists() {
		scope = n
	}
	return scope, false
}
