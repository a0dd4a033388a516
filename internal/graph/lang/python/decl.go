//go:build cgo

package python

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

type declarations struct{ syntax.Declarations }

func findDeclarations(root syntax.Node) *declarations {
	d := &declarations{}
	d.statements(root, syntax.Place{})
	return d
}

// statements finds the declarations in a module or a class, including those
// under "if", "try" and the like.
func (d *declarations) statements(block syntax.Node, in syntax.Place) {
	inClass := in != syntax.Place{}
	for whole := range block.Children() {
		n := whole
		if n.Kind() == "decorated_definition" {
			n = n.Field("definition")
		}
		decl := syntax.Declaration{Name: n.Field("name").Text(), Node: whole, Ident: n.Field("name"), Body: n.Field("body")}
		switch n.Kind() {
		case "function_definition":
			switch {
			case !inClass:
				decl.Kind = lang.Function
			case decoratorsOf(n)&(property|accessor) != 0:
				decl.Kind = lang.Field
			default:
				decl.Kind = lang.Method
			}
			d.Add(in, decl)
		case "class_definition":
			decl.Kind = lang.Class
			d.statements(decl.Body, d.Add(in, decl))
		case "type_alias_statement":
			ident := aliasName(n)
			d.Add(in, syntax.Declaration{Name: ident.Text(), Kind: lang.Type, Node: n, Ident: ident})
		case "expression_statement":
			d.variables(n, in, inClass)
		case "block", "if_statement", "elif_clause", "else_clause", "try_statement", "except_clause", "finally_clause",
			"with_statement", "for_statement", "while_statement", "ERROR":
			d.statements(n, in)
		}
	}
}

func (d *declarations) variables(statement syntax.Node, in syntax.Place, inClass bool) {
	value := statement.First()
	for value.Kind() == "assignment" {
		value = value.Field("right")
	}
	for n := statement.First(); n.Kind() == "assignment"; n = n.Field("right") {
		eachBound(n.Field("left"), func(ident syntax.Node) {
			name := ident.Text()
			kind := lang.Variable
			if inClass {
				kind = lang.Field
			} else if name == strings.ToUpper(name) {
				kind = lang.Constant
			}
			d.Add(in, syntax.Declaration{Name: name, Kind: kind, Node: statement, Ident: ident, Body: value})
		})
	}
}

// eachBound calls f with each name that an assignment's target binds.
func eachBound(target syntax.Node, f func(ident syntax.Node)) {
	switch target.Kind() {
	case "identifier":
		f(target)
	case "pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern":
		for c := range target.Children() {
			eachBound(c, f)
		}
	}
}

// aliasName returns X of "type X[T] = ...".
func aliasName(statement syntax.Node) syntax.Node {
	n := statement
	for n.First().Exists() {
		n = n.First()
	}
	return n
}

// decorators is the set of those on a function that change what it is. They are
// known by their last name, whichever module they come from.
type decorators uint16

const (
	property decorators = 1 << iota
	accessor            // a property's setter or deleter
	classMethod
	staticMethod
	fixture
	abstract
	dataclass
	overload
	wrapper // any other, which may take other arguments than the function
)

func decoratorsOf(definition syntax.Node) (set decorators) {
	if definition.Parent().Kind() != "decorated_definition" {
		return 0
	}
	for n := range definition.Parent().Children() {
		if n.Kind() != "decorator" {
			continue
		}
		n = n.First()
		if n.Kind() == "call" {
			n = n.Field("function")
		}
		switch name := lastName(n); {
		case strings.HasSuffix(name, "property"):
			set |= property
		case name == "setter", name == "deleter":
			set |= accessor
		case name == "classmethod":
			set |= classMethod
		case name == "staticmethod":
			set |= staticMethod
		case name == "fixture":
			set |= fixture | wrapper
		case name == "abstractmethod":
			set |= abstract
		case name == "dataclass":
			set |= dataclass
		case name == "overload":
			set |= overload
		case !slices.Contains([]string{"override", "final", "cache", "lru_cache", "contextmanager", "asynccontextmanager"}, name):
			set |= wrapper
		}
	}
	return set
}

// lastName returns c of a.b.c, or "" if n is not a name.
func lastName(n syntax.Node) string {
	switch n.Kind() {
	case "identifier":
		return n.Text()
	case "attribute", "member_type":
		return n.Last().Text()
	}
	return ""
}
