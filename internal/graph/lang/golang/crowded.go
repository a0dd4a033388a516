package golang

import "go/ast"

// maxNames bounds the names that share one type or value, as in "var a, b = f()".
// Each depends on all that those mention, which costs the type checker and the
// index the square of the text.
const maxNames = 100

// crowded reports whether d has more names than are linked.
func crowded(d declaration) bool {
	switch n := d.node.(type) {
	case *ast.ValueSpec:
		return len(n.Names) > maxNames
	case *ast.Field:
		return len(n.Names) > maxNames
	}
	return false
}

// strip takes the type and the values from a declaration, and leaves its names.
func strip(d declaration) {
	unknown := &ast.BadExpr{From: d.ident.End(), To: d.ident.End()}
	switch n := d.node.(type) {
	case *ast.ValueSpec:
		n.Type = unknown
		n.Values = nil
	case *ast.Field:
		n.Type = unknown
	}
}
