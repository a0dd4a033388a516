package golang

import (
	"bytes"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"sort"
)

// A finder returns the project's package at an import path, or nil.
type finder func(importPath string) *types.Package

// An importer gives the checker the project's packages, and what is known of others.
type importer struct {
	find    finder
	library library
}

var errForeign = errors.New("not in this repository")

// Import implements [types.Importer]. Given a package along with an error, the
// checker takes its name and is silent about all that is missing from it.
func (i importer) Import(importPath string) (*types.Package, error) {
	if importPath == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg := i.find(importPath); pkg != nil {
		return pkg, nil
	}
	if pkg := i.library[importPath]; pkg != nil {
		return pkg, nil
	}
	pkg := types.NewPackage(importPath, likelyName(importPath))
	pkg.MarkComplete()
	return pkg, errForeign
}

// loosenAssertions rewrites each x.(T) as []interface{}{x}[0].(T). Where x comes
// from another repository the checker gives up on the first, but knows that the
// second is a T.
func loosenAssertions(s source) {
	// Assertions are few, so the text leads the way to them.
	var marks []token.Pos
	for offset := 0; ; offset++ {
		n := bytes.Index(s.text[offset:], []byte(".("))
		if n < 0 {
			break
		}
		offset += n
		marks = append(marks, s.positions.Pos(offset))
	}
	if marks == nil {
		return
	}
	ast.Inspect(s.File, func(n ast.Node) bool {
		switch n := n.(type) {
		case ast.Stmt, ast.Decl:
			start := n.Pos()
			i := sort.Search(len(marks), func(i int) bool { return marks[i] >= start })
			return i < len(marks) && marks[i] < n.End()
		case *ast.TypeAssertExpr:
			if n.Type == nil { // a type switch's cases are checked in any event
				break
			}
			at := n.X.Pos()
			anything := &ast.InterfaceType{Interface: at, Methods: &ast.FieldList{Opening: at, Closing: at}}
			n.X = &ast.IndexExpr{
				X:     &ast.CompositeLit{Type: &ast.ArrayType{Lbrack: at, Elt: anything}, Lbrace: at, Elts: []ast.Expr{n.X}, Rbrace: at},
				Index: &ast.BasicLit{ValuePos: at, Kind: token.INT, Value: "0"}, Lbrack: at, Rbrack: at,
			}
		}
		return true
	})
}
