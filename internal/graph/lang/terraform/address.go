package terraform

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// steps returns the names along a traversal, as far as a computed one. The key of
// a module's instance is left out.
func steps(traversal hcl.Traversal) (names []string) {
	for i, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		case hcl.TraverseIndex:
			if i == 1 && step.Key.Type() == cty.String { // var["size"]
				names = append(names, step.Key.AsString())
			}
		}
	}
	if len(names) > 0 && names[0] == "resource" {
		return names[1:]
	}
	return names
}

// A reference is an address, with the attribute of it that is taken, if any.
type reference struct{ address, attribute string }

// resolve returns the symbol that a traversal starts with. The address is empty
// if there is none.
func resolve(traversal hcl.Traversal) reference {
	names := steps(traversal)
	length := 2
	if len(names) > 0 && (names[0] == "data" || names[0] == "ephemeral" || names[0] == "action") {
		length = 3
	}
	switch {
	case len(names) < length:
		return reference{}
	case len(names) == length:
		return reference{address: join(names)}
	}
	return reference{address: join(names[:length]), attribute: names[length]}
}

// target returns the symbol that the "from" or "to" of a block acts on, or "".
// For a resource inside a module, that is the module.
func target(expr hcl.Expression) string {
	for {
		switch e := expr.(type) {
		case *hclsyntax.IndexExpr: // aws_instance.web[each.key]
			expr = e.Collection
		case *hclsyntax.RelativeTraversalExpr:
			expr = e.Source
		case *hclsyntax.ParenthesesExpr:
			expr = e.Expression
		default:
			traversal, _ := hcl.AbsTraversalForExpr(expr) // without one, there is no address
			return resolve(traversal).address
		}
	}
}

// literal returns the string that an attribute is set to, or "".
func literal(attribute *hcl.Attribute) string {
	if attribute == nil {
		return ""
	}
	// Only a string in quotes is evaluated, as an expression could take any time.
	expr := attribute.Expr
	if template, ok := expr.(*hclsyntax.TemplateExpr); isNative(expr) && (!ok || !template.IsStringLiteral()) {
		return ""
	}
	value, problems := expr.Value(nil)
	if problems.HasErrors() || value.Type() != cty.String || value.IsNull() {
		return ""
	}
	return value.AsString()
}

func isNative(expr hcl.Expression) bool {
	_, ok := expr.(hclsyntax.Expression)
	return ok
}
