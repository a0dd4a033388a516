package golang

import (
	"bytes"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"sort"
	"sync"
)

// An importer returns the project's package at an import path, or nil.
type importer func(importPath string) *types.Package

var errForeign = errors.New("not in this repository")

// Import implements [types.Importer]. Given a package along with an error, the
// checker takes its name and is silent about all that is missing from it.
func (find importer) Import(importPath string) (*types.Package, error) {
	if importPath == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg := find(importPath); pkg != nil {
		return pkg, nil
	}
	if pkg := containers()[importPath]; pkg != nil {
		return pkg, nil
	}
	pkg := types.NewPackage(importPath, likelyName(importPath))
	pkg.MarkComplete()
	return pkg, errForeign
}

// containers holds the generic parts of the standard library through which the
// project's own types pass, and would otherwise be lost.
var containers = sync.OnceValue(func() map[string]*types.Package {
	pkgs := map[string]*types.Package{}
	for _, stub := range [...]struct{ path, text string }{
		{"iter", `package iter
			type Seq[V any] func(yield func(V) bool)
			type Seq2[K, V any] func(yield func(K, V) bool)
			func Pull[V any](Seq[V]) (func() (V, bool), func())
			func Pull2[K, V any](Seq2[K, V]) (func() (K, V, bool), func())`},
		{"slices", `package slices; import "iter"
			func All[S ~[]E, E any](S) iter.Seq2[int, E]
			func Backward[S ~[]E, E any](S) iter.Seq2[int, E]
			func Values[S ~[]E, E any](S) iter.Seq[E]
			func Chunk[S ~[]E, E any](S, int) iter.Seq[S]
			func Collect[E any](iter.Seq[E]) []E
			func Sorted[E any](iter.Seq[E]) []E
			func SortedFunc[E any](iter.Seq[E], func(E, E) int) []E
			func Clone[S ~[]E, E any](S) S
			func Compact[S ~[]E, E any](S) S
			func Concat[S ~[]E, E any](...S) S
			func DeleteFunc[S ~[]E, E any](S, func(E) bool) S
			func MaxFunc[S ~[]E, E any](S, func(E, E) int) E
			func MinFunc[S ~[]E, E any](S, func(E, E) int) E`},
		{"maps", `package maps; import "iter"
			func All[M ~map[K]V, K comparable, V any](M) iter.Seq2[K, V]
			func Keys[M ~map[K]V, K comparable, V any](M) iter.Seq[K]
			func Values[M ~map[K]V, K comparable, V any](M) iter.Seq[V]
			func Clone[M ~map[K]V, K comparable, V any](M) M`},
		{"sync/atomic", `package atomic
			type Pointer[T any] struct{}
			func (*Pointer[T]) Load() *T
			func (*Pointer[T]) Swap(*T) *T`},
	} {
		fset := token.NewFileSet()
		config := types.Config{Importer: stubImporter(pkgs), Error: func(error) {}}
		pkgs[stub.path], _ = config.Check(stub.path, fset, []*ast.File{parse(fset, hollow{text: []byte(stub.text)}, 0).File}, nil) // it misses the bodies
	}
	return pkgs
})

type stubImporter map[string]*types.Package

func (s stubImporter) Import(importPath string) (*types.Package, error) { return s[importPath], nil }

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
